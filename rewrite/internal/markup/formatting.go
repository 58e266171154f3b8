package markup

import (
	"bytes"
	"slices"
)

// maxActive bounds how many formatting elements one run of text can reopen,
// which the standard leaves quadratic. Older ones are forgotten.
const maxActive = 32

// adoptionRounds is the limit of the adoption agency's outer loop.
const adoptionRounds = 8

// format is an entry in the list of active formatting elements (HTML standard,
// 13.2.4.3). A nil entry is a marker.
type format struct {
	element    *element
	attributes []byte
	at         int32 // its position on the stack, or 0 once closed
	passed     int   // blocks that adoption has moved it past, which the stack does not show
}

// sinceMarker returns the index of the first entry after the last marker.
func (t *tree) sinceMarker() int {
	i := len(t.active)
	for i > 0 && t.active[i-1] != nil {
		i--
	}
	return i
}

func (t *tree) lastActive(e *element) *format {
	for i := len(t.active) - 1; i >= 0 && t.active[i] != nil; i-- {
		if t.active[i].element == e {
			return t.active[i]
		}
	}
	return nil
}

func (t *tree) deactivate(f *format) {
	if f.at > 0 {
		t.nodes[f.at].format = nil
	}
	for i := len(t.active) - 1; i >= 0 && t.active[i] != nil; i-- {
		if t.active[i] == f {
			t.active = slices.Delete(t.active, i, i+1)
			return
		}
	}
}

func (t *tree) pushMarked(e *element) {
	t.pushHTML(e)
	t.active = append(t.active, nil)
}

func (t *tree) clearToMarker() {
	t.active = t.active[:max(t.sinceMarker()-1, 0)]
}

func (t *tree) pushFormatter(e *element, attributes []byte) {
	entries := t.active[t.sinceMarker():]
	var earliestTwin *format
	twins := 0
	for _, f := range slices.Backward(entries) {
		if f.element == e && bytes.Equal(f.attributes, attributes) {
			earliestTwin, twins = f, twins+1
		}
	}
	if twins >= 3 {
		t.deactivate(earliestTwin)
	} else if len(entries) >= maxActive {
		t.deactivate(entries[0])
	}
	f := &format{element: e, attributes: attributes}
	t.active = append(t.active, f)
	t.push(node{element: e, format: f})
}

// reopen reconstructs the active formatting elements.
func (t *tree) reopen() {
	i := len(t.active)
	for i > 0 && t.active[i-1] != nil && t.active[i-1].at == 0 {
		i--
	}
	for _, f := range t.active[i:] {
		f.passed = 0
		t.push(node{element: f.element, format: f})
	}
}

// adopt gives the stack the shape that the adoption agency algorithm leaves.
func (t *tree) adopt(e *element) {
	f := t.lastActive(e)
	switch {
	case t.currentIs(e) && t.current().format == nil:
		t.pop()
		return
	case f == nil:
		t.closeOrdinary(e)
		return
	case f.at == 0:
		t.deactivate(f)
		return
	case f.at < t.nearest(boundsScope):
		return
	}
	specials := t.all(special)
	below, _ := slices.BinarySearch(specials, f.at)
	if len(specials)-below-f.passed >= adoptionRounds {
		f.passed += adoptionRounds
		return
	}
	kept := t.survivors(f.at)
	t.popThrough(f.at)
	t.deactivate(f)
	for _, n := range slices.Backward(kept) {
		t.push(n)
	}
}

// survivors lists, innermost first, the elements above a formatting element
// that stay open when it closes: each block, and formatting within three steps below one.
func (t *tree) survivors(formatAt int32) []node {
	var kept []node
	steps := 0
	for i := t.nearest(special); i > formatAt; i-- {
		steps++
		switch n := t.nodes[i]; {
		case n.traits&special != 0:
			kept, steps = append(kept, n), 0
		case n.format != nil && steps <= 3:
			kept = append(kept, n)
		case n.format != nil:
			t.deactivate(n.format)
		}
	}
	return kept
}
