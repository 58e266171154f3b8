package convert

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// placement is where a document will stand in the output.
type placement uint8

const (
	standalone placement = iota // a file or a data: URL of its own
	firstPage                   // the same, and it must be HTML
	inSrcdoc
	inFirstPage // after another part's markup
	asSprite
)

// document is a page or sheet being converted.
type document struct {
	*mhtml.Document
	placement placement
	edits     []edit
	markup    markup
	head      rope // goes first in the page
	tail      rope // goes last

	sprites map[*mhtml.Part]bool
	sharing
}

type edit struct {
	rewrite.Span
	with piece
}

func (d *document) replace(span rewrite.Span, with piece) {
	d.edits = append(d.edits, edit{span, with})
}

func (d *document) insert(at int, text string) {
	d.replace(rewrite.Span{Start: at, End: at}, literal(text))
}

func (d *document) setURL(l *mhtml.Link, url string) { d.replace(l.Span, literal(l.Escape(url))) }

// isHTML reports whether an HTML parser will read the output.
func (d *document) isHTML() bool {
	return d.Syntax == rewrite.SyntaxHTML || d.Syntax == rewrite.SyntaxXML && d.placement != standalone
}

func (d *document) sortEdits() {
	slices.SortStableFunc(d.edits, func(a, b edit) int {
		return cmp.Or(a.Start-b.Start, min(a.End-a.Start, 1)-min(b.End-b.Start, 1), b.End-a.End)
	})
}

// open scans a part. It returns nil for one that is no document.
func (c *converter) open(p *mhtml.Part, scan mhtml.ScanOptions, placement placement) (*document, error) {
	d := &document{placement: placement}
	syntax, _ := p.Syntax(scan.From)
	cleaner := cleaner{converter: c, document: d, part: p, xml: syntax == rewrite.SyntaxXML && scan.HTML == nil}
	scan.Visit = cleaner.visit
	var err error
	if d.Document, err = p.Scan(&scan); d.Document == nil {
		return nil, err
	}
	if d.Syntax == rewrite.SyntaxCSS && bytes.HasPrefix(d.Text, []byte(`@charset "`)) {
		d.replace(rewrite.Span{End: bytes.IndexByte(d.Text, ';') + 1}, piece{})
	}
	return d, nil
}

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
			d.setURL(l, inertURL(l))
		}
	case l.Role == rewrite.Load && l.Target != nil:
		c.used[l.Target] = true
		if l.Element == "use" && !l.InCSS() && d.isHTML() && !c.nativeShadows {
			return c.useSprite(d, l)
		}
		return c.format.load(d, l)
	case l.Role == rewrite.Load:
		c.loadOutside(d, l, scheme)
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
func (c *converter) loadOutside(d *document, l *mhtml.Link, scheme string) {
	switch {
	case scheme == "about" || isVML(l) || l.Attribute == "classid":
	case scheme == "data":
		// What it holds was not cleaned, and this document has no policy to pass on.
		if !d.isHTML() && d.Syntax == rewrite.SyntaxXML && l.Use != rewrite.AsImage && l.Use != rewrite.AsFont && (!c.AllowScripts || !c.AllowRemote) {
			d.setURL(l, inertURL(l))
		}
	case c.AllowRemote && isWeb(l.URL):
		c.missing(l.URL)
		d.setURL(l, l.URL)
	default:
		c.missing(l.URL)
		d.setURL(l, inertURL(l))
	}
}

// inertURL returns a URL that loads nothing and leads nowhere.
func inertURL(l *mhtml.Link) string {
	switch {
	case l.Role != rewrite.Load:
		return "#"
	case l.Element == "frame" || l.Element == "iframe":
		return "about:blank"
	}
	return "data:,"
}

func isVML(l *mhtml.Link) bool { return strings.HasPrefix(l.Element, "v:") }

// madeUpOrigin holds the parts that need a location and have none. RFC 2606 reserves the name.
const madeUpOrigin = "http://archive.invalid/"

func isMadeUp(url string) bool { return strings.HasPrefix(url, madeUpOrigin) }

func isWeb(url string) bool {
	scheme := rewrite.Scheme(url)
	return (scheme == "http" || scheme == "https") && !isMadeUp(url)
}

func (c *converter) convertSrcdocs(d *document) error {
	for _, s := range d.markup.srcdocs {
		nested, err := c.open(d.Part, mhtml.ScanOptions{HTML: s.html, Base: s.base}, inSrcdoc)
		if err == nil {
			err = c.resolve(nested)
		}
		if err != nil {
			return err
		}
		attribute, err := c.srcdocAttribute(c.finish(nested))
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

// finish returns the document with its edits made. An edit within an earlier one is dropped.
func (c *converter) finish(d *document) *rope {
	out := &rope{pieces: make([]piece, 0, 2*len(d.edits)+4)}
	if d.markup.unsafeDoctype {
		return out
	}
	if d.Syntax != rewrite.SyntaxCSS {
		d.defineShared()
		c.addHead(d)
	}
	d.sortEdits()
	copied := 0
	for _, e := range d.edits {
		if e.Start >= copied {
			out.add(piece{bytes: d.Text[copied:e.Start]}, e.with)
			copied = e.End
		}
	}
	return out.add(piece{bytes: d.Text[copied:]}, piece{rope: &d.tail})
}

// addHead declares the charset and the policy before anything that they govern.
func (c *converter) addHead(d *document) {
	head := &rope{}
	if d.isHTML() && d.placement != inFirstPage && d.placement != asSprite {
		if d.markup.headAt > charsetWindow && d.placement != inSrcdoc {
			d.edits = slices.Insert(d.edits, 0, edit{with: literal("\ufeff")})
		}
		if d.Syntax == rewrite.SyntaxXML { // XML has no quirks mode.
			head.add(literal("<!DOCTYPE html>"))
		}
		head.add(literal(c.declarations()))
	}
	// Other edits at the same place hold markup, which must come after.
	at := rewrite.Span{Start: d.markup.headAt, End: d.markup.headAt}
	d.edits = slices.Insert(d.edits, 0, edit{at, piece{rope: head.add(piece{rope: &d.head})}})
}

func (c *converter) declarations() string {
	const charset = `<meta charset="utf-8">`
	sources := c.format.policy()
	if sources == "" || c.AllowScripts && c.AllowRemote {
		return charset
	}
	if c.AllowRemote {
		sources += " http: https:"
	}
	scripts := "'none'"
	if c.AllowScripts {
		scripts = sources + " 'unsafe-inline' 'unsafe-eval'"
	}
	return charset + `<meta http-equiv="Content-Security-Policy" content="default-src ` + sources + "; style-src " + sources +
		" 'unsafe-inline'; script-src " + scripts + `; base-uri 'none'"><meta http-equiv="x-dns-prefetch-control" content="off">`
}

// convert is open, resolve and finish. It returns nil for a part that is no document.
func (c *converter) convert(p *mhtml.Part, from *mhtml.Link, placement placement) (*document, *rope, error) {
	d, err := c.open(p, mhtml.ScanOptions{From: from}, placement)
	if d == nil {
		return nil, nil, err
	}
	if err := c.resolve(d); err != nil {
		return nil, nil, err
	}
	text := c.finish(d)
	return d, text, c.fits(text.size)
}
