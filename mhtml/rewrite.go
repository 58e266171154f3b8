package mhtml

import (
	"context"
	"strings"

	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
)

// Rewrite puts what the policy says in each link's place, and keeps every other
// byte. Signed content is left alone. It fails past a limit, and with [ErrReadOnly].
func (m *Message) Rewrite(policy Policy) (*Output, error) {
	e := m.Edit()
	e.RewriteLinks(policy)
	return e.Apply(context.Background())
}

// RewriteLinks is [Message.Rewrite] as one of several changes. The policy sees
// the links as they are in the original message, and is asked before this returns.
func (e *Editor) RewriteLinks(policy Policy) { e.rewriteLinks(policy, nil) }

// linkRewriter is one pass of a policy over a message.
type linkRewriter struct {
	*Editor
	policy  Policy
	account *walk.Account
	report  func(Change) // may be nil
}

func (e *Editor) rewriteLinks(policy Policy, report func(Change)) {
	if e.err != nil {
		return
	}
	// These links are the policy's own, so it can do no harm to those that Links returns.
	documents, err := e.message.scanAll(e.message.settledUnder(policy))
	if err != nil {
		e.err = err
		return
	}
	r := linkRewriter{Editor: e, policy: policy, account: e.message.newAccount(), report: report}
	for _, d := range documents {
		e.fail(d.Part, r.rewrite(d))
		if e.err != nil {
			return
		}
	}
}

func (r *linkRewriter) rewrite(d *Document) error {
	var edits []rewrite.Edit
	var signed *rewrite.Span // looked for at the first change
	for i := range d.Links {
		l := &d.Links[i]
		if l.Dangling() {
			r.output.Dangling++
		}
		url, changed := ask(r.policy, l)
		if !changed || l.isOutlooksOwnLoad() {
			continue
		}
		if signed == nil {
			signed = new(d.signedSpan())
			edits = make([]rewrite.Edit, 0, len(d.Links)-i)
		}
		if err := r.account.Spend(int64(len(url))); err != nil {
			return err
		}
		if signed.Start < l.Span.End && l.Span.Start < signed.End {
			r.output.Sealed++
			continue
		}
		if err := r.giveID(l.partLackingID(url)); err != nil {
			return err
		}
		edits = append(edits, l.Edit(url))
		if r.report != nil {
			r.report(Change{Link: l, After: url})
		}
	}
	edits, changes := d.source().Edits(edits)
	if changes == 0 {
		return nil
	}
	r.output.Rewritten += changes
	return r.plan.EditBody(d.Part.node, &d.body, edits)
}

// ask returns a link's new value. Only that counts: whatever the policy does to the link is undone.
func ask(policy Policy, l *Link) (url string, changed bool) {
	link := *l
	ref := *l.Ref
	url, ok := policy(l)
	*l = link
	*l.Ref = ref
	if !ok || url == ref.Value {
		return "", false
	}
	if ref.InText() {
		_, isCID := cutCID(url) // A reader cannot follow it from text.
		return url, !isCID && url != ref.URL
	}
	return url, true
}

// giveID adds the Content-ID that a link is about to use. P may be nil.
func (e *Editor) giveID(p *Part) error {
	if p == nil || e.hasGivenID[p] {
		return nil
	}
	if e.hasGivenID == nil {
		e.hasGivenID = map[*Part]bool{}
	}
	e.hasGivenID[p] = true
	id := strings.TrimPrefix(p.generateCIDURL(), "cid:")
	return e.plan.SetField(p.node, "Content-ID", "<"+id+">")
}
