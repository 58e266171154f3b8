package sanitize

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/relink/relink/rewrite"
)

// gapHere returns a gap at the end of the text.
func (w *savedWriter) gapHere(kind GapKind, ref *rewrite.Ref) Gap {
	at := len(w.Text)
	return Gap{Ref: *ref, Kind: kind, Span: rewrite.Span{Start: at, End: at}, Picture: w.picture, InTemplate: w.inTemplate}
}

// attributeGaps leaves a gap for each URL that the scanner found in a tag's attributes.
func (w *savedWriter) attributeGaps(t *rewrite.Token) {
	if t.Name == "iframe" && t.Attr("srcdoc") != nil { // It overrules the src.
		w.srcdocGap(t)
		return
	}
	var buffer [4]knownURL
	inPlace := buffer[:0] // They are written last, since the gaps of a tag share one offset.
	for i := range t.Refs {
		ref := &t.Refs[i]
		opener := gapOpener(ref.Attribute)
		switch {
		case ref.Use == rewrite.AsBase || opener == "":
		case ref.Attribute == "srcset":
			w.candidateGap(t, ref)
		case ref.IsFragment() && t.Namespace == rewrite.SVGNamespace && t.Name != "a" && t.Name != "image":
			inPlace = append(inPlace, knownURL{opener, "#" + w.IDPrefix + ref.Value[1:]}) // It names an element of this document.
		case isHrefAttribute(ref.Attribute) && !takesHref(t):
		default:
			if url, ok := w.knownHyperlink(ref); ok {
				inPlace = append(inPlace, knownURL{opener, url})
				continue
			}
			gap := w.gapHere(AttributeGap, ref)
			gap.Before = opener
			gap.After = `"`
			w.addGap(&gap)
		}
	}
	for _, known := range inPlace {
		w.writeKnownURL(known)
	}
}

// knownURL is that of an attribute which needs no gap.
type knownURL struct{ opener, url string }

func (w *savedWriter) writeKnownURL(known knownURL) {
	w.Text = append(w.Text, known.opener...)
	w.Text = appendEscaped(w.Text, known.url, w.attributeEscapes())
	w.Text = append(w.Text, '"')
}

func (w *savedWriter) knownHyperlink(ref *rewrite.Ref) (string, bool) {
	if ref.Role != rewrite.Hyperlink || w.Hyperlink == nil {
		return "", false
	}
	return w.Hyperlink(ref)
}

func (w *savedWriter) srcdocGap(t *rewrite.Token) {
	gap := w.gapHere(SrcdocGap, &rewrite.Ref{Element: t.Name, Attribute: "srcdoc", Base: t.Base, Use: rewrite.AsFrame})
	gap.Before = gapOpener("srcdoc")
	gap.After = `"`
	gap.Content = string(t.Value("srcdoc"))
	w.addGap(&gap)
}

// takesHref reports whether an element's href may lead out of its document.
func takesHref(t *rewrite.Token) bool {
	return t.Name == "a" || t.Name == "area" || t.Name == "use" || t.Name == "script" || takesSVGImage(t.Name)
}

func (w *savedWriter) candidateGap(t *rewrite.Token, ref *rewrite.Ref) {
	descriptor, isValid := descriptorOf(t, ref)
	if !isValid {
		return
	}
	gap := w.gapHere(CandidateGap, ref)
	if len(descriptor) > 0 {
		gap.After = " " + string(descriptor)
	}
	w.addGap(&gap)
}

func findReference(t *rewrite.Token, attribute string) *rewrite.Ref {
	for i := range t.Refs {
		if t.Refs[i].Attribute == attribute {
			return &t.Refs[i]
		}
	}
	return nil
}

// allowedRelation returns the rel under which a <link> is kept, or "". Hints such as "preconnect" are not.
func allowedRelation(t *rewrite.Token, href *rewrite.Ref) string {
	relations := strings.Fields(strings.ToLower(string(t.Value("rel"))))
	if slices.Contains(relations, "stylesheet") && href.Use == rewrite.AsStyleSheet {
		if slices.Contains(relations, "alternate") {
			return "alternate stylesheet"
		}
		return "stylesheet"
	}
	for _, relation := range relations {
		switch relation {
		case "icon", "apple-touch-icon", "mask-icon":
			if href.Role == rewrite.Load && href.Use == rewrite.AsImage {
				return relation
			}
		case "alternate", "author", "canonical", "help", "license", "shortlink":
			if href.Role == rewrite.Other {
				return relation
			}
		}
	}
	return ""
}

// link leaves a gap for a whole <link>.
func (w *savedWriter) link(t *rewrite.Token) {
	href := findReference(t, "href")
	if href == nil || t.Namespace != rewrite.HTMLNamespace {
		return
	}
	relation := allowedRelation(t, href)
	if relation == "" {
		return
	}
	attributes := w.someAttributes(t, "class", "disabled", "hreflang", "id", "media", "sizes", "title", "type")
	kind := ElementGap
	if relation == "stylesheet" && t.Attr("disabled") == nil && !w.toXML {
		kind = SheetGap
	}
	gap := w.gapHere(kind, href)
	gap.Content = attributes
	gap.Before = `<link rel="` + relation + `"` + attributes + string(w.appendNamespace(nil, t.Namespace)) + ` href="`
	gap.After = w.voidTagEnd()
	w.addGap(&gap)
}

// voidTagEnd closes the last attribute of a void element, and the element.
func (w *savedWriter) voidTagEnd() string {
	if w.toXML {
		return `"/>`
	}
	return `">`
}

// someAttributes returns those of the named attributes that a tag has.
func (w *savedWriter) someAttributes(t *rewrite.Token, names ...string) string {
	var out []byte
	for _, name := range names {
		a := t.Attr(name)
		if a != nil {
			out = appendQuoted(out, name, t.ValueOf(a), w.attributeEscapes())
		}
	}
	return string(out)
}

// meta keeps a named <meta>, and leaves a gap for a refresh. One that stands for any other header is left out.
func (w *savedWriter) meta(t *rewrite.Token) {
	if w.toXML || t.Namespace != rewrite.HTMLNamespace {
		return
	}
	if t.Attr("http-equiv") == nil {
		if t.Attr("content") != nil {
			w.Text = append(w.Text, "<meta"+w.someAttributes(t, "name", "property", "itemprop", "media", "content")+">"...)
		}
		return
	}
	target := findReference(t, "content")
	if target == nil {
		return
	}
	content := bytes.TrimSpace(t.Value("content"))
	seconds := content[:len(content)-len(bytes.TrimLeft(content, "0123456789"))]
	gap := w.gapHere(ElementGap, target)
	gap.Before = `<meta http-equiv="refresh" content="` + cmp.Or(string(seconds), "0") + ";url="
	gap.After = w.voidTagEnd()
	w.addGap(&gap)
}

// instruction leaves a gap for an xml-stylesheet in CSS. One in XSLT could write anything.
func (w *savedWriter) instruction(t *rewrite.Token) {
	href := findReference(t, "href")
	isCSS := t.Attr("type") == nil || string(t.Value("type")) == "text/css"
	if href == nil || !isCSS || len(w.open) > 0 {
		return
	}
	attributes := w.someAttributes(t, "media")
	gap := w.gapHere(SheetGap, href)
	gap.Content = attributes
	gap.Before = `<link rel="stylesheet"` + attributes + ` href="`
	gap.After = w.voidTagEnd()
	if w.toXML {
		gap.Kind = ElementGap
		gap.Before = `<?xml-stylesheet type="text/css"` + attributes + ` href="`
		gap.After = `"?>`
	}
	w.addGap(&gap)
}
