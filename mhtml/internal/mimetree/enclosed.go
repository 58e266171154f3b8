package mimetree

import (
	"slices"

	"github.com/relink/relink/internal/splice"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

// splitEncodedMessage gives a forwarded message in base64 or quoted-printable
// its parts, which lie in the decoded bytes. One that holds no message stays a leaf.
func (t *Tree) splitEncodedMessage(p *Part, raw []byte) error {
	// Each level of nesting is decoded again. This keeps the memory linear in the input.
	const decodedPerInputByte, allowance = 4, 1 << 20
	t.decoded += len(raw)
	if t.decoded > decodedPerInputByte*t.Size+allowance {
		return nil
	}
	body := p.Encoding.Decode(nil, raw)
	start := SkipEnvelope(body.Content, 0)
	if header.KnownFieldAhead(body.Content[start:min(len(body.Content), start+t.limits.MaxHeader)]) < 0 {
		return nil
	}
	p.enclosed = &body
	return t.split(p, body.Content, start)
}

// encodedMessage writes the changes to the parts of an encoded message as edits of its content.
func (w *writer) encodedMessage(p *Part, c *change) ([]fieldChange, error) {
	inner := &writer{ctx: w.ctx, plan: w.plan, output: w.output}
	if err := inner.part(p.Children[0]); err != nil {
		return nil, err
	}
	if len(inner.patches) == 0 {
		return c.fields, nil
	}
	edits := make([]splice.Edit, len(inner.patches))
	for i, patch := range inner.patches {
		edits[i] = splice.Edit{Span: patch.Span, Text: string(patch.Lines)}
	}
	outer := &change{fields: slices.Clone(c.fields)}
	outer.editBody(p, p.enclosed, edits)
	w.leafBody(p, outer.body)
	return outer.fields, nil
}
