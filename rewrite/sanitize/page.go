package sanitize

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/relink/relink/rewrite"
)

// Page is sanitized HTML in UTF-8, in the pieces that a document is built from.
type Page struct {
	// Doctype keeps the input's layout mode. It is empty for quirks mode.
	Doctype string
	// Styles holds the <style> elements.
	Styles []byte
	// Body is the content. It leaves no block and no formatting element open.
	Body []byte
	// Blank says that the document shows no text and no picture.
	Blank bool
	// Source is the input as it was scanned, with the references that were left out too.
	Source *rewrite.Document

	scope          string
	colorScheme    string
	htmlAttributes []byte
	bodyAttributes []byte
}

// ColorSchemeTag returns the <meta> tag of a document that has a dark design, or "".
// A box needs none.
func (p *Page) ColorSchemeTag() string {
	if p.colorScheme == "" {
		return ""
	}
	return `<meta name="color-scheme" content="` + p.colorScheme + `">`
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

// Box returns, in pieces, the content of a page that was made with a scope.
// Nothing in it can be drawn outside it. The page's Styles go anywhere before it.
//
// The box is a <section> because a parser looks no further than that for an
// element to close. Two custom elements stand in for <html> and <body>, so that
// rules for <div> leave them alone.
func (p *Page) Box() [][]byte {
	start := `<section class="` + p.scope + `" style="display:block;contain:content;overflow:auto;color-scheme:` +
		cmp.Or(p.colorScheme, "light") + `;background-color:Canvas"><relink-html`
	open := slices.Concat([]byte(start), p.htmlAttributes, []byte("><relink-body"), p.bodyAttributes, []byte(">"))
	return [][]byte{validUTF8(open), p.Body, []byte("</relink-body></relink-html></section>\n")}
}

// WriteTo writes the page as a whole document or, if it has a scope, as its styles and its box.
func (p *Page) WriteTo(w io.Writer) (int64, error) {
	var pieces [][]byte
	if p.scope == "" {
		start := p.Doctype + `<html><head><meta charset="utf-8">` + p.ColorSchemeTag()
		pieces = [][]byte{[]byte(start), p.Styles, []byte("</head>"), p.OpenBody(), p.Body, []byte("</body></html>\n")}
	} else {
		pieces = append([][]byte{p.Styles}, p.Box()...)
	}
	return bytes.NewReader(bytes.Join(pieces, nil)).WriteTo(w)
}
