package convert

import (
	"bytes"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
)

// resolve puts a working URL, or none, in each link's place.
func (c *converter) resolve(d *document) error {
	defer c.leave()
	if err := c.enter(); err != nil {
		return err
	}
	c.chooseImages(d)
	if err := c.convertSrcdocs(d); err != nil {
		return err
	}
	d.sortEdits()
	removed := d.edits[:len(d.edits):len(d.edits)]
	for i := range d.Links {
		l := &d.Links[i]
		for len(removed) > 0 && removed[0].End <= l.Span.Start {
			removed = removed[1:]
		}
		if len(removed) > 0 && removed[0].Start <= l.Span.Start {
			continue
		}
		if err := c.resolveLink(d, l); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) resolveLink(d *document, l *mhtml.Link) error {
	switch scheme := rewrite.Scheme(l.URL); {
	case l.IsFragment():
		d.setFragment(l, l.Value)
	case scheme == "javascript" || scheme == "vbscript":
		if !c.AllowScripts {
			d.disable(l)
		}
	case l.Use == rewrite.AsFrame && l.Target != nil && !canFrame(l): // A browser would download it unasked.
		d.disable(l)
	case l.Role == rewrite.Load && l.Target != nil:
		c.used[l.Target] = true
		if l.Element == "use" && !l.InCSS() && d.isHTML() && !c.nativeShadows {
			return c.useSprite(d, l)
		}
		return c.format.load(d, l)
	case l.Role == rewrite.Load:
		return c.loadOutside(d, l, scheme)
	case l.Element == "meta" && l.Target == nil && !c.AllowRemote:
		d.replace(l.Whole, piece{})
	case l.Role == rewrite.Hyperlink && l.ToSelf() && strings.Contains(l.URL, "#"):
		d.setFragment(l, l.URL[strings.IndexByte(l.URL, '#'):])
	case l.Role == rewrite.Hyperlink && l.Target != nil:
		return c.format.hyperlink(d, l)
	case l.IsRelative() && !isMadeUp(l.URL):
		d.setURL(l, l.URL)
	}
	return nil
}

func (d *document) setFragment(l *mhtml.Link, fragment string) {
	switch {
	case d.placement == asSprite:
		d.setURL(l, "#"+spritePrefix(d.Part)+fragment[1:])
	case d.placement == inSrcdoc && l.Role == rewrite.Hyperlink: // A srcdoc has its parent's base.
		d.setURL(l, "about:srcdoc"+fragment)
	case fragment != l.Value:
		d.setURL(l, fragment)
	}
}

// loadOutside handles a load that names no part.
func (c *converter) loadOutside(d *document, l *mhtml.Link, scheme string) error {
	switch {
	case scheme == "about" || isVML(l) || l.Attribute == "classid":
	case scheme == "data":
		return c.cleanDataURL(d, l)
	case c.AllowRemote && isWeb(l.URL):
		c.missing(l.URL)
		d.setURL(l, l.URL)
	default:
		c.missing(l.URL)
		d.disable(l)
	}
	return nil
}

// cleanDataURL deals with a document that a page holds in a URL.
func (c *converter) cleanDataURL(d *document, l *mhtml.Link) error {
	if c.AllowScripts && c.AllowRemote {
		return nil
	}
	switch {
	case l.Use == rewrite.AsStyleSheet && d.Syntax == rewrite.SyntaxXML && !d.isHTML(): // No policy covers it.
		d.disable(l)
	case l.Use == rewrite.AsFrame:
		mediaType, content, _ := dataurl.Parse(l.Value)
		if isPassive(mediaType) {
			return nil
		}
		if mediaType != "text/html" && mediaType != "image/svg+xml" {
			d.disable(l)
			return nil
		}
		page, err := c.convertNested(d, append([]byte{}, content...), "", standalone)
		if err != nil {
			return err
		}
		text, err := c.flatten(page)
		d.setURL(l, dataurl.Text("text/html", text))
		return err
	}
	return nil
}

// disable makes a link load nothing and lead nowhere.
func (d *document) disable(l *mhtml.Link) {
	switch {
	case l.Role != rewrite.Load:
		d.setURL(l, "#")
	case l.Use == rewrite.AsStyleSheet && l.Element != "xml-stylesheet": // A sheet that fails can keep an SVG frame loading for ever.
		d.replace(l.Whole, literal(" "))
	case l.InCSS() || l.Use != rewrite.AsFrame && l.Attribute != "srcset":
		d.setURL(l, "data:,")
	case l.Attribute == "srcset": // There a last comma would be a separator.
		d.setURL(l, "data:,0")
	case l.Element == "frame" || l.Element == "iframe":
		d.setURL(l, "about:blank")
	default: // An <object> then shows its fallback.
		d.replace(l.Whole, literal(" "))
	}
}

func isPassive(mediaType string) bool {
	return mediatype.IsMedia(mediaType) || mediaType == "application/pdf" || mediaType == "text/plain"
}

func canFrame(l *mhtml.Link) bool {
	_, isDocument := l.Target.Syntax(l)
	return isDocument || isPassive(l.Target.DetectType())
}

func isVML(l *mhtml.Link) bool { return strings.HasPrefix(l.Element, "v:") }

// madeUpOrigin holds the parts that need a location and have none. RFC 2606 reserves the name.
const madeUpOrigin = "http://archive.invalid/"

func isMadeUp(url string) bool { return strings.HasPrefix(url, madeUpOrigin) }

func isWeb(url string) bool {
	scheme := rewrite.Scheme(url)
	return (scheme == "http" || scheme == "https") && !isMadeUp(url)
}

// convertNested converts markup that stands within a document.
func (c *converter) convertNested(outer *document, html []byte, base string, placement placement) (*rope, error) {
	d, err := c.open(outer.Part, mhtml.ScanOptions{HTML: html, Base: base}, placement)
	if err == nil {
		err = c.resolve(d)
	}
	if err != nil {
		return nil, err
	}
	return c.finish(d), nil
}

func (c *converter) convertSrcdocs(d *document) error {
	for _, s := range d.markup.srcdocs {
		page, err := c.convertNested(d, s.html, s.base, inSrcdoc)
		if err != nil {
			return err
		}
		attribute, err := c.srcdocAttribute(page)
		if err != nil {
			return err
		}
		d.replace(s.attribute, attribute)
	}
	return nil
}

func (c *converter) srcdocAttribute(page *rope) (piece, error) {
	text, err := c.flatten(page)
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("&"), []byte("&amp;")), []byte(`"`), []byte("&quot;"))
	return join(literal(`srcdoc="`), piece{bytes: text}, literal(`"`)), err
}
