package sanitize

import (
	"bytes"
	"io"
	"slices"
)

// Page is sanitized HTML in UTF-8, in the pieces that a document is built from.
type Page struct {
	// Doctype keeps the input's layout mode. It is empty for quirks mode.
	Doctype string
	// Styles holds the <style> elements.
	Styles []byte
	// Body is the content, with every element closed.
	Body []byte

	htmlAttributes, bodyAttributes, colours []byte
}

// OpenBody returns the <body> tag with its attributes. Those of <html> come
// before it on a tag of their own, which a parser merges with the document's.
func (p *Page) OpenBody() []byte {
	var tags []byte
	if len(p.htmlAttributes) > 0 {
		tags = slices.Concat([]byte("<html"), p.htmlAttributes, []byte(">"))
	}
	return validUTF8(slices.Concat(tags, []byte("<body"), p.bodyAttributes, []byte(">")))
}

// Box returns the content within elements that stand in for <body>, for a page that shares a document with others.
func (p *Page) Box() [][]byte {
	open := slices.Concat(appendAttribute([]byte("<div"), "style", p.colours), []byte("><div"), p.bodyAttributes, []byte(">"))
	return [][]byte{validUTF8(open), p.Body, []byte("</div></div>\n")}
}

// WriteTo writes the page as a whole document.
func (p *Page) WriteTo(w io.Writer) (int64, error) {
	document := slices.Concat([]byte(p.Doctype+`<html><head><meta charset="utf-8">`), p.Styles, []byte("</head>"),
		p.OpenBody(), p.Body, []byte("</body></html>\n"))
	return bytes.NewReader(document).WriteTo(w)
}
