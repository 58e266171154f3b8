package mhtml

import (
	"context"
	"strings"

	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
)

// Rewrite puts what the policy says in each link's place, and keeps every other
// byte. Signed parts are left alone. It fails past a limit, and with [ErrReadOnly].
func (m *Message) Rewrite(policy Policy) (*Output, error) {
	e := m.Edit()
	e.RewriteLinks(policy)
	return e.Apply(context.Background())
}

// RewriteLinks is [Message.Rewrite] as one of several changes. The policy sees
// the links as they are in the original message, and is asked before this returns.
func (e *Editor) RewriteLinks(policy Policy) {
	if e.err != nil {
		return
	}
	// These links are the policy's own, so it can do no harm to those that Links returns.
	documents, err := e.message.scanAll()
	if err != nil {
		e.err = err
		return
	}
	account := e.message.newAccount()
	for _, d := range documents {
		e.fail(d.Part, e.rewriteDocument(d, policy, account))
		if e.err != nil {
			return
		}
	}
}

func (e *Editor) rewriteDocument(d *Document, policy Policy, account *walk.Account) error {
	var edits []rewrite.Edit
	var lackingIDs []*Part
	for i := range d.Links {
		l := &d.Links[i]
		if l.Dangling() {
			e.output.Dangling++
		}
		url, changed := ask(policy, l)
		if !changed {
			continue
		}
		if err := account.Spend(int64(len(url))); err != nil {
			return err
		}
		if edits == nil {
			edits = make([]rewrite.Edit, 0, len(d.Links)-i)
		}
		edits = append(edits, l.Edit(url))
		if p := l.partLackingID(url); p != nil {
			lackingIDs = append(lackingIDs, p)
		}
	}
	edits = d.SourceEdits(edits)
	if len(edits) == 0 {
		return nil
	}
	if d.isSigned() {
		e.output.Sealed += len(edits)
		return nil
	}
	e.output.Rewritten += len(edits)
	if err := e.giveIDs(lackingIDs); err != nil {
		return err
	}
	return e.plan.EditBody(d.Part.node, &d.body, edits)
}

// ask returns a link's new value. Only that counts: whatever the policy does to the link is undone.
func ask(policy Policy, l *Link) (url string, changed bool) {
	link := *l
	ref := *l.Ref
	url, ok := policy(l)
	*l = link
	*l.Ref = ref
	return url, ok && url != ref.Value
}

func (e *Editor) giveIDs(parts []*Part) error {
	for _, p := range parts {
		if e.hasGivenID[p] {
			continue
		}
		if e.hasGivenID == nil {
			e.hasGivenID = map[*Part]bool{}
		}
		e.hasGivenID[p] = true
		id := strings.TrimPrefix(p.generateCIDURL(), "cid:")
		if err := e.plan.SetField(p.node, "Content-ID", "<"+id+">"); err != nil {
			return err
		}
	}
	return nil
}
