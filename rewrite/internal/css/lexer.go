// Package css reads style sheets with tdewolff's lexer and finds the URLs in them.
package css

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/internal/ascii"
)

// Token is a CSS token with its offsets.
type Token struct {
	Type       lex.TokenType
	Start, End int
}

// Lexer reads tokens from any offset of a sheet.
type Lexer struct {
	text   []byte
	buffer []byte // a copy of text, with room for the NUL that the library puts at the end
	input  *parse.Input
	lexer  *lex.Lexer

	lastPlainURL Token // its content needs no second look
}

var lexers = sync.Pool{New: func() any { return new(Lexer) }}

// NewLexer returns a lexer at the start of text.
func NewLexer(text []byte) *Lexer {
	l := lexers.Get().(*Lexer)
	l.text = text
	l.lastPlainURL = Token{}
	l.buffer = slices.Grow(l.buffer[:0], len(text)+1)
	l.buffer = append(l.buffer, text...)
	maskEscapedLeadBytes(l.buffer)
	l.input = parse.NewInputBytes(l.buffer)
	l.lexer = lex.NewLexer(l.input)
	return l
}

// maskEscapedLeadBytes keeps the library from taking a quote or a bracket for
// part of an escaped character whose UTF-8 is cut short.
func maskEscapedLeadBytes(text []byte) {
	const firstLeadByte, continuationByte = 0xc0, 0x80
	for i := ascii.IndexFrom(text, 0, '\\'); i+1 < len(text); i = ascii.IndexFrom(text, i+1, '\\') {
		if text[i+1] >= firstLeadByte {
			text[i+1] = continuationByte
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
	length := plainURLLength(l.text[min(start, len(l.text)):])
	if length > 0 {
		l.Seek(start + length)
		l.lastPlainURL = Token{lex.URLToken, start, start + length}
		return l.lastPlainURL
	}
	kind, data := l.lexer.Next()
	tok := Token{kind, start, min(start+len(data), len(l.text))}
	if kind == lex.FunctionToken && bytes.IndexByte(data, '\\') >= 0 && l.Is(tok, "url") {
		return l.escapedURL(tok)
	}
	return tok
}

// plainURLLength measures a url() at the start of text that holds nothing unusual, or returns 0.
// Data URLs make up much of a saved page's CSS, and the library reads a byte at a time.
func plainURLLength(text []byte) int {
	rest, ok := bytes.CutPrefix(text, []byte("url("))
	if !ok || len(rest) == 0 {
		return 0
	}
	value := rest
	closing := ")"
	unusual := `\ "'(`
	if ascii.IsQuote(rest[0]) {
		value = rest[1:]
		closing = string(rest[0]) + ")"
		unusual = `\`
	}
	length := plainLength(value, closing[0], unusual)
	if !bytes.HasPrefix(value[length:], []byte(closing)) {
		return 0
	}
	return len(text) - len(value) + length + len(closing)
}

// plainLength measures the printable ASCII at the start of text that holds neither end nor an unusual byte.
// It may stop short where there is one. It looks at a stretch at a time, so it never reads far past the token.
func plainLength(text []byte, end byte, unusual string) int {
	const stretchSize = 2048
	length := 0
	for stretch := range slices.Chunk(text, stretchSize) {
		i := ascii.IndexFrom(stretch, 0, end)
		if !ascii.ValidPrint(stretch[:i]) || ascii.HoldsAny(stretch[:i], unusual) {
			break
		}
		length += i
		if i < len(stretch) {
			break
		}
	}
	return length
}

// escapedURL reads a URL whose name holds an escape, as in u\72l(, which the library takes for a function.
// It lexes ever more of what follows behind a plain "url(", until the token ends.
func (l *Lexer) escapedURL(name Token) Token {
	for size := 64; ; size *= 2 {
		rest := l.text[name.End:min(name.End+size, len(l.text))]
		lexer := NewLexer(append([]byte("url("), rest...))
		plain := lexer.Next()
		lexer.Release()
		length := plain.End - len("url(")
		if length < len(rest) || name.End+len(rest) == len(l.text) {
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
func (l *Lexer) Is(tok Token, name string) bool { return ascii.EqualFold(l.Name(tok), name) }

// Content returns the span of a string's or URL's value, and the quote around it or 0.
func (l *Lexer) Content(tok Token) (start, end int, quote byte) {
	text := l.text[:tok.End]
	start = tok.Start
	if tok.Type == lex.URLToken {
		start = ascii.SkipSpace(text, start+bytes.IndexByte(text[start:], '(')+1)
	}
	if start < len(text) && ascii.IsQuote(text[start]) {
		quote = text[start]
		start++
	}
	switch {
	case tok != l.lastPlainURL:
		return start, valueEnd(text, start, quote), quote
	case quote == 0:
		return start, tok.End - len(")"), quote
	}
	return start, tok.End - len(`")`), quote
}

// valueEnd finds the closing quote or, without one, the end of a bare URL.
func valueEnd(text []byte, start int, quote byte) int {
	var end int
	if quote == 0 {
		end = start + plainLength(text[start:], ')', `\ `)
	} else {
		end = start + plainLength(text[start:], quote, `\`)
	}
	for end < len(text) {
		c := text[end]
		switch {
		case c == '\\':
			_, size := decodeEscape(text[end:])
			end += size
		case quote != 0 && c == quote, quote == 0 && (c == ')' || ascii.IsSpace(c)):
			return end
		default:
			end++
		}
	}
	return end
}
