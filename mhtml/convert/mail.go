package convert

import (
	"cmp"
	"io"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/render"
)

// mailPage has package render build the page of a mail.
func (c *converter) mailPage() (rope.Source, error) {
	opts := &render.Options{Headers: true, Downloads: true, Links: c.Links}
	if c.AllowRemote {
		opts.Remote = render.AllowRemote
	}
	if c.AllowScripts && !c.inChromium { // Chromium runs no script of an archive.
		opts.Replace = c.scriptedBody
		opts.Policy = cmp.Or(c.policy(), render.NoPolicy)
	}
	c.format.prepareMail(opts)
	page, err := render.HTML(c.message, opts)
	if err != nil {
		return nil, err
	}
	c.Dangling = page.Dangling
	for _, url := range page.DanglingURLs {
		c.noteMissing(url)
	}
	for _, blocked := range page.Blocked {
		c.noteMissing(blocked.URL)
	}
	return page, nil
}

// scriptedFrame grows to the height of its page once that has loaded.
const scriptedFrame = `<iframe title="Message body" style="display:block;width:100%;height:0;border:0" ` +
	`onload="this.style.height=this.contentDocument.documentElement.scrollHeight+'px'" srcdoc="`

// scriptedBody gives an HTML body a frame of its own, in which its scripts run and beyond which its markup cannot reach.
func (c *converter) scriptedBody(body *mhtml.Part) (io.WriterTo, error) {
	page, err := c.convertPart(body, nil, asMailBody)
	if err != nil {
		return nil, err
	}
	srcdoc, err := c.escape(&page.whole, asAttribute)
	if err != nil {
		return nil, err
	}
	return rope.Join(rope.Text(scriptedFrame), rope.Of(srcdoc), rope.Text(`"></iframe>`)), nil
}
