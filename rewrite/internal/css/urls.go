package css

import (
	"bytes"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite/internal/markup"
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
	// Outer spans the whole @import rule, or else the url() or string.
	Outer [2]int
}

// finder skips to the few places that can hold or hide a URL, and lexes only those.
type finder struct {
	text  []byte
	lexer *Lexer
	next  int // the offset after the last token
	found []URL
}

// worthALook holds the bytes that can begin a string, a comment, an escape or a rule, or end a function's name.
const worthALook = `"'/\(@`

// URLs returns the references in a sheet or a list of declarations, in order.
func URLs(text []byte) []URL {
	f := finder{text: text}
	ahead := [len(worthALook)]int{-1, -1, -1, -1, -1, -1} // the next offset of each
	for from := 0; from < len(text); {
		nearest := len(text)
		for i, at := range ahead {
			if at < from {
				at = len(text)
				if n := bytes.IndexByte(text[from:], worthALook[i]); n >= 0 {
					at = from + n
				}
				ahead[i] = at
			}
			nearest = min(nearest, at)
		}
		if end := plainStringEnd(text, nearest); end > 0 {
			f.next = end
		} else if start := f.tokenStart(nearest); start >= 0 {
			if f.lexer == nil {
				f.lexer = NewLexer(text)
			}
			f.lexer.Seek(start)
			f.statement(f.read())
		}
		from = max(nearest+1, f.next)
	}
	if f.lexer != nil {
		f.lexer.Release()
	}
	return f.found
}

// plainStringEnd returns the end of a string at offset i that holds no escape or line break, or 0.
func plainStringEnd(text []byte, i int) int {
	if i == len(text) || text[i] != '"' && text[i] != '\'' {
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
	if i == len(f.text) {
		return -1
	}
	switch f.text[i] {
	case '/':
		if !bytes.HasPrefix(f.text[i:], []byte("/*")) {
			return -1
		}
	case '(':
		if i < 3 || !markup.EqualFold(f.text[i-3:i], "url") && !markup.EqualFold(f.text[i-3:i], "set") {
			return -1
		}
		fallthrough
	case '\\':
		for i > f.next && inWord(f.text[i-1]) {
			i--
		}
	}
	return i
}

func inWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '#' || c >= 0x80
}

// read returns the next token that is not white space.
func (f *finder) read() Token {
	for {
		tok := f.lexer.Next()
		if f.next = tok.End; tok.Type != lex.WhitespaceToken {
			return tok
		}
	}
}

func (f *finder) statement(tok Token) {
	if tok.Type != lex.AtKeywordToken {
		f.value(tok, Image)
		return
	}
	switch string(markup.AppendLower(make([]byte, 0, 16), f.lexer.Name(tok))) {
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
	if end := f.skipPrelude(tok); tok.Type == lex.StringToken || tok.Type == lex.URLToken {
		f.add(tok, Import)
		f.found[len(f.found)-1].Outer = [2]int{keyword.Start, end}
	}
}

func (f *finder) value(tok Token, purpose Purpose) {
	if tok.Type == lex.URLToken {
		f.add(tok, purpose)
	}
	if tok.Type != lex.FunctionToken || !f.lexer.Is(tok, "image-set") && !f.lexer.Is(tok, "-webkit-image-set") {
		return
	}
	for depth := 1; depth > 0; {
		switch tok = f.read(); tok.Type {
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

func (f *finder) add(tok Token, purpose Purpose) {
	start, end, quote := f.lexer.Content(tok)
	f.found = append(f.found, URL{start, end, quote, purpose, [2]int{tok.Start, tok.End}})
}
