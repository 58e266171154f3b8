package markup

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
)

// readDeclaration returns the kind and length of the comment, doctype or CDATA section that
// text begins with (HTML standard, 13.2.5.41 to 71). A CDATA section is Text.
func readDeclaration(text []byte, allowCDATA bool) (Kind, int) {
	switch {
	case bytes.HasPrefix(text, []byte("<!--")):
		return Comment, commentLength(text)
	case allowCDATA && bytes.HasPrefix(text, []byte("<![CDATA[")):
		return Text, lengthThrough(text, "]]>")
	case ascii.HasPrefixFold(text, "<!doctype"):
		return Doctype, lengthThrough(text, ">")
	}
	return Comment, lengthThrough(text, ">") // The standard calls it a bogus comment.
}

// commentLength finds "-->", which may share its dashes with the opening, or "--!>", which may not.
func commentLength(text []byte) int {
	const opening = len("<!--")
	for i := ascii.IndexFrom(text, opening, '>'); i < len(text); i = ascii.IndexFrom(text, i+1, '>') {
		if bytes.HasSuffix(text[:i], []byte("--")) || bytes.HasSuffix(text[opening:i], []byte("--!")) {
			return i + len(">")
		}
	}
	return len(text)
}

// lengthThrough measures text through the first closing, or all of it if there is none.
func lengthThrough(text []byte, closing string) int {
	_, after, _ := bytes.Cut(text, []byte(closing))
	return len(text) - len(after)
}
