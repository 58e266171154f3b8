package embed

import (
	"bytes"
	"context"

	"github.com/relink/relink/mhtml"
)

// EmbedForReading is [Fetcher.Embed] for a message that is about to be shown or
// converted, and not stored. It also takes one that cannot be edited, and one
// that is signed, whose signature then no longer holds. Unless links is nil, the
// message is first rewritten by it, so that each file is fetched from where it is now.
func (f *Fetcher) EmbedForReading(ctx context.Context, m *mhtml.Message, links mhtml.Policy) (*mhtml.Message, *Result, error) {
	editable, err := editableCopy(m)
	if err == nil && links != nil {
		editable, err = rewritten(editable, links)
	}
	if err != nil {
		return nil, nil, err
	}
	result, err := f.Embed(ctx, editable)
	if err != nil {
		return nil, nil, err
	}
	if result.Parts == 0 && links == nil {
		return m, result, nil
	}
	embedded, err := mhtml.Parse(result.Bytes(), new(m.Options()))
	return embedded, result, err
}

func rewritten(m *mhtml.Message, policy mhtml.Policy) (*mhtml.Message, error) {
	out, err := m.Rewrite(policy)
	if err != nil {
		return nil, err
	}
	return mhtml.Parse(out.Bytes(), new(m.Options()))
}

// editableCopy returns the message with each multipart/signed as a multipart/mixed.
func editableCopy(m *mhtml.Message) (*mhtml.Message, error) {
	var unsigned []mhtml.Substitution
	for _, p := range m.Parts() {
		if p.MediaType == "multipart/signed" && !p.IsLeaf() {
			unsigned = append(unsigned, mhtml.Substitution{Part: p, Entity: asMixed(p)})
		}
	}
	view, err := m.Substitute(unsigned...)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	if _, err := view.WriteTo(&data); err != nil {
		return nil, err
	}
	return mhtml.Parse(data.Bytes(), new(m.Options()))
}

// asMixed returns a multipart with the same parts, and so the same section numbers.
func asMixed(p *mhtml.Part) []byte {
	d := &mhtml.Draft{Body: p.RawBody(), Encoded: true}
	d.Header.SetContentType("multipart/mixed", map[string]string{"boundary": p.Param("boundary")})
	entity, _ := d.Bytes() // If it fails, there is no entity and the part stays.
	return entity
}
