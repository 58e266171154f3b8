package search

import (
	"bytes"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/relink/relink/internal/ascii"
)

// The function words in search.js must split and fold a query as this file does a message.

// maxWordLength is how many characters of a word count, with the mark of its field.
const maxWordLength = 24

// Field says where a word stands. It is a mark before the word in the index.
type Field string

// The fields. A query that names none looks in Anywhere.
const (
	Anywhere Field = ""
	From     Field = "@"
	Subject  Field = "#"
)

// Words are the words of one message, with spaces between and after them. They are in lower case and have no accents.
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
	if field != Anywhere || !ascii.Valid(text) {
		w.addUnicode(field, text)
		return
	}
	start := len(w.text)
	w.text = append(w.text, text...)
	added := w.text[start:]
	for i, b := range added {
		added[i] = foldedASCII[b]
	}
	w.text = append(w.text, ' ')
}

// foldedASCII gives each letter and digit as it is indexed, and a space for anything else.
var foldedASCII = func() (table [256]byte) {
	for i := range table {
		b := byte(i)
		switch {
		case 'A' <= b && b <= 'Z':
			table[i] = b - 'A' + 'a'
		case 'a' <= b && b <= 'z', '0' <= b && b <= '9':
			table[i] = b
		default:
			table[i] = ' '
		}
	}
	return table
}()

func (w *Words) addUnicode(field Field, text string) {
	last := ' '
	lastUnspaced := false
	for _, r := range strings.ReplaceAll(norm.NFKD.String(text), "ß", "ss") {
		r, counts := fold(r)
		if !counts {
			continue
		}
		unspaced := isUnspaced(r)
		if unspaced && lastUnspaced {
			w.text = utf8.AppendRune(w.text, r) // It ends one pair, and begins the next.
		}
		if r != ' ' && (last == ' ' || unspaced || lastUnspaced) {
			w.text = append(w.text, ' ')
			w.text = append(w.text, field...)
		}
		w.text = utf8.AppendRune(w.text, r)
		last = r
		lastUnspaced = unspaced
	}
	w.text = append(w.text, ' ')
}

// fold returns a character as it is indexed, or a space. Accents and soft hyphens do not count.
func fold(r rune) (folded rune, counts bool) {
	switch {
	case r < utf8.RuneSelf:
		return rune(foldedASCII[r]), true
	case r == 'ς':
		return 'σ', true
	case unicode.In(r, unicode.L, unicode.N, unicode.Mc):
		return unicode.ToLower(r), true
	}
	return ' ', !unicode.In(r, unicode.Mn, unicode.Cf)
}

// all yields each word.
func (w *Words) all(yield func([]byte) bool) {
	for start := 0; start < len(w.text); start++ {
		if w.text[start] == ' ' {
			continue
		}
		word := w.text[start:]
		word = word[:bytes.IndexByte(word, ' ')]
		start += len(word)
		if !yield(shortened(word)) {
			return
		}
	}
}

func shortened(word []byte) []byte {
	if len(word) <= maxWordLength {
		return word
	}
	end := 0
	for range maxWordLength {
		_, size := utf8.DecodeRune(word[end:])
		end += size
	}
	return word[:end]
}

func isUnspaced(r rune) bool {
	const firstThai = 0xE00
	return r >= firstThai && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}
