package mimetree

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/emersion/go-message/textproto"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// salt makes the boundaries of new parts at p differ from those around and within it.
func (p *Part) salt() string {
	salt := strconv.Itoa(p.Index)
	for outer := p; outer != nil; outer = outer.Parent {
		salt += outer.boundary
	}
	return salt
}

// compose returns a draft as it must be written at p.
func (p *Part) compose(d *Draft, eol string) ([]byte, error) {
	if eol != crlf && d.hasBinaryBody() {
		return nil, errors.New("a part in the binary encoding cannot join a message with LF line ends")
	}
	var out bytes.Buffer
	if err := Compose(&out, d, p.salt()); err != nil {
		return nil, err
	}
	text := out.Bytes()
	if eol != crlf {
		text = WithLineEnds(text, eol)
	}
	if p.addsDelimiter(text, nil) {
		return nil, errors.New("the new part holds a boundary of the message: give it the base64 encoding")
	}
	return text, nil
}

func (d *Draft) hasBinaryBody() bool {
	return d.encoding() == transfer.Binary || slices.ContainsFunc(d.Parts, (*Draft).hasBinaryBody)
}

// composeSiblings returns drafts as parts beside p, each after a delimiter line and before a line end.
func (p *Part) composeSiblings(drafts []*Draft, boundary, eol string) ([]byte, error) {
	var out []byte
	for _, d := range drafts {
		text, err := p.compose(d, eol)
		if err != nil {
			return nil, fmt.Errorf("at part %s: %w", p.Section(), err)
		}
		out = append(out, "--"+boundary+eol...)
		out = append(out, text...)
		out = append(out, eol...)
	}
	return out, nil
}

func (w *writer) insertBefore(p *Part, c *change) error {
	if len(c.before) == 0 {
		return nil
	}
	boundary := p.Parent.boundary
	eol := p.Parent.LineEnd()
	text, err := p.composeSiblings(c.before, boundary, eol)
	if err != nil {
		return err
	}
	if p.delimiter == p.start && !c.removed { // Its opening delimiter is missing.
		text = append(text, "--"+boundary+eol...)
	}
	w.insert(p.delimiter, text)
	return nil
}

func (w *writer) insertAfter(p *Part, c *change) error {
	if len(c.after) == 0 {
		return nil
	}
	parent := p.Parent
	eol := parent.LineEnd()
	text, err := p.composeSiblings(c.after, parent.boundary, eol)
	if err != nil {
		return err
	}
	atEnd := p.nextDelimiter == len(p.data)
	if atEnd && !c.removed { // The input is cut off, so no line end leads to a delimiter.
		w.insert(p.nextDelimiter, []byte(eol))
	}
	if atEnd {
		text = append(text, "--"+parent.boundary+"--"+eol...)
	}
	w.insert(p.nextDelimiter, text)
	return nil
}

// restructure writes a part that is replaced or wrapped. The fields about a
// message stay at its top, and those about the content go with the content.
func (w *writer) restructure(p *Part, c *change) error {
	headerIndex := len(w.patches)
	growthBefore := w.growth
	eol := p.LineEnd()
	fields, err := w.innermost(p, c)
	if err != nil {
		return err
	}
	block := p.changedHeader(fields)
	var ofMessage []byte
	opening := slices.Concat(withFinalLineEnd(block, eol), []byte(eol))
	if p.StartsMessage() {
		changed, _ := header.Read(block, 0, len(block), nil)
		ofMessage, opening = sortFields(&changed, eol)
		opening = append(opening, eol...)
	}
	if c.replacement != nil {
		opening, err = p.compose(c.replacement, eol)
		if err != nil {
			return fmt.Errorf("in place of part %s: %w", p.Section(), err)
		}
	}
	for level, wrapper := range c.wrappers {
		before, after, err := p.composeWrapper(wrapper, level)
		if err != nil {
			return err
		}
		opening = slices.Concat(before, opening)
		w.insert(p.end, after)
	}
	if _, ok := p.Header.Find("Content-Length"); ok && p.StartsMessage() {
		outermost, _ := header.Read(opening, 0, len(opening), nil)
		length := len(opening) - outermost.Body + p.EncodedSize() + w.growth - growthBefore
		ofMessage = append(ofMessage, "Content-Length: "+strconv.Itoa(length)+eol...)
	}
	w.patch(headerIndex, p.start, p.Header.Body, slices.Concat(ofMessage, opening))
	w.noteSignatures(p, fields, true)
	return nil
}

// innermost writes the old body, or drops it for a replacement.
func (w *writer) innermost(p *Part, c *change) ([]fieldChange, error) {
	if c.replacement != nil {
		w.replace(p.Header.Body, p.end, nil)
		return c.fields, nil
	}
	if p.IsLeaf() { // The new header block ends in a blank line, so none need be added.
		for _, patch := range c.body {
			w.replace(p.Header.Body+patch.Start, p.Header.Body+patch.End, patch.Lines)
		}
		return c.fields, nil
	}
	return w.body(p, c)
}

// composeWrapper returns what stands before and after a part in a new multipart.
func (p *Part) composeWrapper(wrapper *Draft, level int) (before, after []byte, err error) {
	eol := p.LineEnd()
	// The wrapped part is not encoded afresh, so its text too must not hold the boundary.
	everything := &Draft{Body: p.localBody(), Encoded: true, Parts: wrapper.Parts}
	boundary := boundaryStem(everything, p.salt()) + "_" + strconv.Itoa(level) + "_"

	mediaType, params := wrapper.contentType()
	h := wrapper.headerWithBoundary(mediaType, params.All(), boundary)
	var block bytes.Buffer
	if err := textproto.WriteHeader(&block, h); err != nil {
		return nil, nil, err
	}
	siblings, err := p.composeSiblings(wrapper.Parts, boundary, eol)
	if err != nil {
		return nil, nil, err
	}
	before = slices.Concat(WithLineEnds(block.Bytes(), eol), []byte("--"+boundary+eol))
	after = slices.Concat([]byte(eol), siblings, []byte("--"+boundary+"--"+eol))
	return before, after, nil
}
