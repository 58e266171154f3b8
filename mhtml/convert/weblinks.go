package convert

import (
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// webLinks settles the hyperlinks of a document that lead to the web or to
// one of its own anchors. Nearly all do, and they then need no gap.
type webLinks struct {
	setting
	ignoresParts bool // a link leads to the web even if the archive holds its page

	// The last address that was matched, which the next link is likely to repeat.
	address string
	matched *mhtml.Link
}

// urlFor is a [sanitize.SavedOptions.Hyperlink].
func (w *webLinks) urlFor(ref *rewrite.Ref) (string, bool) {
	if ref.IsFragment() {
		return w.anchorURL(ref.Value), true
	}
	if !isWeb(ref.URL) {
		return "", false
	}
	address, fragment := uri.CutFragment(ref.URL)
	if fragment == "" && w.ignoresParts {
		return ref.URL, true
	}
	if address != w.address {
		w.address = address
		w.matched = w.part.Link(*ref)
	}
	if fragment != "" && w.matched.ToSelf() {
		return w.anchorURL(fragment), true
	}
	return ref.URL, w.ignoresParts || w.matched.Target == nil
}

// anchorURL returns what a hyperlink must say to reach an anchor of its own document.
func (s setting) anchorURL(fragment string) string {
	switch s.placement {
	case asSprite:
		return "#" + spritePrefix(s.part) + fragment[len("#"):]
	case inSrcdoc, asMailBody: // A srcdoc has its parent's base.
		return "about:srcdoc" + fragment
	default:
		return fragment
	}
}
