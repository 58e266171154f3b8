package convert

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"github.com/relink/relink/rewrite"
)

// mailDocument collects the edits that make a page or a sheet fit for mail, in UTF-8.
type mailDocument struct {
	*packWalk
	edits []rewrite.Edit
	err   error
}

func (d *mailDocument) replace(span rewrite.Span, text string) {
	d.edits = append(d.edits, rewrite.Edit{Span: span, Text: text})
}

func (d *mailDocument) apply(text []byte) []byte {
	slices.SortStableFunc(d.edits, func(a, b rewrite.Edit) int { return a.Start - b.Start })
	out := make([]byte, 0, len(text))
	copied := 0
	for _, edit := range d.edits {
		out = append(out, text[copied:edit.Start]...)
		out = append(out, edit.Text...)
		copied = edit.End
	}
	return append(out, text[copied:]...)
}

// followMailPage also moves linked sheets into the page, since mail clients load none.
func (w *packWalk) followMailPage(page *packedFile, syntax rewrite.Syntax) error {
	d := mailDocument{packWalk: w}
	opts := w.scanOptions(page)
	opts.Visit = func(t *rewrite.Token) {
		w.noteTitle(t)
		if d.err == nil {
			d.err = d.token(t, syntax)
		}
	}
	doc, err := rewrite.Scan(page.content, syntax, opts)
	if err != nil {
		return err
	}
	page.charset = "utf-8"
	page.content = d.apply(doc.Text)
	return d.err
}

func (d *mailDocument) token(t *rewrite.Token, syntax rewrite.Syntax) error {
	whole := rewrite.Span{Start: t.Start, End: t.End}
	switch {
	case t.Kind == rewrite.StartTagToken && t.Leaf && declaresCharset(t):
		d.replace(whole, `<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>`)
		return nil
	case t.Kind == rewrite.StartTagToken && t.Leaf && linksSheet(t):
		text, isLocal, err := d.sheetText(&t.Refs[0], t.Document.Charset)
		if isLocal {
			d.replace(whole, styleElement(text, string(t.Value("media")), syntax))
		}
		return err
	}
	return d.references(t.Refs, t.Document, t.Kind == rewrite.TextToken && t.Literal)
}

func declaresCharset(t *rewrite.Token) bool {
	return t.Name == "meta" && (t.Attr("charset") != nil || bytes.EqualFold(t.Value("http-equiv"), []byte("content-type")))
}

func linksSheet(t *rewrite.Token) bool {
	return t.Name == "link" && len(t.Refs) == 1 && t.Attr("disabled") == nil &&
		bytes.EqualFold(bytes.TrimSpace(t.Value("rel")), []byte("stylesheet"))
}

func styleElement(css, media string, syntax rewrite.Syntax) string {
	if syntax == rewrite.SyntaxXML && strings.ContainsAny(css, "<&") {
		css = "/*<![CDATA[*/" + css + "/*]]>*/"
	}
	if media == "" {
		return "<style>" + css + "</style>"
	}
	return `<style media="` + html.EscapeString(media) + `">` + css + "</style>"
}

// references points references at parts. In raw CSS, a local @import gives way to its sheet's text.
func (d *mailDocument) references(refs []rewrite.Ref, doc *rewrite.Document, isRawCSS bool) error {
	var imported strings.Builder
	importsEnd := 0
	for i := range refs {
		ref := &refs[i]
		if isRawCSS && ref.Use == rewrite.AsStyleSheet {
			importsEnd = ref.Whole.End
			text, isLocal, err := d.sheetText(ref, doc.Charset)
			if err != nil {
				return err
			}
			if isLocal {
				d.replace(ref.Whole, "")
				imported.WriteString(underConditions(text, string(doc.Text[ref.Span.End:ref.Whole.End])))
			}
			continue
		}
		url, err := d.partURL(ref, doc.Charset)
		if err != nil {
			return err
		}
		if url != "" {
			d.edits = append(d.edits, ref.Edit(url))
		}
	}
	if imported.Len() > 0 { // Any rule before an @import that stays would cancel it.
		d.replace(rewrite.Span{Start: importsEnd, End: importsEnd}, imported.String())
	}
	return nil
}

// sheetText returns the text of a local sheet, ready to stand in <style>. It is empty where a cycle closes.
func (w *packWalk) sheetText(ref *rewrite.Ref, pageCharset string) (text string, isLocal bool, err error) {
	sheet, err := w.target(ref, pageCharset)
	if sheet == nil {
		return "", false, err
	}
	text, _, err = w.sheets.Follow(sheet, func() (string, error) { return w.inlineSheet(sheet) })
	if err != nil {
		return "", false, err
	}
	return text, true, w.sheets.Spend(int64(len(text)))
}

func (w *packWalk) inlineSheet(sheet *packedFile) (string, error) {
	doc, err := rewrite.Scan(sheet.content, rewrite.SyntaxCSS, w.scanOptions(sheet))
	if err != nil {
		return "", err
	}
	d := mailDocument{packWalk: w}
	if err := d.references(doc.Refs, doc, true); err != nil {
		return "", err
	}
	text := string(d.apply(doc.Text))
	if strings.HasPrefix(text, `@charset "`) {
		_, text, _ = strings.Cut(text, ";")
	}
	return strings.ReplaceAll(text, "</", `<\/`), nil
}

// underConditions wraps a sheet's rules as its @import asked. Rest is that rule from the end of its URL on.
func underConditions(css, rest string) string {
	rest = strings.TrimRight(strings.TrimLeft(rest, "\"') \t\r\n"), "; \t\r\n")
	var openers []string
	if name, after, ok := cutCondition(rest, "layer"); ok {
		openers = append(openers, "@layer "+name+"{")
		rest = after
	}
	if condition, after, ok := cutCondition(rest, "supports"); ok {
		openers = append(openers, "@supports ("+condition+"){")
		rest = after
	}
	if rest != "" {
		openers = append(openers, "@media "+rest+"{")
	}
	return strings.Join(openers, "") + css + strings.Repeat("}", len(openers))
}

// cutCondition reads a keyword at the start of text, and what it has in brackets.
func cutCondition(text, keyword string) (argument, rest string, ok bool) {
	rest, ok = strings.CutPrefix(text, keyword)
	if !ok || !strings.HasPrefix(rest, "(") {
		return "", strings.TrimSpace(rest), ok
	}
	depth := 0
	for i, c := range rest {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return rest[1:i], strings.TrimSpace(rest[i+1:]), true
		}
	}
	return rest[1:], "", true
}
