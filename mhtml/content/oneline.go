package content

import (
	"strings"
	"unicode"

	"github.com/relink/relink/internal/ascii"
)

// oneLine makes header text safe to show on a line: valid UTF-8 with single
// spaces, no control characters, and no marks that reorder what follows.
func oneLine(text string) string {
	if ascii.ValidPrint(text) && !strings.Contains(text, "  ") {
		return strings.Trim(text, " ")
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\r' || r == '\n':
			return ' '
		case isControl(r):
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " ")
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}
