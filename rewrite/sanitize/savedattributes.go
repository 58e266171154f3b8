package sanitize

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

// writeAttributes writes all of a tag's attributes but those that hold a URL.
func (w *savedWriter) writeAttributes(t *rewrite.Token) {
	attrs := t.Attrs()
	if w.toXML {
		w.forgetWritten()
	}
	for i := range attrs {
		a := &attrs[i]
		if w.copyIfCommon(t, a) {
			continue
		}
		w.lowerName = ascii.AppendLower(w.lowerName[:0], a.Name)
		if isAuthorsAttribute(w.lowerName) {
			w.freeAttribute(t, a, "")
			continue
		}
		known := w.attributes[string(w.lowerName)]
		if known.kind == unknownAttribute {
			w.unknownAttribute(t, a)
		} else if !w.isRepeated(known.name) {
			w.knownAttribute(t, a, known)
		}
	}
}

// copyIfCommon is the short way for an attribute that is harmless and would be written just as it stands. Most are.
func (w *savedWriter) copyIfCommon(t *rewrite.Token, a *markup.Attr) bool {
	if w.toXML || a.Quote != '"' || a.ValueStart != a.Start+len(a.Name)+len(`="`) || !w.isPlainName(a.Name) {
		return false
	}
	raw := t.Document.Text[a.Start:a.End]
	if bytes.IndexByte(raw, '<') >= 0 {
		return false
	}
	w.Text = append(w.Text, ' ')
	w.Text = append(w.Text, raw...)
	return true
}

func (w *savedWriter) forgetWritten() {
	const few = 8 // Clearing takes as long as the map has ever been.
	if w.written == nil || len(w.written) > few {
		w.written = map[string]bool{}
	}
	clear(w.written)
}

// isRepeated notes the attributes of an XML tag, where a second one of a name is a fatal error.
func (w *savedWriter) isRepeated(name string) bool {
	if !w.toXML {
		return false
	}
	if w.written[name] {
		return true
	}
	w.written[name] = true
	return false
}

func (w *savedWriter) knownAttribute(t *rewrite.Token, a *markup.Attr, known savedAttribute) {
	switch known.kind {
	case plainAttribute:
		w.copyAttribute(t, a, known.name)
	case idAttribute:
		if w.IDPrefix == "" {
			w.copyAttribute(t, a, known.name)
		} else {
			w.Text = appendQuoted(w.Text, known.name, slices.Concat([]byte(w.IDPrefix), t.ValueOf(a)), w.attributeEscapes())
		}
	case cssAttribute:
		w.cssAttribute(t, a, known.name)
	case animatedNameAttribute:
		if w.canAnimate(t.ValueOf(a)) {
			w.copyAttribute(t, a, known.name)
		}
	case animatedValueAttribute:
		if isPlainAnimation(t.ValueOf(a)) {
			w.copyAttribute(t, a, known.name)
		}
	case scriptAttribute:
		if w.Scripts {
			w.copyAttribute(t, a, known.name)
		}
	case urlAttribute:
		// An empty one has no gap, and still makes a link look like one.
		if a.ValueStart == a.ValueEnd && t.Name == "a" && known.name == "href" && len(t.Refs) == 0 {
			w.copyAttribute(t, a, known.name)
		}
	case unknownAttribute, omittedAttribute:
	}
}

func (w *savedWriter) unknownAttribute(t *rewrite.Token, a *markup.Attr) {
	switch {
	case w.Scripts:
		w.freeAttribute(t, a, "")
	case bytes.HasPrefix(w.lowerName, []byte("on")), bytes.HasPrefix(w.lowerName, []byte("xmlns:")):
		// Renamed, these would be harmless, but no more than clutter.
	default:
		w.freeAttribute(t, a, unknownAttributePrefix)
	}
}

// freeAttribute writes an attribute whose name comes from the input.
func (w *savedWriter) freeAttribute(t *rewrite.Token, a *markup.Attr, prefix string) {
	if !isHTMLName(a.Name) || w.toXML && (!isXMLName(a.Name) || w.isRepeated(prefix+string(a.Name))) {
		return
	}
	w.Text = append(w.Text, ' ')
	w.Text = append(w.Text, prefix...)
	w.Text = append(w.Text, a.Name...)
	w.copyValue(t, a)
}

func (w *savedWriter) copyAttribute(t *rewrite.Token, a *markup.Attr, name string) {
	w.Text = append(w.Text, ' ')
	w.Text = append(w.Text, name...)
	w.copyValue(t, a)
}

func (w *savedWriter) copyValue(t *rewrite.Token, a *markup.Attr) {
	w.Text = append(w.Text, `="`...)
	raw := t.Document.Text[a.ValueStart:a.ValueEnd]
	if !w.toXML && a.Quote == '"' && bytes.IndexByte(raw, '<') < 0 {
		w.Text = append(w.Text, raw...)
	} else {
		w.Text = appendEscaped(w.Text, t.ValueOf(a), w.attributeEscapes())
	}
	w.Text = append(w.Text, '"')
}

func (w *savedWriter) attributeEscapes() *escapes {
	if w.toXML {
		return inXMLAttribute()
	}
	return inAttribute
}

func (w *savedWriter) cssAttribute(t *rewrite.Token, a *markup.Attr, name string) {
	if !mayHoldFunction(t.Document.Text[a.ValueStart:a.ValueEnd]) {
		w.copyAttribute(t, a, name)
		return
	}
	w.Text = append(w.Text, ' ')
	w.Text = append(w.Text, name...)
	w.Text = append(w.Text, `="`...)
	w.css(t.ValueOf(a), &rewrite.Ref{Element: t.Name, Attribute: name, Base: t.Base}, w.attributeEscapes())
	w.Text = append(w.Text, '"')
}

// canAnimate reports whether an attribute is harmless with any value that [isPlainAnimation] passes.
func (w *savedWriter) canAnimate(name []byte) bool {
	kind := w.attributes[strings.ToLower(string(name))].kind
	return kind == plainAttribute || kind == cssAttribute || kind == animatedValueAttribute
}

func isPlainAnimation(values []byte) bool {
	for value := range bytes.SplitSeq(values, []byte(";")) {
		_, rest, _ := cutLocalReference(value)
		if !isPlainCSSValue(rest) {
			return false
		}
	}
	return true
}
