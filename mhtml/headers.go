package mhtml

import (
	"cmp"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

// Header returns the first header of a name as UTF-8 text, unfolded and with
// encoded words decoded, or "".
func (p *Part) Header(name string) string {
	return p.decodeHeader(header.Unfold(p.node.Header.Get(name)))
}

// Headers is [Part.Header] for every header of a name, in order.
func (p *Part) Headers(name string) []string {
	values := p.node.Header.Values(name)
	for i, value := range values {
		values[i] = p.decodeHeader(header.Unfold(value))
	}
	return values
}

// EncodedHeaders is [Part.Headers] with the encoded words left as they are.
// Parse addresses from these: a decoded name can hold commas and brackets.
func (p *Part) EncodedHeaders(name string) []string {
	values := p.node.Header.Values(name)
	for i, value := range values {
		values[i] = p.toUTF8(header.Unfold(value))
	}
	return values
}

// RawHeaders yields the name and value of every header in order, as they are
// written: folds and 8-bit bytes stay, and only white space around the value goes.
func (p *Part) RawHeaders() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		block := &p.node.Header
		for _, f := range block.Fields {
			if !yield(string(block.Name(f)), block.Folded(f)) {
				return
			}
		}
	}
}

// Param returns a parameter of the Content-Type by its lower-case name, or "".
func (p *Part) Param(name string) string { return p.node.Params.Get(name) }

// Filename returns the decoded file name that the sender gave, or "". It may
// hold anything, path separators included.
func (p *Part) Filename() string {
	_, params, _ := header.ParseParams(p.node.Header.Get("Content-Disposition"))
	return p.decodeHeader(cmp.Or(params.Get("filename"), p.Param("name")))
}

func (p *Part) decodeHeader(value string) string {
	return strings.ToValidUTF8(header.DecodeWords(p.toUTF8(value)), "\ufffd")
}

// toUTF8 reads raw bytes, which no header may hold and many do. Unless they are
// UTF-8, they are most likely in the charset of the body.
func (p *Part) toUTF8(value string) string {
	var label string
	switch {
	case strings.Contains(value, "\x1b$"): // This escape begins Japanese text in seven bits.
		label = "iso-2022-jp"
	case utf8.ValidString(value):
		return value
	default:
		label = p.root.Param("charset")
	}
	if c := charset.Lookup(label); c != nil && c.IsWide() { // The header's own name shows that it is not.
		label = ""
	}
	text, problem := charset.Text([]byte(value), label)
	if problem != charset.NoProblem {
		text, _ = charset.Text([]byte(value), "")
	}
	return string(text)
}
