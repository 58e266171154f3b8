package markup

import "github.com/relink/relink/internal/ascii"

// startInBody applies the "in body" insertion mode to a start tag (HTML standard, 13.2.6.4.7).
func (t *tree) startInBody(tok *Token, e *element) {
	if e.traits&endsFramesetOK != 0 {
		t.framesetNotOK = true
	}
	switch e.rule {
	case ordinary:
		t.openInline(e)
	case block:
		t.closeParagraph()
		t.pushHTML(e)
	case heading:
		t.closeParagraph()
		if t.current().element.rule == heading && t.current().namespace == HTML {
			t.pop()
		}
		t.pushHTML(e)
	case listItem:
		open := t.find(liElement)
		if e != liElement {
			open = max(t.find(ddElement), t.find(dtElement))
		}
		t.popThrough(unlessBelow(open, t.nearest(stopsItemSearch)))
		t.closeParagraph()
		t.pushHTML(e)
	case formatting:
		t.startFormatting(tok, e)
	case addsMarker:
		t.reopenFormatting()
		t.pushWithMarker(e)
	case voidInline:
		t.reopenFormatting()
		tok.Leaf = true
		renameImage(tok)
	case voidPlain:
		tok.Leaf = true
	case rawText:
		if e.name == "xmp" || e.name == "plaintext" {
			t.closeParagraph()
			t.reopenFormatting()
		}
		t.raw = e
	case tablePart:
		tok.Dropped = true
	case ownRule:
		t.startByOwnRule(tok, e)
	}
}

// renameImage reads <image> as <img>.
func renameImage(tok *Token) {
	if tok.Name == "image" {
		tok.Name = "img"
		tok.element = nil
	}
}

func (t *tree) closeParagraph() { t.popThrough(t.openParagraph()) }

func (t *tree) openInline(e *element) {
	t.reopenFormatting()
	t.pushHTML(e)
}

func (t *tree) startFormatting(tok *Token, e *element) {
	if e == aElement {
		t.closeActiveLink()
	}
	t.reopenFormatting()
	if e.name == "nobr" && t.inScope(e) > 0 {
		t.adopt(e)
		t.reopenFormatting()
	}
	t.pushFormatting(e, tok.source[tok.nameEnd:tok.End])
}

// closeActiveLink closes the a element that a new one would otherwise be inside.
func (t *tree) closeActiveLink() {
	link := t.lastActive(aElement)
	if link == nil {
		return
	}
	t.adopt(aElement)
	t.deactivate(link)
	if link.position > 0 {
		t.remove(link.position)
		link.position = 0
	}
}

// admitForm applies the form element pointer, which drops a form inside a form.
func (t *tree) admitForm(tok *Token) {
	if !tok.InTemplate {
		tok.Dropped = t.formPointer
		t.formPointer = true
	}
}

func (t *tree) startByOwnRule(tok *Token, e *element) {
	switch e.name {
	case "html", "body":
		tok.Dropped = tok.InTemplate
	case "head", "frame":
		tok.Dropped = true
	case "frameset":
		tok.Dropped = t.framesetNotOK
		if !tok.Dropped {
			t.enterFrameset()
		}
	case "template":
		t.pushWithMarker(e)
	case "form":
		t.admitForm(tok)
		if !tok.Dropped {
			t.closeParagraph()
			t.pushHTML(e)
		}
	case "table":
		if t.openParagraph() > 0 && !t.doctype.quirks() {
			t.closeParagraph()
		}
		t.pushHTML(e)
	case "button":
		t.popThrough(t.inScope(e))
		t.openInline(e)
	case "svg":
		t.reopenFormatting()
		t.pushForeign(tok, e, SVG)
	case "math":
		t.reopenFormatting()
		t.pushForeign(tok, e, MathML)
	case "rb", "rtc", "rp", "rt":
		t.startRubyPart(e)
	case "noscript":
		t.openInline(e)
	default:
		t.startSelectAware(tok, e)
	}
}

func (t *tree) startRubyPart(e *element) {
	switch {
	case t.inScope(rubyElement) == 0:
	case e.name == "rp" || e.name == "rt":
		t.closeImplied(rtcElement)
	default:
		t.closeImplied(nil)
	}
	t.pushHTML(e)
}

// startSelectAware handles the tags that act differently inside a select.
func (t *tree) startSelectAware(tok *Token, e *element) {
	if e.name == "hr" {
		t.closeParagraph()
	}
	open := t.inScope(selectElement)
	switch {
	case e == selectElement && open > 0:
		t.popThrough(open)
		tok.Dropped = true
	case e == selectElement:
		t.openInline(e)
	case e.name == "input":
		t.popThrough(open)
		t.reopenFormatting()
		tok.Leaf = true
		t.framesetNotOK = t.framesetNotOK || !isHiddenInput(tok)
	case e.name == "hr":
		if open > 0 {
			t.closeImplied(nil)
		}
		tok.Leaf = true
	default: // option, optgroup
		switch {
		case open > 0 && e == optionElement:
			t.closeImplied(optgroupElement)
		case open > 0:
			t.closeImplied(nil)
		case t.currentIs(optionElement):
			t.pop()
		}
		t.openInline(e)
	}
}

func isHiddenInput(tok *Token) bool { return ascii.EqualFold(tok.Value("type"), "hidden") }

// endInBody applies the "in body" insertion mode to an end tag.
func (t *tree) endInBody(e *element) {
	switch {
	case e == pElement:
		t.closeParagraph()
	case e == liElement:
		t.popThrough(unlessBelow(t.inScope(e), max(t.find(olElement), t.find(ulElement))))
	case e.rule == block || e.rule == listItem || e == buttonElement || e == selectElement:
		t.popThrough(t.inScope(e))
	case e.rule == formatting:
		t.adopt(e)
	case e.rule == heading:
		var position int32
		for _, h := range headingElements {
			position = max(position, t.inScope(h))
		}
		t.popThrough(position)
	case e.rule == addsMarker:
		t.closeWithMarker(t.inScope(e))
	case e == formElement:
		t.endForm()
	case e.name == "br":
		t.reopenFormatting()
		t.framesetNotOK = true
	default:
		t.closeOrdinary(e)
	}
}

func (t *tree) endForm() {
	position := t.inScope(formElement)
	if t.find(templateElement) > 0 {
		t.popThrough(position)
		return
	}
	if t.formPointer && position > 0 {
		t.closeImplied(nil)
		t.remove(position)
	}
	t.formPointer = false
}

// closeOrdinary is the rule for "any other end tag".
func (t *tree) closeOrdinary(e *element) { t.popThrough(unlessBelow(t.find(e), t.nearest(special))) }
