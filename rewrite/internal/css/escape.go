package css

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
)

// Unescape decodes CSS escapes. It returns raw itself where there are none.
func Unescape(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw
	}
	out := make([]byte, 0, len(raw))
	for len(raw) > 0 {
		if raw[0] != '\\' {
			out = append(out, raw[0])
			raw = raw[1:]
			continue
		}
		text, size := decodeEscape(raw)
		out = append(out, text...)
		raw = raw[size:]
	}
	return out
}

// decodeEscape decodes the escape that raw begins with (CSS Syntax 3, 4.3.7).
func decodeEscape(raw []byte) (text []byte, size int) {
	const maxDigits = 6
	size = 1
	for size < min(len(raw), 1+maxDigits) && strings.IndexByte("0123456789abcdefABCDEF", raw[size]) >= 0 {
		size++
	}
	if size > 1 {
		code, _ := strconv.ParseInt(string(raw[1:size]), 16, 32) // Six hex digits always parse.
		if code == 0 {
			code = utf8.RuneError
		}
		return utf8.AppendRune(nil, rune(code)), size + spaceLength(raw[size:])
	}
	// An escaped line break stands for nothing.
	if len(raw) == 1 || raw[1] == '\n' || raw[1] == '\r' || raw[1] == '\f' {
		return nil, 1 + spaceLength(raw[1:])
	}
	return raw[1:2], 2
}

// spaceLength measures one white space character, where CRLF counts as one.
func spaceLength(raw []byte) int {
	switch {
	case bytes.HasPrefix(raw, []byte("\r\n")):
		return 2
	case len(raw) > 0 && ascii.IsSpace(raw[0]):
		return 1
	}
	return 0
}
