package content

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relink/relink/mhtml/content/internal/history"
	"github.com/relink/relink/mhtml/content/internal/outline"
)

// SnippetLength is the most characters that a snippet has.
const SnippetLength = 200

// Snippet returns the start of the reply on one line, for a list of messages. It
// leaves out the signature, the URLs of links, pictures and decoration. Where the
// sender only quotes, it is the start of the quote.
func (p *Prose) Snippet() string {
	if snippet := p.snippet(false); snippet != "" {
		return snippet
	}
	return p.snippet(true)
}

func (p *Prose) snippet(withHistory bool) string {
	var s snippet
	for _, section := range p.sections {
		purpose := history.Forward
		if section.mayQuote() && !withHistory {
			purpose = p.content.purposeOf(section.Part)
		}
		for line := range history.Own(section.lines, purpose) {
			if !s.add(line) {
				return s.String()
			}
		}
	}
	return s.String()
}

// snippet gathers the first words of some lines.
type snippet struct {
	text   strings.Builder
	length int // in characters
}

// add reports whether there is room for another line.
func (s *snippet) add(line *outline.Line) bool {
	if s.length > 0 && strings.TrimSpace(line.Text) == "--" {
		return false
	}
	if line.Kind == outline.Label || isDecoration(line.Text) {
		return true
	}
	for word := range strings.FieldsSeq(line.Text) {
		if s.length == 0 {
			s.text.Grow(2 * SnippetLength)
		} else {
			s.text.WriteByte(' ')
			s.length++
		}
		s.text.WriteString(word)
		s.length += utf8.RuneCountInString(word)
		if s.length > SnippetLength {
			return false
		}
	}
	return true
}

func (s *snippet) String() string {
	if s.length > SnippetLength {
		return shortened(s.text.String())
	}
	return s.text.String()
}

// isDecoration holds for a line of dashes or the like, and for the first line of an OpenPGP signature.
func isDecoration(text string) bool {
	isContent := func(r rune) bool { return r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) }
	const shortestRule = 4 // Less may be a smiley.
	return len(text) >= shortestRule && !strings.ContainsFunc(text, isContent) || strings.HasPrefix(text, "-----BEGIN PGP ")
}

// shortened cuts text to SnippetLength, at a space if one is near, and marks the cut.
func shortened(text string) string {
	const longestWord = 30
	end := 0
	for range SnippetLength - len([]rune("…")) {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	if space := strings.LastIndexByte(text[:end+1], ' '); space > end-longestWord {
		end = space
	}
	return text[:end] + "…"
}
