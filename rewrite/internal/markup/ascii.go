package markup

import "bytes"

// IndexFrom returns the offset of the first c from an offset on, or the length of text.
func IndexFrom(text []byte, from int, c byte) int {
	i := bytes.IndexByte(text[from:], c)
	if i < 0 {
		return len(text)
	}
	return from + i
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool {
	lower := c | 0x20
	return 'a' <= lower && lower <= 'z'
}

// IsAlphanumeric reports whether c is an ASCII letter or digit.
func IsAlphanumeric(c byte) bool { return IsLetter(c) || '0' <= c && c <= '9' }

// IsQuote reports whether c opens a string in HTML and CSS.
func IsQuote(c byte) bool { return c == '"' || c == '\'' }

// IsSpace reports whether c is white space in HTML and CSS.
func IsSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

// SkipSpace returns the first offset from i on that holds no white space.
func SkipSpace(text []byte, i int) int {
	for i < len(text) && IsSpace(text[i]) {
		i++
	}
	return i
}

// EqualFold reports whether text is lower, ignoring ASCII case only.
func EqualFold(text []byte, lower string) bool {
	if len(text) != len(lower) {
		return false
	}
	for i, c := range text {
		if toLower(c) != lower[i] {
			return false
		}
	}
	return true
}

// HasPrefixFold reports whether text begins with lower, ignoring ASCII case.
func HasPrefixFold(text []byte, lower string) bool {
	return len(text) >= len(lower) && EqualFold(text[:len(lower)], lower)
}

// AppendLower appends text to dst with ASCII letters in lower case.
func AppendLower(dst, text []byte) []byte {
	for _, c := range text {
		dst = append(dst, toLower(c))
	}
	return dst
}

func toLower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
