package markup

import (
	"bytes"

	"golang.org/x/net/html"
)

// crowdedTag is the number of attributes past which the tokenizer is replaced.
// It clears a map of attribute names for every tag, at the cost of the largest so far.
const crowdedTag = 256

// Scanner reads the tokens of one document.
type Scanner struct {
	Token Token

	tokenizer *html.Tokenizer
	reader    bytes.Reader
	html      tree
	xml       xmlTree
	unknown   map[string]*element
	lowered   []byte
}

// NewScanner returns a scanner for UTF-8 text, read as XML or else as HTML.
func NewScanner(text []byte, xml bool) *Scanner {
	s := &Scanner{Token: Token{source: text, xml: xml}}
	s.html.reset()
	s.restart()
	return s
}

// restart makes the tokenizer go on from the end of the current token.
func (s *Scanner) restart() {
	s.reader.Reset(s.Token.source[s.Token.End:])
	s.tokenizer = html.NewTokenizer(&s.reader)
}

// Next reads the next token into s.Token and reports whether there was one.
func (s *Scanner) Next() bool {
	tok := &s.Token
	cdata := tok.xml || s.html.inForeign()
	s.tokenizer.AllowCDATA(cdata)
	kind := s.tokenizer.Next()
	raw := s.tokenizer.Raw()
	*tok = Token{Start: tok.End, End: tok.End + len(raw), source: tok.source, xml: tok.xml, attrs: tok.attrs}
	tok.InTemplate = s.html.find(templateElement) > 0 || s.xml.inTemplate()
	tok.InSelect = s.html.find(selectElement) > 0
	switch kind {
	case html.ErrorToken: // a tag that the input ends in
		tok.Dropped = true
		return len(raw) > 0
	case html.TextToken:
		tok.CDATA = cdata && bytes.HasPrefix(raw, []byte("<![CDATA["))
		tok.Literal = tok.CDATA
		s.text()
	case html.StartTagToken, html.SelfClosingTagToken:
		s.tag(StartTag, len("<"))
	case html.EndTagToken:
		s.tag(EndTag, len("</"))
	case html.DoctypeToken:
		tok.Kind = Doctype
		tok.Dropped = !tok.xml && !s.html.doctype.see(tok.Raw())
	case html.CommentToken:
		tok.Kind = Comment
		if tok.xml && bytes.HasPrefix(raw, []byte("<?")) {
			s.instruction()
		}
	}
	return true
}

func (s *Scanner) text() {
	tok := &s.Token
	if tok.xml {
		s.xml.describe(tok)
		return
	}
	s.html.text(tok)
	if tok.Literal && tok.Name == "script" && !tok.CDATA && bytes.Contains(tok.Raw(), []byte("<!--")) {
		s.moveEnd(tok.Start + scriptLength(tok.source[tok.Start:]))
	}
}

func (s *Scanner) moveEnd(end int) {
	if end != s.Token.End {
		s.Token.End = end
		s.restart()
	}
}

// instruction ends the token at "?>", where HTML's tokenizer stops at the first ">".
func (s *Scanner) instruction() {
	tok := &s.Token
	end := len(tok.source)
	if n := bytes.Index(tok.source[tok.Start+2:], []byte("?>")); n >= 0 {
		end = tok.Start + 2 + n + len("?>")
	}
	s.moveEnd(end)
	tok.Kind, tok.nameEnd = Instruction, skipUntil(tok.source[:end], tok.Start+2, endsTagName)
	tok.Name = string(tok.source[tok.Start+2 : tok.nameEnd])
}

func (s *Scanner) tag(kind Kind, opener int) {
	tok := &s.Token
	tok.Kind, tok.nameEnd = kind, skipUntil(tok.source, tok.Start+opener, endsTagName)
	name := tok.source[tok.Start+opener : tok.nameEnd]
	switch {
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
	if s.html.raw != nil {
		return
	}
	s.tokenizer.NextIsNotRawText()
	if tok.End-tok.Start > 2*crowdedTag && len(tok.Attrs()) > crowdedTag {
		s.restart()
	}
}

// intern returns the element for a tag name, and names the token after it.
func (s *Scanner) intern(name []byte) *element {
	s.lowered = AppendLower(s.lowered[:0], name)
	e := knownElements[string(s.lowered)]
	if e == nil {
		e = s.unknown[string(s.lowered)]
	}
	if e == nil {
		if s.unknown == nil {
			s.unknown = map[string]*element{}
		}
		e = &element{name: string(s.lowered), id: int32(len(knownElements) + len(s.unknown))}
		s.unknown[e.name] = e
	}
	s.Token.Name = e.name
	return e
}

// scriptLength finds the end of a script that holds "<!--". The tokenizer
// leaves that escaped state too early, at any "<" that starts no tag.
func scriptLength(text []byte) int {
	escaped, nested := false, false
	for i, c := range text {
		switch {
		case c == '>' && i >= 2 && text[i-1] == '-' && text[i-2] == '-':
			escaped, nested = false, false
		case c != '<':
		case bytes.HasPrefix(text[i:], []byte("<!--")):
			escaped = true
		case startsTag(text[i:], "<script"):
			nested = escaped
		case startsTag(text[i:], "</script"):
			if !nested {
				return i
			}
			nested = false
		}
	}
	return len(text)
}

func startsTag(text []byte, opening string) bool {
	return len(text) > len(opening) && HasPrefixFold(text, opening) && tagDelimiters[text[len(opening)]]&endsTagName != 0
}
