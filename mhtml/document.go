package mhtml

import (
	"bytes"
	"errors"
	"strings"

	"github.com/relink/relink/rewrite"
)

// Document is a part read as HTML, XML or CSS.
type Document struct {
	*rewrite.Document

	Part   *Part
	Syntax rewrite.Syntax
	Links  []Link // one for each of Refs

	base    base
	content []byte
}

// ScanOptions adjusts [Part.Scan]. A nil *ScanOptions means the defaults.
type ScanOptions struct {
	// From is the link that led to the part. It decides what the part is read
	// as, and lends a style sheet its base and charset where it has none.
	From *Link
	// Visit is passed to [rewrite.Scan].
	Visit func(*rewrite.Token)
}

// Syntax returns the language that the part is read in when a link leads to it,
// or by itself if from is nil. It reports false for a part that holds no links.
func (p *Part) Syntax(from *Link) (rewrite.Syntax, bool) {
	mediaType := p.MediaType
	asSheet := from != nil && from.Use == rewrite.AsStyleSheet
	if p.hasGenericType() && from != nil && from.Use != rewrite.AsFont && from.Use != rewrite.AsScript {
		mediaType = p.DetectType()
	}
	switch {
	case !p.IsLeaf() || p.isMultipart() || p.IsMessage():
		return 0, false
	case asSheet && !strings.Contains(mediaType, "xsl") && (!strings.HasSuffix(mediaType, "xml") || from.Element != "xml-stylesheet"):
		return rewrite.SyntaxCSS, !strings.HasPrefix(mediaType, "image/")
	case mediaType == "text/css":
		return rewrite.SyntaxCSS, true
	case mediaType == "text/html":
		return rewrite.SyntaxHTML, true
	}
	return rewrite.SyntaxXML, mediaType == "application/xhtml+xml" || mediaType == "image/svg+xml" ||
		mediaType == "application/xml" || mediaType == "text/xml"
}

// Scan reads one part's links afresh. It returns nil for a part that holds none
// by its kind, such as an image. Most callers want [Message.Links].
func (p *Part) Scan(opts *ScanOptions) (*Document, error) {
	if opts == nil {
		opts = &ScanOptions{}
	}
	syntax, ok := p.Syntax(opts.From)
	if !ok {
		return nil, nil
	}
	d := &Document{Part: p, Syntax: syntax, base: p.base, content: p.Body()}
	if actual := p.typeOf(d.content); strings.HasPrefix(actual, "image/") && actual != "image/svg+xml" {
		return nil, nil
	}
	scan := p.RewriteOptions()
	scan.Visit = opts.Visit
	if from := opts.From; from != nil && syntax == rewrite.SyntaxCSS {
		scan.PageCharset = from.document.Charset
		if _, isCID := cutCID(p.location); isCID { // Chrome saves a <style> so.
			if d.base = (base{from.Base, FromLinkingPage}); from.Base == "" {
				d.base = from.Part.base
			}
			scan.Base = d.base.url
		}
	}
	return d, d.scan(d.content, scan)
}

// RewriteOptions returns the options under which package rewrite reads the part:
// its base, its charset and the message's limits. Pass each reference found to [Part.Link].
func (p *Part) RewriteOptions() *rewrite.Options {
	o := &p.message.options
	return &rewrite.Options{Base: p.base.url, Charset: p.Param("charset"), Strict: o.Strict, MaxNesting: o.MaxNesting, MaxOutput: o.MaxOutput}
}

func (d *Document) scan(content []byte, opts *rewrite.Options) (err error) {
	if d.Document, err = rewrite.Scan(content, d.Syntax, opts); err != nil {
		return d.Part.message.limitError(err)
	}
	d.Links = make([]Link, len(d.Refs))
	for i := range d.Refs {
		d.Links[i] = Link{Ref: &d.Refs[i], Part: d.Part, BaseFrom: d.base.source, document: d.Document}
		d.Links[i].settle()
	}
	return nil
}

func (l *Link) settle() {
	switch l.BaseKind {
	case rewrite.ElementBase:
		l.BaseFrom = FromBaseElement
	case rewrite.Codebase:
		l.BaseFrom = FromCodebase
	case rewrite.GivenBase:
	}
	l.match()
}

func (m *Message) limitError(err error) error {
	switch {
	case errors.Is(err, rewrite.ErrNesting):
		return &LimitError{NestingLimit, int64(m.options.MaxNesting)}
	case errors.Is(err, rewrite.ErrOutputSize):
		return &LimitError{OutputLimit, m.options.MaxOutput}
	}
	return err
}

// isSealed reports whether a signature covers the document.
func (d *Document) isSealed() bool {
	return d.Part.sealed || bytes.Contains(d.Text, []byte("BEGIN PGP SIGNED MESSAGE-----")) &&
		bytes.Contains(d.Text, []byte("BEGIN PGP SIGNATURE-----"))
}
