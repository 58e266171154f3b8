package mhtml

import (
	"cmp"
	"strings"

	"github.com/relink/relink/mhtml/internal/limit"
	"github.com/relink/relink/mhtml/internal/mimetree"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/rewrite"
)

// Document is a part read as HTML, XML or CSS.
type Document struct {
	*rewrite.Document

	Part   *Part
	Syntax rewrite.Syntax
	Links  []Link // one for each of Refs

	body transfer.Body
}

// ScanOptions adjusts [Part.Scan]. A nil *ScanOptions means the defaults.
type ScanOptions struct {
	// From is the link that led to the part. It decides what the part is read
	// as, and lends a style sheet its base and charset where it has none.
	From *Link
	// Visit is passed to [rewrite.Scan].
	Visit func(*rewrite.Token)
	// HTML, if set, is UTF-8 markup to read in place of the part's body, such as
	// a srcdoc. Base, if set, is its base.
	HTML []byte
	Base string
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
	d := &Document{Part: p}
	scan := p.RewriteOptions(opts.From)
	scan.Visit = opts.Visit
	if opts.HTML != nil {
		d.body.Content = opts.HTML
		scan.Charset = "utf-8"
		scan.Base = cmp.Or(opts.Base, scan.Base)
	} else if holdsLinks, err := d.load(opts.From); !holdsLinks {
		return nil, err
	}
	var err error
	d.Document, err = rewrite.Scan(d.body.Content, d.Syntax, scan)
	if err != nil {
		return nil, p.message.LimitError(err)
	}
	d.Links = make([]Link, len(d.Refs))
	baseFrom := p.baseSourceUnder(opts.From)
	for i := range d.Refs {
		d.Links[i] = Link{Ref: &d.Refs[i], Part: p, BaseFrom: baseFrom}
		d.Links[i].settle()
	}
	return d, nil
}

// load decodes the part, unless its media type or its content rules out links.
func (d *Document) load(from *Link) (holdsLinks bool, err error) {
	d.Syntax, holdsLinks = d.Part.Syntax(from)
	if !holdsLinks {
		return false, nil
	}
	d.body, err = d.Part.decode()
	if err != nil {
		return false, err
	}
	actual := d.Part.typeOf(d.body.Content)
	return !strings.HasPrefix(actual, "image/") || actual == "image/svg+xml", nil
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

// RewriteOptions is about to be hidden: use package scanopts.
func (p *Part) RewriteOptions(from *Link) *rewrite.Options {
	if from == nil {
		return scanopts.Of(p)
	}
	return scanopts.OfLinked(p, from.Part, from.Ref)
}

// LimitError is about to be hidden: use package limit.
func (m *Message) LimitError(err error) error {
	return limit.FromScan(err, m.options.MaxNesting, m.options.MaxOutput)
}

// isSigned reports whether a signature covers the document.
func (d *Document) isSigned() bool {
	return d.Part.IsSigned() || d.Syntax == rewrite.SyntaxHTML && mimetree.IsClearSigned(d.Text)
}
