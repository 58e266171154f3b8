package convert

import (
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/rope"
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
			d.body.Add(rope.Text(`"`))
			d.inSrcset = false
		}
		if err := c.account.Fits(d.body.Size()); err != nil {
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
	if l.Role == rewrite.Hyperlink || d.placement == asSprite {
		fragment = d.anchorURL(fragment)
	}
	d.fill(l, fragment)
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
		d.put(l, rope.Text(` target="_blank" rel="noopener noreferrer"`)) // Of two attributes with one name the first counts.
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
		url := c.changed(l, l.URL)
		if c.AllowRemote && isWeb(url) {
			d.fill(l, url)
		}
		return nil
	}
	if l.ToSelf() || !l.Target.IsHTML() || l.Target.IsAttachment() {
		return nil
	}
	return c.format.hyperlink(d, l)
}
