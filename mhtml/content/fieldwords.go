package content

import (
	"iter"
	"strings"
)

// wordKind is a lexical class of a structured header field (RFC 5322 section 3.2).
type wordKind uint8

const (
	atom      wordKind = iota
	quoted             // "a string"
	encoded            // =?charset?q?text?=
	comment            // (a comment)
	bracketed          // <an address or id>
	comma
	semicolon
	colon
)

type word struct {
	kind   wordKind
	raw    string // as written
	text   string // without its delimiters and backslashes
	spaced bool   // white space stands before it
}

// usualNameLength is how many bytes of a name are gathered on the stack.
const usualNameLength = 64

// fieldWords splits the value of a structured field.
func fieldWords(value string) iter.Seq[word] {
	return func(yield func(word) bool) {
		s := wordScanner{rest: value}
		for {
			trimmed := strings.TrimLeftFunc(s.rest, isFoldingSpace)
			if trimmed == "" {
				return
			}
			spaced := len(trimmed) < len(s.rest)
			s.rest = trimmed
			w := s.next()
			w.spaced = spaced
			s.rest = s.rest[len(w.raw):]
			if !yield(w) {
				return
			}
		}
	}
}

func isFoldingSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || r == '\n' }

// wordScanner takes an opener that nothing closes for an ordinary character. It
// remembers that, so as not to search the rest of the field again.
type wordScanner struct {
	rest            string
	unclosedQuote   bool
	unclosedComment bool
}

func (s *wordScanner) next() word {
	switch s.rest[0] {
	case ',':
		return word{kind: comma, raw: ","}
	case ';':
		return word{kind: semicolon, raw: ";"}
	case ':':
		return word{kind: colon, raw: ":"}
	case '<':
		return s.bracketed()
	case '"':
		if w, ok := s.delimited(quoted, '"', &s.unclosedQuote); ok {
			return w
		}
		return word{kind: atom, raw: `"`}
	case '(':
		if w, ok := s.delimited(comment, ')', &s.unclosedComment); ok {
			return w
		}
	case '=':
		if length := encodedWordLength(s.rest); length > 0 {
			return word{kind: encoded, raw: s.rest[:length], text: s.rest[:length]}
		}
	}
	return s.atom()
}

func (s *wordScanner) atom() word {
	length := atomLength(s.rest)
	return word{kind: atom, raw: s.rest[:length], text: s.rest[:length]}
}

func atomLength(text string) int {
	inLiteral := false // as in user@[IPv6:::1]
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n', ',', ';', '<', '"', '(':
			return i
		case '[':
			inLiteral = inLiteral || text[i-1] == '@'
		case ']':
			inLiteral = false
		case ':':
			if !inLiteral {
				return i
			}
		case '=':
			if strings.HasPrefix(text[i:], "=?") {
				return i
			}
		}
	}
	return len(text)
}

// bracketed reads up to the closing bracket, or without one up to where the next address must begin.
func (s *wordScanner) bracketed() word {
	inside := strings.TrimLeft(s.rest, "<")
	start := len(s.rest) - len(inside)
	end := strings.IndexAny(inside, "<>")
	if end >= 0 && inside[end] == '>' {
		after := strings.TrimLeft(inside[end:], ">")
		return word{kind: bracketed, raw: s.rest[:len(s.rest)-len(after)], text: inside[:end]}
	}
	end = strings.IndexAny(inside, "<,; ")
	if end < 0 {
		end = len(inside)
	}
	return word{kind: bracketed, raw: s.rest[:start+end], text: inside[:end]}
}

// delimited reads a quoted string or a comment. Only comments nest.
func (s *wordScanner) delimited(kind wordKind, closer byte, unclosed *bool) (word, bool) {
	if *unclosed {
		return word{}, false
	}
	text := make([]byte, 0, usualNameLength)
	depth := 1
	for i := 1; i < len(s.rest); i++ {
		switch c := s.rest[i]; {
		case c == '\\' && i+1 < len(s.rest):
			i++
		case c == closer:
			depth--
		case c == '(' && kind == comment:
			depth++
		}
		if depth == 0 {
			return word{kind: kind, raw: s.rest[:i+1], text: string(text)}, true
		}
		text = append(text, s.rest[i])
	}
	*unclosed = true
	return word{}, false
}

// encodedWordLength returns the length of the encoded word that text begins with, or 0.
// The word may hold commas and brackets, which RFC 2047 forbids and senders write.
func encodedWordLength(text string) int {
	rest, ok := strings.CutPrefix(text, "=?")
	if !ok {
		return 0
	}
	_, rest, _ = strings.Cut(rest, "?")
	encoding, rest, _ := strings.Cut(rest, "?")
	_, rest, _ = strings.Cut(rest, "?")
	isKnown := strings.EqualFold(encoding, "b") || strings.EqualFold(encoding, "q")
	if !isKnown || !strings.HasPrefix(rest, "=") {
		return 0
	}
	return len(text) - len(rest) + len("=")
}
