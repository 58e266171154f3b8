package sanitize

import (
	"bytes"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

func appendAttribute[Name string | []byte](out []byte, name Name, value []byte) []byte {
	return appendQuoted(out, name, value, inAttribute)
}

func appendTextAttribute(out []byte, name, text string) []byte {
	out = openAttribute(out, name)
	out = appendEscaped(out, text, inAttribute)
	return append(out, '"')
}

func appendURLAttribute(out []byte, name, url string) []byte {
	out = openAttribute(out, name)
	out = appendURL(out, url, inAttribute)
	return append(out, '"')
}

func openAttribute[Text string | []byte](out []byte, name Text) []byte {
	out = append(out, ' ')
	out = append(out, name...)
	return append(out, '=', '"')
}

// appendAttributes appends an HTML tag's allowed attributes. Those that hold URLs are written only from its references.
func (w *htmlWriter) appendAttributes(out []byte, t *rewrite.Token) []byte {
	attrs := t.Attrs()
	if len(attrs) == 0 {
		return out
	}
	picture := picture{dimensions: noDimensions}
	if len(t.Refs) > 0 && t.Name != "a" {
		picture.dimensions = pictureDimensions(t)
		picture.isTracker = isTracker(t, picture.dimensions)
	}
	var style *inlineStyle
	width := float64(undeclared)
	for i := range attrs {
		a := &attrs[i]
		name := w.lowerCase(a.Name)
		switch {
		case isPlainAttribute(name):
			value := t.Document.Text[a.ValueStart:a.ValueEnd]
			if string(name) == "width" {
				width = pixels(value)
			}
			out = appendQuoted(out, name, value, inUndecodedAttribute)
		case string(name) == "href" || string(name) == "src":
		case string(name) != "style":
			out = w.appendScopedAttribute(out, name, t.ValueOf(a))
		case style == nil:
			style = w.inlineStyle(t, a, picture.isTracker)
			out = append(out, style.attribute...)
		}
	}
	if style != nil {
		out = w.look.appendWidthMark(out, width, &style.dimensions)
	} else if width != undeclared {
		out = w.look.appendWidthMark(out, width, &noDimensions)
	}
	if len(t.Refs) == 0 {
		return out
	}
	return w.appendReferences(out, t, &picture)
}

// picture is what a tag says about the images that it loads.
type picture struct {
	dimensions
	isTracker bool
}

// lowerCase returns a name in lower case, valid until w.scratch is next used.
func (w *htmlWriter) lowerCase(name []byte) []byte {
	for _, c := range name {
		if 'A' <= c && c <= 'Z' {
			w.scratch = ascii.AppendLower(w.scratch[:0], name)
			return w.scratch
		}
	}
	return name
}

// inlineStyle is a style attribute as it is written out.
type inlineStyle struct {
	attribute []byte
	dimensions
}

// maxCachedStyles bounds the memory of the cache, which pays because mail repeats its styles.
const maxCachedStyles = 1024

func (w *htmlWriter) inlineStyle(t *rewrite.Token, a *markup.Attr, tracker bool) *inlineStyle {
	source := t.Document.Text[a.ValueStart:a.ValueEnd]
	if style, ok := w.styleCache[string(source)]; ok {
		return style
	}
	value := t.ValueOf(a)
	style := &inlineStyle{dimensions: styleDimensions(value)}
	w.css.place = cssPlace{base: t.Base, element: t.Name, tracker: tracker}
	w.css.sawURL = false
	w.scratch = w.css.appendDeclarations(w.scratch[:0], value)
	if len(w.scratch) > 0 {
		style.attribute = appendQuoted(make([]byte, 0, len(w.scratch)+len(` style=""`)), "style", w.scratch, inStyleAttribute)
	}
	// What becomes of a URL depends on the tag.
	if !w.css.sawURL && len(w.styleCache) < maxCachedStyles {
		if w.styleCache == nil {
			w.styleCache = map[string]*inlineStyle{}
		}
		w.styleCache[string(source)] = style
	}
	return style
}

func (w *htmlWriter) appendReferences(out []byte, t *rewrite.Token, picture *picture) []byte {
	for refs := t.Refs; len(refs) > 0; {
		ref := &refs[0]
		count := 1
		for count < len(refs) && refs[count].Attribute == ref.Attribute {
			count++
		}
		switch ref.Attribute {
		case "href":
			out = w.appendHref(out, ref)
		case "usemap":
			if ref.IsFragment() {
				out = appendAttribute(out, "usemap", []byte(w.anchor(ref.Value)))
			}
		case "srcset":
			out = w.appendSrcset(out, t, refs[:count], picture.isTracker)
		case "src", "poster", "background":
			out = w.appendSource(out, t, ref, picture)
		}
		refs = refs[count:]
	}
	return out
}

func (w *htmlWriter) appendSource(out []byte, t *rewrite.Token, ref *rewrite.Ref, picture *picture) []byte {
	if t.Name == "body" && w.Scope != "" {
		return out // Only a real <body> takes the attribute, so noteBody makes a rule of it.
	}
	url, ok := w.load(ref, picture.isTracker)
	if ok {
		if !picture.isTracker && ref.Attribute != "background" {
			w.visibility.picture()
		}
		if w.Fragment && t.Name == "img" { // No tag in the head can say it.
			out = append(out, ` referrerpolicy="no-referrer"`...)
		}
		return appendURLAttribute(out, ref.Attribute, url)
	}
	if ref.Attribute == "src" && ref.Use == rewrite.AsImage {
		return w.appendMissingPicture(out, t, ref, picture)
	}
	return out
}

// These keep the place of a picture that is left out and has no text to show instead.
const (
	blankImage = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw=="
	// blankStrip has no aspect ratio, so a picture that gives only its width does not become a square.
	blankStrip = "data:image/svg+xml,%3Csvg%20xmlns='http://www.w3.org/2000/svg'%20height='24'/%3E"
)

// appendMissingPicture leaves a mark where a picture would be, unless it is a tracker or a spacer.
func (w *htmlWriter) appendMissingPicture(out []byte, t *rewrite.Token, ref *rewrite.Ref, picture *picture) []byte {
	const thickestSpacer = 8
	alt := t.Value("alt")
	mark := Mark{Reason: "blocked"}
	if w.Mark != nil && w.Load != nil && !ref.IsFragment() {
		id := w.appendScopedNames(nil, t.Value("id"), w.namingOf([]byte("id")), true)
		mark = w.Mark(string(validUTF8(alt)), string(validUTF8(id)))
	}
	if mark.ID != "" && t.Attr("id") == nil {
		out = appendTextAttribute(out, "id", mark.ID)
	}
	isThin := func(length float64) bool { return length != undeclared && length <= thickestSpacer }
	isMarked := !picture.isTracker && !isThin(picture.width) && !isThin(picture.height)
	if isMarked {
		w.look.hasMarks = true
		out = appendTextAttribute(out, "data-relink-missing", mark.Reason)
		if mark.Tooltip != "" && t.Attr("title") == nil {
			out = appendTextAttribute(out, "title", mark.Tooltip)
		}
	}
	switch {
	case len(bytes.TrimSpace(alt)) > 0:
		return out
	case isMarked && (t.Attr("width") != nil || picture.width != undeclared):
		return append(out, ` src="`+blankStrip+`"`...)
	}
	return append(out, ` src="`+blankImage+`"`...)
}

func (w *htmlWriter) appendHref(out []byte, ref *rewrite.Ref) []byte {
	if ref.IsFragment() {
		return appendURLAttribute(out, "href", w.anchor(ref.Value))
	}
	target, ok := w.hyperlink(ref)
	switch {
	case !ok:
		return out
	case strings.HasPrefix(target.URL, "#"):
		return appendURLAttribute(out, "href", w.anchor(target.URL))
	case target.Download != "":
		out = appendAttribute(out, "download", validUTF8([]byte(target.Download)))
	default:
		out = append(out, ` target="_blank"`...)
	}
	out = appendURLAttribute(out, "href", target.URL)
	return append(out, ` rel="noopener noreferrer"`...)
}

// descriptorOf returns what follows a candidate of a srcset, such as "2x", and whether it is safe to copy.
func descriptorOf(t *rewrite.Token, candidate *rewrite.Ref) ([]byte, bool) {
	descriptor := bytes.Trim(t.Document.Text[candidate.Span.End:candidate.Whole.End], ", \t\r\n\f")
	return descriptor, len(bytes.Trim(descriptor, "0123456789.xwh ")) == 0
}

func (w *htmlWriter) appendSrcset(out []byte, t *rewrite.Token, refs []rewrite.Ref, tracker bool) []byte {
	written := 0
	for i := range refs {
		ref := &refs[i]
		descriptor, isValid := descriptorOf(t, ref)
		if !isValid {
			continue
		}
		url, ok := w.load(ref, tracker)
		// A comma at either end would make the next word a URL.
		if !ok || url == "" || strings.HasPrefix(url, ",") || strings.HasSuffix(url, ",") {
			continue
		}
		if written == 0 {
			out = openAttribute(out, "srcset")
		} else {
			out = append(out, ", "...)
		}
		written++
		out = appendURL(out, url, inAttribute)
		out = append(out, ' ')
		out = append(out, descriptor...)
	}
	if written == 0 {
		return out
	}
	w.visibility.picture()
	return append(out, '"')
}
