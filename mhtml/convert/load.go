package convert

import (
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

func (c *converter) load(d *document, l *link) error {
	switch {
	case l.IsFragment() || isVML(l): // Browsers ignore VML, and Word pairs it with an <img>.
		return nil
	case l.Target == nil:
		return c.loadOutside(d, l)
	case !canLoad(l):
		return nil
	case l.Target == d.part && l.Use == rewrite.AsImage && l.Fragment() != "": // a gradient, a mask or a symbol
		d.fillFragment(l, l.Fragment())
		return nil
	}
	c.loaded[l.Target] = true
	if l.Element == "use" && l.gap.Kind == sanitize.AttributeGap && d.isHTML() && !c.inChromium {
		return c.useSprite(d, l)
	}
	return c.format.load(d, l)
}

func isVML(l *link) bool { return strings.HasPrefix(l.Element, "v:") }

// canLoad reports whether a part may stand where a link wants a sheet or a frame.
// There a browser would obey a file that has not been converted, or download it unasked.
func canLoad(l *link) bool {
	syntax, isDocument := documentSyntax(l.Target, l)
	switch l.Use {
	case rewrite.AsStyleSheet:
		return isDocument && syntax == rewrite.SyntaxCSS
	case rewrite.AsFrame:
		return isDocument || isPassive(l.Target.DetectType())
	default:
		return true
	}
}

// isPassive reports whether browsers know a media type, and only ever show or play it.
func isPassive(mediaType string) bool {
	if mediaType == "application/pdf" || mediaType == "text/plain" {
		return true
	}
	return mediatype.IsMedia(mediaType) && mediatype.Extensions(mediaType) != nil
}

func isPassiveData(url string) bool {
	afterScheme := url[len("data:"):]
	end := strings.IndexAny(afterScheme, ";,")
	return end >= 0 && isPassive(strings.ToLower(afterScheme[:end]))
}

// loadOutside handles a load that names no part.
func (c *converter) loadOutside(d *document, l *link) error {
	switch uri.Scheme(l.URL) {
	case "about":
		return nil
	case "data":
		return c.loadData(d, l)
	case "javascript":
		if c.AllowScripts {
			d.fill(l, l.URL)
		}
		return nil
	}
	url := c.changed(l, l.URL)
	c.noteMissing(url)
	switch {
	case c.AllowRemote && isWeb(url):
		d.fill(l, url)
	case l.Use == rewrite.AsImage && l.Element != "link" && l.gap.Kind != sanitize.CSSGap:
		d.fill(l, brokenImage)
	}
	return nil
}

// brokenImage makes a browser lay out an image as it would the one that is missing.
const brokenImage = "data:,0"

// loadData converts a document that a page holds in a URL.
func (c *converter) loadData(d *document, l *link) error {
	isAllowed := l.Use == rewrite.AsScript || c.AllowScripts && c.AllowRemote
	if isAllowed || sanitize.IsPassiveData(l.Ref) || l.Use == rewrite.AsFrame && isPassiveData(l.URL) {
		d.fill(l, l.URL)
		return nil
	}
	withoutFragment, _ := uri.CutFragment(l.URL)
	mediaType, text, _ := dataurl.Parse(withoutFragment)
	if l.Use == rewrite.AsStyleSheet {
		mediaType = "text/css"
	}
	syntax, isDocument := syntaxOf(mediaType)
	if !isDocument || l.Use != rewrite.AsStyleSheet && l.Use != rewrite.AsFrame {
		return nil
	}
	in := input{setting: setting{d.part, syntax, standalone}, text: text, scan: scanopts.Of(d.part)}
	in.scan.Base = l.Base
	in.scan.Charset = "utf-8"
	nested, err := c.convertNested(in)
	if err != nil {
		return err
	}
	url, err := c.documentURL(mediaType, nested)
	d.fillWithData(l, url)
	return err
}

func (c *converter) srcdoc(d *document, l *link) error {
	in := markupInput(d.part, l.gap.Content, inSrcdoc)
	in.scan.Base = l.gap.Ref.Base
	page, err := c.convertNested(in)
	if err != nil {
		return err
	}
	return c.fillSrcdoc(d, l, page)
}

func (c *converter) fillSrcdoc(d *document, l *link, page *document) error {
	escaped, err := c.escape(&page.whole, asAttribute)
	if err != nil {
		return err
	}
	d.put(l, rope.Text(` srcdoc="`), rope.Of(escaped), rope.Text(`"`))
	return nil
}

// convertNested converts a document whose text stands within another.
func (c *converter) convertNested(in input) (*document, error) {
	if err := c.account.Spend(int64(len(in.text))); err != nil {
		return nil, err
	}
	d, err := c.open(in)
	if err != nil {
		return nil, err
	}
	d.sharesNothing = in.syntax != rewrite.SyntaxHTML
	c.countDangling(d)
	if err := c.account.Nested(func() error { return c.resolve(d) }); err != nil {
		return nil, err
	}
	return d, c.finish(d)
}
