package markup

import "math/bits"

// node is an open element.
type node struct {
	element   *element
	format    *format // its entry among the active formatting elements
	sameBelow int32   // the next open element of this name
	traits    traits
	namespace Namespace
	mode      mode
}

// stack is the stack of open elements. The standard answers each question
// about it with a walk from the top; here indexes answer in constant time.
// Positions count from 1, so that 0 means none and lies below every element.
type stack struct {
	nodes   []node
	topmost []int32 // by slot
	having  [indexedTraits][]int32
}

func slot(e *element, namespace Namespace) int {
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
	at, slot := int32(len(s.nodes)), slot(n.element, n.namespace)
	if slot >= len(s.topmost) {
		s.topmost = append(s.topmost, make([]int32, slot+2*len(knownElements))...)
	}
	n.sameBelow, s.topmost[slot] = s.topmost[slot], at
	for rest := uint(n.traits) & (1<<indexedTraits - 1); rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros(rest)
		s.having[i] = append(s.having[i], at)
	}
	if n.format != nil {
		n.format.at = at
	}
	s.nodes = append(s.nodes, n)
}

func (s *stack) pushHTML(e *element) {
	s.push(node{element: e, traits: e.traits, mode: e.mode})
}

func (s *stack) pop() {
	n := s.current()
	s.topmost[slot(n.element, n.namespace)] = n.sameBelow
	for rest := uint(n.traits) & (1<<indexedTraits - 1); rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros(rest)
		s.having[i] = s.having[i][:len(s.having[i])-1]
	}
	if n.format != nil {
		n.format.at = 0
	}
	s.nodes = s.nodes[:len(s.nodes)-1]
}

// popThrough closes the element at a position and all above it. It does nothing for 0.
func (s *stack) popThrough(at int32) {
	for at > 0 && s.top() >= at {
		s.pop()
	}
}

// remove takes one element out and leaves those above it open.
func (s *stack) remove(at int32) {
	above := append([]node(nil), s.nodes[at+1:]...)
	s.popThrough(at)
	for _, n := range above {
		s.push(n)
	}
}

func (s *stack) findIn(e *element, namespace Namespace) int32 {
	if slot := slot(e, namespace); slot < len(s.topmost) {
		return s.topmost[slot]
	}
	return 0
}

// find returns the position of the innermost open HTML element of a name.
func (s *stack) find(e *element) int32 { return s.findIn(e, HTML) }

func (s *stack) all(trait traits) []int32 { return s.having[bits.TrailingZeros(uint(trait))] }

// nearest returns the position of the innermost open element with a trait.
func (s *stack) nearest(trait traits) int32 {
	if all := s.all(trait); len(all) > 0 {
		return all[len(all)-1]
	}
	return 0
}

// within returns at, or 0 where a boundary stands above it.
func within(at, boundary int32) int32 {
	if at < boundary {
		return 0
	}
	return at
}

func (s *stack) inScope(e *element) int32 { return within(s.find(e), s.nearest(boundsScope)) }

func (s *stack) inTableScope(e *element) int32 {
	return within(s.find(e), max(s.find(tableElement), s.find(templateElement)))
}

func (s *stack) openParagraph() int32 { return within(s.inScope(pElement), s.find(buttonElement)) }

func (s *stack) closeImplied(except *element) {
	for n := s.current(); n.traits&impliedEnd != 0 && n.element != except; n = s.current() {
		s.pop()
	}
}
