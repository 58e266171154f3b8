package markup

// startInBody applies the "in body" insertion mode to a start tag (HTML standard, 13.2.6.4.7).
func (t *tree) startInBody(tok *Token, e *element) {
	if e.traits&endsFramesetOK != 0 {
		t.framesetLost = true
	}
	switch e.rule {
	case ordinary:
		t.openInline(e)
	case block:
		t.closeParagraph()
		t.pushHTML(e)
	case heading:
		t.closeParagraph()
		if n := t.current(); n.element.rule == heading && n.namespace == HTML {
			t.pop()
		}
		t.pushHTML(e)
	case listItem:
		open := t.find(liElement)
		if e != liElement {
			open = max(t.find(ddElement), t.find(dtElement))
		}
		t.popThrough(within(open, t.nearest(stopsItemSearch)))
		t.closeParagraph()
		t.pushHTML(e)
	case formatter:
		t.startFormatter(tok, e)
	case marking:
		t.reopen()
		t.pushMarked(e)
	case voidInline:
		t.reopen()
		tok.Leaf = true
		if e.name == "image" {
			tok.Name, tok.element = "img", nil
		}
	case voidPlain:
		tok.Leaf = true
	case rawText:
		if e.name == "xmp" || e.name == "plaintext" {
			t.closeParagraph()
			t.reopen()
		}
		t.raw = e
	case tablePart:
		tok.Dropped = true
	case particular:
		t.startParticular(tok, e)
	}
}

func (t *tree) closeParagraph() { t.popThrough(t.openParagraph()) }

func (t *tree) openInline(e *element) {
	t.reopen()
	t.pushHTML(e)
}

func (t *tree) startFormatter(tok *Token, e *element) {
	if e == aElement {
		if f := t.lastActive(e); f != nil {
			t.adopt(e)
			if t.deactivate(f); f.at > 0 {
				t.remove(f.at)
				f.at = 0
			}
		}
	}
	t.reopen()
	if e.name == "nobr" && t.inScope(e) > 0 {
		t.adopt(e)
		t.reopen()
	}
	t.pushFormatter(e, tok.source[tok.nameEnd:tok.End])
}

func (t *tree) startParticular(tok *Token, e *element) {
	switch e.name {
	case "html", "body":
		tok.Dropped = tok.InTemplate
	case "head", "frame":
		tok.Dropped = true
	case "frameset":
		if tok.Dropped = t.framesetLost; !tok.Dropped {
			t.enterFrameset()
		}
	case "template":
		t.pushMarked(e)
	case "form":
		if tok.Dropped = t.formPointer && !tok.InTemplate; !tok.Dropped {
			t.formPointer = t.formPointer || !tok.InTemplate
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
		t.reopen()
		t.pushForeign(tok, e, SVG)
	case "math":
		t.reopen()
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
		t.reopen()
		tok.Leaf = true
		t.framesetLost = t.framesetLost || !isHiddenInput(tok)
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

func isHiddenInput(tok *Token) bool { return EqualFold(tok.Value("type"), "hidden") }

// endInBody applies the "in body" insertion mode to an end tag.
func (t *tree) endInBody(e *element) {
	switch {
	case e == pElement:
		t.closeParagraph()
	case e == liElement:
		t.popThrough(within(t.inScope(e), max(t.find(olElement), t.find(ulElement))))
	case e.rule == block || e.rule == listItem || e == buttonElement || e == selectElement:
		t.popThrough(t.inScope(e))
	case e.rule == formatter:
		t.adopt(e)
	case e.rule == heading:
		var at int32
		for _, h := range headingElements {
			at = max(at, t.inScope(h))
		}
		t.popThrough(at)
	case e.rule == marking:
		if at := t.inScope(e); at > 0 {
			t.popThrough(at)
			t.clearToMarker()
		}
	case e == formElement:
		t.endForm()
	case e.name == "br":
		t.reopen()
		t.framesetLost = true
	default:
		t.closeOrdinary(e)
	}
}

func (t *tree) endForm() {
	at := t.inScope(formElement)
	if t.find(templateElement) > 0 {
		t.popThrough(at)
		return
	}
	if t.formPointer && at > 0 {
		t.closeImplied(nil)
		t.remove(at)
	}
	t.formPointer = false
}

func (t *tree) closeOrdinary(e *element) { t.popThrough(within(t.find(e), t.nearest(special))) }
