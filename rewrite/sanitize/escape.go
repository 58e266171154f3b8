package sanitize

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
)

// escapes holds the replacement for each ASCII byte that needs one.
type escapes struct {
	special [256]bool
	with    [utf8.RuneSelf]string
}

func newEscapes(replace func(c byte) string) *escapes {
	e := &escapes{}
	for c := range byte(utf8.RuneSelf) {
		e.with[c] = replace(c)
		e.special[c] = e.with[c] != string(rune(c))
	}
	return e
}

func appendEscaped[Text string | []byte](out []byte, text Text, e *escapes) []byte {
	copied := 0
	for i := range len(text) {
		if c := text[i]; e.special[c] {
			out, copied = append(append(out, text[copied:i]...), e.with[c]...), i+1
		}
	}
	return append(out, text[copied:]...)
}

func htmlEscapes(chars string) *escapes {
	entities := map[byte]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", 0: ""}
	return newEscapes(func(c byte) string {
		if c == 0 || strings.IndexByte(chars, c) >= 0 {
			return entities[c]
		}
		return string(rune(c))
	})
}

func cssEscapes(keep func(c byte) bool) *escapes {
	return newEscapes(func(c byte) string {
		if keep(c) {
			return string(rune(c))
		}
		return `\` + strconv.FormatInt(int64(c), 16) + " "
	})
}

var (
	inAttribute = htmlEscapes(`&<>"`)
	inLiteral   = htmlEscapes("&<>")
	inText      = htmlEscapes("<>") // Its character references stay: they can only ever be text.

	inCSSString = cssEscapes(func(c byte) bool { return c >= ' ' && c <= '~' && strings.IndexByte(`"\<>`, c) < 0 })
	inCSSName   = cssEscapes(func(c byte) bool {
		return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_'
	})

	// A URL parser drops tabs and line breaks, which could join "java" and "script:".
	inURL = newEscapes(func(c byte) string {
		if c <= ' ' || c == '"' || c == '<' || c == '>' || c == 0x7f {
			return fmt.Sprintf("%%%02X", c)
		}
		return string(rune(c))
	})
)

// appendURL appends a URL escaped for a place. Most are long runs of base64, so one pass looks for any work at all.
func appendURL(out []byte, url string, place *escapes) []byte {
	if len(url) > cap(out)-len(out) { // Left to append, a page of images would be copied many times.
		out = slices.Grow(out, len(url)+cap(out))
	}
	if ascii.ValidPrintString(url) && !containsAnyByte(url, ` "<>&\`) {
		return append(out, url...)
	}
	return appendEscaped(out, appendEscaped(nil, url, inURL), place)
}

func containsAnyByte(s, chars string) bool {
	for i := range len(chars) {
		if strings.IndexByte(s, chars[i]) >= 0 {
			return true
		}
	}
	return false
}

func validUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return bytes.ToValidUTF8(text, []byte("\ufffd"))
}
