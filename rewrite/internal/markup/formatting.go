package markup

import (
	"bytes"
	"slices"
)

// maxActive bounds how many formatting elements one run of text can reopen,
// which the standard leaves quadratic. Older ones are forgotten.
const maxActive = 32

// maxTwins is how many equal entries the list keeps: the standard's "Noah's Ark" clause.
const maxTwins = 3

// adoptionRounds is the limit of the adoption agency's outer loop.
const adoptionRounds = 8

// formattingEntry is an entry in the list of active formatting elements (HTML standard,
// 13.2.4.3). A nil entry is a marker.
type formattingEntry struct {
	element    *element
	attributes []byte
	position   int32 // on the stack, or 0 once closed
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

// lastActive returns the latest entry for an element since the last marker, or nil.
func (t *tree) lastActive(e *element) *formattingEntry {
	for i := len(t.active) - 1; i >= 0 && t.active[i] != nil; i-- {
		if t.active[i].element == e {
			return t.active[i]
		}
	}
	return nil
}

// deactivate takes an entry off the list. Its element may stay open.
func (t *tree) deactivate(f *formattingEntry) {
	if f.position > 0 {
		t.nodes[f.position].entry = nil
	}
	for i := len(t.active) - 1; i >= 0 && t.active[i] != nil; i-- {
		if t.active[i] == f {
			t.active = slices.Delete(t.active, i, i+1)
			return
		}
	}
}

func (t *tree) pushWithMarker(e *element) {
	t.pushHTML(e)
	t.active = append(t.active, nil)
}

// closeWithMarker undoes pushWithMarker for the element at a position. It does nothing for 0.
func (t *tree) closeWithMarker(position int32) {
	if position > 0 {
		t.popThrough(position)
		t.clearToMarker()
	}
}

func (t *tree) clearToMarker() {
	t.active = t.active[:max(t.sinceMarker()-1, 0)]
}

func (t *tree) pushFormatting(e *element, attributes []byte) {
	entries := t.active[t.sinceMarker():]
	var earliestTwin *formattingEntry
	twins := 0
	for _, f := range slices.Backward(entries) {
		if f.element == e && bytes.Equal(f.attributes, attributes) {
			earliestTwin = f
			twins++
		}
	}
	if twins >= maxTwins {
		t.deactivate(earliestTwin)
	} else if len(entries) >= maxActive {
		t.deactivate(entries[0])
	}
	f := t.newEntry()
	*f = formattingEntry{element: e, attributes: attributes}
	t.active = append(t.active, f)
	t.push(node{element: e, entry: f})
}

func (t *tree) newEntry() *formattingEntry {
	last := len(t.spareEntries) - 1
	if last < 0 {
		return new(formattingEntry)
	}
	f := t.spareEntries[last]
	t.spareEntries = t.spareEntries[:last]
	return f
}

// reopenFormatting reconstructs the active formatting elements.
func (t *tree) reopenFormatting() {
	i := len(t.active)
	for i > 0 && t.active[i-1] != nil && t.active[i-1].position == 0 {
		i--
	}
	for _, f := range t.active[i:] {
		f.passed = 0
		t.push(node{element: f.element, entry: f})
	}
}

// adopt gives the stack the shape that the adoption agency algorithm leaves.
func (t *tree) adopt(e *element) {
	f := t.lastActive(e)
	switch {
	case t.currentIs(e) && t.current().entry == nil:
		t.pop()
		return
	case f == nil:
		t.closeOrdinary(e)
		return
	case f.position == 0:
		t.deactivate(f)
		return
	case f.position == t.top(): // It is properly nested, as most are.
		t.pop()
		t.deactivate(f)
		t.spareEntries = append(t.spareEntries, f)
		return
	case f.position < t.nearest(boundsScope):
		return
	}
	// Each round moves the element past one block. Where the rounds run out, it stays open.
	specials := t.all(special)
	below, _ := slices.BinarySearch(specials, f.position)
	if len(specials)-below-f.passed >= adoptionRounds {
		f.passed += adoptionRounds
		return
	}
	kept := t.survivors(f.position)
	t.popThrough(f.position)
	t.deactivate(f)
	for _, n := range slices.Backward(kept) {
		t.push(n)
	}
}

// survivors lists, innermost first, the elements above a formatting element
// that stay open when it closes: each block, and formatting within three steps below one.
func (t *tree) survivors(formattingPosition int32) []node {
	var kept []node
	steps := 0
	for i := t.nearest(special); i > formattingPosition; i-- {
		steps++
		n := t.nodes[i]
		switch {
		case n.traits&special != 0:
			kept = append(kept, n)
			steps = 0
		case n.entry != nil && steps <= 3:
			kept = append(kept, n)
		case n.entry != nil:
			t.deactivate(n.entry)
		}
	}
	return kept
}
