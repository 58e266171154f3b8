package sanitize

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
)

// escapes holds the replacement for each ASCII byte that needs one in some place.
type escapes struct {
	special [256]uint8 // 1 for those bytes
	with    [utf8.RuneSelf]string
}

func newEscapes(replace func(c byte) string) *escapes {
	e := &escapes{}
	for c := range byte(utf8.RuneSelf) {
		e.with[c] = replace(c)
		if e.with[c] != string(rune(c)) {
			e.special[c] = 1
		}
	}
	return e
}

func appendEscaped[Text string | []byte](out []byte, text Text, e *escapes) []byte {
	for {
		plain := plainLength(text, e)
		out = append(out, text[:plain]...)
		if plain == len(text) {
			return out
		}
		out = append(out, e.with[text[plain]]...)
		text = text[plain+1:]
	}
}

// plainLength returns how many bytes at the start of text need no escape.
func plainLength[Text string | []byte](text Text, e *escapes) int {
	special := &e.special
	length := 0
	for ; length+4 <= len(text); length += 4 { // Most text needs none, so four bytes share one test.
		four := text[length : length+4]
		if special[four[0]]|special[four[1]]|special[four[2]]|special[four[3]] != 0 {
			break
		}
	}
	for length < len(text) && special[text[length]] == 0 {
		length++
	}
	return length
}

// htmlEscapes escapes the given characters. It drops NUL, if that is one of them.
func htmlEscapes(chars string) *escapes {
	entities := map[byte]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;"}
	return newEscapes(func(c byte) string {
		if strings.IndexByte(chars, c) >= 0 {
			return entities[c]
		}
		return string(rune(c))
	})
}

// cssEscapes escapes every ASCII byte that is not kept.
func cssEscapes(keep func(c byte) bool) *escapes {
	return newEscapes(func(c byte) string {
		if keep(c) {
			return string(rune(c))
		}
		return `\` + strconv.FormatInt(int64(c), 16) + " "
	})
}

var (
	inAttribute = htmlEscapes("\x00&<>\"")
	inLiteral   = htmlEscapes("\x00&<>")
	inText      = htmlEscapes("\x00<>") // Its character references stay: they can only ever be text.
	// So do those of an attribute that holds no URL and no CSS.
	inUndecodedAttribute = htmlEscapes("\x00<>\"")
	// Sanitized CSS holds a NUL only in a placeholder.
	inStyleAttribute = htmlEscapes(`&<>"`)

	inCSSString = cssEscapes(func(c byte) bool { return c >= ' ' && c <= '~' && strings.IndexByte(`"\<>`, c) < 0 })
	inCSSName   = cssEscapes(func(c byte) bool {
		return ascii.IsAlphanumeric(c) || c == '-' || c == '_'
	})

	// A URL parser drops tabs and line breaks, which could join "java" and "script:".
	unsafeInURL = uri.NewMode(func(c byte) bool { return c <= ' ' || c == '"' || c == '<' || c == '>' || c == 0x7f })
)

// AppendText appends text so that it stays text, in an element or in a double-quoted attribute.
func AppendText[Text string | []byte](out []byte, text Text) []byte {
	return appendEscaped(out, text, inAttribute)
}

// appendMarkupText appends the text between two tags. Long text seldom needs an escape, which vector instructions find out soonest.
func appendMarkupText(out, text []byte) []byte {
	const long = 16
	if len(text) >= long && bytes.IndexByte(text, '<') < 0 && bytes.IndexByte(text, '>') < 0 && bytes.IndexByte(text, 0) < 0 {
		return append(out, text...)
	}
	return appendEscaped(out, text, inText)
}

// appendURL appends a URL escaped for a place. Few need any escape, so it first looks for one.
func appendURL(out []byte, url string, place *escapes) []byte {
	if isPlaceholder(url) {
		return append(out, url...)
	}
	if !ascii.ValidPrint(url) || ascii.StringHoldsAny(url, ` "<>`) {
		url = uri.Escape(url, unsafeInURL)
	}
	if !ascii.StringHoldsAny(url, `&\`) {
		return append(out, url...)
	}
	return appendEscaped(out, url, place)
}

func validUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return bytes.ToValidUTF8(text, []byte("\ufffd"))
}
