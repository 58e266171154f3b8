package markup

import "math"

// In most documents the open elements decide nothing about how tags are read, and
// keeping them is a third of the scanner's work. So a scanner can put that off, and
// catch up by reading again from the start if it meets a tag for which they matter.

// DeferTree makes a new HTML scanner put off tree construction. Its tokens then
// lack Depth, Leaf and InSelect, and [Scanner.IsDropped] takes the place of Dropped.
func (s *Scanner) DeferTree() { s.deferred = !s.Token.xml }

// AssumeTables makes a deferred scanner take each row and cell to stand in a table, so that tags of tables can be skipped.
func (s *Scanner) AssumeTables() { s.tables.surelyOpen = math.MaxInt / 2 }

// CanSkip is the function [CanSkip] for a tag of HTML.
func (t *Token) CanSkip() bool { return t.element != nil && t.element.traits&changesReading == 0 }

// IsDropped reports whether a browser discards the current token.
func (s *Scanner) IsDropped() bool {
	tok := &s.Token
	if s.deferred && tok.Kind == StartTag && s.mayDrop(tok.element) {
		s.catchUp()
	}
	return tok.Dropped
}

func (s *Scanner) mayDrop(e *element) bool {
	switch {
	case e == nil || s.Token.Namespace != HTML:
		return false
	case e.rule == tablePart:
		return s.tables.surelyOpen == 0
	case e == htmlElement || e == bodyElement:
		return s.templates > 0
	}
	return e.traits&droppedOutOfPlace != 0
}

// deferredTag does what a tag means for the tokens after it, wherever it stands.
func (s *Scanner) deferredTag(e *element) {
	tok := &s.Token
	switch {
	case s.html.top() > 0:
		s.deferredForeignTag(e)
	case s.html.raw != nil: // Only its own end tag ends raw text.
		s.html.raw = nil
	case e.traits&changesReading == 0:
	case e == tableElement || e.rule == tablePart:
		s.deferredTableTag(e)
	case tok.Kind == StartTag:
		s.deferredStartTag(e)
	case e == templateElement:
		s.templates = max(s.templates-1, 0)
	case e == formElement && s.templates == 0:
		s.html.formPointer = false
	}
}

func (s *Scanner) deferredStartTag(e *element) {
	tok := &s.Token
	switch e.name {
	case "form":
		s.html.admitForm(tok)
	case "template":
		s.templates++
	case "svg":
		s.html.pushForeign(tok, e, SVG)
	case "math":
		s.html.pushForeign(tok, e, MathML)
	case "image":
		renameImage(tok)
	case "frameset":
		s.catchUp()
	default:
		s.html.raw = e
	}
}

func (s *Scanner) deferredTableTag(e *element) {
	if s.templates > 0 { // There a table part decides which other tags are dropped.
		s.catchUp()
		return
	}
	s.tables.see(s.Token.Kind, e)
}

// deferredForeignTag reads a tag inside SVG or MathML, whose open elements are all that the stack holds.
// That is enough until HTML's rules come in, as they never do in an icon.
func (s *Scanner) deferredForeignTag(e *element) {
	tok := &s.Token
	switch {
	case tok.Kind == StartTag && s.html.takesForeign(e) && !breaksOut(tok, e):
		s.html.pushForeign(tok, e, s.html.current().namespace)
	case tok.Kind == EndTag && s.html.findIn(e, SVG) > 0:
		s.html.endForeign(tok, e)
	default:
		s.catchUp()
	}
}

// tableCount spares most documents catching up for a cell, which is dropped only outside all tables.
type tableCount struct {
	surelyOpen int
	inCell     bool // surely; anywhere else in a table, a new table closes the old one
}

func (c *tableCount) see(kind Kind, e *element) {
	switch {
	case e != tableElement:
		c.inCell = kind == StartTag && e.mode == inCell && c.surelyOpen > 0
	case kind == EndTag:
		c.surelyOpen = max(c.surelyOpen-1, 0)
		c.inCell = c.surelyOpen > 0
	case c.inCell || c.surelyOpen == 0:
		c.surelyOpen++
		c.inCell = false
	}
}

// catchUp reads up to the current token again, and builds the tree from now on.
func (s *Scanner) catchUp() {
	end := s.Token.End
	s.deferred = false
	s.templates = 0
	s.html = tree{stack: s.html.stack}
	s.html.reset()
	s.Token.End = 0
	for s.Token.End < end {
		s.Next()
	}
}
