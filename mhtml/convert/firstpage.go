package convert

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/body"
	"github.com/relink/relink/rewrite"
)

// firstPage builds the page that opens first. For an archive that is its root.
// For mail it is the body's parts in order, and then links to the attachments.
// The caller may add to the page before it finishes it.
func (c *converter) firstPage(layout *body.Layout) (*document, error) {
	items := layout.Items
	page, err := c.openFirst(items)
	if err != nil {
		return nil, err
	}
	if len(items) > 0 && page.Part == items[0].Part && page.markup.isOwn {
		items = items[1:]
	}
	c.first = page
	if err := c.resolve(page); err != nil {
		return nil, err
	}
	pages := map[*mhtml.Part]*rope{}
	for _, item := range items { // before the images, which they may show themselves
		if item.Kind != body.HTML {
			continue
		}
		d, text, err := c.convert(item.Part, nil, inFirstPage)
		if err != nil {
			return nil, err
		}
		if pages[item.Part] = text; d != nil {
			page.share(d)
		}
	}
	for _, item := range items {
		switch item.Kind {
		case body.HTML:
			page.tail.add(piece{rope: pages[item.Part]})
		case body.Text:
			page.tail.add(piece{bytes: body.AppendText(nil, item.Part, func(url string) (string, bool) { return url, true })})
		case body.Heading:
			page.tail.add(piece{bytes: body.AppendHeading(nil, item.Part)})
		case body.Image:
			err = c.addElement(page, item.Part, `<p><img style="max-width:100%" alt="`+html.EscapeString(item.Part.Filename())+`" src="`, `"></p>`)
		}
		if err != nil {
			return nil, err
		}
	}
	return page, c.addAttachments(page, layout.Others)
}

// isXHTML reports whether a part labelled as any XML is XHTML, as Opera saves it.
func isXHTML(p *mhtml.Part) bool {
	return strings.HasSuffix(p.MediaType, "/xml") && bytes.Contains(p.Body(), []byte("http://www.w3.org/1999/xhtml"))
}

// layoutOf is the message's layout, but for a root that only a browser would take for a page.
func layoutOf(m *mhtml.Message) *body.Layout {
	layout, root := body.Of(m), m.Top().Root()
	if isXHTML(root) {
		layout.Items = slices.DeleteFunc(layout.Items, func(item body.Item) bool { return item.Part == root })
		layout.Items = slices.Insert(layout.Items, 0, body.Item{Part: root, Kind: body.HTML})
		layout.Others = slices.DeleteFunc(layout.Others, func(p *mhtml.Part) bool { return p == root })
	}
	return layout
}

func (c *converter) openFirst(items []body.Item) (*document, error) {
	if len(items) == 0 || items[0].Kind != body.HTML {
		top := c.message.Top()
		blank := "<!DOCTYPE html><html><head><title>" + html.EscapeString(top.Header("Subject")) + "</title></head><body>\n"
		return c.open(top, mhtml.ScanOptions{HTML: []byte(blank)}, firstPage)
	}
	page, err := c.open(items[0].Part, mhtml.ScanOptions{}, firstPage)
	if page == nil {
		if err == nil {
			return c.openFirst(nil)
		}
		return nil, err
	}
	if tabs := c.workbookTabs(page); tabs != nil {
		if page, err = c.open(page.Part, mhtml.ScanOptions{HTML: tabs}, firstPage); err != nil {
			return nil, err
		}
	}
	page.markup.isOwn = true
	return page, nil
}

func (c *converter) addElement(page *document, p *mhtml.Part, before, after string) error {
	if c.used[p] {
		return nil
	}
	url, err := c.format.address(p)
	page.tail.add(literal(before), literal(html.EscapeString(url)), literal(after))
	return err
}

func (c *converter) addAttachments(page *document, others []*mhtml.Part) error {
	root := c.message.Top().Root()
	for _, p := range others {
		var err error
		switch name := html.EscapeString(body.Filename(p)); {
		case p == root && p.DetectType() == "image/svg+xml":
			err = c.addElement(page, p, `<img alt="" src="`, `">`)
		case p == root || !p.InAggregate() || p.IsAttachment(): // The rest are an archive's spare resources.
			err = c.addElement(page, p, `<p style="font:14px sans-serif">Attachment: <a download="`+name+`" href="`, `">`+name+"</a></p>\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fromNowhere stands for the link to a part that no page refers to.
var fromNowhere = &mhtml.Link{Ref: &rewrite.Ref{Role: rewrite.Hyperlink}}
