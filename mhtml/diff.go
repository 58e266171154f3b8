package mhtml

import "context"

// Change is a link that a rewrite replaces.
type Change struct {
	Link  *Link  // as it is in the message
	After string // its new value
}

// Diff is [Message.Rewrite] that also lists its changes, in the order of the input.
// Nothing is written until the caller writes the output.
func (m *Message) Diff(policy Policy) ([]Change, *Output, error) {
	var changes []Change
	e := m.Edit()
	e.rewriteLinks(policy, func(c Change) { changes = append(changes, c) })
	out, err := e.Apply(context.Background())
	if err != nil {
		return nil, nil, err
	}
	return changes, out, nil
}
