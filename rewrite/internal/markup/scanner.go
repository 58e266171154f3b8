package markup

import (
	"slices"
	"sync"
)

// Scanner reads the tokens of one document.
//
// A tag's end falls out of finding its attributes' offsets, and text ends at the
// next tag. Handing them to x/net/html's tokenizer as well would read each byte
// twice, so it serves only the tests, which hold every token against it.
type Scanner struct {
	Token Token

	html            tree
	xml             xmlTree
	unknownElements map[string]*element
	lowerName       []byte // scratch

	deferred bool // see DeferTree
	// While the tree is deferred, these count what is open.
	tables    tableCount
	templates int
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// NewScanner returns a scanner for UTF-8 text, read as XML or else as HTML.
func NewScanner(text []byte, xml bool) *Scanner {
	s := scanners.Get().(*Scanner)
	s.Token.source = text
	s.Token.xml = xml
	s.html.reset()
	return s
}

// Release lets the scanner's memory be used again, unless an unusual document has made it large.
func (s *Scanner) Release() {
	const maxItems = 1 << 10
	items := cap(s.html.nodes) + len(s.unknownElements) + cap(s.Token.attrs)
	if items > maxItems {
		return
	}
	// Nothing that is kept may point into the document.
	clear(s.Token.attrs[:cap(s.Token.attrs)])
	*s = Scanner{
		Token:     Token{attrs: s.Token.attrs},
		html:      tree{stack: s.html.stack},
		lowerName: s.lowerName,
	}
	scanners.Put(s)
}

// Next reads the next token into s.Token and reports whether there was one.
func (s *Scanner) Next() bool {
	tok := &s.Token
	rest := tok.source[tok.End:]
	if len(rest) == 0 {
		return false
	}
	s.startToken()
	if !s.deferred {
		tok.InTemplate = s.html.find(templateElement) > 0 || s.xml.inTemplate()
		tok.InSelect = s.html.find(selectElement) > 0
	}
	if s.html.raw != nil {
		tok.End += rawTextLength(rest, s.html.raw.name)
		if tok.End > tok.Start {
			s.html.rawText(tok)
			return true
		}
	}
	kind, nameStart := tagOpening(tok.source, tok.Start)
	switch {
	case kind != Text:
		s.tag(kind, nameStart)
	case !opensMarkup(rest):
		tok.End += textLength(rest)
		s.text()
	case rest[1] == '?' && tok.xml:
		s.instruction()
	default:
		s.declaration()
	}
	if !s.deferred {
		tok.Depth = int(s.html.top()) + len(s.xml.open)
		if tok.Kind == StartTag && s.hasOpenedElement() {
			tok.Depth--
		}
	}
	return true
}

func (s *Scanner) startToken() {
	s.Token.reset()
	s.Token.InTemplate = s.templates > 0
}

// InBody reports whether the head of an HTML document is over.
func (s *Scanner) InBody() bool { return s.html.phase >= afterBodyStart }

// hasOpenedElement reports whether the start tag that was just read is on the stack.
// In HTML some never are, such as body and those with raw text.
func (s *Scanner) hasOpenedElement() bool {
	tok := &s.Token
	if tok.Leaf || tok.Dropped {
		return false
	}
	return tok.xml || s.html.raw == nil && s.html.current().element == tok.element
}

func (s *Scanner) text() {
	switch {
	case s.Token.xml:
		s.xml.describe(&s.Token)
	case !s.deferred || s.html.top() > 0:
		s.html.text(&s.Token)
	}
}

func (s *Scanner) declaration() {
	tok := &s.Token
	allowCDATA := tok.xml || s.html.current().namespace != HTML
	kind, length := readDeclaration(tok.source[tok.Start:], allowCDATA)
	tok.Kind = kind
	tok.End = tok.Start + length
	switch {
	case kind == Text:
		tok.CDATA = true
		tok.Literal = true
		s.text()
	case kind == Doctype && !tok.xml:
		counts := s.html.doctype.accept(tok.Raw())
		tok.Dropped = !counts
	}
}

// instruction ends the token at "?>", where HTML would stop at the first ">".
func (s *Scanner) instruction() {
	tok := &s.Token
	nameStart := tok.Start + len("<?")
	tok.Kind = Instruction
	tok.End = nameStart + lengthThrough(tok.source[nameStart:], "?>")

	throughEnd := tok.source[:tok.End]
	tok.nameEnd = wordEnd(throughEnd, nameStart, endsTagName)
	tok.Name = string(tok.source[nameStart:tok.nameEnd])
	attrsEnd := tok.readAttrs(throughEnd)
	if attrsEnd < 0 {
		tok.attrs = tok.attrs[:0]
	}
	// In XML, what has no quotes is no attribute.
	tok.attrs = slices.DeleteFunc(tok.attrs, func(a Attr) bool { return a.Quote == 0 })
}

func (s *Scanner) tag(kind Kind, nameStart int) {
	tok := &s.Token
	tok.nameEnd = wordEnd(tok.source, nameStart, endsTagName)
	if tok.nameEnd < len(tok.source) && tok.source[tok.nameEnd] == '>' {
		tok.End = tok.nameEnd + len(">")
	} else {
		tok.End = tok.readAttrs(tok.source)
	}
	if tok.End < 0 { // The input ends inside the tag.
		tok.End = len(tok.source)
		tok.Dropped = true
		tok.attrs = tok.attrs[:0]
		return
	}
	tok.Kind = kind
	switch {
	case tok.xml && kind == StartTag:
		s.xml.startTag(tok, tok.source[nameStart:tok.nameEnd])
	case tok.xml:
		s.xml.describe(tok)
		s.xml.pop()
	case s.deferred:
		s.deferredTag(s.intern(nameStart))
	case kind == StartTag:
		s.html.startTag(tok, s.intern(nameStart))
	default:
		s.html.endTag(tok, s.intern(nameStart))
	}
}
