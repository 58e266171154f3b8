package sanitize

import (
	"bytes"

	"github.com/relink/relink/rewrite"
)

// Form controls keep their looks and values, but are disabled: a reader can type
// nothing into them, and no form around the box submits them.

func (w *htmlWriter) disable() {
	w.out = append(w.out, ` disabled=""`...)
	w.look.hasControls = true
}

func (w *htmlWriter) input(t *rewrite.Token) {
	kind := string(bytes.ToLower(t.Value("type")))
	switch kind {
	case "hidden":
		return
	case "image":
		w.out = append(w.out, "<img"...)
	case "password": // A password manager must find nothing to fill in. Of a repeated attribute the first counts.
		w.out = append(w.out, `<input type="text" value=""`...)
		w.disable()
	default:
		w.out = append(w.out, "<input"...)
		w.disable()
	}
	w.out = w.appendAttributes(w.out, t)
	w.out = append(w.out, '>')
}

// openControl starts a <select> or a <textarea>.
func (w *htmlWriter) openControl(t *rewrite.Token) {
	w.fold(t, nil)
	w.control = t.Name
	w.out = append(w.out, '<')
	w.out = append(w.out, t.Name...)
	w.disable()
	w.out = w.appendAttributes(w.out, t)
	w.out = append(w.out, '>')
}

// tagInControl reports whether it has dealt with a tag. If not, the tag has ended the control.
// Parsers differ on what else a <select> may hold, so only options are written.
func (w *htmlWriter) tagInControl(t *rewrite.Token, e *allowedElement) bool {
	isOption := t.Name == "option" || t.Name == "optgroup"
	switch {
	case t.Name == w.control:
		w.closeControl()
	case e.nesting >= tableElement || t.Name == "input" || t.Name == "textarea":
		w.closeControl()
		return false
	case w.control != "select" || !isOption:
	case t.Kind == rewrite.EndTagToken:
		w.writeEndTag(t.Name)
	default:
		w.out = append(w.out, '<')
		w.out = append(w.out, t.Name...)
		w.out = w.appendAttributes(w.out, t)
		w.out = append(w.out, '>')
	}
	return true
}

func (w *htmlWriter) closeControl() {
	if w.control != "" {
		w.writeEndTag(w.control)
		w.control = ""
	}
}
