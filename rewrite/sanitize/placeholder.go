package sanitize

import (
	"bytes"
	"strconv"
	"strings"
)

// placeholderMark stands on both sides of a placeholder's number. No NUL of the input reaches the output.
const placeholderMark = "\x00"

// Placeholder returns a numbered token that the functions of [Options] may return
// for a URL or a sheet that is too large to hold. It is copied to the output as it
// is. In CSS it stands for the whole url() value. The caller finds it again with
// [CutPlaceholder], and must escape what it writes in its place.
func Placeholder(number int) string {
	return placeholderMark + strconv.Itoa(number) + placeholderMark
}

// CutPlaceholder slices output around its first placeholder.
func CutPlaceholder(output []byte) (before []byte, number int, after []byte, found bool) {
	before, rest, found := bytes.Cut(output, []byte(placeholderMark))
	if !found {
		return output, 0, nil, false
	}
	digits, after, _ := bytes.Cut(rest, []byte(placeholderMark))
	number, err := strconv.Atoi(string(digits))
	if err != nil {
		return output, 0, nil, false
	}
	return before, number, after, true
}

// isPlaceholder cannot be fooled by a reference, whose leading control characters are trimmed.
func isPlaceholder(url string) bool { return strings.HasPrefix(url, placeholderMark) }
