package css

import (
	"bytes"
	"unicode/utf8"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/internal/ascii"
)

// Purpose is what a sheet wants from a URL.
type Purpose uint8

// The purposes of a URL.
const (
	Image Purpose = iota
	Import
	Font
)

// URL is a reference in a sheet.
type URL struct {
	Start, End int  // the value, still escaped
	Quote      byte // 0 in a bare url()
	Purpose    Purpose
	// WholeStart and WholeEnd span the @import rule, or else the url() or string.
	WholeStart, WholeEnd int
}

// finder skips to the few places that can hold or hide a URL, and lexes only those.
type finder struct {
	text  []byte
	lexer *Lexer
	next  int // the offset after the last token
	found []URL
}

// landmarks are the bytes that can begin a string, a comment, an escape or a rule, or end a function's name.
const landmarks = `"'/\(@`

// landmarkSearch holds the next offset of each landmark, since a search for one byte is vectorised.
type landmarkSearch [len(landmarks)]int

func newLandmarkSearch(text []byte) landmarkSearch {
	var search landmarkSearch
	for i := range search {
		search[i] = ascii.IndexFrom(text, 0, landmarks[i])
	}
	return search
}

// next returns the offset of the first landmark from an offset on, or the length of text.
func (s *landmarkSearch) next(text []byte, from int) int {
	nearest := len(text)
	for i := range s {
		if s[i] < from {
			s[i] = ascii.IndexFrom(text, from, landmarks[i])
		}
		nearest = min(nearest, s[i])
	}
	return nearest
}

// URLs returns the references in a sheet or a list of declarations, in order.
func URLs(text []byte) []URL {
	f := finder{text: text}
	search := newLandmarkSearch(text)
	for i := search.next(text, 0); i < len(text); i = search.next(text, max(i+1, f.next)) {
		f.readAround(i)
	}
	if f.lexer != nil {
		f.lexer.Release()
	}
	return f.found
}

// readAround reads the token that holds the landmark at offset i, and the rule or function that it opens.
func (f *finder) readAround(i int) {
	end := plainStringEnd(f.text, i)
	if end > 0 {
		f.next = end
		return
	}
	start := f.tokenStart(i)
	if start < 0 {
		return
	}
	if f.lexer == nil {
		f.lexer = NewLexer(f.text)
	}
	f.lexer.Seek(start)
	f.statement(f.read())
}

// plainStringEnd returns the end of a string at offset i that holds no escape or line break, or 0.
func plainStringEnd(text []byte, i int) int {
	if !ascii.IsQuote(text[i]) {
		return 0
	}
	for end := i + 1; end < len(text) && text[end] >= ' ' && text[end] != '\\'; end++ {
		if text[end] == text[i] {
			return end + 1
		}
	}
	return 0
}

// tokenStart returns where the token around offset i begins, or -1 if it cannot matter.
func (f *finder) tokenStart(i int) int {
	switch f.text[i] {
	case '/':
		if !bytes.HasPrefix(f.text[i:], []byte("/*")) {
			return -1
		}
	case '(':
		nameEnding := f.text[max(i-3, 0):i]
		if !ascii.EqualFold(nameEnding, "url") && !ascii.EqualFold(nameEnding, "set") { // as in image-set
			return -1
		}
		return f.wordStart(i)
	case '\\':
		return f.wordStart(i)
	case '@':
		if bytes.HasPrefix(f.text[i:], []byte("@media ")) { // It is by far the commonest rule.
			return -1
		}
	}
	return i
}

func (f *finder) wordStart(i int) int {
	for i > f.next && isWordByte(f.text[i-1]) {
		i--
	}
	return i
}

func isWordByte(c byte) bool {
	return ascii.IsAlphanumeric(c) || c == '-' || c == '_' || c == '#' || c >= utf8.RuneSelf
}

// read returns the next token that is not white space.
func (f *finder) read() Token {
	for {
		tok := f.lexer.Next()
		f.next = tok.End
		if tok.Type != lex.WhitespaceToken {
			return tok
		}
	}
}

func (f *finder) statement(tok Token) {
	if tok.Type != lex.AtKeywordToken {
		f.value(tok, Image)
		return
	}
	name := ascii.AppendLower(make([]byte, 0, 16), f.lexer.Name(tok))
	switch string(name) {
	case "import":
		f.importRule(tok)
	case "font-face":
		for ; tok.Type != lex.RightBraceToken && tok.Type != lex.ErrorToken; tok = f.read() {
			f.value(tok, Font)
		}
	case "namespace", "supports", "document", "-moz-document": // Their URLs are names and tests.
		f.skipPrelude(tok)
	}
}

// skipPrelude reads up to an at-rule's block or through its semicolon, and returns that offset.
func (f *finder) skipPrelude(tok Token) (end int) {
	for tok.Type != lex.SemicolonToken && tok.Type != lex.LeftBraceToken && tok.Type != lex.RightBraceToken && tok.Type != lex.ErrorToken {
		tok = f.read()
	}
	if tok.Type == lex.SemicolonToken {
		return tok.End
	}
	return tok.Start
}

func (f *finder) importRule(keyword Token) {
	tok := f.read()
	for tok.Type == lex.CommentToken {
		tok = f.read()
	}
	end := f.skipPrelude(tok)
	if tok.Type == lex.StringToken || tok.Type == lex.URLToken {
		url := f.add(tok, Import)
		url.WholeStart = keyword.Start
		url.WholeEnd = end
	}
}

func (f *finder) value(tok Token, purpose Purpose) {
	if tok.Type == lex.URLToken {
		f.add(tok, purpose)
	}
	if tok.Type == lex.FunctionToken && (f.lexer.Is(tok, "image-set") || f.lexer.Is(tok, "-webkit-image-set")) {
		f.imageSet()
	}
}

// imageSet reads the arguments of image-set(), where a bare string is a URL too.
func (f *finder) imageSet() {
	for depth := 1; depth > 0; {
		tok := f.read()
		switch tok.Type {
		case lex.FunctionToken, lex.LeftParenthesisToken:
			depth++
		case lex.RightParenthesisToken:
			depth--
		case lex.URLToken:
			f.add(tok, Image)
		case lex.StringToken:
			if depth == 1 { // A deeper one is the argument of type().
				f.add(tok, Image)
			}
		case lex.ErrorToken, lex.SemicolonToken, lex.RightBraceToken:
			return
		default:
		}
	}
}

func (f *finder) add(tok Token, purpose Purpose) *URL {
	start, end, quote := f.lexer.Content(tok)
	f.found = append(f.found, URL{Start: start, End: end, Quote: quote, Purpose: purpose, WholeStart: tok.Start, WholeEnd: tok.End})
	return &f.found[len(f.found)-1]
}
