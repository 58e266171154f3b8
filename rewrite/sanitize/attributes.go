package sanitize

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

// blankImage keeps the place of an image that is left out and has no text to show instead.
const blankImage = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw=="

func appendAttribute[Text string | []byte](out []byte, name Text, value []byte) []byte {
	out = append(append(append(out, ' '), name...), `="`...)
	return append(appendEscaped(out, value, inAttribute), '"')
}

func appendURLAttribute(out []byte, name, url string) []byte {
	out = append(append(append(out, ' '), name...), `="`...)
	return append(appendURL(out, url, inAttribute), '"')
}

// attributes appends a tag's allowed attributes. Those that hold URLs are written only from its references.
func (w *htmlWriter) attributes(out []byte, t *rewrite.Token) []byte {
	attrs, styled := t.Attrs(), false
	hidden := len(t.Refs) > 0 && t.Name != "a" && isHidden(t)
	for i := range attrs {
		w.scratch = markup.AppendLower(w.scratch[:0], attrs[i].Name)
		switch name := w.scratch; {
		case isPlainAttribute(name):
			out = appendAttribute(out, name, t.ValueOf(&attrs[i]))
		case string(name) == "style" && !styled:
			styled = true
			out = w.styleAttribute(out, t, t.ValueOf(&attrs[i]), hidden)
		}
	}
	for refs := t.Refs; len(refs) > 0; {
		n := 1
		for n < len(refs) && refs[n].Attribute == refs[0].Attribute {
			n++
		}
		out, refs = w.references(out, t, refs[:n], hidden), refs[n:]
	}
	return out
}

// maxCachedStyles bounds the memory of the cache, which pays because mail repeats its styles.
const maxCachedStyles = 1024

func (w *htmlWriter) styleAttribute(out []byte, t *rewrite.Token, value []byte, hidden bool) []byte {
	if attribute, ok := w.styleCache[string(value)]; ok {
		return append(out, attribute...)
	}
	c, start := &w.css, len(out)
	c.base, c.element, c.hidden, c.loaded = t.Base, t.Name, hidden, false
	if w.scratch = c.declarations(w.scratch[:0], value); len(w.scratch) > 0 {
		out = appendAttribute(out, "style", w.scratch)
	}
	if w.styleCache == nil {
		w.styleCache = map[string][]byte{}
	}
	if !c.loaded && len(w.styleCache) < maxCachedStyles {
		w.styleCache[string(value)] = bytes.Clone(out[start:])
	}
	return out
}

func (w *htmlWriter) references(out []byte, t *rewrite.Token, refs []rewrite.Ref, hidden bool) []byte {
	switch ref := &refs[0]; ref.Attribute {
	case "href":
		return w.href(out, ref)
	case "usemap":
		if ref.IsFragment() {
			return appendAttribute(out, "usemap", []byte(ref.Value))
		}
	case "srcset":
		return w.srcset(out, t, refs, hidden)
	case "src", "poster", "background":
		if url, ok := w.load(ref, hidden); ok {
			return appendURLAttribute(out, ref.Attribute, url)
		}
		if t.Name == "img" && ref.Attribute == "src" && len(t.Value("alt")) == 0 {
			return appendURLAttribute(out, "src", blankImage)
		}
	}
	return out
}

func (w *htmlWriter) href(out []byte, ref *rewrite.Ref) []byte {
	if ref.IsFragment() {
		return appendURLAttribute(out, "href", ref.Value)
	}
	target, ok := w.hyperlink(ref)
	switch {
	case !ok:
		return out
	case target.Download != "":
		out = appendAttribute(out, "download", []byte(target.Download))
	case !strings.HasPrefix(target.URL, "#"):
		out = append(out, ` target="_blank"`...)
	}
	return append(appendURLAttribute(out, "href", target.URL), ` rel="noopener noreferrer"`...)
}

func (w *htmlWriter) srcset(out []byte, t *rewrite.Token, refs []rewrite.Ref, hidden bool) []byte {
	separator := ` srcset="`
	for i := range refs {
		ref := &refs[i]
		descriptor := bytes.Trim(t.Document.Text[ref.Span.End:ref.Whole.End], ", \t\r\n\f")
		if len(bytes.Trim(descriptor, "0123456789.xwh ")) > 0 {
			continue
		}
		if url, ok := w.load(ref, hidden); ok && !strings.HasPrefix(url, ",") && !strings.HasSuffix(url, ",") && url != "" {
			out = append(append(appendURL(append(out, separator...), url, inAttribute), ' '), descriptor...)
			separator = ", "
		}
	}
	if separator == ", " {
		out = append(out, '"')
	}
	return out
}

// isHidden reports whether a tag's own attributes keep its images from being seen.
func isHidden(t *rewrite.Token) bool {
	width, height := pixels(t.Value("width")), pixels(t.Value("height"))
	for style := markup.AppendLower(make([]byte, 0, 256), t.Value("style")); len(style) > 0; {
		var declaration []byte
		declaration, style, _ = bytes.Cut(style, []byte(";"))
		name, value, _ := bytes.Cut(declaration, []byte(":"))
		value, _, _ = bytes.Cut(value, []byte("!"))
		switch value = bytes.TrimSpace(value); string(bytes.TrimSpace(name)) {
		case "width", "max-width":
			width = smaller(width, pixels(value))
		case "height", "max-height":
			height = smaller(height, pixels(value))
		case "display", "visibility", "opacity":
			if string(value) == "none" || string(value) == "hidden" || pixels(value) == 0 {
				return true
			}
		}
	}
	const speck = 3
	switch {
	case t.Attr("hidden") != nil:
		return true
	case width < 0 || height < 0: // The other side follows the image's own shape.
		return t.Name == "img" && max(width, height) >= 0 && max(width, height) <= 1
	}
	return width == 0 || height == 0 || width <= speck && height <= speck
}

// pixels reads a length in pixels, or returns -1.
func pixels(value []byte) float64 {
	if len(value) == 0 {
		return -1
	}
	n, err := strconv.ParseFloat(string(bytes.TrimSuffix(bytes.TrimSpace(value), []byte("px"))), 64)
	if err != nil {
		return -1
	}
	return n
}

func smaller(a, b float64) float64 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}
