package markup

// mode is an insertion mode. The innermost table part or template decides it.
type mode uint8

const (
	inBody mode = iota
	inTable
	inTableBody
	inRow
	inCell // or in a caption, which has the same rules here
	inColumnGroup
	inTemplate
)

type phase uint8

const (
	beforeHead phase = iota
	inHead
	afterHead
	afterBodyStart
	inFrameset
)

// tree runs HTML tree construction (HTML standard, 13.2.6) with scripting off.
// It keeps the open elements and builds no nodes.
type tree struct {
	stack
	active       []*format
	phase        phase
	framesets    int
	framesetLost bool // the frameset-ok flag, inverted
	formPointer  bool
	raw          *element // the element whose raw text is being read
	doctype      doctype
}

func (t *tree) inForeign() bool {
	n := t.current()
	return n.namespace != HTML && n.traits&(htmlIntegration|textIntegration) == 0
}

func (t *tree) leaveForeign() {
	for t.inForeign() {
		t.pop()
	}
}

func (t *tree) mode() mode { return t.nodes[t.nearest(setsMode)].mode }

func (t *tree) startTag(tok *Token, e *element) {
	t.doctype.closed = true
	if t.takesForeign(e) {
		if !breaksOut(tok, e) {
			t.pushForeign(tok, e, t.current().namespace)
			return
		}
		t.leaveForeign()
	}
	switch {
	case t.phase == inFrameset:
		t.startInFrameset(tok, e)
	case t.phase < afterBodyStart && !tok.InTemplate && t.startBeforeBody(tok, e):
	default:
		for t.startInMode(tok, e) {
		}
	}
}

// takesForeign is the tree construction dispatcher for a start tag.
func (t *tree) takesForeign(e *element) bool {
	switch n := t.current(); {
	case n.namespace == HTML || n.traits&htmlIntegration != 0:
		return false
	case n.traits&textIntegration != 0:
		return e.name == "mglyph" || e.name == "malignmark"
	default:
		return e.name != "svg" || n.namespace != MathML || n.element.name != "annotation-xml"
	}
}

func breaksOut(tok *Token, e *element) bool {
	if e.name == "font" {
		return tok.Attr("color") != nil || tok.Attr("face") != nil || tok.Attr("size") != nil
	}
	return e.traits&leavesForeign != 0
}

func (t *tree) pushForeign(tok *Token, e *element, namespace Namespace) {
	tok.Namespace = namespace
	if tok.Leaf = tok.SelfClosing(); tok.Leaf {
		return
	}
	n := node{element: e, namespace: namespace, traits: foreignTraits(tok)}
	if t.current().namespace == HTML {
		n.traits |= startsForeign
	}
	t.push(n)
}

func foreignTraits(tok *Token) traits {
	const barrier = boundsScope | special | stopsItemSearch
	if tok.Namespace == SVG {
		if tok.Name == "foreignobject" || tok.Name == "desc" || tok.Name == "title" {
			return barrier | htmlIntegration
		}
		return 0
	}
	switch tok.Name {
	case "mi", "mo", "mn", "ms", "mtext":
		return barrier | textIntegration
	case "annotation-xml":
		if encoding := tok.Value("encoding"); EqualFold(encoding, "text/html") || EqualFold(encoding, "application/xhtml+xml") {
			return barrier | htmlIntegration
		}
		return barrier
	}
	return 0
}

// startBeforeBody reports whether it has dealt with the tag.
func (t *tree) startBeforeBody(tok *Token, e *element) bool {
	switch {
	case e.name == "html":
	case e.name == "head":
		tok.Dropped = t.phase != beforeHead
		t.phase = max(t.phase, inHead)
	case e.name == "noscript" && t.phase != afterHead:
		t.phase = inHead
	case e.name == "frameset":
		t.enterFrameset()
	case e.traits&belongsInHead != 0:
		t.phase = max(t.phase, inHead)
		return false
	default:
		t.phase = afterBodyStart
		return false
	}
	return true
}

func (t *tree) enterFrameset() {
	t.popThrough(1)
	t.phase, t.framesets = inFrameset, 1
}

func (t *tree) startInFrameset(tok *Token, e *element) {
	switch {
	case e.name == "noframes":
		t.raw = e
	case e.name == "frameset" && t.framesets > 0:
		t.framesets++
	case e.name == "frame" && t.framesets > 0:
		tok.Leaf = true
	default:
		tok.Dropped = e.name != "html"
	}
}

func (t *tree) endTag(tok *Token, e *element) {
	t.doctype.closed = true
	if t.raw != nil {
		t.raw = nil
		return
	}
	if t.current().namespace != HTML {
		if e == pElement || e.name == "br" {
			t.leaveForeign()
		} else if at := within(t.findIn(e, SVG), t.nearest(startsForeign)); at > 0 {
			tok.Namespace = t.nodes[at].namespace
			t.popThrough(at)
			return
		}
	}
	switch {
	case t.phase == inFrameset:
		if e.name == "frameset" && t.framesets > 0 {
			t.framesets--
		}
	case t.phase < afterBodyStart && t.find(templateElement) == 0:
		t.endBeforeBody(e)
	default:
		t.endInMode(e)
	}
}

func (t *tree) endBeforeBody(e *element) {
	switch e.name {
	case "head":
		t.phase = afterHead
	case "body", "html", "br":
		t.phase = afterBodyStart
		t.endInBody(e)
	}
}

func (t *tree) text(tok *Token) {
	if t.raw != nil {
		tok.Name, tok.Literal = t.raw.name, t.raw.name != "title" && t.raw.name != "textarea"
		return
	}
	if t.phase == inFrameset {
		tok.Dropped = true
		return
	}
	if !t.framesetLost || t.phase < afterBodyStart {
		if raw := tok.Raw(); !isBlank(raw) && !isBlank(Unescape(raw, nil)) {
			t.doctype.closed, t.framesetLost = true, true
			if t.find(templateElement) == 0 {
				t.phase = afterBodyStart
			}
		}
	}
	if t.inForeign() {
		tok.Name, tok.Namespace = t.current().element.name, t.current().namespace
		return
	}
	if n := t.current(); n.mode >= inTable && n.mode != inCell && n.mode != inTemplate {
		if isBlank(tok.Raw()) || n.mode == inColumnGroup && n.element != colgroupElement {
			return
		}
		if n.element == colgroupElement {
			t.pop()
		}
	}
	t.reopen()
}

func isBlank(text []byte) bool {
	for _, c := range text {
		if !IsSpace(c) && c != 0 {
			return false
		}
	}
	return true
}
