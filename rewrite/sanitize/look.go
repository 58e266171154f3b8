package sanitize

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
)

// look collects what the base style must provide for. That style comes before the
// document's own, and its selectors weigh nothing beyond the scope, so the document's rules win.
type look struct {
	declaredScheme string // from the color-scheme tag
	hasCanvas      bool   // an attribute gives the page a background
	hasMarks       bool
	hasControls    bool
	fixedWidths    []int

	// What the attributes of <body> say, as declarations, for a box that has no real body.
	sawBody          bool
	canvasRules      []byte
	bodyRules        []byte
	linkDeclarations []byte
}

func (l *look) noteMeta(t *rewrite.Token) {
	if l.declaredScheme != "" || !ascii.EqualFold(t.Value("name"), "color-scheme") {
		return
	}
	var words []string
	for word := range strings.FieldsSeq(strings.ToLower(string(t.Value("content")))) {
		if (word == "light" || word == "dark" || word == "only") && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	l.declaredScheme = strings.Join(words, " ")
}

// colorScheme returns the schemes that the document is designed for, or "" for light alone.
func (w *htmlWriter) colorScheme() string {
	if w.look.declaredScheme != "" {
		return w.look.declaredScheme
	}
	// Dark rules that lighten the text and darken nothing count on a dark canvas.
	if w.css.seen.darkText && !w.css.seen.darkBackground {
		return "light dark"
	}
	return ""
}

// noteBody turns the attributes that only <body> takes into declarations.
func (w *htmlWriter) noteBody(t *rewrite.Token) {
	l := &w.look
	l.hasCanvas = l.hasCanvas || t.Attr("bgcolor") != nil || t.Attr("background") != nil
	if w.Scope == "" || l.sawBody {
		return
	}
	l.sawBody = len(t.Attrs()) > 0
	l.canvasRules = appendColor(l.canvasRules, "background-color", t.Value("bgcolor"))
	l.bodyRules = appendColor(l.bodyRules, "color", t.Value("text"))
	l.linkDeclarations = appendColor(l.linkDeclarations, "color", t.Value("link"))
	for _, margin := range [][2]string{
		{"leftmargin", "margin-inline"},
		{"marginwidth", "margin-inline"},
		{"topmargin", "margin-block"},
		{"marginheight", "margin-block"},
	} {
		length := pixels(t.Value(margin[0]))
		if length != undeclared {
			l.bodyRules = fmt.Appendf(l.bodyRules, "%s:%.0fpx;", margin[1], length)
		}
	}
	for i := range t.Refs {
		if t.Refs[i].Attribute != "background" {
			continue
		}
		if url, ok := w.load(&t.Refs[i], false); ok {
			l.canvasRules = append(l.canvasRules, "background-image:"...)
			l.canvasRules = w.css.appendURLValue(l.canvasRules, url)
			l.canvasRules = append(l.canvasRules, ';')
		}
	}
}

// appendColor appends a declaration for the value of a colour attribute, which may lack its "#".
func appendColor(out []byte, property string, value []byte) []byte {
	value = bytes.ToLower(bytes.TrimSpace(value))
	digits := bytes.TrimPrefix(value, []byte("#"))
	switch {
	case len(digits) == 0:
		return out
	case len(bytes.Trim(digits, "0123456789abcdef")) == 0:
		return fmt.Appendf(out, "%s:#%s;", property, digits)
	case len(bytes.Trim(value, "abcdefghijklmnopqrstuvwxyz")) == 0:
		return fmt.Appendf(out, "%s:%s;", property, value)
	}
	return out
}

// Widths in pixels that decide when an element gives way.
const (
	narrowestPhone = 320
	printedPage    = 680
	widestTablet   = 900 // a wider window scrolls, and shows the mail as it was sent
	bodyMargins    = 16
)

// appendWidthMark marks an element whose fixed width may not fit the screen or the paper.
func (l *look) appendWidthMark(out []byte, attribute float64, style *dimensions) []byte {
	const maxRules = 64
	width := max(side(attribute, style.width, style.maxWidth), style.minWidth)
	if width < narrowestPhone || style.width == undeclared && attribute == undeclared && style.minWidth == undeclared {
		return out
	}
	rounded := int(min(width, 1e6))
	if !slices.Contains(l.fixedWidths, rounded) {
		if len(l.fixedWidths) == maxRules {
			return out
		}
		l.fixedWidths = append(l.fixedWidths, rounded)
	}
	out = openAttribute(out, "data-relink-width")
	out = strconv.AppendInt(out, int64(rounded), 10)
	return append(out, '"')
}

// In these rules "$" stands for the scope.
const (
	boxRules = `$:where(relink-html){display:flow-root;background-color:Canvas;color:CanvasText}` +
		`$:where(relink-body){display:block;margin:8px}` +
		`$:where(img:not(table img)){max-width:100%;object-fit:contain}` // A box may be narrow in a wide window.
	// The page around a box decides the layout mode, so these restore what tables inherit in the document's own.
	quirksTableRule = `$:where(table){color:inherit;font-size:medium;font-style:normal;font-weight:normal;` +
		`line-height:normal;white-space:normal;text-align:start}`
	standardTableRule = `$:where(table){color:inherit;font:inherit}`

	narrowRules = `@media print,(max-width:640px){$:where(body,relink-body){overflow-wrap:break-word}` +
		`$:where(img,video){max-width:calc(100vw - 16px);object-fit:contain}` +
		`$:where(img:not(table img)){max-width:100%}` + // In a table, a percentage would let the column collapse.
		`$:where(pre){white-space:pre-wrap}$:where([nowrap]){white-space:normal}}` +
		// Paper cannot scroll, so every line wraps, and a table of many columns breaks its words before it loses any.
		`@media print{$*{text-wrap-mode:wrap!important}$:where(tr:has(>:nth-child(6))>*){overflow-wrap:anywhere}` +
		// Nor may a width that a style sheet fixes reach beyond it.
		`$:where(div,p,table){min-width:0!important;max-width:100%}}`
	// What is still too wide scrolls within the body, so that a phone does not shrink the whole page.
	scrollRules = `@media screen and (max-width:640px){:where(html){overflow-x:hidden}:where(body){overflow-x:auto}}`
	// A frame is otherwise transparent, and would put black text on a dark application.
	canvasRule = `:where(body){background-color:Canvas}`

	controlRules = `$:where(button,input,select,textarea){color:FieldText;opacity:1}` +
		`$:where(button){pointer-events:none}$:where(button a){pointer-events:auto}`
	markRules = `$:where([data-relink-missing]){outline:1px dashed #8a8f98;outline-offset:-1px}` +
		`$:where([data-relink-missing]:not([hidden])){display:inline-block}` + // With only its text, it would lose its size.
		`$:where([data-relink-missing][src]){min-width:24px;min-height:24px;background:#8a8f9826 center/16px no-repeat ` +
		`url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='none' stroke='%238a8f98'%3E` +
		`%3Cpath d='M1.5 2.5h13v11h-13zM2 12l4-5 3 4 2-2 3 3'/%3E%3C/svg%3E")}`
)

// baseStyle returns the <style> element that fits the document into its place.
func (w *htmlWriter) baseStyle() []byte {
	// It has room for the document's own styles, which follow.
	size := 1024 + len(w.look.fixedWidths)*(len(widthRules)+64) + len(w.styles)
	if w.look.hasMarks || w.Scope != "" {
		size += 1024
	}
	out := make([]byte, 0, size)
	add := func(rules string) { out = appendRules(out, rules, w.Scope) }
	out = append(out, "<style>"...)
	if w.Scope == "" {
		add(scrollRules)
		if !w.look.hasCanvas && !w.css.seen.rootSelector {
			add(canvasRule)
		}
	} else {
		add(boxRules)
		add(w.tableRule())
		out = w.appendBodyRules(out)
	}
	add(narrowRules)
	if w.look.hasControls {
		add(controlRules)
	}
	if w.look.hasMarks {
		add(markRules)
	}
	for _, width := range w.look.fixedWidths {
		out = appendWidthRules(out, w.Scope, width)
	}
	return append(out, "</style>\n"...)
}

func (w *htmlWriter) tableRule() string {
	if w.page.Doctype == "" {
		return quirksTableRule
	}
	return standardTableRule
}

func (w *htmlWriter) appendBodyRules(out []byte) []byte {
	add := func(selector string, declarations []byte) {
		if len(declarations) > 0 {
			out = fmt.Appendf(out, ".%s :where(%s){%s}", w.Scope, selector, declarations)
		}
	}
	add("relink-html", w.look.canvasRules)
	add("relink-body", w.look.bodyRules)
	add("a[href]", w.look.linkDeclarations)
	if w.css.seen.positioning { // Positioned elements give their box no height.
		add("relink-html", []byte("min-height:20em"))
	}
	return out
}

// widthRules let the elements of one fixed width shrink where there is less room. In them "#" stands for that width.
const widthRules = `{$[data-relink-width="#"]{width:auto!important;min-width:0!important;max-width:#px!important}` +
	`$table[data-relink-width="#"]{width:100%!important}` +
	`$img[data-relink-width="#"]{width:#px!important;max-width:100%!important;height:auto!important}}`

func appendWidthRules(out []byte, scope string, width int) []byte {
	out = append(out, "@media (max-width:"...)
	out = strconv.AppendInt(out, int64(min(width+bodyMargins, widestTablet)), 10)
	out = append(out, "px)"...)
	if width > printedPage {
		out = append(out, ",print"...)
	}
	return appendRules(out, strings.ReplaceAll(widthRules, "#", strconv.Itoa(width)), scope)
}

// appendRules appends some of the rules above, with a scope's selector in place of each "$".
func appendRules(out []byte, rules, scope string) []byte {
	for {
		before, after, found := strings.Cut(rules, "$")
		out = append(out, before...)
		if !found {
			return out
		}
		if scope != "" {
			out = append(out, '.')
			out = append(out, scope...)
			out = append(out, ' ')
		}
		rules = after
	}
}
