// Package css reads style sheets with tdewolff's lexer and finds the URLs in them.
package css

import (
	"bytes"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite/internal/markup"
)

// Token is a CSS token with its offsets.
type Token struct {
	Type       lex.TokenType
	Start, End int
}

// Lexer reads tokens from any offset of a sheet.
type Lexer struct {
	text  []byte
	copy  []byte // with room for the NUL that the library puts at the end
	input *parse.Input
	lexer *lex.Lexer
}

var lexers = sync.Pool{New: func() any { return new(Lexer) }}

// NewLexer returns a lexer at the start of text.
func NewLexer(text []byte) *Lexer {
	l := lexers.Get().(*Lexer)
	l.text, l.copy = text, append(slices.Grow(l.copy[:0], len(text)+1), text...)
	maskEscapedLeadBytes(l.copy)
	l.input = parse.NewInputBytes(l.copy)
	l.lexer = lex.NewLexer(l.input)
	return l
}

// maskEscapedLeadBytes keeps the library from taking a quote or a bracket for
// part of an escaped character whose UTF-8 is cut short.
func maskEscapedLeadBytes(text []byte) {
	for i := bytes.IndexByte(text, '\\'); i >= 0 && i+1 < len(text); i = bytes.IndexByte(text, '\\') {
		if text = text[i+1:]; text[0] >= 0xc0 {
			text[0] = 0x80
		}
	}
}

// Release lets the lexer's memory be used again.
func (l *Lexer) Release() {
	l.text = nil
	lexers.Put(l)
}

// Seek makes the next token begin at offset.
func (l *Lexer) Seek(offset int) {
	l.input.Move(offset - l.input.Offset())
	l.input.Skip()
}

// Next returns the next token, which is an ErrorToken at the end.
func (l *Lexer) Next() Token {
	start := l.input.Offset()
	kind, data := l.lexer.Next()
	tok := Token{kind, start, min(start+len(data), len(l.text))}
	if kind == lex.FunctionToken && bytes.IndexByte(data, '\\') >= 0 && l.Is(tok, "url") {
		return l.escapedURL(tok)
	}
	return tok
}

// escapedURL reads a URL whose name holds an escape, as in u\72l(, which the library takes for a function.
func (l *Lexer) escapedURL(name Token) Token {
	for size := 64; ; size *= 2 {
		rest := l.text[name.End:min(name.End+size, len(l.text))]
		lexer := NewLexer(append([]byte("url("), rest...))
		plain := lexer.Next()
		lexer.Release()
		if length := plain.End - len("url("); length < len(rest) || name.End+len(rest) == len(l.text) {
			l.Seek(name.End + length)
			return Token{plain.Type, name.Start, name.End + length}
		}
	}
}

// Raw returns a token's bytes.
func (l *Lexer) Raw(tok Token) []byte { return l.text[tok.Start:tok.End] }

// Name returns the decoded name of an identifier, function or at-keyword.
func (l *Lexer) Name(tok Token) []byte {
	raw := l.Raw(tok)
	switch tok.Type {
	case lex.FunctionToken:
		raw = raw[:len(raw)-1]
	case lex.AtKeywordToken:
		raw = raw[1:]
	default:
	}
	return Unescape(raw)
}

// Is reports whether a token has the given lower-case name.
func (l *Lexer) Is(tok Token, name string) bool { return markup.EqualFold(l.Name(tok), name) }

// Content returns the span of a string's or URL's value, and the quote around it or 0.
func (l *Lexer) Content(tok Token) (start, end int, quote byte) {
	text := l.text[:tok.End]
	start = tok.Start
	if tok.Type == lex.URLToken {
		start = markup.SkipSpace(text, start+bytes.IndexByte(text[start:], '(')+1)
	}
	if start < len(text) && (text[start] == '"' || text[start] == '\'') {
		quote = text[start]
		start++
		if n := bytes.IndexByte(text[start:], quote); n >= 0 && bytes.IndexByte(text[start:start+n], '\\') < 0 {
			return start, start + n, quote
		}
	}
	for end = start; end < len(text); {
		switch c := text[end]; {
		case c == '\\':
			_, size := escape(text[end:])
			end += size
		case quote != 0 && c == quote, quote == 0 && (c == ')' || markup.IsSpace(c)):
			return start, end, quote
		default:
			end++
		}
	}
	return start, end, quote
}

// Unescape decodes CSS escapes. It returns raw itself where there are none.
func Unescape(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw
	}
	out := make([]byte, 0, len(raw))
	for len(raw) > 0 {
		text, size := raw[:1], 1
		if raw[0] == '\\' {
			text, size = escape(raw)
		}
		out, raw = append(out, text...), raw[size:]
	}
	return out
}

// escape decodes the escape that raw begins with (CSS Syntax 3, 4.3.7).
func escape(raw []byte) (text []byte, size int) {
	size = 1
	for size < min(len(raw), 7) && bytes.IndexByte([]byte("0123456789abcdefABCDEF"), raw[size]) >= 0 {
		size++
	}
	if size > 1 {
		code, _ := strconv.ParseInt(string(raw[1:size]), 16, 32)
		if code == 0 {
			code = utf8.RuneError
		}
		return utf8.AppendRune(nil, rune(code)), size + spaceLength(raw[size:])
	}
	if len(raw) == 1 || raw[1] == '\n' || raw[1] == '\r' || raw[1] == '\f' {
		return nil, 1 + spaceLength(raw[1:])
	}
	return raw[1:2], 2
}

func spaceLength(raw []byte) int {
	switch {
	case bytes.HasPrefix(raw, []byte("\r\n")):
		return 2
	case len(raw) > 0 && markup.IsSpace(raw[0]):
		return 1
	}
	return 0
}
