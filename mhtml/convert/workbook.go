package convert

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/rewrite"
)

// The tabs are <details> elements, which need no script, no navigation and no
// form control, and so also work in Chromium's view of an archive. The open tab
// is hidden but for its label, so that neither a click nor a key can close it.
// The sheets stand in the page itself, since a frame would print only its first screen.
const workbookStyle = `
.relink-tabs{position:fixed;z-index:2147483647;inset:auto 0 0;display:flex;overflow-x:auto;background:#e6e6e6;color:#222;
border-top:1px solid #aaa;font:14px/36px sans-serif}
.relink-tabs summary{display:block;white-space:nowrap;cursor:pointer;outline-offset:-3px}
.relink-tabs span{display:block;padding:0 16px;border-right:1px solid #aaa;visibility:visible}
.relink-tabs [open]>summary{visibility:hidden;pointer-events:none}
.relink-tabs [open] span{background:#fff;color:#1a6b3c;font-weight:bold}
.relink-sheet>h2:first-child{font:bold 14pt sans-serif}
@media screen{.relink-sheet{padding-bottom:56px}.relink-sheet>h2:first-child{display:none}}
@media print{.relink-tabs{display:none}.relink-sheet+.relink-sheet{break-before:page}}
`

// pageID is the anchor that shows a page within the first one.
func pageID(p *mhtml.Part) string { return "relink-page-" + p.Section() }

// worksheets returns the sheets of an Excel workbook, whose own tabs are drawn by script. For any other page it returns nil.
func worksheets(page input) []content.Sheet {
	const headLength = 8 << 10
	head := page.text[:min(len(page.text), headLength)]
	// This spares other pages a second decoding. The second spelling is in UTF-16.
	if !bytes.Contains(head, []byte(":excel")) && !bytes.Contains(head, []byte(":\x00e\x00x\x00c\x00e\x00l")) {
		return nil
	}
	text, _ := rewrite.Decode(page.text, page.syntax, page.scan)
	return content.Sheets(page.part, text)
}

// workbookPage holds every sheet, and shows the one whose tab is open.
func (c *converter) workbookPage(sheets []content.Sheet) (*document, error) {
	for _, sheet := range sheets {
		if isWorksheet(sheet) {
			c.sheetPages[sheet.Link.Target] = true
		}
	}
	// Excel writes its sheets for quirks mode, so the page has no doctype.
	page, err := c.open(markupInput(c.root, "<html><head>"+c.title()+"</head><body>", asFirstPage))
	if err != nil {
		return nil, err
	}
	page.head.Add(rope.Text("<style>" + workbookStyle + closedSheetRules(len(sheets)) + "</style>"))
	page.tail.Add(rope.Text(tabs(sheets)))
	converted := map[*mhtml.Part]*rope.Rope{}
	for i, sheet := range sheets {
		target := sheet.Link.Target
		if converted[target] == nil {
			converted[target], err = c.worksheet(page, sheet)
		}
		if err != nil {
			return nil, err
		}
		opening := fmt.Sprintf(`<section class="relink-sheet" id="relink-sheet-%d"><h2>%s</h2>`, i, html.EscapeString(sheet.Name))
		page.tail.Add(rope.Text(opening), rope.Of(converted[target]), rope.Text("</section>\n"))
	}
	return page, nil
}

func isWorksheet(sheet content.Sheet) bool {
	return sheet.Link.Target != nil && sheet.Link.Target.IsHTML()
}

func (c *converter) worksheet(page *document, sheet content.Sheet) (*rope.Rope, error) {
	if !isWorksheet(sheet) {
		c.noteMissing(sheet.Link.URL)
		return rope.Join(rope.Text("<p>This sheet is not in the archive.</p>")), nil
	}
	c.loaded[sheet.Link.Target] = true
	d, err := c.convertPart(sheet.Link.Target, nil, asWorksheet)
	if err != nil {
		return nil, err
	}
	page.share(d)
	return &d.whole, nil
}

// closedSheetRules hide the sheets of closed tabs. A quick second Enter can close a tab before it has lost
// the focus, so with none open the focused tab counts. Failing that, or without :has(), every sheet shows.
func closedSheetRules(count int) string {
	var rules strings.Builder
	for i := range count {
		fmt.Fprintf(&rules, ".relink-tabs:has([open]):has(#relink-tab-%d:not([open]))~#relink-sheet-%[1]d,\n", i)
		fmt.Fprintf(&rules, ".relink-tabs:not(:has([open])):focus-within:has(#relink-tab-%d:not(:focus-within))~#relink-sheet-%[1]d", i)
		rules.WriteString("{display:none}\n")
	}
	return "@media screen{\n" + rules.String() + "}"
}

func tabs(sheets []content.Sheet) string {
	var out strings.Builder
	out.WriteString(`<nav class="relink-tabs" aria-label="Sheets">` + "\n")
	for i, sheet := range sheets {
		open := ""
		if sheet.Active {
			open = " open"
		}
		fmt.Fprintf(&out, `<details name="relink-sheet" id="relink-tab-%d"%s>`, i, open)
		out.WriteString("<summary><span>" + html.EscapeString(sheet.Name) + "</span></summary>")
		if isWorksheet(sheet) { // A browser opens the tab that holds the anchor which a link leads to.
			out.WriteString(`<div id="` + pageID(sheet.Link.Target) + `"></div>`)
		}
		out.WriteString("</details>\n")
	}
	return out.String() + "</nav>\n"
}
