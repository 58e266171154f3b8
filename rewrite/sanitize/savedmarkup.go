package sanitize

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

// savedWriter writes the result of [Saved].
type savedWriter struct {
	SavedOptions
	Inert

	fromXML, toXML bool
	elements       *markup.Table[savedElement]
	attributes     map[string]savedAttribute
	urlBytes       int64 // of the references in CSS

	hasContent bool             // something has been written that a declaration must come before
	open       []openXMLElement // for XML
	rootEnded  bool
	enclosing  []string // the open elements of that kind, for HTML
	inTemplate bool
	picture    int // the number of the open <picture>, or 0
	pictures   int
	style      openStyle

	runLink   rewrite.Ref // kept here so that no link allocates one
	lowerName []byte
	written   map[string]bool // the attributes of the current tag, for XML
}

// openStyle collects the text of a <style>, which comments and CDATA can cut into pieces.
type openStyle struct {
	isOpen bool
	text   []byte
	base   string
}

func (w *savedWriter) overLimit() bool { return w.urlBytes > w.Scan.MaxOutput }

func (w *savedWriter) addGap(gap *Gap) {
	if len(w.Gaps) == cap(w.Gaps) { // Past a few hundred, append would grow it by only a quarter.
		w.Gaps = slices.Grow(w.Gaps, len(w.Gaps))
	}
	w.Gaps = append(w.Gaps, *gap)
}

func (w *savedWriter) markup(text []byte, syntax rewrite.Syntax) error {
	w.fromXML = syntax == rewrite.SyntaxXML
	w.toXML = w.fromXML && !w.AsHTML
	w.elements = savedElements()
	w.attributes = savedAttributes()
	if w.fromXML {
		text = expandEntities(text)
	}
	scan := w.Scan
	scan.Charset = "utf-8"
	scan.AttributesOnly = true
	scan.Shallow = true
	scan.Visit = w.token
	scan.Skip = w.copyRun
	if _, err := rewrite.Scan(text, syntax, &scan); err != nil {
		return err
	}
	w.closeStyle()
	for len(w.open) > 0 {
		w.closeXMLElement()
	}
	for _, name := range slices.Backward(w.enclosing) {
		w.Text = appendEndTag(w.Text, name)
	}
	return nil
}

func (w *savedWriter) token(t *rewrite.Token) {
	if t.Dropped || w.rootEnded {
		return
	}
	w.inTemplate = t.InTemplate
	switch t.Kind {
	case rewrite.TextToken:
		w.text(t)
	case rewrite.StartTagToken:
		w.closeStyle()
		w.startTag(t)
	case rewrite.EndTagToken:
		w.closeStyle()
		w.endTag(t)
	case rewrite.DoctypeToken:
		if !w.fromXML && !w.hasContent {
			w.Text = append(w.Text, doctypeLike(t.Raw())...)
			w.HeadAt = len(w.Text)
		}
	case rewrite.InstructionToken:
		w.instruction(t)
	case rewrite.CommentToken:
		w.comment(t)
	}
}

// comment keeps the short marks by which scripts find their place in a page.
func (w *savedWriter) comment(t *rewrite.Token) {
	if !w.Scripts || w.fromXML || !w.hasContent || w.style.isOpen {
		return
	}
	content, ended := bytes.CutSuffix(bytes.TrimPrefix(t.Raw(), []byte("<!--")), []byte("-->"))
	if ended && !bytes.ContainsAny(content, "<>") {
		w.Text = append(w.Text, t.Raw()...)
	}
}

func (w *savedWriter) text(t *rewrite.Token) {
	start, end := t.Content()
	text := t.Document.Text[start:end]
	switch {
	case w.style.isOpen:
		w.addStyleText(t, text)
	case w.fromXML:
		w.xmlText(t, text)
	case t.Name == "script":
		if w.Scripts {
			w.Text = append(w.Text, t.Raw()...)
		}
	case t.Name == "style", t.Name == "iframe", t.Name == "noembed", t.Name == "noframes":
	case t.Literal:
		w.Text = appendEscaped(w.Text, text, inLiteral)
	case bytes.IndexByte(text, '<') < 0:
		w.Text = append(w.Text, text...)
	default:
		w.Text = appendEscaped(w.Text, text, inText)
	}
	if !w.hasContent {
		w.hasContent = ascii.SkipSpace(text, 0) < len(text)
	}
}

func (w *savedWriter) addStyleText(t *rewrite.Token, text []byte) {
	if !t.Literal {
		text = markup.Unescape(text, nil)
	}
	if w.style.text == nil {
		w.style.text = slices.Clip(text) // Most have one piece, which needs no copy.
	} else {
		w.style.text = append(w.style.text, text...)
	}
}

// closeStyle ends a <style> at the next tag, so that nothing but filtered CSS can ever stand in one.
func (w *savedWriter) closeStyle() {
	if !w.style.isOpen {
		return
	}
	var place *escapes
	if w.toXML {
		place = inXML()
	}
	w.styleSheet(w.style.text, &rewrite.Ref{Element: "style", Base: w.style.base}, place)
	w.Text = appendEndTag(w.Text, "style")
	w.style = openStyle{}
}

// elementFor returns how a tag is written.
func (w *savedWriter) elementFor(t *rewrite.Token) savedElement {
	e := w.elements.For(t.Token)
	if e.kind == unknownElement && w.fromXML {
		// The table has names in lower case. XML must spell one as SVG does, but an HTML parser ignores case.
		listed := savedElementsByName()[strings.ToLower(t.Name)]
		if w.AsHTML || listed.name == t.Name {
			e = listed
		}
	}
	switch {
	case e.kind == scriptElement && !w.Scripts:
		return savedElement{kind: omittedElement}
	case e.kind != unknownElement:
		return e
	case !isHTMLName(t.Name) || w.fromXML && !isXMLName(t.Name):
		return savedElement{kind: omittedElement}
	case w.Scripts, isAuthorsElement(t.Name) && ascii.IsLetter(t.Name[0]), w.toXML && t.Namespace == markup.Unknown:
		return savedElement{kind: ordinaryElement, name: t.Name}
	}
	// So <noscript> shows its content, as it does where scripts are off.
	return savedElement{kind: ordinaryElement, name: unknownElementPrefix + t.Name}
}

func (w *savedWriter) startTag(t *rewrite.Token) {
	e := w.elementFor(t)
	open := openXMLElement{namespace: w.parentNamespace()}
	switch e.kind {
	case omittedElement:
		open.isSilent = true
	case linkElement:
		w.link(t)
	case metaElement:
		w.meta(t)
	case styleElement:
		open.isSilent = true
		w.writeStartTag(t, e.name, ">")
		w.style = openStyle{isOpen: true, base: t.Base}
		if t.Leaf {
			w.closeStyle()
		}
	default:
		open.name = w.element(t, e)
		open.namespace = t.Namespace
		open.isSilent = e.name == "iframe"
	}
	if w.fromXML {
		w.open = append(w.open, open)
		if t.Leaf {
			w.closeXMLElement()
		}
	}
	w.placeHead(t)
}

// element writes an ordinary start tag. It returns the name for the end tag, if there must be one.
func (w *savedWriter) element(t *rewrite.Token, e savedElement) string {
	switch t.Name {
	case "picture":
		w.pictures++
		w.picture = w.pictures
	case "frameset":
		w.IsFrameset = true
	}
	// In HTML, only the tags of SVG and MathML can close themselves.
	canCloseItself := t.Namespace == rewrite.SVGNamespace || t.Namespace == rewrite.MathMLNamespace
	if t.Leaf && (w.toXML || canCloseItself) {
		w.writeStartTag(t, e.name, "/>")
		return ""
	}
	w.writeStartTag(t, e.name, ">")
	if e.kind == voidElement && !w.toXML {
		return ""
	}
	if w.encloses(e) && !w.fromXML {
		w.enclosing = append(w.enclosing, e.name)
	}
	return e.name
}

func (w *savedWriter) encloses(e savedElement) bool {
	return e.kind == enclosingElement || e.kind == scriptElement || e.name == "noscript"
}

func (w *savedWriter) writeStartTag(t *rewrite.Token, name, closer string) {
	w.Text = append(w.Text, '<')
	w.Text = append(w.Text, name...)
	if len(t.Attrs()) > 0 {
		w.attributeGaps(t)
		w.writeAttributes(t)
	}
	w.Text = w.appendNamespace(w.Text, t.Namespace)
	w.Text = append(w.Text, closer...)
}

func (w *savedWriter) endTag(t *rewrite.Token) {
	if t.Name == "picture" {
		w.picture = 0
	}
	if w.fromXML {
		w.closeXMLElement()
		return
	}
	w.hasContent = true
	e := w.elementFor(t)
	last := len(w.enclosing) - 1
	if last >= 0 && w.enclosing[last] == e.name {
		w.enclosing = w.enclosing[:last]
	}
	switch e.kind {
	case omittedElement, styleElement, linkElement, metaElement:
	default:
		w.Text = appendEndTag(w.Text, e.name)
	}
}

// placeHead moves the place for declarations past <html> and <head>, if a
// charset declared there still ends within the 1,024 bytes that browsers search.
func (w *savedWriter) placeHead(t *rewrite.Token) {
	const window = 900
	if w.hasContent {
		return
	}
	isOpening := t.Name == "html" || t.Name == "head"
	if isOpening && !t.Leaf && len(w.Text) <= window && len(w.Gaps) == 0 {
		w.HeadAt = len(w.Text)
	} else {
		w.hasContent = true
	}
}
