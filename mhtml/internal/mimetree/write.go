package mimetree

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/relink/relink/internal/splice"
	"github.com/relink/relink/mhtml/internal/limit"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Output is a message with a plan carried out.
type Output struct {
	// Pieces are spans of the input and new text, by turns.
	Pieces  [][]byte
	Changed bool
	// These list the top parts of the messages whose signatures no longer hold.
	BrokenDKIM, BrokenARC []*Part
}

// writer turns a plan into patches of the input, in order.
type writer struct {
	ctx       context.Context
	plan      *Plan
	output    *Output
	patches   []transfer.Patch
	growth    int // of all patches so far
	keptApart int // the last delimiter that was given a line end, which nested parts can share
}

// Write carries out the plan. It visits only the parts that change.
func (pl *Plan) Write(ctx context.Context) (*Output, error) {
	w := &writer{ctx: ctx, plan: pl, output: &Output{}}
	if err := w.part(pl.tree.Parts[0]); err != nil {
		return nil, err
	}
	data := pl.tree.data
	if maxOutput := pl.tree.limits.MaxOutput; int64(len(data)+w.growth) > maxOutput {
		return nil, &limit.Error{Limit: limit.Output, Max: maxOutput}
	}
	pieces := make([][]byte, 0, 2*len(w.patches)+1)
	copied := 0
	for _, patch := range w.patches {
		pieces = append(pieces, data[copied:patch.Start], patch.Lines)
		copied = patch.End
	}
	pieces = append(pieces, data[copied:])
	w.output.Pieces = pieces
	w.output.Changed = len(w.patches) > 0
	return w.output, nil
}

// patch replaces a span of the input. Index is its place among the patches.
func (w *writer) patch(index, start, end int, text []byte) {
	patch := transfer.Patch{Span: splice.Span{Start: start, End: end}, Lines: text}
	w.patches = slices.Insert(w.patches, index, patch)
	w.growth += len(text) - (end - start)
}

func (w *writer) replace(start, end int, text []byte) { w.patch(len(w.patches), start, end, text) }

func (w *writer) insert(at int, text []byte) { w.replace(at, at, text) }

// part writes the body before the header block, which describes it.
func (w *writer) part(p *Part) error {
	c := w.plan.changes[p]
	if c == nil {
		return nil
	}
	if err := w.ctx.Err(); err != nil {
		return err
	}
	headerIndex := len(w.patches)
	growthBefore := w.growth
	if c.replacement != nil || len(c.wrappers) > 0 {
		return w.restructure(p, c)
	}
	fields, err := w.body(p, c)
	if err != nil {
		return err
	}
	bodyChanged := len(w.patches) > headerIndex
	if _, ok := p.Header.Find("Content-Length"); ok && bodyChanged {
		length := p.EncodedSize() + w.growth - growthBefore
		fields = append(slices.Clip(fields), fieldChange{setField, "Content-Length", strconv.Itoa(length)})
	}
	w.noteSignatures(p, fields, bodyChanged)
	if len(fields) > 0 {
		w.patch(headerIndex, p.start, p.Header.End, p.changedHeader(fields))
	}
	return nil
}

// body writes the changes within a part's body, and returns the changes to its fields.
func (w *writer) body(p *Part, c *change) ([]fieldChange, error) {
	switch {
	case p.IsLeaf():
		w.leafBody(p, c.body)
		return c.fields, nil
	case p.enclosed != nil:
		return w.encodedMessage(p, c)
	case p.IsMessage():
		return c.fields, w.part(p.Children[0])
	}
	return c.fields, w.children(p)
}

func (w *writer) leafBody(p *Part, patches []transfer.Patch) {
	if len(patches) == 0 {
		return
	}
	start := p.Header.Body
	eol := []byte(p.LineEnd())
	// Where the blank line is missing, a new first line could pass for a header.
	first := patches[0]
	staysMarkup := p.Header.NoBlank && bytes.HasPrefix(first.Lines, []byte("<"))
	if p.Header.End == start && first.Start == 0 && !staysMarkup {
		if start > p.start && p.data[start-1] != '\n' {
			w.insert(start, eol)
		}
		w.insert(start, eol)
	}
	w.patches = slices.Grow(w.patches, len(patches))
	for _, patch := range patches {
		w.replace(start+patch.Start, start+patch.End, patch.Lines)
	}
}

// keepDelimiterApart follows new text at the end of a part with a line end. An
// empty part has none of its own: the blank line after its headers serves.
func (w *writer) keepDelimiterApart(p *Part) {
	touchesDelimiter := p.end == p.nextDelimiter && p.end < len(p.data)
	endsInNewText := len(w.patches) > 0 && w.patches[len(w.patches)-1].End == p.end
	if touchesDelimiter && endsInNewText && w.keptApart != p.end {
		w.insert(p.end, []byte(p.LineEnd()))
		w.keptApart = p.end
	}
}

func (w *writer) children(p *Part) error {
	remaining := len(p.Children)
	for _, child := range p.Children {
		c := w.plan.changes[child]
		if c == nil {
			continue
		}
		remaining += len(c.before) + len(c.after)
		if c.removed {
			remaining--
		}
		if err := w.child(child, c); err != nil {
			return err
		}
	}
	if remaining == 0 {
		return errEmptied(p)
	}
	return nil
}

// child writes a part of a multipart, with its new siblings.
func (w *writer) child(p *Part, c *change) error {
	if err := w.insertBefore(p, c); err != nil {
		return err
	}
	if c.removed {
		w.replace(p.delimiter, p.nextDelimiter, nil)
		return w.insertAfter(p, c)
	}
	if err := w.part(p); err != nil {
		return err
	}
	w.keepDelimiterApart(p)
	return w.insertAfter(p, c)
}
