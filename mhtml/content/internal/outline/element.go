package outline

import (
	"bytes"

	"github.com/relink/relink/rewrite"
)

// element is an open element, with all that it passes on to its content.
type element struct {
	format
	table *table
	list  *list

	depth      int
	classCount int // how many names it has lent to the style sheet's ancestors
	role       role
	edge       edge

	removed      bool // as by display: none
	invisible    bool // a descendant may be visible again
	tiny         bool // a descendant may have a larger font
	preformatted bool
	spreadsItems bool // its children stand apart, as in a flex box
	inSelect     bool
}

// list numbers the items of a list.
type list struct {
	ordered bool
	next    int
}

// applyRole gives an element the look that browsers give it by default.
func (e *element) applyRole(tok *rewrite.Token) {
	switch e.role {
	case unseen:
		e.removed = true
	case templateRole:
		// Chrome saves the content of a custom element in a template.
		e.removed = tok.Attr("shadowmode") == nil && tok.Attr("shadowrootmode") == nil
	case dialogRole:
		e.removed = tok.Attr("open") == nil
	case selectRole:
		e.inSelect = true
	case optionRole:
		e.inSelect = tok.Attr("selected") == nil
	case headingRole:
		e.kind = Heading
		e.level = tok.Name[1] - '0'
	case preRole:
		e.preformatted = true
		// Mail clients wrap plain text, which is prose, in such an element.
		if tok.Attr("wrap") == nil && !bytes.HasPrefix(tok.Value("class"), []byte("moz-")) {
			e.kind = Code
		}
	case rawTextRole:
		e.preformatted = true
	case boldRole:
		e.emphasis |= Bold
	case italicRole:
		e.emphasis |= Italic
	case struckRole:
		e.emphasis |= Struck
	case codeRole:
		e.emphasis |= Monospace
	case paragraphRole:
		// Word and Outlook make each line a paragraph with no margins.
		if bytes.Contains(tok.Value("class"), []byte("Mso")) {
			e.edge = lineEdge
		}
	case listRole:
		if e.list != nil {
			e.edge = lineEdge
		}
	default:
	}
}

func (e *element) applyStyle(tok *rewrite.Token, s *style) {
	if s.isRemoved() || s.get(display) == unset && tok.Attr("hidden") != nil {
		e.removed = true
	}
	if visibility := s.get(visibility); visibility != unset {
		e.invisible = visibility == hidden
	}
	if size := s.get(fontSize); size != unset {
		e.tiny = size == zero
	} else if e.tiny && (!e.role.isInline() || tok.Name == "font" || tok.Attr("class") != nil) {
		// Layouts set a size of zero on boxes and restore it within, perhaps by a rule that is not understood here.
		e.tiny = false
	}
	if whiteSpace := s.get(whiteSpace); whiteSpace != unset && e.kind != Code {
		e.preformatted = whiteSpace == preserved
	}
	e.spreadsItems = s.get(display) == flex
	switch s.get(display) {
	case block, flex:
		e.edge = max(e.edge, lineEdge)
	case inlineBlock:
		e.edge = max(e.edge, spaceEdge)
	default:
	}
}

func (e *element) startQuote(tok *rewrite.Token, s *style) {
	cited := isCitation(tok)
	// Editors indent text with a blockquote that has no border.
	if cited || s.get(border) != absent {
		e.in = (&Container{IsQuote: true, Cited: cited}).Within(e.in)
	}
}

func (e *element) startItem(tok *rewrite.Token) {
	item := &Container{}
	if e.list != nil && e.list.ordered {
		item.Ordered = true
		item.Number = number(tok, "value", e.list.next)
		e.list.next = item.Number + 1
	}
	e.in = item.Within(e.in)
}
