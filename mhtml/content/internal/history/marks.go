package history

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/content/internal/outline"
)

// hasMarks holds for quote marks that are still in a line's text, as in HTML or after an indent.
func hasMarks(line *outline.Line) bool {
	text := strings.TrimLeft(line.Text, " ")
	if line.Kind == outline.Code || !strings.HasPrefix(text, ">") || strings.HasPrefix(text, ">From ") || IsBetweenArrows(text) {
		return false
	}
	// ">50%" and ">:-)" are not quotes.
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, ">") + " ")
	return next == ' ' || unicode.IsLetter(next)
}

// longestMark is in bytes.
const longestMark = 12

// markAt returns the quote mark that a sender has chosen in place of ">" for line i, or "".
func (f *finder) markAt(i int) string {
	text := f.text(i)
	text = text[:min(len(text), longestMark)]
	if text == "" {
		return ""
	}
	if name, _, ok := strings.Cut(text, ">"); ok && name != "" && strings.TrimFunc(name, unicode.IsLetter) == "" {
		return name + ">"
	}
	if ascii.IsAlphanumeric(text[0]) {
		return ""
	}
	if strings.HasPrefix(text, "|") {
		return "|"
	}
	// Other punctuation may be a bullet or start a sentence, so the next line must have it too.
	mark := text[:len(text)-len(strings.TrimLeft(text, "#:)]}%=+~!»-"))]
	if strings.Trim(mark, "-=+") == "" || i+1 == len(f.lines) || !strings.HasPrefix(f.text(i+1), mark) {
		return ""
	}
	return mark
}

// learnMark looks for a personal quote mark on line i. Introduced says that the line
// is known to follow an introduction; otherwise there must be an attribution above it.
func (f *finder) learnMark(i int, introduced bool) {
	if f.personalMark != "" || i == len(f.lines) {
		return
	}
	mark := f.markAt(i)
	if mark == "" {
		return
	}
	if _, attributed := f.attributionAbove(i); attributed || introduced {
		f.personalMark = mark
		f.nextQuote = 0
	}
}

func (f *finder) isQuoted(i int) bool {
	line := &f.lines[i]
	return line.OuterQuote() != nil || hasMarks(line) || f.personalMark != "" && strings.HasPrefix(f.text(i), f.personalMark)
}
