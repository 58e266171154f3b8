package markup

import (
	"bytes"
	"slices"
	"sync"
)

// Scanner reads the tokens of one document.
//
// A tag's end falls out of finding its attributes' offsets, and text ends at the
// next tag, so those are read here. Handing them to x/net/html's tokenizer as well
// would read each byte twice. That tokenizer reads all that begins with "<!" or
// "<?", and the tests hold every token against it.
type Scanner struct {
	Token Token

	declarations declarationReader
	html         tree
	xml          xmlTree
	unknown      map[string]*element
	lowered      []byte
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// NewScanner returns a scanner for UTF-8 text, read as XML or else as HTML.
func NewScanner(text []byte, xml bool) *Scanner {
	s := scanners.Get().(*Scanner)
	s.Token.source, s.Token.xml = text, xml
	s.html.reset()
	return s
}

// Release lets the scanner's memory be used again.
func (s *Scanner) Release() {
	const maxKept = 1 << 10
	if cap(s.html.nodes)+len(s.unknown)+cap(s.Token.attrs)+s.declarations.longest/64 > maxKept {
		return
	}
	clear(s.Token.attrs[:cap(s.Token.attrs)])
	s.declarations.rest = nil
	*s = Scanner{Token: Token{attrs: s.Token.attrs}, declarations: s.declarations, html: tree{stack: s.html.stack}, lowered: s.lowered}
	scanners.Put(s)
}

// Next reads the next token into s.Token and reports whether there was one.
func (s *Scanner) Next() bool {
	tok := &s.Token
	rest := tok.source[tok.End:]
	if len(rest) == 0 {
		return false
	}
	tok.reset()
	tok.InTemplate, tok.InSelect = s.html.find(templateElement) > 0 || s.xml.inTemplate(), s.html.find(selectElement) > 0
	if raw := s.html.raw; raw != nil {
		if tok.End += rawTextLength(rest, raw.name); tok.End > tok.Start {
			s.html.text(tok)
			tok.Depth = int(s.html.top()) + 1
			return true
		}
	}
	switch {
	case !opensMarkup(rest):
		tok.End += textLength(rest)
		s.text()
	case isLetter(rest[1]):
		s.tag(StartTag, len("<"))
	case rest[1] == '/' && isLetter(rest[2]):
		s.tag(EndTag, len("</"))
	case rest[1] == '?' && tok.xml:
		s.instruction()
	default:
		s.declaration()
	}
	tok.Depth = s.depth()
	return true
}

// depth returns the Depth of the token that was just read.
func (s *Scanner) depth() int {
	tok := &s.Token
	opens := tok.Kind == StartTag && !tok.Leaf && !tok.Dropped
	depth := len(s.xml.open)
	if !tok.xml {
		depth = int(s.html.top())
		// Some elements, such as body and those with raw text, are never on the stack.
		opens = opens && s.html.raw == nil && s.html.current().element == tok.element
	}
	if opens {
		return depth - 1
	}
	return depth
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// opensMarkup is the tag open state (HTML standard, 13.2.5.6).
func opensMarkup(text []byte) bool {
	return len(text) > 1 && text[0] == '<' && (isLetter(text[1]) || text[1] == '/' && len(text) > 2 || text[1] == '!' || text[1] == '?')
}

func textLength(text []byte) int {
	for i := 1; ; i++ {
		n := bytes.IndexByte(text[i:], '<')
		if n < 0 {
			return len(text)
		}
		if i += n; opensMarkup(text[i:]) {
			return i
		}
	}
}

// rawTextLength finds the end tag of a raw text element. In a script, "<!--" and
// then "<script" hide the next end tag (HTML standard, 13.2.5.15 to 31).
func rawTextLength(text []byte, name string) int {
	escaped, nested := false, false
	for i := 0; name != "plaintext"; i++ {
		n := bytes.IndexByte(text[i:], '<')
		if n < 0 {
			break
		}
		if escaped && bytes.Contains(text[i:i+n], []byte("-->")) {
			escaped, nested = false, false
		}
		i += n
		switch rest := text[i+1:]; {
		case len(rest) > 0 && rest[0] == '/' && startsWithName(rest[1:], name):
			if !nested {
				return i
			}
			nested = false
		case name != "script":
		case bytes.HasPrefix(rest, []byte("!--")):
			escaped = true
		case escaped && startsWithName(rest, name):
			nested = true
		}
	}
	return len(text)
}

func startsWithName(text []byte, name string) bool {
	return len(text) > len(name) && HasPrefixFold(text, name) && tagDelimiters[text[len(name)]]&endsTagName != 0
}

func (s *Scanner) text() {
	if s.Token.xml {
		s.xml.describe(&s.Token)
	} else {
		s.html.text(&s.Token)
	}
}

func (s *Scanner) declaration() {
	tok := &s.Token
	kind, length := s.declarations.read(tok.source[tok.Start:], tok.xml || s.html.current().namespace != HTML)
	switch tok.Kind, tok.End = kind, tok.Start+length; kind {
	case Text:
		tok.CDATA, tok.Literal = true, true
		s.text()
	case Doctype:
		tok.Dropped = !tok.xml && !s.html.doctype.see(tok.Raw())
	default:
	}
}

// instruction ends the token at "?>", where HTML would stop at the first ">".
func (s *Scanner) instruction() {
	tok := &s.Token
	tok.Kind, tok.End = Instruction, len(tok.source)
	if n := bytes.Index(tok.source[tok.Start+len("<?"):], []byte("?>")); n >= 0 {
		tok.End = tok.Start + len("<?") + n + len("?>")
	}
	tok.nameEnd = skipUntil(tok.source[:tok.End], tok.Start+len("<?"), endsTagName)
	tok.Name = string(tok.source[tok.Start+len("<?") : tok.nameEnd])
	if tok.lexAttrs(tok.source[:tok.End]) < 0 {
		tok.attrs = tok.attrs[:0]
	}
	tok.attrs = slices.DeleteFunc(tok.attrs, func(a Attr) bool { return a.Quote == 0 }) // XML has no others.
}

func (s *Scanner) tag(kind Kind, opener int) {
	tok := &s.Token
	tok.nameEnd = skipUntil(tok.source, tok.Start+opener, endsTagName)
	if tok.End = tok.lexAttrs(tok.source); tok.End < 0 { // The input ends inside the tag.
		tok.End, tok.Dropped, tok.attrs = len(tok.source), true, tok.attrs[:0]
		return
	}
	tok.Kind = kind
	switch name := tok.source[tok.Start+opener : tok.nameEnd]; {
	case tok.xml && kind == StartTag:
		s.xml.startTag(tok, name)
	case tok.xml:
		s.xml.describe(tok)
		s.xml.pop()
	case kind == StartTag:
		s.html.startTag(tok, s.intern(name))
	default:
		s.html.endTag(tok, s.intern(name))
	}
}

// intern returns the element for a tag name, and names the token after it.
func (s *Scanner) intern(name []byte) *element {
	e := findShort(name)
	if e == nil {
		s.lowered = AppendLower(s.lowered[:0], name)
		if e = knownElements[string(s.lowered)]; e == nil {
			e = s.unknown[string(s.lowered)]
		}
	}
	if e == nil {
		if s.unknown == nil {
			s.unknown = map[string]*element{}
		}
		e = &element{name: string(s.lowered), id: int32(len(knownElements) + len(s.unknown))}
		s.unknown[e.name] = e
	}
	s.Token.Name, s.Token.element = e.name, e
	return e
}
