package mhtml

import (
	"errors"

	"github.com/relink/relink/mhtml/internal/mimetree"
)

// Substitution says what a reader is to see in the place of a part, such as its decrypted or unpacked content.
type Substitution struct {
	Part *Part
	// Entity is the MIME, headers included, that stands for the part. If it is nil
	// the part stays. The top of a message keeps its headers, but for those that begin with "Content-".
	Entity []byte
	// Hide leaves the part out of its multipart.
	Hide bool
	// Defects are added to those of the part, or of its multipart if it is hidden.
	Defects []DefectKind
}

// Substitute returns the message as it reads with some parts exchanged. Unlike an
// edit, that copies and fetches no other body, and also works within signed
// content. The parts that stay keep their section numbers. The result cannot be
// edited, but [Message.WriteTo] writes it.
func (m *Message) Substitute(substitutions ...Substitution) (*Message, error) {
	entities := map[*mimetree.Part][]byte{}
	for _, s := range substitutions {
		switch {
		case s.Part == nil || s.Part.message != m:
			return nil, errors.New("the part to substitute is not one of this message")
		case s.Hide:
			entities[s.Part.node] = nil
		case s.Entity != nil:
			entities[s.Part.node] = s.Entity
		}
	}
	tree, moved, err := m.tree.Substitute(entities)
	if err != nil {
		return nil, err
	}
	view, err := newMessage(tree, m.options)
	if err != nil {
		return nil, err
	}
	note := func(p *Part, kind DefectKind) {
		for moved[p.node] == nil {
			p = p.Parent
		}
		view.partOf(moved[p.node]).note(kind)
	}
	for _, d := range m.defects {
		note(d.Part, d.Kind)
	}
	for _, s := range substitutions {
		for _, kind := range s.Defects {
			note(s.Part, kind)
		}
	}
	return view, nil
}
