package markup

// In most documents the open elements decide nothing about how tags are read, and
// keeping them is a third of the scanner's work. So a scanner can put that off, and
// catch up by reading again from the start if it meets a tag for which they matter.

// DeferTree makes a new HTML scanner put off tree construction. Its tokens then
// lack Depth, Leaf and InSelect, and [Scanner.IsDropped] takes the place of Dropped.
func (s *Scanner) DeferTree() { s.deferred = !s.Token.xml }

// IsDropped reports whether a browser discards the current token.
func (s *Scanner) IsDropped() bool {
	tok := &s.Token
	if s.deferred && tok.Kind == StartTag && s.mayDrop(tok.element) {
		s.catchUp()
	}
	return tok.Dropped
}

func (s *Scanner) mayDrop(e *element) bool {
	if e == nil {
		return false
	}
	if e.rule == tablePart {
		return s.tables.surelyOpen == 0
	}
	return e.traits&droppedOutOfPlace != 0
}

// deferredTag does what a tag means for the tokens after it, wherever it stands.
func (s *Scanner) deferredTag(e *element) {
	tok := &s.Token
	switch {
	case e == tableElement || e.rule == tablePart:
		s.tables.see(tok.Kind, e)
	case e == formElement && tok.Kind == StartTag:
		s.html.admitForm(tok)
	case e == formElement:
		s.html.formPointer = false
	case tok.Kind == EndTag:
		s.html.raw = nil
	case e.traits&changesReading != 0:
		s.catchUp()
	case e.rule == rawText:
		s.html.raw = e
	case e.rule == voidInline:
		renameImage(tok)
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
	s.html = tree{stack: s.html.stack}
	s.Token.End = 0
	for s.Token.End < end {
		s.Next()
	}
}
