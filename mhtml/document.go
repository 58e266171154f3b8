package mhtml

import (
	"cmp"
	"strings"

	"github.com/relink/relink/internal/splice"
	"github.com/relink/relink/mhtml/internal/limit"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/rewrite"
)

// Document is a part read as HTML, XML or CSS or, on request, as plain text or a calendar.
type Document struct {
	*rewrite.Document

	Part   *Part
	Syntax rewrite.Syntax
	Links  []Link // one for each of Refs

	body  transfer.Body
	label string // of the charset that the body came with
}

// ScanOptions adjusts [Part.Scan]. A nil *ScanOptions means the defaults.
type ScanOptions struct {
	// From is the link that led to the part. It decides what the part is read
	// as, and lends a style sheet its base and charset where it has none.
	From *Link
	// Visit is passed to [rewrite.Scan].
	Visit func(*rewrite.Token)
	// TextLinks adds the URLs that are written out in text, whatever the message's Options say.
	TextLinks bool
	// TextPolicy, if set, is applied as by [Part.RewriteText] before the part is read.
	TextPolicy Policy
	// HTML, if set, is UTF-8 markup to read in place of the part's body, such as
	// a srcdoc. Base, if set, is its base.
	HTML []byte
	Base string

	ignore func(written []byte) bool // is passed to [rewrite.Scan]
}

// Syntax returns the language that the part is read in when a link leads to it,
// or by itself if from is nil. It reports false for a part that holds no links.
func (p *Part) Syntax(from *Link) (rewrite.Syntax, bool) {
	if !p.IsLeaf() || p.node.IsMultipart() || p.IsMessage() {
		return 0, false
	}
	mediaType := p.MediaType
	if p.hasGenericType() && from != nil && from.Use != rewrite.AsFont && from.Use != rewrite.AsScript {
		mediaType = p.DetectType()
	}
	if from != nil && from.asksForCSS(mediaType) {
		return rewrite.SyntaxCSS, !strings.HasPrefix(mediaType, "image/")
	}
	switch mediaType {
	case "text/css":
		return rewrite.SyntaxCSS, true
	case "text/html":
		return rewrite.SyntaxHTML, true
	case "application/xhtml+xml", "image/svg+xml", "application/xml", "text/xml":
		return rewrite.SyntaxXML, true
	}
	return rewrite.SyntaxXML, false
}

// asksForCSS reports whether the link loads a style sheet that is not XSLT.
func (l *Link) asksForCSS(mediaType string) bool {
	isXSLT := strings.Contains(mediaType, "xsl") || l.Element == "xml-stylesheet" && strings.HasSuffix(mediaType, "xml")
	return l.Use == rewrite.AsStyleSheet && !isXSLT
}

// Scan reads one part's links afresh. It returns nil for a part that holds none
// by its kind, such as an image. Most callers want [Message.Links].
func (p *Part) Scan(opts *ScanOptions) (*Document, error) {
	if opts == nil {
		opts = &ScanOptions{}
	}
	d, err := p.load(opts)
	if d == nil {
		return nil, err
	}
	if opts.TextPolicy != nil {
		if err := d.applyTextPolicy(*opts); err != nil {
			return nil, err
		}
	}
	if err := d.scan(opts); err != nil {
		return nil, err
	}
	return d, nil
}

// load returns a document with its body, or nil if the media type or the content rules out links.
func (p *Part) load(opts *ScanOptions) (*Document, error) {
	if opts.HTML != nil {
		return &Document{Part: p, Syntax: rewrite.SyntaxHTML, body: transfer.Body{Content: opts.HTML}}, nil
	}
	syntax, holdsLinks := p.Syntax(opts.From)
	if !holdsLinks && opts.TextLinks {
		syntax, holdsLinks = p.textSyntax()
	}
	if !holdsLinks {
		return nil, nil
	}
	body, err := p.decode()
	if err != nil {
		return nil, err
	}
	actualType := p.typeOf(body.Content)
	if strings.HasPrefix(actualType, "image/") && actualType != "image/svg+xml" {
		return nil, nil
	}
	return &Document{Part: p, Syntax: syntax, body: body}, nil
}

// applyTextPolicy changes the document's body.
func (d *Document) applyTextPolicy(opts ScanOptions) error {
	opts.TextLinks = true
	opts.Visit = nil
	if err := d.scan(&opts); err != nil {
		return err
	}
	content, err := d.rewriteText(opts.TextPolicy)
	d.body = transfer.Body{Content: content}
	return err
}

// scan finds the links of the document's body.
func (d *Document) scan(opts *ScanOptions) error {
	p := d.Part
	scan := p.scanOptionsUnder(opts.From)
	scan.Visit = opts.Visit
	scan.Ignore = opts.ignore
	scan.TextLinks = opts.TextLinks
	if opts.HTML != nil {
		scan.Charset = "utf-8"
		scan.Base = cmp.Or(opts.Base, scan.Base)
	}
	scanned, err := rewrite.Scan(d.body.Content, d.Syntax, scan)
	if err != nil {
		return limit.FromScan(err, p.message.options.MaxNesting, p.message.options.MaxOutput)
	}
	d.Document = scanned
	d.label = scan.Charset
	d.Links = make([]Link, len(d.Refs))
	baseFrom := p.baseSourceUnder(opts.From)
	for i := range d.Refs {
		d.Links[i] = Link{Ref: &d.Refs[i], Part: p, BaseFrom: baseFrom}
		d.Links[i].settle()
	}
	return nil
}

// source returns what turns edits of the document's text into edits of its body.
func (d *Document) source() *splice.Source {
	return &splice.Source{
		Bytes: d.body.Content, Label: d.label, Charset: d.Charset, Text: d.Text,
		Folded: d.Syntax == rewrite.SyntaxCalendar,
	}
}

// baseSourceUnder says where the part's base comes from when a link leads to it.
func (p *Part) baseSourceUnder(from *Link) BaseSource {
	switch {
	case from == nil || from.Use != rewrite.AsStyleSheet || !p.hasCIDLocation():
		return p.base.source
	case from.Base == "":
		return from.Part.base.source
	}
	return FromLinkingPage
}

// scanOptionsUnder returns the options for the part when a link, which may be nil, leads to it.
func (p *Part) scanOptionsUnder(from *Link) *rewrite.Options {
	if from == nil {
		return scanopts.Of(p)
	}
	return scanopts.OfLinked(p, from.Part, from.Ref)
}
