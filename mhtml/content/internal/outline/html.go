package outline

import (
	"bytes"
	"html"
	"strconv"

	"github.com/relink/relink/rewrite"
)

// Resolver tells a [Reader] what lies behind the references of a document.
type Resolver interface {
	// Hyperlink returns the URL to write for a link, or "" to keep only its text.
	Hyperlink(ref rewrite.Ref) string
	// Picture returns what to write for an image. It is left out if it has neither Alt nor URL.
	Picture(ref rewrite.Ref, alt string) Picture
	// StyleSheet returns a linked sheet in UTF-8, or nil.
	StyleSheet(ref rewrite.Ref) []byte
	// Frame returns the lines of a framed document. The reader may change them.
	Frame(ref rewrite.Ref) []Line
	// InlineFrame does the same for the markup of a srcdoc.
	InlineFrame(markup []byte, base string) []Line
}

// Reader turns the tokens of one HTML or XHTML document into lines.
type Reader struct {
	// Spreadsheet says that each table holds data, whatever it looks like.
	Spreadsheet bool
	// Title is that of the document, once it has been read.
	Title string

	builder
	resolver Resolver
	sheet    styleSheet
	open     []element // the first stands for the document
	wordList wordList
	linkEnd  int // the offset after the last link
}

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

// NewReader returns a reader at the start of a document.
func NewReader(resolver Resolver) *Reader {
	return &Reader{resolver: resolver, open: make([]element, 1, 32)}
}

func (r *Reader) current() *element { return &r.open[len(r.open)-1] }

// Visit takes the next token. It is a [rewrite.Options] Visit.
func (r *Reader) Visit(tok *rewrite.Token) {
	if tok.Dropped {
		return
	}
	r.token = rewrite.Span{Start: tok.Start, End: tok.End}
	switch tok.Kind {
	case rewrite.TextToken:
		r.closeTo(tok.Depth)
		r.readText(tok)
	case rewrite.StartTagToken:
		r.closeTo(tok.Depth)
		r.startTag(tok)
	case rewrite.EndTagToken:
		r.endTag(tok)
	default:
	}
}

// Finish closes what is open and returns the lines.
func (r *Reader) Finish() []Line {
	r.closeTo(0)
	r.endLine()
	return r.lines
}

func (r *Reader) readText(tok *rewrite.Token) {
	start, end := tok.Content()
	text := tok.Document.Text[start:end]
	e := r.current()
	if tok.Name == "style" {
		r.addSheet(text)
		return
	}
	if tok.Name == "title" && tok.Namespace == rewrite.HTMLNamespace && r.Title == "" {
		r.Title = collapsed([]byte(html.UnescapeString(string(text))))
	}
	if e.removed || e.invisible || e.tiny || e.inSelect || tok.Name == "iframe" {
		return
	}
	if !tok.Literal && bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	if e.preformatted {
		r.addPreformatted(text, &e.format)
	} else {
		r.addText(text, &e.format)
	}
}

func (r *Reader) addSheet(css []byte) {
	if !r.sheet.skipsNext {
		r.sheet.add(css)
	}
	r.sheet.skipsNext = false
}

func (r *Reader) endTag(tok *rewrite.Token) {
	e := r.current()
	if e.depth > tok.Depth && e.edge >= lineEdge && roleOf(tok.Name).isInline() {
		r.closeAcrossBlocks(tok)
		return
	}
	closesNothing := e.depth <= tok.Depth
	r.closeTo(tok.Depth)
	// A browser reads these as the elements that they name.
	switch {
	case !closesNothing || r.current().removed:
	case tok.Name == "br":
		r.breakLine(&r.current().format)
	case tok.Name == "p":
		r.endParagraph()
	}
}

// closeAcrossBlocks deals with an end tag that comes too early, as in <b><p></b>.
// The block stays open, one level higher, and loses what the inline element gave it.
func (r *Reader) closeAcrossBlocks(tok *rewrite.Token) {
	block := *r.current()
	if len(r.open) < 3 || block.role.isInline() || block.role.hasState() || tok.Depth == 0 {
		r.closeTo(tok.Depth)
		return
	}
	r.sheet.leave(block.classCount)
	r.open = r.open[:len(r.open)-1]
	r.closeTo(tok.Depth - 1)
	block.link = r.current().link
	block.emphasis = r.current().emphasis
	block.depth = tok.Depth
	block.classCount = 0
	r.open = append(r.open, block)
}

// closeTo closes the elements that lie deeper than depth.
func (r *Reader) closeTo(depth int) {
	for r.current().depth > depth {
		r.close()
	}
}

func (r *Reader) close() {
	e := r.current()
	r.sheet.leave(e.classCount)
	if !e.removed {
		r.addEdge(e.edge)
		switch e.role {
		case tableRole:
			r.lines = e.table.finish(r.lines)
		case linkRole:
			r.linkEnd = r.token.End
		case rowRole:
			e.table.inRow = false
		case cellRole:
			e.table.endCell(len(r.lines))
		case wordMarkerRole:
			r.endWordMarker()
		default:
		}
	}
	r.open = r.open[:len(r.open)-1]
}

func (r *Reader) addEdge(edge edge) {
	switch edge {
	case spaceEdge:
		r.apart = true
	case lineEdge:
		r.endLine()
	case paragraphEdge:
		r.endParagraph()
	case noEdge:
	}
}

func (r *Reader) startTag(tok *rewrite.Token) {
	role := roleOf(tok.Name)
	switch {
	case role == ignored:
		return
	case role == sheetRole:
		r.startSheet(tok)
		return
	case r.current().removed:
		return
	}
	parent := r.current()
	e := *parent
	e.depth = tok.Depth + 1
	e.role = role
	e.edge = role.edge()
	if parent.spreadsItems {
		e.edge = max(e.edge, spaceEdge)
	}
	style, classCount := r.sheet.enter(tok)
	e.classCount = classCount
	e.applyRole(tok)
	e.applyStyle(tok, &style)
	if !e.removed {
		r.begin(&e, tok, &style)
	}
	r.open = append(r.open, e)
	if tok.Leaf {
		r.close()
	}
}

func (r *Reader) startSheet(tok *rewrite.Token) {
	applies := mediaApplies(string(tok.Value("media")))
	if tok.Name == "style" {
		r.sheet.skipsNext = !applies
		return
	}
	if ref, ok := reference(tok, "href"); ok && applies && ref.Use == rewrite.AsStyleSheet {
		r.sheet.add(r.resolver.StyleSheet(ref))
	}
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

// begin does what the start of a visible element does to the lines.
func (r *Reader) begin(e *element, tok *rewrite.Token, s *style) {
	r.addEdge(e.edge)
	if !r.started {
		r.line.ClientMark = r.line.ClientMark || isClientMark(tok)
		r.line.BelowBorder = r.line.BelowBorder || s.get(borderTop) == present
	}
	switch e.role {
	case breakRole:
		r.breakLine(&e.format)
	case ruleRole:
		r.addRule(&e.format)
	case linkRole:
		// Menus set links apart by their padding alone.
		r.apart = r.apart || r.linkEnd == tok.Start
		e.link = r.link(tok)
	case imageRole:
		r.image(e, tok, s)
	case inputRole:
		r.input(e, tok)
	case frameRole:
		r.frame(e, tok)
	case quoteRole:
		e.startQuote(tok, s)
	case listRole:
		e.list = &list{ordered: tok.Name == "ol", next: number(tok, "start", 1)}
	case itemRole:
		e.startItem(tok)
	case tableRole, rowRole, cellRole:
		r.startTablePart(e, tok)
	default:
		r.startWordList(e, s)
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

func (r *Reader) link(tok *rewrite.Token) *Link {
	ref, ok := reference(tok, "href")
	if !ok {
		return nil
	}
	url := r.resolver.Hyperlink(ref)
	if url == "" {
		return nil
	}
	return &Link{URL: url}
}

func (r *Reader) image(e *element, tok *rewrite.Token, s *style) {
	if e.invisible || isSpacer(tok, s) {
		return
	}
	picture := Picture{Alt: collapsed(tok.Value("alt"))}
	if ref, ok := reference(tok, "src"); ok {
		picture = r.resolver.Picture(ref, picture.Alt)
	} else if ref, ok := reference(tok, "srcset"); ok {
		picture = r.resolver.Picture(ref, picture.Alt)
	}
	if picture.Alt != "" || picture.URL != "" {
		r.addPicture(picture, &e.format)
	}
}

// isSpacer holds for tracking pixels and for images that only keep a layout apart.
func isSpacer(tok *rewrite.Token, s *style) bool {
	const large = 3
	return number(tok, "width", large) < large || number(tok, "height", large) < large || s.get(width) == zero || s.get(height) == zero
}

func (r *Reader) input(e *element, tok *rewrite.Token) {
	switch string(bytes.ToLower(tok.Value("type"))) {
	case "hidden", "password", "file", "image":
	case "checkbox", "radio":
		if tok.Attr("checked") != nil {
			r.addText([]byte("[x]"), &e.format)
		}
	default:
		r.addText(tok.Value("value"), &e.format)
	}
}

func (r *Reader) frame(e *element, tok *rewrite.Token) {
	if e.invisible || number(tok, "width", 1) == 0 || number(tok, "height", 1) == 0 {
		return
	}
	var lines []Line
	if markup := tok.Value("srcdoc"); markup != nil {
		lines = r.resolver.InlineFrame(markup, tok.Base)
	} else if ref, ok := reference(tok, "src"); ok {
		lines = r.resolver.Frame(ref)
	} else if ref, ok := reference(tok, "data"); ok {
		lines = r.resolver.Frame(ref)
	}
	if len(lines) == 0 {
		return
	}
	r.endParagraph()
	lines[0].Gap = 1
	for i := range lines {
		lines[i].Source = r.token
	}
	r.lines = append(r.lines, lines...)
	if e.table != nil {
		e.table.holdsTable = true
	}
	// What an object holds is shown only where its data is missing.
	e.removed = tok.Name == "object"
}

// reference returns the first reference in one of a tag's attributes.
func reference(tok *rewrite.Token, attribute string) (rewrite.Ref, bool) {
	for i := range tok.Refs {
		if ref := &tok.Refs[i]; ref.Attribute == attribute && ref.Element == tok.Name {
			return *ref, true
		}
	}
	return rewrite.Ref{}, false
}

// number reads the whole number that an attribute begins with.
func number(tok *rewrite.Token, attribute string, fallback int) int {
	const maxDigits = 8
	value := bytes.TrimSpace(tok.Value(attribute))
	rest := bytes.TrimLeft(value, "0123456789")
	digits := value[:len(value)-len(rest)]
	if len(digits) == 0 || len(digits) > maxDigits {
		return fallback
	}
	n, _ := strconv.Atoi(string(digits)) // They are few enough.
	return n
}

// collapsed returns text as it would stand on a line of its own.
func collapsed(text []byte) string {
	var b builder
	b.addText(text, &format{})
	return string(b.text)
}
