package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	. "github.com/relink/relink/internal/testenv"
)

func wordsOf(field Field, text string) *Words {
	words := NewWords()
	words.Add(field, text)
	return words
}

func listed(words *Words) (list string) {
	for word := range words.all {
		list += string(word) + " "
	}
	return list
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"Don't re-use A1_b":           "don t re use a1 b ",
		"Größe—CAFÉ ﬁn ΟΔΌΣ οδός":     "grosse cafe fin οδοσ οδοσ ",
		"a東京都b 庭":                     "a 東京 京都 都 b 庭 ",
		strings.Repeat("x", 30):       strings.Repeat("x", 24) + " ",
		strings.Repeat("é", 30):       strings.Repeat("e", 24) + " ",
		"bad\xffbyte co\u00adoperate": "bad byte cooperate ",
	} {
		if got := listed(wordsOf(Anywhere, text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// Words go into a script's string with no escapes.
func FuzzWords(f *testing.F) {
	f.Add("a\"b\\c\u2028＂＼ ℀ \xc3")
	f.Fuzz(func(t *testing.T, text string) {
		got := listed(wordsOf(Anywhere, text))
		isOther := func(r rune) bool { return r != ' ' && !unicode.In(r, unicode.L, unicode.N, unicode.Mc) }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, isOther) || strings.Contains(" "+got, "  ") {
			t.Errorf("%q gives %q", text, got)
		}
	})
}

func TestIndexIsWrittenInSortedSegments(t *testing.T) {
	files := map[string]string{}
	index := NewIndex(func(name string, content []byte) error {
		files[name] = string(content)
		return nil
	})
	const count = segmentMemory / wordMemory / 2
	for message := range count {
		Must(t, index.Add(message, wordsOf(Anywhere, fmt.Sprintf("w%d every longerword%d every", message, message))))
	}
	Must(t, index.Finish(nil, 0))

	found := 0
	for segment, firstWords := range index.segments {
		var words []string
		for number, first := range firstWords {
			file := files[fmt.Sprintf("search/words-%d-%d.js", segment, number)]
			fields := strings.Fields(strings.Split(file, `"`)[1])
			if fields[0] != first {
				t.Errorf("a file begins with %q, and the catalog says %q", fields[0], first)
			}
			for pair := range slices.Chunk(fields, 2) {
				words = append(words, pair[0])
			}
		}
		if !slices.IsSorted(words) || words[0] != "every" {
			t.Errorf("segment %d is out of order", segment)
		}
		found += len(words) - 1
	}
	if len(index.segments) < 2 || found != 2*count {
		t.Errorf("got %d segments with %d words", len(index.segments), found)
	}
}
