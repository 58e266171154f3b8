package markup

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/relink/relink/internal/ascii"
)

// Unescape decodes character references by the rules for attribute values,
// under which "&copy=1" stays as it is. It fills offsets unless that is nil,
// and returns raw itself where there is nothing to decode.
func Unescape(raw []byte, offsets *Offsets) []byte {
	var out []byte
	copied := 0
	for i := ascii.IndexFrom(raw, 0, '&'); i < len(raw); i = ascii.IndexFrom(raw, i+1, '&') {
		text, size := characterReference(raw[i:])
		if size == 0 {
			continue
		}
		if out == nil {
			out = make([]byte, 0, len(raw))
		}
		out = append(out, raw[copied:i]...)
		out = append(out, text...)
		copied = i + size
		if offsets != nil {
			offsets.Replaced(len(out), copied)
		}
	}
	if out == nil {
		return raw
	}
	return append(out, raw[copied:]...)
}

// anyAlphanumeric is the base in which every letter is a digit.
const anyAlphanumeric = 36

// characterReference decodes the reference that raw begins with. The size is 0
// where there is none.
func characterReference(raw []byte) (text string, size int) {
	if bytes.HasPrefix(raw, []byte("&amp;")) {
		return "&", len("&amp;")
	}
	opening, base := referenceOpening(raw)
	size = len(opening)
	for size < len(raw) && digitValue(raw[size]) < base {
		size++
	}
	switch {
	case size == len(opening):
		return "", 0
	case size < len(raw) && raw[size] == ';':
		size++
	case size < len(raw) && raw[size] == '=' && base == anyAlphanumeric:
		return "", 0
	}
	text = html.UnescapeString(string(raw[:size]))
	// The library also decodes a known name at the front of an unknown one, and
	// leaves the rest. A whole reference gives one or two characters and no rest.
	characters := utf8.RuneCountInString(text)
	if characters > 2 || characters == 2 && text[len(text)-1] == raw[size-1] {
		return "", 0
	}
	return text, size
}

// referenceOpening returns how a character reference opens, and the base of the digits that follow.
func referenceOpening(raw []byte) (opening string, base int) {
	switch {
	case ascii.HasPrefixFold(raw, "&#x"):
		return "&#x", 16
	case ascii.HasPrefixFold(raw, "&#"):
		return "&#", 10
	}
	return "&", anyAlphanumeric
}

func digitValue(c byte) int {
	switch {
	case ascii.IsDigit(c):
		return int(c - '0')
	case ascii.IsLetter(c):
		return int(ascii.ToLower(c)-'a') + 10
	}
	return anyAlphanumeric
}
