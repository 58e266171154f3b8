package outline

import (
	"bytes"
	"html"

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

// NewReader returns a reader at the start of a document.
func NewReader(resolver Resolver) *Reader {
	return &Reader{resolver: resolver, open: make([]element, 1, 16)}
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
