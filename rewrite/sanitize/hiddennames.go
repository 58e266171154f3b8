package sanitize

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
)

// hiddenNames holds the classes and ids, each with its "." or "#", that a plain
// rule such as ".preheader{display:none}" hides. Mail hides its preview text so.
// Rules with a condition or a longer selector are not looked at.
type hiddenNames map[string]bool

// noteDisplay takes the selectors of a rule that sets display.
func (h *hiddenNames) noteDisplay(selectors []byte, isNone bool) {
	if *h == nil && !isNone {
		return
	}
	if *h == nil {
		*h = hiddenNames{}
	}
	for selector := range bytes.SplitSeq(selectors, []byte(",")) {
		selector = bytes.TrimSpace(selector)
		name := selector[cssNameEnd(selector, 0):] // An element's name may come first.
		if len(name) > 1 && (name[0] == '.' || name[0] == '#') && cssNameEnd(name, 1) == len(name) {
			(*h)[string(name)] = isNone
		}
	}
}

// hides reports whether a rule hides an element, and its style attribute does not show it again.
func (h hiddenNames) hides(t *rewrite.Token) bool {
	if h == nil || bytes.Contains(ascii.AppendLower(nil, t.Value("style")), []byte("display")) {
		return false
	}
	for class := range bytes.FieldsSeq(t.Value("class")) {
		if h["."+string(class)] {
			return true
		}
	}
	return h["#"+string(t.Value("id"))]
}
