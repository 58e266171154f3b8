package convert

import (
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/mhtml/internal/scratch"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// placement is where a document will stand in the output.
type placement uint8

const (
	standalone  placement = iota // a file or a data: URL of its own
	asFirstPage                  // the same, and it must be HTML
	inSrcdoc
	asMailBody  // a srcdoc in the page of a mail
	asWorksheet // within the first page, beside other sheets
	asSprite    // within the page that uses its symbols
)

// setting is what a document is, and where it will stand.
type setting struct {
	part      *mhtml.Part // the one that holds it, or that it is
	syntax    rewrite.Syntax
	placement placement
}

// input is a document to convert.
type input struct {
	setting
	text []byte
	scan *rewrite.Options
}

// document is a page or sheet being converted. It is inert, and the filling of
// its gaps, in order, makes it whole again.
type document struct {
	*sanitize.Inert
	setting
	links []link // one for each gap

	head     rope.Rope // goes first in a page
	body     rope.Rope // the text so far
	tail     rope.Rope // goes last
	whole    rope.Rope // once it is finished
	copied   int       // the offset in Text up to which body holds it
	inSrcset bool      // body ends within that attribute

	sprites map[*mhtml.Part]bool
	sharing
}

// link is a gap, with what its reference names.
type link struct {
	*mhtml.Link
	gap       *sanitize.Gap
	holder    *document
	isOmitted bool // another candidate for the image stands in for it
}

// documentSyntax returns the language of a part that is a document when a link leads to it, or by itself if from is nil.
func documentSyntax(p *mhtml.Part, from *link) (rewrite.Syntax, bool) {
	var cause *mhtml.Link
	if from != nil {
		cause = from.Link
	}
	syntax, isDocument := p.Syntax(cause)
	return syntax, isDocument && !mediatype.IsRaster(p.DetectType())
}

// partInput returns a part as a document, which it must be.
func (c *converter) partInput(p *mhtml.Part, from *link, placement placement) (input, error) {
	in := input{setting: setting{part: p, placement: placement}, scan: scanopts.Of(p)}
	in.syntax, _ = documentSyntax(p, from)
	if from != nil && from.Use == rewrite.AsStyleSheet {
		in.scan = scanopts.OfLinked(p, from.Part, from.Ref)
		in.scan.PageCharset = from.holder.Charset
	}
	var err error
	if c.Links != nil && in.syntax != rewrite.SyntaxCSS && p.IsHTML() {
		in.text, err = p.RewriteText(c.Links)
	} else {
		in.text, err = p.Content()
	}
	return in, err
}

// markupInput returns HTML in UTF-8 that stands for a part, or within one.
func markupInput(p *mhtml.Part, html string, placement placement) input {
	in := input{setting: setting{p, rewrite.SyntaxHTML, placement}, text: []byte(html), scan: scanopts.Of(p)}
	in.scan.Charset = "utf-8"
	return in
}

// open makes a document inert, and matches its links.
func (c *converter) open(in input) (*document, error) {
	opts := sanitize.SavedOptions{
		Scan:    *in.scan,
		AsHTML:  in.placement != standalone,
		Scripts: c.AllowScripts && in.placement != asWorksheet, // A sheet's script would leave the page for Excel's frameset.
		Buffer:  scratch.Take(c.message, len(in.text)+len(in.text)/32),
	}
	if in.placement == asSprite {
		opts.IDPrefix = spritePrefix(in.part)
	}
	if c.Links == nil && !c.InFrame && in.placement != asMailBody && in.placement != asWorksheet {
		links := &webLinks{setting: in.setting, ignoresParts: c.keepsWebLinks}
		opts.Hyperlink = links.urlFor
	}
	inert, err := sanitize.Saved(in.text, in.syntax, &opts)
	if err != nil {
		return nil, c.account.Explain(err)
	}
	d := &document{Inert: inert, setting: in.setting, copied: inert.HeadAt}
	d.links = make([]link, len(inert.Gaps))
	d.body.Grow(2*len(inert.Gaps) + 1)
	for i := range inert.Gaps {
		gap := &inert.Gaps[i]
		d.links[i] = link{Link: match(in.part, gap), gap: gap, holder: d}
	}
	return d, nil
}

func match(holder *mhtml.Part, gap *sanitize.Gap) *mhtml.Link {
	if gap.Kind == sanitize.SrcdocGap || gap.Ref.IsFragment() || uri.Scheme(gap.Ref.URL) == "data" { // They name no part.
		return &mhtml.Link{Ref: &gap.Ref, Part: holder}
	}
	return holder.Link(gap.Ref)
}

// openPart is open for a part that is a document.
func (c *converter) openPart(p *mhtml.Part, from *link, placement placement) (*document, error) {
	in, err := c.partInput(p, from, placement)
	if err != nil {
		return nil, err
	}
	d, err := c.open(in)
	if err != nil {
		return nil, err
	}
	if !c.counted[p] { // A part can be converted in several forms.
		c.counted[p] = true
		c.countDangling(d)
	}
	return d, nil
}

func (c *converter) countDangling(d *document) {
	for i := range d.links {
		l := &d.links[i]
		if l.gap.Kind != sanitize.SrcdocGap && l.Dangling() {
			c.Dangling++
		}
	}
}

// convertPart returns a part that is a document, with its gaps filled.
func (c *converter) convertPart(p *mhtml.Part, from *link, placement placement) (*document, error) {
	d, err := c.openPart(p, from, placement)
	if err != nil {
		return nil, err
	}
	if err := c.resolve(d); err != nil {
		return nil, err
	}
	return d, c.finish(d)
}

// isHTML reports whether an HTML parser will read the output.
func (d *document) isHTML() bool {
	return d.syntax == rewrite.SyntaxHTML || d.syntax == rewrite.SyntaxXML && d.placement != standalone
}

// mediaType is that of the converted document.
func (d *document) mediaType() string {
	switch {
	case d.syntax == rewrite.SyntaxCSS:
		return "text/css"
	case d.isHTML():
		return "text/html"
	}
	return d.part.DetectType()
}

// put writes something in a gap's place.
func (d *document) put(l *link, pieces ...rope.Piece) {
	d.body.Add(rope.Bytes(d.Text[d.copied:l.gap.Span.Start]))
	d.body.Add(pieces...)
	d.copied = l.gap.Span.End
}

// opener returns what goes before the URL in a gap.
func (d *document) opener(l *link) string {
	if l.gap.Kind != sanitize.CandidateGap {
		return l.gap.Before
	}
	if d.inSrcset {
		return ", "
	}
	d.inSrcset = true
	return ` srcset="`
}

// fill puts a URL in a gap.
func (d *document) fill(l *link, url string) {
	url = l.gap.Escape(url)
	const short = 512 // A longer URL is not worth a copy.
	if len(url) > short {
		d.put(l, rope.Text(d.opener(l)), rope.Text(url), rope.Text(l.gap.After))
		return
	}
	d.put(l, rope.Text(d.opener(l)+url+l.gap.After))
}

// fillWithData puts a data: URL that needs no escaping in a gap, with the link's fragment.
func (d *document) fillWithData(l *link, url rope.Piece) {
	d.put(l, rope.Text(d.opener(l)), url, rope.Text(l.gap.Escape(l.Fragment())+l.gap.After))
}

// finish joins the whole document.
func (c *converter) finish(d *document) error {
	d.body.Add(rope.Bytes(d.Text[d.copied:]))
	opening := rope.Bytes(d.Text[:d.HeadAt])
	switch {
	case d.placement == asWorksheet:
	case !d.isHTML() || d.placement == asSprite:
		d.whole.Add(opening)
	default:
		if d.syntax == rewrite.SyntaxXML { // XML has no quirks mode.
			d.whole.Add(rope.Text("<!DOCTYPE html>"))
		}
		d.defineShared()
		d.whole.Add(opening, rope.Text(c.declarations()), rope.Of(&d.head))
	}
	d.whole.Add(rope.Of(&d.body), rope.Of(&d.tail))
	return c.account.Fits(d.whole.Size())
}

// holdsOthers reports whether a finished document is more than its own text.
func (d *document) holdsOthers() bool {
	return d.head.HoldsSource() || d.body.HoldsSource() || d.tail.HoldsSource()
}

// declarations give a page's charset and policy.
func (c *converter) declarations() string {
	const charset = `<meta charset="utf-8">`
	policy := c.policy()
	if policy == "" {
		return charset
	}
	return charset + `<meta http-equiv="Content-Security-Policy" content="` + policy + `">` +
		`<meta http-equiv="x-dns-prefetch-control" content="off">`
}
