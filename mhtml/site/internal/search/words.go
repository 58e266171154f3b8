package search

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The function words in search.js must split and fold a query as this file does a message.

// maxWordLength is how many characters of a word count.
const maxWordLength = 24

// Field says where a word stands. It is a mark before the word in the index.
type Field string

// The fields. A query that names none looks in Anywhere.
const (
	Anywhere Field = ""
	From     Field = "@"
	Subject  Field = "#"
)

// Words are the words of one message, each followed by a space. They are in lower case and have no accents.
type Words struct {
	text []byte
}

var unusedWords = sync.Pool{New: func() any { return &Words{} }}

// NewWords returns no words.
func NewWords() *Words {
	w := unusedWords.Get().(*Words)
	w.text = w.text[:0]
	return w
}

// Release gives the memory back for reuse.
func (w *Words) Release() { unusedWords.Put(w) }

// Add adds the words of a text. Scripts that are written without spaces give each pair of characters as a word.
func (w *Words) Add(field Field, text string) {
	out := w.text
	for text != "" {
		start := 0
		for start < len(text) && folded[text[start]] == separator {
			start++
		}
		end := start
		var seen byte
		for end < len(text) && folded[text[end]] != separator {
			seen |= text[end]
			end++
		}
		if seen >= utf8.RuneSelf {
			out = appendUnicodeWords(out, field, text[start:end])
		} else if end > start {
			out = append(out, field...)
			for i := start; i < min(end, start+maxWordLength); i++ {
				out = append(out, folded[text[i]])
			}
			out = append(out, ' ')
		}
		text = text[end:]
	}
	w.text = out
}

const separator = 0

// folded gives each ASCII letter and digit as it is indexed. Bytes that are not ASCII stay.
var folded = func() (table [256]byte) {
	for i := range table {
		b := byte(i)
		switch {
		case 'A' <= b && b <= 'Z':
			table[i] = b - 'A' + 'a'
		case 'a' <= b && b <= 'z', '0' <= b && b <= '9', b >= utf8.RuneSelf:
			table[i] = b
		}
	}
	return table
}()

// appendUnicodeWords is the slow path, for a run of text that is not all ASCII.
func appendUnicodeWords(out []byte, field Field, text string) []byte {
	word := make([]rune, 0, maxWordLength+1)
	inPairs := false
	endWord := func() {
		if len(word) > 0 {
			out = appendWord(out, field, word)
			word = word[:0]
		}
	}
	for _, r := range strings.ReplaceAll(norm.NFKD.String(text), "ß", "ss") {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case !unicode.In(r, unicode.L, unicode.N, unicode.Mc):
			endWord()
		case isUnspaced(r):
			if inPairs && len(word) > 0 {
				word = append(word, r)
			}
			endWord()
			word = append(word, r)
			inPairs = true
		default:
			if inPairs {
				endWord()
			}
			word = append(word, foldCase(r))
			inPairs = false
		}
	}
	endWord()
	return out
}

func appendWord(out []byte, field Field, word []rune) []byte {
	out = append(out, field...)
	for _, r := range word[:min(len(word), maxWordLength)] {
		out = utf8.AppendRune(out, r)
	}
	return append(out, ' ')
}

func isUnspaced(r rune) bool {
	const firstThai = 0xE00
	return r >= firstThai && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

func foldCase(r rune) rune {
	if r == 'ς' {
		return 'σ'
	}
	return unicode.ToLower(r)
}
