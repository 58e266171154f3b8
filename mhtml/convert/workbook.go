package convert

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strconv"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/body"
)

var (
	worksheet   = regexp.MustCompile(`(?is)<x:Name>([^<]*)</x:Name>\s*(?:<x:CodeName>[^<]*</x:CodeName>\s*)?<x:WorksheetSource\s+HRef="([^"]*)"`)
	activeSheet = regexp.MustCompile(`(?i)<x:ActiveSheet>(\d+)<`)
)

// The tabs are <details> elements, which need no script, no navigation and no
// form control, and so also work in Chromium's view of an archive.
const tabsStyle = `<style>
body{margin:0}
nav{position:fixed;inset:auto 0 0;height:36px;display:flex;overflow-x:auto;background:#e6e6e6;border-top:1px solid #aaa;font:14px/36px sans-serif}
summary{display:block;padding:0 16px;white-space:nowrap;cursor:pointer;border-right:1px solid #aaa}
[open]>summary{background:#fff;color:#1a6b3c;font-weight:bold;pointer-events:none}
iframe{position:fixed;inset:0;width:100%;height:calc(100% - 37px);border:0;background:#fff}
</style>`

// pageID is the anchor that shows a page within the first one.
func pageID(p *mhtml.Part) string { return "relink-page-" + p.Section() }

// workbookTabs returns a page to stand in for an Excel workbook's frameset,
// whose tabs are drawn by script. For any other page it returns nil.
func (c *converter) workbookTabs(d *document) []byte {
	if !bytes.Contains(d.Text[:min(len(d.Text), 4096)], []byte("office:excel")) {
		return nil
	}
	active := 0
	if found := activeSheet.FindSubmatch(d.Text); found != nil {
		active, _ = strconv.Atoi(string(found[1])) // Out of range, the first is shown.
	}
	sheets := worksheet.FindAllSubmatch(d.Text, -1)
	if active >= len(sheets) {
		active = 0
	}
	var tabs []byte
	c.sheetTabs = map[*mhtml.Part]bool{}
	opts := d.Part.RewriteOptions(nil)
	for i, sheet := range sheets {
		href := html.UnescapeString(string(sheet[2]))
		l := d.Part.Link(opts.NewRef([]byte(href), opts.Base))
		id, open := "", ""
		if l.Target != nil {
			id, c.sheetTabs[l.Target] = pageID(l.Target), true
		}
		if i == active {
			open = " open"
		}
		name := html.EscapeString(html.UnescapeString(string(sheet[1])))
		tabs = fmt.Appendf(tabs, `<details name="sheet"%s><summary>%s</summary><iframe id="%s" title="%[2]s" src="%[4]s"></iframe></details>`+"\n",
			open, name, id, html.EscapeString(href))
	}
	if len(c.sheetTabs) == 0 {
		return nil
	}
	return fmt.Appendf(nil, "<!DOCTYPE html><html><head><title>%s</title>%s</head><body><nav>\n%s</nav>",
		html.EscapeString(body.Filename(d.Part)), tabsStyle, tabs)
}
