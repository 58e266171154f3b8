package convert

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
)

// File is a converted page or archive. It shares the message's memory.
type File struct {
	Report
	text *rope
}

// WriteTo writes the file.
func (f *File) WriteTo(w io.Writer) (int64, error) { return f.text.WriteTo(w) }

// HTML converts a message into one self-contained HTML file in UTF-8.
func HTML(m *mhtml.Message, opts *Options) (*File, error) {
	s := &single{converter: newConverter(m, opts), built: map[use]*resource{}, linked: map[*mhtml.Part]bool{}, downloads: map[*mhtml.Part]piece{}}
	s.format = s
	page, err := s.firstPage(layoutOf(m))
	if err != nil {
		return nil, err
	}
	if err := s.addLinkedPages(page); err != nil {
		return nil, err
	}
	text := s.finish(page)
	if err := s.fits(text.size); err != nil {
		return nil, err
	}
	return &File{s.Report, text}, nil
}

// single puts every part into the page that uses it.
type single struct {
	*converter
	built       map[use]*resource
	linked      map[*mhtml.Part]bool
	downloads   map[*mhtml.Part]piece
	toAppend    []*mhtml.Link // the first hyperlink to each page that has no other address
	sharedCount int
	inXML       bool // the current sheet belongs to an XML document, which defines no shared images
	opaque      int  // how many data: documents enclose the current one
}

// form is a way to embed a part.
type form uint8

const (
	asURL form = iota
	asStyleText
	asSrcdoc
)

type use struct {
	part         *mhtml.Part
	form         form
	sheet, inXML bool
}

// resource is a part in one form. It is nil while it is being built.
type resource struct {
	text     piece
	plain    bool // a URL that needs no escaping
	checked  bool // a sheet that cannot end its <style>
	document *document
	shared   *sharedImage
}

func (*single) policy() string { return "data:" }

// build returns nil where a cycle closes.
func (s *single) build(p *mhtml.Part, from *mhtml.Link, form form) (*resource, error) {
	key := use{p, form, from.Use == rewrite.AsStyleSheet, s.inXML}
	if r, started := s.built[key]; started {
		return r, nil
	}
	if p == s.first.Part && !key.sheet && s.first.markup.isOwn {
		return nil, nil
	}
	s.built[key] = nil
	r, err := s.buildOnce(p, from, form)
	s.built[key] = r
	return r, err
}

func (s *single) buildOnce(p *mhtml.Part, from *mhtml.Link, form form) (*resource, error) {
	placement := standalone
	if form == asSrcdoc {
		placement = inSrcdoc
	} else if from.Use != rewrite.AsStyleSheet {
		s.opaque++
		defer func() { s.opaque-- }()
	}
	d, text, err := s.convert(p, from, placement)
	if err != nil {
		return nil, err
	}
	if d == nil {
		url := dataurl.Part(opaqueType(p, from), p)
		return &resource{text: literal(url), plain: true}, s.spend(int64(len(url)))
	}
	r := &resource{document: d}
	switch form {
	case asStyleText:
		r.text = piece{rope: text}
	case asSrcdoc:
		r.text, err = s.srcdocAttribute(text)
	case asURL:
		var content []byte
		content, err = s.flatten(text)
		r.text = literal(dataurl.Text(documentType(d), content))
	}
	return r, err
}

// documentType is the media type of a converted document.
func documentType(d *document) string {
	switch {
	case d.Syntax == rewrite.SyntaxCSS:
		return "text/css"
	case d.isHTML():
		return "text/html"
	}
	return d.Part.DetectType()
}

// opaqueType is the media type for a part that is passed on as it is, which must not be one that a browser would run.
func opaqueType(p *mhtml.Part, from *mhtml.Link) string {
	switch mediaType := p.DetectType(); {
	case from.Use == rewrite.AsScript:
		return "text/javascript"
	case strings.Contains(mediaType, "html") || strings.HasSuffix(mediaType, "xml") || strings.Contains(mediaType, "xsl"):
		return "application/octet-stream"
	default:
		return mediatype.Clean(mediaType)
	}
}

func (s *single) load(d *document, l *mhtml.Link) error {
	if isVML(l) { // Browsers ignore it, and Word pairs it with an <img>.
		return nil
	}
	if shared, err := s.shareImage(d, l); shared || err != nil {
		return err
	}
	if d.Syntax != rewrite.SyntaxCSS {
		defer func(before bool) { s.inXML = before }(s.inXML)
		s.inXML = d.Syntax == rewrite.SyntaxXML
	}
	syntax, isDocument := l.Target.Syntax(l)
	form := asURL
	tag, isSheetTag := d.markup.sheets[l.Span.Start]
	switch {
	case isSheetTag && isDocument && syntax == rewrite.SyntaxCSS && d.isHTML():
		form = asStyleText
	case l.Element == "iframe" && l.Use == rewrite.AsFrame && isDocument && syntax == rewrite.SyntaxHTML && d.isHTML():
		form = asSrcdoc
	}
	r, err := s.build(l.Target, l, form)
	switch {
	case err != nil:
		return err
	case r == nil:
		d.disable(l)
		return nil
	case r.plain:
		url := r.text
		if fragment := l.Fragment(); fragment != "" && l.Escape(fragment) == fragment {
			url = join(url, literal(fragment))
		}
		d.replace(l.Span, url)
		return nil
	}
	if r.document.Syntax == rewrite.SyntaxCSS {
		d.share(r.document)
	}
	switch form {
	case asStyleText:
		return s.inlineSheet(d, tag, r)
	case asSrcdoc:
		d.replace(l.Whole, r.text)
	case asURL:
		if err := s.spend(int64(len(r.text.text))); err != nil {
			return err
		}
		d.setURL(l, r.text.text+l.Fragment())
	}
	return nil
}

// inlineSheet turns a <link> into a <style>, which costs no encoding.
func (s *single) inlineSheet(d *document, tag sheetTag, r *resource) error {
	if !r.checked && bytes.Contains(r.document.Text, []byte("</")) {
		text, err := s.flatten(r.text.rope)
		if err != nil {
			return err
		}
		r.text = piece{bytes: styleEnd.ReplaceAll(text, []byte(`<\/$1`))}
	}
	r.checked = true
	open := "<style>"
	if tag.media != "" {
		open = `<style media="` + tag.media + `">`
	}
	d.replace(tag.span, join(literal(open), r.text, literal("</style>")))
	return nil
}

var styleEnd = regexp.MustCompile(`</((?i)style|noscript)`)

func (s *single) address(p *mhtml.Part) (string, error) {
	mediaType := opaqueType(p, fromNowhere)
	if p == s.message.Top().Root() && p.DetectType() == "image/svg+xml" {
		r, err := s.build(p, fromNowhere, asURL)
		if r != nil && !r.plain {
			return r.text.text, err
		}
	}
	url := dataurl.Part(mediaType, p)
	return url, s.spend(int64(len(url)))
}
