// Package ascii classifies and searches bytes as the mail and web standards do: by ASCII, whatever Unicode says.
package ascii

import (
	"bytes"
	"strings"
)

// IsLetter reports whether c is a letter.
func IsLetter(c byte) bool {
	lower := c | 0x20
	return 'a' <= lower && lower <= 'z'
}

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsAlphanumeric reports whether c is a letter or a digit.
func IsAlphanumeric(c byte) bool { return IsLetter(c) || IsDigit(c) }

// IsQuote reports whether c opens a string in HTML and CSS.
func IsQuote(c byte) bool { return c == '"' || c == '\'' }

// IsSpace reports whether c is white space in HTML and CSS.
func IsSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

// ToLower returns a letter in lower case, and any other byte as it is.
func ToLower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// AppendLower appends text to dst with its letters in lower case.
func AppendLower(dst, text []byte) []byte {
	for _, c := range text {
		dst = append(dst, ToLower(c))
	}
	return dst
}

// EqualFold reports whether text is lower, ignoring the case of text.
func EqualFold[Text string | []byte](text Text, lower string) bool {
	if len(text) != len(lower) {
		return false
	}
	for i := range len(text) {
		if ToLower(text[i]) != lower[i] {
			return false
		}
	}
	return true
}

// HasPrefixFold reports whether text begins with lower, ignoring the case of text.
func HasPrefixFold[Text string | []byte](text Text, lower string) bool {
	return len(text) >= len(lower) && EqualFold(text[:len(lower)], lower)
}

// SkipSpace returns the first offset from i on that holds no white space.
func SkipSpace(text []byte, i int) int {
	for i < len(text) && IsSpace(text[i]) {
		i++
	}
	return i
}

// IndexFrom returns the offset of the first c from an offset on, or the length of text.
func IndexFrom(text []byte, from int, c byte) int {
	i := bytes.IndexByte(text[from:], c)
	if i < 0 {
		return len(text)
	}
	return from + i
}

// HoldsAny is [bytes.ContainsAny] with a vectorised search for each byte, which is quick for long text such as base64.
func HoldsAny(text []byte, set string) bool {
	for i := range len(set) {
		if bytes.IndexByte(text, set[i]) >= 0 {
			return true
		}
	}
	return false
}

// StringHoldsAny is [HoldsAny] for a string.
func StringHoldsAny(text, set string) bool {
	for i := range len(set) {
		if strings.IndexByte(text, set[i]) >= 0 {
			return true
		}
	}
	return false
}
