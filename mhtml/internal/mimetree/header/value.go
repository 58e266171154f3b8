package header

import "strings"

const space = " \t\r\n"

var lineBreaks = strings.NewReplacer("\r", "", "\n", "")

// Unfold removes a value's line breaks (RFC 5322 section 2.2.3).
func Unfold(value string) string {
	if !strings.ContainsAny(value, "\r\n") {
		return value
	}
	return lineBreaks.Replace(value)
}

// JoinFolds removes line breaks and the indent after them (RFC 2557 section 4.4.2).
func JoinFolds(value string) string {
	if !strings.Contains(value, "\n") {
		return value
	}
	var joined strings.Builder
	for line := range strings.Lines(value) {
		joined.WriteString(strings.TrimLeft(strings.TrimRight(line, "\r\n"), " \t"))
	}
	return joined.String()
}

// Location reads a Content-Location or Content-Base (RFC 2557 section 4.4).
// Unless keepSpaces is set, white space inside it is dropped, as the RFC says.
func Location(value string, keepSpaces bool) string {
	value = JoinFolds(withoutComments(value))
	if isEnclosed(value, '"', '"') || isEnclosed(value, '<', '>') { // Netscape quotes it.
		value = value[1 : len(value)-1]
	}
	if !keepSpaces {
		value = strings.Join(strings.Fields(value), "")
	}
	return trimSpace(DecodeWords(value))
}

func isEnclosed(s string, first, last byte) bool {
	return len(s) > 1 && s[0] == first && s[len(s)-1] == last
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// Package strings would build a set of the four bytes for each call.

func skipSpace[Text string | []byte](text Text) Text {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}

func trimSpace[Text string | []byte](text Text) Text {
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return skipSpace(text)
}

// withoutComments drops the comments that white space sets apart from a URL.
func withoutComments(value string) string {
	for {
		n := commentLength(value)
		if n == 0 || n == len(value) || !isSpace(value[n]) {
			break
		}
		value = skipSpace(value[n:])
	}
	if !strings.Contains(value, "(") && !strings.Contains(value, "; ") {
		return value
	}
	for i := 1; i < len(value); i++ {
		if !isSpace(value[i-1]) {
			continue
		}
		if strings.HasPrefix(value[i:], "; ") { // The examples in RFC 2557 annotate so.
			return strings.TrimRight(value[:i], space)
		}
		rest := value[i:]
		for n := commentLength(rest); n > 0; n = commentLength(rest) {
			rest = skipSpace(rest[n:])
		}
		switch {
		case rest == "":
			return strings.TrimRight(value[:i], space)
		case rest[0] == '(': // never closed
			return value
		}
		i = len(value) - len(rest)
	}
	return value
}

// commentLength returns the length of the comment that s begins with, or 0.
func commentLength(s string) int {
	if !strings.HasPrefix(s, "(") {
		return 0
	}
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// ID reads a Content-ID without its brackets, and reports whether it had the form of RFC 2045.
func ID(value string) (id string, wellFormed bool) {
	value = JoinFolds(value)
	decoded := DecodeWords(value)
	open := strings.IndexByte(decoded, '<')
	end := strings.LastIndexByte(decoded, '>')
	if open < 0 || end < open {
		return strings.Trim(decoded, space+`<>"`), false
	}
	return strings.Trim(decoded[open:end], space+"<>"), decoded == value
}
