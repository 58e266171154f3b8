package convert

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/rope"
)

// isSavedPage reports whether a message is an archive whose root a browser would show as a page.
func isSavedPage(c *content.Content) bool {
	top := c.Message().Top()
	root := top.Root()
	_, isDocument := documentSyntax(root, nil)
	if !isDocument || !c.IsWebPage() {
		return false
	}
	// Outside an aggregate, a body that is no resource is meant to be read in its turn, as in mail.
	isOwnBody := func(body content.Body) bool { return body.Part != root && body.Part.Location() == "" }
	if top.MediaType != "multipart/related" && slices.ContainsFunc(c.Bodies, isOwnBody) {
		return false
	}
	// Opera labels XHTML as any XML.
	isXHTML := strings.HasSuffix(root.MediaType, "/xml") && bytes.Contains(root.Body(), []byte("http://www.w3.org/1999/xhtml"))
	return root.IsHTML() || isXHTML || root.MediaType == svgType
}

// savedPage converts the root of an archive, and offers below it the files that nothing shows.
func (c *converter) savedPage() (rope.Source, error) {
	page, err := c.rootDocument()
	if err != nil {
		return nil, err
	}
	if err := c.format.addLinkedPages(page); err != nil {
		return nil, err
	}
	files := c.offeredFiles()
	if c.isFrameset && len(files) > 0 {
		page, err = c.pageAround(page)
		if err != nil {
			return nil, err
		}
	}
	if err := c.addDownloads(page, files); err != nil {
		return nil, err
	}
	return &page.whole, c.finish(page)
}

func (c *converter) rootDocument() (*document, error) {
	if c.root.MediaType == svgType {
		return c.picturePage()
	}
	in, err := c.partInput(c.root, nil, asFirstPage)
	if err != nil {
		return nil, err
	}
	sheets := worksheets(in)
	if sheets != nil {
		return c.workbookPage(sheets)
	}
	page, err := c.open(in)
	if err != nil {
		return nil, err
	}
	c.countDangling(page)
	c.isFrameset = page.IsFrameset
	return page, c.resolve(page)
}

// title returns a <title> for a page that stands in for the root.
func (c *converter) title() string {
	title := c.message.Top().Header("Subject")
	if title == "" {
		title = content.Filename(c.root)
	}
	return "<title>" + html.EscapeString(title) + "</title>"
}

// picturePage shows a root that is an SVG file.
func (c *converter) picturePage() (*document, error) {
	page, err := c.open(markupInput(c.root, "<!DOCTYPE html>"+c.title()+`<img alt="" src="picture">`, asFirstPage))
	if err != nil {
		return nil, err
	}
	image := &page.links[0]
	image.Target = c.root
	return page, c.format.load(page, image)
}

// aroundFrameset gives its frame all of the window that the links below it leave.
const aroundFrameset = `<style>body{margin:0;height:100vh;display:flex;flex-direction:column}` +
	`iframe{flex:1;min-height:60vh;border:0;border-bottom:1px solid #aaa}p{margin:6px 8px}</style>`

// pageAround puts a frameset into a page with a body, since it can hold nothing but its frames.
func (c *converter) pageAround(frameset *document) (*document, error) {
	if err := c.finish(frameset); err != nil {
		return nil, err
	}
	page, err := c.open(markupInput(c.root, "<!DOCTYPE html>"+c.title()+aroundFrameset+`<iframe srcdoc=""></iframe>`, asFirstPage))
	if err != nil {
		return nil, err
	}
	return page, c.fillSrcdoc(page, &page.links[0], frameset)
}

// isFirstPage reports whether the first page is a part's own markup, or the workbook that stands for it.
func (c *converter) isFirstPage(p *mhtml.Part) bool {
	return p == c.root && p.MediaType != svgType
}

// offeredFiles are those of a saved page that a reader could not reach otherwise.
func (c *converter) offeredFiles() []*mhtml.Part {
	if !slices.ContainsFunc(c.message.Parts(), c.mayBeOffered) { // Most archives hold only resources.
		return nil
	}
	var parts []*mhtml.Part
	seen := map[*mhtml.Part]bool{c.root: true}
	for _, body := range c.content.Bodies {
		if !seen[body.Part] && !c.loaded[body.Part] && body.Part.IsLeaf() {
			seen[body.Part] = true
			parts = append(parts, body.Part)
		}
	}
	for _, file := range c.content.Files(func(p *mhtml.Part) bool { return c.loaded[p] }) {
		if !seen[file.Part] && !file.Inline {
			parts = append(parts, file.Part)
		}
	}
	return parts
}

func (c *converter) mayBeOffered(p *mhtml.Part) bool {
	isResource := (c.loaded[p] || p.InAggregate() && p.Location() != "") && !p.IsAttachment()
	return p != c.root && p != c.message.Top() && !isResource
}

func (c *converter) addDownloads(page *document, files []*mhtml.Part) error {
	for _, p := range files {
		url, err := c.format.download(p)
		if err != nil {
			return err
		}
		name := html.EscapeString(content.Filename(p))
		page.tail.Add(rope.Text(`<p style="font:14px sans-serif">Attachment: <a download="`+name+`" href="`), url, rope.Text(`">`+name+"</a></p>\n"))
	}
	return nil
}
