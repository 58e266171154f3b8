package sanitize

import (
	"bytes"
	"slices"

	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

// HTML returns a document with only what the allowlist permits. Only a limit makes it fail.
func HTML(src []byte, opts *Options) (*Page, error) {
	opts = opts.withDefaults(len(src))
	w := &htmlWriter{css: cssWriter{Options: opts}, Options: opts}
	w.Body = make([]byte, 0, len(src)+len(src)/4+64)
	scan := opts.Scan
	scan.Visit = w.token
	if _, err := rewrite.Scan(src, rewrite.SyntaxHTML, &scan); err != nil {
		return nil, err
	}
	if w.overLimit() {
		return nil, rewrite.ErrOutputSize
	}
	w.closeAll()
	p := &w.Page
	p.Styles, p.Body = validUTF8(p.Styles), validUTF8(p.Body)
	return p, nil
}

type htmlWriter struct {
	*Options
	Page
	css        cssWriter
	styleCache map[string][]byte
	scratch    []byte
	styleMedia []byte // of the open <style>

	opened    []element // start tags that may still be open
	openCount [256]int32
}

func (w *htmlWriter) overLimit() bool {
	return w.css.spent > w.Scan.MaxOutput || int64(len(w.Body)+len(w.Styles)+len(w.bodyAttributes)) > w.Scan.MaxOutput
}

func (w *htmlWriter) token(t *rewrite.Token) {
	switch {
	case t.Dropped || t.InTemplate || w.overLimit():
	case t.Kind == rewrite.TextToken:
		w.text(t)
	case t.Kind == rewrite.DoctypeToken:
		w.Doctype = doctypeLike(t.Raw())
	case t.Namespace != rewrite.HTMLNamespace:
	case t.Kind == rewrite.StartTagToken:
		w.startTag(t)
	case t.Kind == rewrite.EndTagToken:
		w.endTag(elements.For(t.Token))
	}
}

func doctypeLike(doctype []byte) string {
	lower := bytes.ToLower(doctype)
	switch {
	case markup.IsQuirksDoctype(doctype):
		return ""
	case bytes.Contains(lower, []byte("transitional")) || bytes.Contains(lower, []byte("frameset")):
		// In this mode images in table cells leave no gaps, which newsletters count on.
		return `<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "">`
	}
	return "<!DOCTYPE html>"
}

func (w *htmlWriter) text(t *rewrite.Token) {
	start, end := t.Content()
	text := t.Document.Text[start:end]
	switch {
	case t.Namespace == rewrite.SVGNamespace || t.InSelect:
	case t.Name == "style" && t.Namespace == rewrite.HTMLNamespace:
		w.addStyle(func(out []byte) []byte { return w.css.sheet(out, text, t.Base) })
	case t.Namespace == rewrite.HTMLNamespace && t.Name != "" && elements.For(t.Token).name != "pre": // the raw text of a script, a title and so on
	case t.Literal:
		w.Body = appendEscaped(w.Body, text, inLiteral)
	default:
		w.Body = appendEscaped(w.Body, text, inText)
	}
}

func (w *htmlWriter) addStyle(write func([]byte) []byte) {
	start := len(w.Styles)
	w.Styles = append(w.Styles, "<style"...)
	if len(w.styleMedia) > 0 {
		w.Styles = appendAttribute(w.Styles, "media", w.styleMedia)
	}
	content := len(w.Styles) + len(">")
	if w.Styles = write(append(w.Styles, '>')); len(w.Styles) == content {
		w.Styles = w.Styles[:start]
	} else {
		w.Styles = append(w.Styles, "</style>\n"...)
	}
}

func (w *htmlWriter) startTag(t *rewrite.Token) {
	name := t.Name
	switch e := elements.For(t.Token); {
	case name == "html":
		w.htmlAttributes = w.attributes(w.htmlAttributes, t)
	case name == "body": // Of a repeated attribute the first counts, as when a browser merges two bodies.
		w.bodyAttributes = w.attributes(w.bodyAttributes, t)
		w.noteColours(t)
	case name == "style":
		w.styleMedia = t.Value("media")
	case name == "link":
		w.link(t)
	case e.treatment == unwrapped || t.InSelect:
	default:
		w.Body = append(w.attributes(append(append(w.Body, '<'), e.name...), t), '>')
		if e.treatment == kept {
			w.opened = append(w.opened, e)
			w.openCount[e.number]++
		}
	}
}

// noteColours keeps, as CSS, the colours that only <body> takes as attributes.
func (w *htmlWriter) noteColours(t *rewrite.Token) {
	for _, pair := range [][2]string{{"bgcolor", "background-color:"}, {"text", "color:"}} {
		if value := t.Value(pair[0]); len(value) > 0 && len(bytes.TrimFunc(value, isColourRune)) == 0 {
			w.colours = append(append(append(w.colours, pair[1]...), value...), ';')
		}
	}
}

func isColourRune(r rune) bool {
	return r == '#' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

func (w *htmlWriter) link(t *rewrite.Token) {
	for i := range t.Refs {
		if ref := &t.Refs[i]; ref.Use == rewrite.AsStyleSheet && markup.EqualFold(bytes.TrimSpace(t.Value("rel")), "stylesheet") {
			w.styleMedia = t.Value("media")
			w.addStyle(func(out []byte) []byte { return w.css.importSheet(out, ref, nil) })
		}
	}
}

func (w *htmlWriter) endTag(e element) {
	switch {
	case e.treatment == kept && (w.openCount[e.number] > 0 || isHeading(e.name)): // Any heading's end tag closes any other.
		w.openCount[e.number] = max(w.openCount[e.number]-1, 0)
		if n := len(w.opened); n > 0 && w.opened[n-1].number == e.number {
			w.opened = w.opened[:n-1]
		}
		fallthrough
	case e.treatment == keptOptionalEnd || e.name == "br":
		w.Body = append(append(append(w.Body, "</"...), e.name...), '>')
	}
}

func isHeading(name string) bool { return len(name) == 2 && name[0] == 'h' && name[1] <= '6' }

// closeAll keeps an unclosed link or table from taking in whatever follows the page.
func (w *htmlWriter) closeAll() {
	for _, e := range slices.Backward(w.opened) {
		if w.openCount[e.number] > 0 {
			w.endTag(e)
		}
	}
}
