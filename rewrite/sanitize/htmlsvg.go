package sanitize

import (
	"github.com/relink/relink/rewrite"
)

// svgToken passes a token of the SVG namespace to the allowlist for inline SVG.
func (w *htmlWriter) svgToken(t *rewrite.Token) {
	if w.control != "" { // Some parsers would read its elements as HTML there.
		return
	}
	if w.svg == nil {
		w.svg = &inlineSVG{
			common: w.appendSVGAttributes,
			id:     func(name string) string { return w.anchor("#" + name)[len("#"):] },
			image:  func(ref *rewrite.Ref) (string, bool) { return w.load(ref, false) },
			link:   w.appendHref,
		}
	}
	if t.Kind == rewrite.StartTagToken && len(w.svg.open) == 0 {
		w.fold(t, nil)
		w.visibility.picture()
	}
	w.out = w.svg.token(w.out, t)
}

func (w *htmlWriter) closeSVG() {
	if w.svg != nil {
		w.out = w.svg.close(w.out)
	}
}

// appendSVGAttributes appends the attributes that SVG shares with HTML.
func (w *htmlWriter) appendSVGAttributes(out []byte, t *rewrite.Token) []byte {
	for _, name := range []string{"id", "class", "role", "aria-hidden", "aria-label"} {
		if t.Attr(name) == nil {
			continue
		}
		value := w.appendScopedNames(nil, t.Value(name), w.namingOf([]byte(name)), true)
		out = appendAttribute(out, name, value)
	}
	style := t.Attr("style")
	if style != nil {
		out = append(out, w.inlineStyle(t, style, false).attribute...)
	}
	return out
}
