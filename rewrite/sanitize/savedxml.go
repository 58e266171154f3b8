package sanitize

import (
	"strings"
	"sync"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

type openXMLElement struct {
	name      string // as it was written, or "" if it needs no end tag
	namespace markup.Namespace
	isSilent  bool // its text is not written
}

// inXML escapes text and attribute values. XML has no way to write most control characters.
var inXML = sync.OnceValue(func() *escapes { return xmlEscapes("&<>") })

// inXMLAttribute also keeps white space, which a parser would turn into blanks.
var inXMLAttribute = sync.OnceValue(func() *escapes { return xmlEscapes("&<>\"\t\n\r") })

func xmlEscapes(chars string) *escapes {
	entities := map[byte]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\t': "&#9;", '\n': "&#10;", '\r': "&#13;"}
	return newEscapes(func(c byte) string {
		switch {
		case strings.IndexByte(chars, c) >= 0:
			return entities[c]
		case c == '\f':
			return " "
		case c < ' ' && !ascii.IsSpace(c):
			return "\ufffd"
		}
		return string(rune(c))
	})
}

func (w *savedWriter) xmlText(t *rewrite.Token, text []byte) {
	if len(w.open) == 0 || w.open[len(w.open)-1].isSilent {
		return
	}
	if !t.Literal {
		text = markup.Unescape(text, nil)
	}
	if w.AsHTML && w.open[len(w.open)-1].name == "script" && t.Namespace == rewrite.HTMLNamespace {
		w.Text = append(w.Text, text...)
		return
	}
	w.Text = appendEscaped(w.Text, text, inXML())
}

func (w *savedWriter) closeXMLElement() {
	last := len(w.open) - 1
	if last < 0 {
		return
	}
	name := w.open[last].name
	if name != "" {
		w.Text = appendEndTag(w.Text, name)
	}
	w.open = w.open[:last]
	w.rootEnded = last == 0 && w.toXML
}

// noNamespace stands for the namespace outside the root element.
const noNamespace = markup.Unknown

func (w *savedWriter) parentNamespace() markup.Namespace {
	if len(w.open) == 0 {
		return noNamespace
	}
	return w.open[len(w.open)-1].namespace
}

// appendNamespace declares an element's namespace in XML. All but those of HTML,
// SVG and MathML become none, in which no name has a meaning.
func (w *savedWriter) appendNamespace(out []byte, namespace markup.Namespace) []byte {
	if !w.toXML {
		return out
	}
	if len(w.open) == 0 {
		out = append(out, ` xmlns:xlink="http://www.w3.org/1999/xlink"`...)
	}
	if namespace == w.parentNamespace() {
		return out
	}
	return append(out, [...]string{
		markup.HTML:    ` xmlns="http://www.w3.org/1999/xhtml"`,
		markup.SVG:     ` xmlns="http://www.w3.org/2000/svg"`,
		markup.MathML:  ` xmlns="http://www.w3.org/1998/Math/MathML"`,
		markup.Unknown: ` xmlns=""`,
	}[namespace]...)
}
