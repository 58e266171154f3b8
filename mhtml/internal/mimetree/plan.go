package mimetree

import (
	"errors"
	"fmt"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// The reasons for which a plan refuses a change.
var (
	ErrSigned   = errors.New("the content is signed or encrypted")
	ErrReadOnly = errors.New("only a message that was parsed from its bytes can be edited")
)

// Plan is a set of changes to a tree. The tree itself never changes.
type Plan struct {
	tree    *Tree
	changes map[*Part]*change // also for each part that encloses a changed one
}

// change is what a plan does to one part.
type change struct {
	fields      []fieldChange
	body        []transfer.Patch // offsets count from the start of the body
	replacement *Draft
	removed     bool
	before      []*Draft // new siblings
	after       []*Draft
	wrappers    []*Draft // new multiparts around the part, innermost first
}

// NewPlan returns a plan that changes nothing.
func (t *Tree) NewPlan() (*Plan, error) {
	if t.data == nil {
		return nil, ErrReadOnly
	}
	return &Plan{tree: t}, nil
}

// changeOf returns the part's entry, and marks the way to it for the writer.
func (pl *Plan) changeOf(p *Part) *change {
	if c, ok := pl.changes[p]; ok {
		return c
	}
	if pl.changes == nil {
		pl.changes = map[*Part]*change{}
	}
	if p.Parent != nil {
		pl.changeOf(p.Parent)
	}
	c := &change{}
	pl.changes[p] = c
	return c
}

// edit is changeOf for a part that may be changed.
func (pl *Plan) edit(p *Part) (*change, error) {
	if p.Signed {
		return nil, ErrSigned
	}
	return pl.changeOf(p), nil
}

// editChild is edit for a change that only a part of a multipart can take.
func (pl *Plan) editChild(p *Part) (*change, error) {
	if p.StartsMessage() {
		return nil, errors.New("it is the top of a message, not a part of a multipart")
	}
	return pl.edit(p)
}

// Replace puts a draft in the part's place. The top of a message keeps the
// headers that are not about its content.
func (pl *Plan) Replace(p *Part, d *Draft) error {
	c, err := pl.edit(p)
	if err == nil {
		c.replacement = d
	}
	return err
}

// Remove takes a part out of its multipart.
func (pl *Plan) Remove(p *Part) error {
	c, err := pl.editChild(p)
	if err == nil {
		c.removed = true
	}
	return err
}

// InsertBefore adds a draft to the part's multipart, just before the part.
func (pl *Plan) InsertBefore(p *Part, d *Draft) error {
	c, err := pl.editChild(p)
	if err == nil {
		c.before = append(c.before, d)
	}
	return err
}

// InsertAfter adds a draft after the part, and after those that were added there earlier.
func (pl *Plan) InsertAfter(p *Part, d *Draft) error {
	c, err := pl.editChild(p)
	if err == nil {
		c.after = append(c.after, d)
	}
	return err
}

// Wrap puts a new multipart in the part's place. It holds the part and then the
// wrapper's own parts, to which the caller may add until the plan is written.
func (pl *Plan) Wrap(p *Part, wrapper *Draft) error {
	if mediaType, _ := wrapper.contentType(); !strings.HasPrefix(mediaType, "multipart/") {
		return fmt.Errorf("%q is no multipart type", mediaType)
	}
	c, err := pl.edit(p)
	if err != nil {
		return err
	}
	if p.inDigest() && p.Header.Get("Content-Type") == "" { // Outside the digest its default would change.
		c.setField("Content-Type", p.MediaType)
	}
	c.wrappers = append(c.wrappers, wrapper)
	return nil
}
