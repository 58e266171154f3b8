package rtf

import (
	"encoding/hex"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	groupStart
	groupEnd
	controlWord // \name or \name123, and also a symbol such as \~
	literalText // bytes in the current code page
)

type token struct {
	kind      tokenKind
	text      []byte // a control word's name, or literal text; valid until the next token
	number    int
	hasNumber bool
	isPlain   bool // the text is ASCII, and so needs no decoding unless it continues a character
}

// isOn gives the value of a toggle such as \b or \b0.
func (t *token) isOn() bool { return !t.hasNumber || t.number != 0 }

// lexer splits RTF into tokens.
type lexer struct {
	data    []byte
	at      int
	token   token
	escaped [1]byte
}

// next reads a token into l.token.
func (l *lexer) next() {
	for l.at < len(l.data) {
		switch l.data[l.at] {
		case '\r', '\n', 0:
			l.at++
			continue
		case '{':
			l.at++
			l.token.kind = groupStart
		case '}':
			l.at++
			l.token.kind = groupEnd
		case '\\':
			l.at++
			l.readControl()
		default:
			l.readText()
		}
		return
	}
	l.token.kind = endOfInput
}

var endsText = ascii.SetOf("\r\n\x00{}\\")

func (l *lexer) readText() {
	end := l.at
	data := l.data
	var allBits byte
	for end < len(data) && !endsText[data[end]] {
		allBits |= data[end]
		end++
	}
	l.token.kind = literalText
	l.token.text = data[l.at:end]
	l.token.isPlain = allBits < utf8.RuneSelf
	l.at = end
}

// readControl reads what follows a backslash.
func (l *lexer) readControl() {
	rest := l.data[l.at:]
	if len(rest) == 0 {
		l.token.kind = endOfInput
		return
	}
	if ascii.IsLetter(rest[0]) {
		l.readWord(rest)
		return
	}
	l.at++
	l.token = token{kind: controlWord, text: rest[:1]}
	switch rest[0] {
	case '\\', '{', '}':
		l.token.kind = literalText
		l.token.isPlain = true
	case '\'':
		if count, _ := hex.Decode(l.escaped[:], rest[1:min(3, len(rest))]); count == 1 {
			l.at += 2
			l.token.kind = literalText
			l.token.text = l.escaped[:]
		}
	}
}

func (l *lexer) readWord(rest []byte) {
	end := 1
	for end < len(rest) && ascii.IsLetter(rest[end]) {
		end++
	}
	name := rest[:end]
	sign := 1
	if end+1 < len(rest) && rest[end] == '-' && ascii.IsDigit(rest[end+1]) {
		sign = -1
		end++
	}
	const largest = 1 << 27 // Ten times this still fits in 32 bits.
	number := 0
	for ; end < len(rest) && ascii.IsDigit(rest[end]); end++ {
		number = min(number, largest)*10 + int(rest[end]-'0')
	}
	l.token.kind = controlWord
	l.token.text = name
	l.token.number = sign * number
	l.token.hasNumber = end > len(name)
	if end < len(rest) && rest[end] == ' ' {
		end++
	}
	l.at += end
	if string(name) == "bin" { // Raw bytes follow, and may hold braces.
		l.at += min(max(l.token.number, 0), len(l.data)-l.at)
	}
}

// skipGroup goes past the end of the current group.
func (l *lexer) skipGroup() {
	for depth := 1; depth > 0; {
		l.next()
		switch l.token.kind {
		case groupStart:
			depth++
		case groupEnd:
			depth--
		case endOfInput:
			return
		}
	}
}
