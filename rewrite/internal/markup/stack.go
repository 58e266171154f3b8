package markup

import (
	"math/bits"
	"slices"
)

// node is an open element.
type node struct {
	element   *element
	entry     *formattingEntry // its place among the active formatting elements, if it has one
	sameBelow int32            // the position of the next open element of this name
	traits    traits
	namespace Namespace
	mode      mode
}

// stack is the stack of open elements. The standard answers each question
// about it with a walk from the top; here indexes answer in constant time.
// Positions count from 1, so that 0 means none and lies below every element.
type stack struct {
	nodes   []node
	topmost []int32                // the position of the innermost element of each name, by slot
	having  [indexedTraits][]int32 // the positions of the elements with each trait
}

// slot numbers the names of elements. SVG and MathML share their slots.
func slotOf(e *element, namespace Namespace) int {
	if namespace == HTML {
		return 2 * int(e.id)
	}
	return 2*int(e.id) + 1
}

var rootElement = &element{name: "html"}

func (s *stack) reset() {
	s.popThrough(1)
	s.nodes = append(s.nodes[:0], node{element: rootElement})
}

func (s *stack) top() int32 { return int32(len(s.nodes) - 1) }

func (s *stack) current() *node { return &s.nodes[len(s.nodes)-1] }

func (s *stack) currentIs(e *element) bool {
	return s.current().element == e && s.current().namespace == HTML
}

func (s *stack) push(n node) {
	position := int32(len(s.nodes))
	slot := slotOf(n.element, n.namespace)
	if slot >= len(s.topmost) {
		s.topmost = append(s.topmost, make([]int32, slot+2*len(knownElements))...)
	}
	n.sameBelow = s.topmost[slot]
	s.topmost[slot] = position
	for rest := n.traits & indexedTraitMask; rest != 0; rest = rest.withoutFirst() {
		i := rest.firstIndex()
		s.having[i] = append(s.having[i], position)
	}
	if n.entry != nil {
		n.entry.position = position
	}
	s.nodes = append(s.nodes, n)
}

// firstIndex numbers the first of the traits, from 0.
func (t traits) firstIndex() int { return bits.TrailingZeros(uint(t)) }

func (t traits) withoutFirst() traits { return t & (t - 1) }

func (s *stack) pushHTML(e *element) {
	s.push(node{element: e, traits: e.traits, mode: e.mode})
}

func (s *stack) pop() {
	n := s.current()
	s.topmost[slotOf(n.element, n.namespace)] = n.sameBelow
	for rest := n.traits & indexedTraitMask; rest != 0; rest = rest.withoutFirst() {
		i := rest.firstIndex()
		s.having[i] = s.having[i][:len(s.having[i])-1]
	}
	if n.entry != nil {
		n.entry.position = 0
	}
	s.nodes = s.nodes[:len(s.nodes)-1]
}

// popThrough closes the element at a position and all above it. It does nothing for 0.
func (s *stack) popThrough(position int32) {
	for position > 0 && s.top() >= position {
		s.pop()
	}
}

// remove takes one element out and leaves those above it open.
func (s *stack) remove(position int32) {
	above := slices.Clone(s.nodes[position+1:])
	s.popThrough(position)
	for _, n := range above {
		s.push(n)
	}
}

func (s *stack) findIn(e *element, namespace Namespace) int32 {
	slot := slotOf(e, namespace)
	if slot >= len(s.topmost) {
		return 0
	}
	return s.topmost[slot]
}

// find returns the position of the innermost open HTML element of a name.
func (s *stack) find(e *element) int32 { return s.findIn(e, HTML) }

func (s *stack) all(trait traits) []int32 { return s.having[trait.firstIndex()] }

// nearest returns the position of the innermost open element with a trait.
func (s *stack) nearest(trait traits) int32 {
	positions := s.all(trait)
	if len(positions) == 0 {
		return 0
	}
	return positions[len(positions)-1]
}

// unlessBelow returns a position, or 0 where a boundary hides it.
func unlessBelow(position, boundary int32) int32 {
	if position < boundary {
		return 0
	}
	return position
}

// inScope is find, for an element that the standard calls "in scope" (13.2.4.2).
func (s *stack) inScope(e *element) int32 { return unlessBelow(s.find(e), s.nearest(boundsScope)) }

func (s *stack) inTableScope(e *element) int32 {
	return unlessBelow(s.find(e), max(s.find(tableElement), s.find(templateElement)))
}

// openParagraph finds a p element in button scope.
func (s *stack) openParagraph() int32 { return unlessBelow(s.inScope(pElement), s.find(buttonElement)) }

// closeImplied is the standard's "generate implied end tags".
func (s *stack) closeImplied(except *element) {
	for s.current().traits&impliedEnd != 0 && s.current().element != except {
		s.pop()
	}
}
