package mimetree

import (
	"fmt"
	"slices"
)

// Substitute returns a tree for reading only, in which some parts give way to
// other MIME entities. An empty entity removes its part. Moved says where each
// old part went: to its copy or to its substitute. The parts that stay keep their numbers.
func (t *Tree) Substitute(entities map[*Part][]byte) (view *Tree, moved map[*Part]*Part, err error) {
	view = &Tree{CutOff: t.CutOff, Size: t.Size, limits: t.limits, server: t.server}
	moved = make(map[*Part]*Part, len(t.Parts))
	if err := view.addCopy(nil, t.Parts[0], entities, moved); err != nil {
		return nil, nil, err
	}
	for _, defect := range t.Defects {
		if p, ok := moved[defect.Part]; ok {
			view.note(p, defect.Problem)
		}
	}
	return view, moved, nil
}

// addCopy adds a part of another tree and those below it, or the entity that stands for them.
func (t *Tree) addCopy(parent, old *Part, entities map[*Part][]byte, moved map[*Part]*Part) error {
	if entity, ok := entities[old]; ok {
		return t.addSubstitute(parent, old, entity, moved)
	}
	p := new(*old)
	p.Children = nil
	if err := t.add(p, parent); err != nil {
		return err
	}
	p.Number = old.Number
	moved[old] = p
	for _, child := range old.Children {
		if err := t.addCopy(p, child, entities, moved); err != nil {
			return err
		}
	}
	if p.IsLeaf() && !old.IsLeaf() {
		return errEmptied(old)
	}
	return nil
}

func (t *Tree) addSubstitute(parent, old *Part, entity []byte, moved map[*Part]*Part) error {
	for outer := parent; outer != nil; outer = outer.Parent {
		outer.outdated = true
	}
	if len(entity) == 0 && !old.StartsMessage() {
		return nil
	}
	if old.StartsMessage() {
		fields, _ := sortFields(&old.Header, old.LineEnd())
		entity = slices.Concat(fields, entity)
	}
	index := len(t.Parts)
	if err := t.split(parent, entity, 0); err != nil {
		return err
	}
	t.Parts[index].Number = old.Number
	moved[old] = t.Parts[index]
	return nil
}

func errEmptied(p *Part) error {
	return fmt.Errorf("part %s: a multipart cannot lose all its parts", p.Section())
}

// Pieces returns the message from its first header on, with any substitutes in their places.
func (t *Tree) Pieces() ([][]byte, error) { return t.Parts[0].appendPieces(nil) }

func (p *Part) appendPieces(pieces [][]byte) ([][]byte, error) {
	if !p.outdated {
		raw, err := p.Raw()
		return append(pieces, raw), err
	}
	eol := p.LineEnd()
	dropped := []fieldChange{{removeField, "Content-Length", ""}, {removeField, "Content-Transfer-Encoding", ""}}
	pieces = append(pieces, withFinalLineEnd(p.changedHeader(dropped), eol))
	if p.IsMessage() {
		return p.Children[0].appendPieces(append(pieces, []byte(eol)))
	}
	delimiter := eol + "--" + p.boundary
	for _, child := range p.Children {
		var err error
		pieces, err = child.appendPieces(append(pieces, []byte(delimiter+eol)))
		if err != nil {
			return nil, err
		}
	}
	return append(pieces, []byte(delimiter+"--"+eol)), nil
}
