package markup

import "github.com/relink/relink/internal/ascii"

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

// phase is how far the document has come. It stands for the insertion modes outside the body.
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
	active        []*formattingEntry // the list of active formatting elements
	spareEntries  []*formattingEntry // for reuse
	phase         phase
	framesets     int      // how many are open
	framesetNotOK bool     // the standard's frameset-ok flag is "not ok"
	formPointer   bool     // the form element pointer is set
	raw           *element // the element whose raw text is being read
	doctype       doctype
}

func (t *tree) mode() mode { return t.nodes[t.nearest(setsMode)].mode }

func (t *tree) startTag(tok *Token, e *element) {
	t.doctype.tooLate = true
	if t.takesForeign(e) {
		if !breaksOut(tok, e) {
			t.pushForeign(tok, e, t.current().namespace)
			return
		}
		t.leaveForeign()
	}
	if t.phase == inFrameset {
		t.startInFrameset(tok, e)
		return
	}
	if t.phase < afterBodyStart && !tok.InTemplate {
		done := t.startBeforeBody(tok, e)
		if done {
			return
		}
	}
	for again := true; again; {
		again = t.startInMode(tok, e)
	}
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
	t.phase = inFrameset
	t.framesets = 1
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
	t.doctype.tooLate = true
	if t.raw != nil {
		t.raw = nil
		return
	}
	if t.current().namespace != HTML {
		done := t.endForeign(tok, e)
		if done {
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

// rawText describes the content of the raw text element that is open.
func (t *tree) rawText(tok *Token) {
	tok.Name = t.raw.name
	tok.Literal = t.raw.name != "title" && t.raw.name != "textarea"
	tok.Depth = int(t.top()) + 1
}

func (t *tree) text(tok *Token) {
	if t.phase == inFrameset {
		tok.Dropped = true
		return
	}
	if !t.framesetNotOK || t.phase < afterBodyStart {
		t.startBodyUnlessBlank(tok.Raw())
	}
	n := t.current()
	if t.inForeign() {
		tok.Name = n.element.name
		tok.Namespace = n.namespace
		return
	}
	betweenCells := n.mode >= inTable && n.mode != inCell && n.mode != inTemplate
	if betweenCells {
		if isBlank(tok.Raw()) || n.mode == inColumnGroup && n.element != colgroupElement {
			return
		}
		if n.element == colgroupElement {
			t.pop()
		}
	}
	t.reopenFormatting()
}

func (t *tree) startBodyUnlessBlank(raw []byte) {
	if isBlank(raw) || isBlank(Unescape(raw, nil)) {
		return
	}
	t.doctype.tooLate = true
	t.framesetNotOK = true
	if t.find(templateElement) == 0 {
		t.phase = afterBodyStart
	}
}

func isBlank(text []byte) bool {
	for _, c := range text {
		if !ascii.IsSpace(c) && c != 0 {
			return false
		}
	}
	return true
}
