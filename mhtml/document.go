package mhtml

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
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
	d, scan := &Document{Part: p, body: transfer.Body{Content: opts.HTML}}, p.RewriteOptions(opts.From)
	if scan.Visit = opts.Visit; opts.HTML != nil {
		scan.Charset, scan.Base = "utf-8", cmp.Or(opts.Base, scan.Base)
	} else if !d.load(opts.From) {
		return nil, nil
	}
	var err error
	if d.Document, err = rewrite.Scan(d.body.Content, d.Syntax, scan); err != nil {
		return nil, p.message.LimitError(err)
	}
	d.Links = make([]Link, len(d.Refs))
	source := p.baseUnder(opts.From).source
	for i := range d.Refs {
		d.Links[i] = Link{Ref: &d.Refs[i], Part: p, BaseFrom: source}
		d.Links[i].settle()
	}
	return d, nil
}

// load decodes the part, unless its label or its content rules out links.
func (d *Document) load(from *Link) (ok bool) {
	if d.Syntax, ok = d.Part.Syntax(from); !ok {
		return false
	}
	d.body = d.Part.decode()
	actual := d.Part.typeOf(d.body.Content)
	return !strings.HasPrefix(actual, "image/") || actual == "image/svg+xml"
}

// baseUnder returns the part's base when a link leads to it. Chrome saves a
// <style> as a sheet with a cid: location, which has the base of its page.
func (p *Part) baseUnder(from *Link) base {
	switch _, isCID := cutCID(p.location); {
	case !isCID || from == nil || from.Use != rewrite.AsStyleSheet:
		return p.base
	case from.Base == "":
		return from.Part.base
	}
	return base{from.Base, FromLinkingPage}
}

// RewriteOptions returns the options under which package rewrite reads the part:
// its base, its charset and the message's limits. From is the link that leads to
// it, or nil. Pass each reference found to [Part.Link].
func (p *Part) RewriteOptions(from *Link) *rewrite.Options {
	o := &p.message.options
	opts := &rewrite.Options{
		Base: p.baseUnder(from).url, Charset: p.Param("charset"), Strict: o.Strict, MaxNesting: o.MaxNesting, MaxOutput: o.MaxOutput,
	}
	if from != nil && from.Use == rewrite.AsStyleSheet && from.Document() != nil {
		opts.PageCharset = from.Document().Charset
	}
	return opts
}

// Link matches a reference that was found in the part.
func (p *Part) Link(ref rewrite.Ref) *Link {
	both := &struct {
		link Link
		ref  rewrite.Ref
	}{ref: ref}
	both.link = Link{Ref: &both.ref, Part: p, BaseFrom: p.base.source}
	both.link.settle()
	return &both.link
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

// LimitError returns the [*LimitError] for an error from package rewrite about a limit, and any other error as it is.
func (m *Message) LimitError(err error) error {
	switch {
	case errors.Is(err, rewrite.ErrNesting):
		return &LimitError{Limit: NestingLimit, Max: int64(m.options.MaxNesting)}
	case errors.Is(err, rewrite.ErrOutputSize):
		return &LimitError{Limit: OutputLimit, Max: m.options.MaxOutput}
	}
	return err
}

// isSealed reports whether a signature covers the document.
func (d *Document) isSealed() bool {
	return d.Part.sealed || d.Syntax == rewrite.SyntaxHTML && bytes.Contains(d.Text, []byte("BEGIN PGP SIGNED MESSAGE-----")) &&
		bytes.Contains(d.Text, []byte("BEGIN PGP SIGNATURE-----"))
}
