package sanitize

import (
	"bytes"
	"slices"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

const standardsDoctype = "<!DOCTYPE html>"

// HTML returns a document with only what the allowlist permits. Only a limit or an invalid scope makes it fail.
func HTML(src []byte, opts *Options) (*Page, error) {
	opts, err := opts.withDefaults(len(src))
	if err != nil {
		return nil, err
	}
	w := &htmlWriter{Options: opts, page: &Page{scope: opts.Scope}, elements: allowedElements(), folds: opts.Fold}
	w.seen = spareSeenTags.Get().(*seenTags)
	defer w.seen.release()
	w.css.Options = opts
	w.css.hasOwnFonts = opts.Scope != "" && mayDefineFont(src)
	w.css.inQuirksBox = opts.Scope != "" && !opts.XHTML
	w.out = slices.Grow(opts.Buffer[:0], LikelySize(len(src)))
	syntax := rewrite.SyntaxHTML
	if opts.XHTML {
		syntax = rewrite.SyntaxXML
		w.page.Doctype = standardsDoctype // XML has no quirks mode.
	}
	scan := opts.Scan
	scan.Visit = w.token
	scan.Skip = w.writeRepeats
	scan.Shallow = true // What matters is the tree of the output, which w tracks.
	w.page.Source, err = rewrite.Scan(src, syntax, &scan)
	if err != nil {
		return nil, err
	}
	w.finish()
	if w.overLimit() {
		return nil, rewrite.ErrOutputSize
	}
	return w.page, nil
}

// LikelySize is how much memory the result for a source of a given size seldom outgrows.
func LikelySize(sourceSize int) int { return sourceSize + sourceSize/4 + 64 }

// htmlWriter writes the allowed part of each token.
type htmlWriter struct {
	*Options
	tree
	page     *Page
	elements *markup.Table[*allowedElement]
	seen     *seenTags

	css        cssWriter
	styles     []byte
	styleCache map[string]*inlineStyle
	sheet      pendingSheet
	scratch    []byte

	hasBegun     bool // a tag or a doctype has been read
	nearTemplate bool // the next token may stand in a <template>
	look         look
	visibility   visibility
	svg          *inlineSVG
	control      string // the open <select> or <textarea>
	folds        []rewrite.Span
	foldDepth    int // the number of blocks up to and including the open fold, or 0
}

// pendingSheet is a <style> element being read. In XML and SVG its text may come in several tokens.
type pendingSheet struct {
	media []byte
	text  []byte
	base  string
}

func (w *htmlWriter) overLimit() bool {
	written := len(w.out) + len(w.styles) + len(w.page.htmlAttributes) + len(w.page.bodyAttributes)
	return w.css.spent > w.Scan.MaxOutput || int64(written) > w.Scan.MaxOutput
}

func (w *htmlWriter) finish() {
	w.flushSheet()
	w.closeControl()
	w.closeSVG()
	w.closeAll()
	page := w.page
	page.Body = validUTF8(w.out)
	page.Blank = !w.visibility.showsSomething
	page.colorScheme = w.colorScheme()
	page.Styles = validUTF8(append(w.baseStyle(), w.styles...))
}

func (w *htmlWriter) token(t *rewrite.Token) {
	w.nearTemplate = t.InTemplate || t.Name == "template"
	if t.Dropped || t.InTemplate || w.overLimit() {
		return
	}
	switch t.Kind {
	case rewrite.TextToken:
		w.text(t)
	case rewrite.StartTagToken:
		w.hasBegun = true
		w.startTag(t)
	case rewrite.EndTagToken:
		w.hasBegun = true
		w.endTag(t)
	case rewrite.DoctypeToken:
		w.doctype(t)
	default:
	}
}

// doctype takes the layout mode from a doctype that comes before all content.
func (w *htmlWriter) doctype(t *rewrite.Token) {
	isLate := w.hasBegun || ascii.SkipSpace(w.out, 0) < len(w.out)
	w.hasBegun = true
	if w.XHTML || isLate {
		return
	}
	w.page.Doctype = doctypeLike(t.Raw())
	w.css.inQuirksBox = w.Scope != "" && w.page.Doctype == ""
}

// doctypeLike returns a doctype of our own that selects the same layout mode.
func doctypeLike(doctype []byte) string {
	lower := bytes.ToLower(doctype)
	switch {
	case markup.IsQuirksDoctype(doctype):
		return ""
	case bytes.Contains(lower, []byte("transitional")) || bytes.Contains(lower, []byte("frameset")):
		// In this mode images in table cells leave no gaps, which newsletters count on.
		return `<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "">`
	}
	return standardsDoctype
}

func (w *htmlWriter) text(t *rewrite.Token) {
	start, end := t.Content()
	text := t.Document.Text[start:end]
	switch {
	case t.Name == "style":
		w.addSheetText(t, text)
		return
	case t.Namespace == rewrite.SVGNamespace:
		w.svgToken(t)
		return
	case t.Name != "" && holdsNoProse(t.Name):
		return
	}
	w.closeSVG()
	w.fold(t, text)
	w.visibility.text(text)
	if t.Literal {
		w.out = appendEscaped(w.out, text, inLiteral)
	} else {
		w.out = appendMarkupText(w.out, text)
	}
}

// holdsNoProse reports whether a browser leaves an element's own text undisplayed.
func holdsNoProse(element string) bool {
	switch element {
	case "script", "title", "iframe", "noembed", "noframes", "annotation":
		return true
	}
	return false
}

func (w *htmlWriter) startTag(t *rewrite.Token) {
	w.flushSheet()
	if t.Name == "style" {
		w.sheet.media = t.Value("media")
		return
	}
	e := w.routeTag(t)
	if e == nil {
		return
	}
	if e.nesting == unlisted {
		w.unlistedStartTag(t, e)
	} else {
		w.listedStartTag(t, e)
	}
	if w.XHTML && t.Leaf {
		w.endTag(t)
	}
}

// routeTag deals with a tag that is not HTML or that an open control takes, and then returns nil.
// For any other it returns the element, which is the caller's to write.
func (w *htmlWriter) routeTag(t *rewrite.Token) *allowedElement {
	if t.Namespace == rewrite.SVGNamespace {
		w.svgToken(t)
		return nil
	}
	if t.Namespace != rewrite.HTMLNamespace {
		return nil
	}
	w.closeSVG()
	e := w.elements.For(t.Token)
	if w.control != "" && w.tagInControl(t, e) {
		return nil
	}
	return e
}

func (w *htmlWriter) listedStartTag(t *rewrite.Token, e *allowedElement) {
	if e.nesting <= tableElement {
		w.fold(t, nil)
	}
	w.visibility.startTag(t, e, w.css.seen.hidden)
	if e.name == "input" {
		w.input(t)
		return
	}
	if !w.open(e) {
		return
	}
	start := len(w.out)
	w.css.sawURL = false
	w.out = append(w.out, '<')
	w.out = append(w.out, e.name...)
	if e.nesting == buttonElement {
		w.disable()
	}
	w.out = w.appendAttributes(w.out, t)
	w.out = append(w.out, '>')
	if !w.css.sawURL {
		w.remember(t, e, w.out[start:])
	}
}

// unlistedStartTag handles the elements that say something about the document, and the controls that hold text.
func (w *htmlWriter) unlistedStartTag(t *rewrite.Token, e *allowedElement) {
	page := w.page
	switch t.Name {
	case "html":
		// Of a repeated attribute the first counts, as when a browser merges two such tags.
		page.htmlAttributes = w.appendAttributes(page.htmlAttributes, t)
		w.look.hasCanvas = w.look.hasCanvas || t.Attr("style") != nil
	case "body":
		page.bodyAttributes = w.appendAttributes(page.bodyAttributes, t)
		w.noteBody(t)
	case "meta":
		w.look.noteMeta(t)
	case "link":
		w.link(t)
	case "select", "textarea":
		w.openControl(t)
	default:
		w.remember(t, e, nil)
	}
}

func (w *htmlWriter) endTag(t *rewrite.Token) {
	w.flushSheet()
	e := w.routeTag(t)
	if e == nil {
		return
	}
	w.visibility.endTag(e)
	w.endFold(t)
	if e.name == "br" && !w.XHTML { // A parser reads </br> as <br>.
		w.out = append(w.out, "<br>"...)
		return
	}
	w.close(e)
	w.remember(t, e, nil)
}

func (w *htmlWriter) addSheetText(t *rewrite.Token, text []byte) {
	if !t.Literal {
		text = markup.Unescape(text, nil)
	}
	if w.sheet.text == nil {
		w.sheet.text = text[:len(text):len(text)] // Appending must not write into the source.
	} else {
		w.sheet.text = append(w.sheet.text, text...)
	}
	w.sheet.base = t.Base
}

func (w *htmlWriter) flushSheet() {
	if w.sheet.text == nil {
		return
	}
	sheet := w.sheet
	w.sheet = pendingSheet{}
	w.css.inDarkElement = bytes.Contains(sheet.media, []byte("dark"))
	w.css.isConditional = len(sheet.media) > 0 && !ascii.EqualFold(sheet.media, "all") && !ascii.EqualFold(sheet.media, "screen")
	w.addStyle(sheet.media, func(out []byte) []byte { return w.css.appendSheet(out, sheet.text, sheet.base) })
}

func (w *htmlWriter) link(t *rewrite.Token) {
	if !ascii.EqualFold(bytes.TrimSpace(t.Value("rel")), "stylesheet") {
		return
	}
	for i := range t.Refs {
		ref := &t.Refs[i]
		if ref.Use == rewrite.AsStyleSheet {
			w.addStyle(t.Value("media"), func(out []byte) []byte { return w.css.appendImport(out, ref, nil) })
		}
	}
}

// addStyle adds a <style> element with what write appends, unless that is nothing.
func (w *htmlWriter) addStyle(media []byte, write func([]byte) []byte) {
	start := len(w.styles)
	w.styles = append(w.styles, "<style"...)
	if len(media) > 0 {
		w.styles = appendAttribute(w.styles, "media", media)
	}
	w.styles = append(w.styles, '>')
	rulesStart := len(w.styles)
	w.styles = write(w.styles)
	if len(w.styles) == rulesStart {
		w.styles = w.styles[:start]
		return
	}
	w.styles = append(w.styles, "</style>\n"...)
}
