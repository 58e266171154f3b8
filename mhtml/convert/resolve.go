package convert

import (
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// resolve puts a working URL in each gap that may have one.
func (c *converter) resolve(d *document) error {
	d.chooseImages()
	for i := range d.links {
		if err := c.resolveLink(d, &d.links[i]); err != nil {
			return err
		}
		if d.inSrcset && !d.continuesSrcset(i+1) {
			d.body.add(literal(`"`))
			d.inSrcset = false
		}
		if err := c.account.Fits(d.body.size); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) resolveLink(d *document, l *link) error {
	switch {
	case l.isOmitted:
		return nil
	case l.gap.Kind == sanitize.SrcdocGap:
		return c.srcdoc(d, l)
	case l.Role == rewrite.Load:
		return c.load(d, l)
	case l.Element == "meta":
		return c.refresh(d, l)
	case l.IsFragment():
		d.fillFragment(l, l.Value)
	case l.Role == rewrite.Hyperlink && l.ToSelf() && strings.Contains(l.URL, "#"):
		_, fragment := uri.CutFragment(l.URL)
		d.fillFragment(l, fragment)
	case l.Role == rewrite.Hyperlink && c.sheetPages[l.Target] && d.placement == asWorksheet:
		d.fill(l, "#"+pageID(l.Target))
	case l.Role == rewrite.Hyperlink && l.Target != nil:
		return c.format.hyperlink(d, l)
	default:
		c.linkOutside(d, l, l.URL)
	}
	return nil
}

func (d *document) fillFragment(l *link, fragment string) {
	switch {
	case d.placement == asSprite:
		d.fill(l, "#"+spritePrefix(d.part)+fragment[1:])
	case (d.placement == inSrcdoc || d.placement == asMailBody) && l.Role == rewrite.Hyperlink: // A srcdoc has its parent's base.
		d.fill(l, "about:srcdoc"+fragment)
	default:
		d.fill(l, fragment)
	}
}

// changed returns the URL of a link that leads out of the message, after the caller's policy.
func (c *converter) changed(l *link, url string) string {
	if c.Links == nil {
		return url
	}
	outside := l.Link
	if url != l.URL {
		outside = l.With(url)
	}
	if changed, ok := c.Links(outside); ok {
		return strings.TrimSpace(changed)
	}
	return url
}

// linkOutside fills the gap of a link that loads nothing, and that leads to a URL.
func (c *converter) linkOutside(d *document, l *link, url string) {
	url = c.changed(l, url)
	if l.IsRelative() && (isMadeUp(url) || uri.Scheme(url) == "thismessage") {
		url = l.Value
	}
	if !c.AllowScripts && !isHarmlessDestination(url) {
		url = "#" // The link keeps its look.
	}
	isAnchor := d.isHTML() && (l.Element == "a" || l.Element == "area") && url != "#"
	if isAnchor && (c.InFrame || d.placement == asMailBody) {
		d.put(l, literal(` target="_blank" rel="noopener noreferrer"`)) // Of two attributes with one name the first counts.
	}
	d.fill(l, url)
}

// isHarmlessDestination reports whether following a link only goes to another page or program.
func isHarmlessDestination(url string) bool {
	scheme := uri.Scheme(url)
	switch scheme {
	case "", "http", "https", "file", "about", "cid", "mid", "urn", "doi", "feed", "git", "irc", "ircs", "magnet", "news",
		"nntp", "sftp", "smb", "ssh", "svn", "xmpp":
		return true
	case "data":
		return isPassiveData(url)
	}
	_, allowed := sanitize.LinkURL(url)
	return allowed || isDriveLetter(scheme)
}

// refresh keeps a refresh that leads to another page of the archive, or to the web if that is allowed.
func (c *converter) refresh(d *document, l *link) error {
	if l.Target == nil {
		if url := c.changed(l, l.URL); c.AllowRemote && isWeb(url) {
			d.fill(l, url)
		}
		return nil
	}
	if l.ToSelf() || !l.Target.IsHTML() || l.Target.IsAttachment() {
		return nil
	}
	return c.format.hyperlink(d, l)
}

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
	label := url[len("data:"):]
	end := strings.IndexAny(label, ";,")
	return end >= 0 && isPassive(strings.ToLower(label[:end]))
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
	in := input{part: d.part, text: text, syntax: syntax, scan: scanopts.Of(d.part), placement: standalone}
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

func (c *converter) fillSrcdoc(d *document, l *link, page *rope) error {
	escaped, err := c.escape(page, asAttribute)
	if err != nil {
		return err
	}
	d.put(l, literal(` srcdoc="`), piece{source: escaped}, literal(`"`))
	return nil
}

// convertNested converts a document whose text stands within another.
func (c *converter) convertNested(in input) (*rope, error) {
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
	return c.finish(d)
}
