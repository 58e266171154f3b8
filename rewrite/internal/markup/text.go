package markup

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
)

// opensMarkup is the tag open state (HTML standard, 13.2.5.6).
func opensMarkup(text []byte) bool {
	if len(text) < 2 || text[0] != '<' {
		return false
	}
	c := text[1]
	return ascii.IsLetter(c) || c == '/' && len(text) > 2 || c == '!' || c == '?'
}

// tagOpening returns the kind of tag that opens at an offset and where its name starts, or else Text.
func tagOpening(text []byte, i int) (kind Kind, nameStart int) {
	switch {
	case i+1 >= len(text) || text[i] != '<':
	case ascii.IsLetter(text[i+1]):
		return StartTag, i + len("<")
	case text[i+1] == '/' && i+2 < len(text) && ascii.IsLetter(text[i+2]):
		return EndTag, i + len("</")
	}
	return Text, 0
}

// textLength measures the text token that text begins with.
func textLength(text []byte) int {
	for i := 1; ; i++ {
		skipped := bytes.IndexByte(text[i:], '<')
		if skipped < 0 {
			return len(text)
		}
		i += skipped
		if opensMarkup(text[i:]) {
			return i
		}
	}
}

// rawTextLength finds the end tag of a raw text element.
func rawTextLength(text []byte, name string) int {
	switch name {
	case "plaintext":
		return len(text)
	case "script":
		return scriptLength(text)
	}
	i := ascii.IndexFrom(text, 0, '<')
	for i < len(text) && !startsTag(text[i:], "</", name) {
		i = ascii.IndexFrom(text, i+1, '<')
	}
	return i
}

// scriptLength finds the end tag of a script, where "<!--" and then "<script"
// hide the next end tag (HTML standard, 13.2.5.15 to 31).
func scriptLength(text []byte) int {
	var escaped, doubleEscaped bool
	for from := 0; ; {
		i := ascii.IndexFrom(text, from, '<')
		if i == len(text) {
			return i
		}
		if escaped && bytes.Contains(text[from:i], []byte("-->")) {
			escaped = false
			doubleEscaped = false
		}
		switch {
		case startsTag(text[i:], "</", "script"):
			if !doubleEscaped {
				return i
			}
			doubleEscaped = false
		case bytes.HasPrefix(text[i:], []byte("<!--")):
			escaped = true
		case escaped && startsTag(text[i:], "<", "script"):
			doubleEscaped = true
		}
		from = i + 1
	}
}

// startsTag reports whether text begins with an opening and then the whole of a tag's name.
func startsTag(text []byte, opening, name string) bool {
	nameEnd := len(opening) + len(name)
	if len(text) <= nameEnd || string(text[:len(opening)]) != opening {
		return false
	}
	return ascii.EqualFold(text[len(opening):nameEnd], name) && tagDelimiters[text[nameEnd]]&endsTagName != 0
}
