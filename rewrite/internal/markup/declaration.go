package markup

import (
	"bytes"
	"io"

	"golang.org/x/net/html"
)

// declarationReader reads comments, doctypes and CDATA sections with x/net/html's tokenizer.
type declarationReader struct {
	tokenizer *html.Tokenizer
	rest      []byte
	longest   int // the length of the longest declaration, which the tokenizer's buffer has grown to
}

// Read stops after each ">". Every declaration ends in one, so the tokenizer
// holds nothing afterwards and can go on at another offset.
func (r *declarationReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	chunk := r.rest[:min(len(p), len(r.rest))]
	n := bytes.IndexByte(chunk, '>')
	if n >= 0 {
		chunk = chunk[:n+1]
	}
	r.rest = r.rest[len(chunk):]
	return copy(p, chunk), nil
}

// read returns the kind and length of the declaration that text begins with. A CDATA section is Text.
func (r *declarationReader) read(text []byte, allowCDATA bool) (Kind, int) {
	if r.tokenizer == nil {
		r.tokenizer = html.NewTokenizer(r)
	}
	r.rest = text
	r.tokenizer.AllowCDATA(allowCDATA)
	kind := Comment
	switch r.tokenizer.Next() {
	case html.TextToken:
		kind = Text
	case html.DoctypeToken:
		kind = Doctype
	default:
	}
	length := len(r.tokenizer.Raw())
	r.longest = max(r.longest, length)
	if len(r.rest) == 0 || len(r.tokenizer.Buffered()) > 0 {
		r.tokenizer = nil // It has looked ahead, or met the end.
	}
	return kind, length
}
