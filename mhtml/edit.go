package mhtml

import (
	"context"
	"errors"
	"fmt"

	"github.com/emersion/go-message"

	"github.com/relink/relink/mhtml/internal/mimetree"
)

// The errors of an [Editor] wrap these.
var (
	// ErrSigned refuses a change that would break an S/MIME or PGP signature.
	ErrSigned = mimetree.ErrSigned
	// ErrReadOnly refuses a change to a message from [Fetch] or [Message.Substitute].
	ErrReadOnly = mimetree.ErrReadOnly
)

// Editor collects changes to a message, which itself stays as it is. Each
// change names parts of the original. The first one that cannot be made is the
// error of [Editor.Apply]. An Editor is not safe for concurrent use.
type Editor struct {
	message *Message
	plan    *mimetree.Plan
	output  Output // the counts of RewriteLinks
	err     error

	hasGivenID  map[*Part]bool
	attachments *mimetree.Draft // the multipart/mixed that Attach has put around the message
}

// Edit starts a set of changes.
func (m *Message) Edit() *Editor {
	plan, err := m.tree.NewPlan()
	return &Editor{message: m, plan: plan, err: err}
}

// Apply returns the message with the changes made, and every other byte as it was.
// Content-Length and Content-MD5 follow a changed body.
func (e *Editor) Apply(ctx context.Context) (*Output, error) {
	if e.err != nil {
		return nil, e.err
	}
	written, err := e.plan.Write(ctx)
	if err != nil {
		return nil, err
	}
	out := e.output
	out.pieces = written.Pieces
	out.changed = written.Changed
	for _, node := range written.BrokenDKIM {
		out.BrokenDKIM = append(out.BrokenDKIM, e.message.partOf(node))
	}
	for _, node := range written.BrokenARC {
		out.BrokenARC = append(out.BrokenARC, e.message.partOf(node))
	}
	return &out, nil
}

// change makes one change, unless an earlier one has failed.
func (e *Editor) change(p *Part, do func(*mimetree.Part) error) {
	switch {
	case e.err != nil:
	case p == nil || p.message != e.message:
		e.err = errors.New("the part to edit is not one of this message")
	default:
		e.fail(p, do(p.node))
	}
}

func (e *Editor) fail(p *Part, err error) {
	var pastLimit *LimitError
	if errors.As(err, &pastLimit) { // It is about the whole message.
		e.err = err
	} else if err != nil {
		e.err = fmt.Errorf("edit part %s: %w", p.Section(), err)
	}
}

// SetBody gives a leaf new content, and keeps its headers. Its transfer encoding
// changes only if it cannot carry the content.
func (e *Editor) SetBody(p *Part, content []byte) {
	e.change(p, func(node *mimetree.Part) error { return e.plan.SetBody(node, content) })
}

// SetText is [Editor.SetBody] for UTF-8 text. It sets the charset, and uses the message's line ends.
func (e *Editor) SetText(p *Part, text string) {
	e.change(p, func(node *mimetree.Part) error {
		if err := e.plan.SetBody(node, mimetree.WithLineEnds([]byte(text), node.LineEnd())); err != nil {
			return err
		}
		params := node.Params.All()
		params["charset"] = "utf-8"
		var h message.Header
		h.SetContentType(p.MediaType, params)
		return e.plan.SetField(node, "Content-Type", h.Get("Content-Type"))
	})
}

// Replace puts a new part in p's place. Where p is the top of a message, its
// headers stay, but for those that begin with "Content-".
func (e *Editor) Replace(p *Part, d *Draft) {
	e.change(p, func(node *mimetree.Part) error { return e.plan.Replace(node, d.forComposer()) })
}

// Remove takes a part out of its multipart, in which some part must remain.
func (e *Editor) Remove(p *Part) {
	e.change(p, func(node *mimetree.Part) error { return e.plan.Remove(node) })
}

// InsertBefore adds a new part to p's multipart, just before p.
func (e *Editor) InsertBefore(p *Part, d *Draft) {
	e.change(p, func(node *mimetree.Part) error { return e.plan.InsertBefore(node, d.forComposer()) })
}

// Append adds a new part at the end of a multipart.
func (e *Editor) Append(multipart *Part, d *Draft) {
	e.change(multipart, func(node *mimetree.Part) error {
		if !node.IsMultipart() || node.IsLeaf() {
			return errors.New("it is no multipart that could be split")
		}
		return e.plan.InsertAfter(node.Children[len(node.Children)-1], d.forComposer())
	})
}

// Wrap puts a new multipart of a subtype, such as "related", in p's place. It holds p and then the given parts.
func (e *Editor) Wrap(p *Part, subtype string, parts ...*Draft) {
	e.change(p, func(node *mimetree.Part) error {
		wrapper := newMultipart(subtype, p.MediaType, parts)
		return e.plan.Wrap(node, wrapper.forComposer())
	})
}

// Attach adds a part to the message's multipart/mixed, which it makes if there is none.
func (e *Editor) Attach(d *Draft) {
	top := e.message.Top()
	if top.MediaType == "multipart/mixed" && !top.IsLeaf() {
		e.Append(top, d)
		return
	}
	e.change(top, func(node *mimetree.Part) error {
		if e.attachments != nil {
			e.attachments.Parts = append(e.attachments.Parts, d.forComposer())
			return nil
		}
		e.attachments = NewMultipart("mixed", d).forComposer()
		return e.plan.Wrap(node, e.attachments)
	})
}
