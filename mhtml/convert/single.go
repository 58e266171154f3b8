package convert

import (
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/mhtml/render"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// HTML converts a message into one self-contained HTML file in UTF-8.
func HTML(m *mhtml.Message, opts *Options) (*File, error) {
	c, err := newConverter(m, opts)
	if err != nil {
		return nil, err
	}
	c.keepsWebLinks = true
	c.format = &single{
		converter: c,
		documents: walk.New[use, *resource](c.account),
		files:     map[use]*resource{},
		linked:    map[*mhtml.Part]bool{},
	}
	page, err := c.firstPage()
	if err != nil {
		return nil, err
	}
	if err := c.message.Err(); err != nil {
		return nil, err
	}
	return &File{Report: c.Report, content: page}, nil
}

// single puts every part into the page that uses it.
type single struct {
	*converter
	documents   *walk.Walk[use, *resource]
	files       map[use]*resource // the parts that are passed on as they are
	linked      map[*mhtml.Part]bool
	toAppend    []*link // the first hyperlink to each page that has no other address
	sharedCount dataurl.Shared
	inURLs      int // how many data: documents enclose the current one
}

// use is a part in one of the forms in which a page can hold it.
type use struct {
	part          *mhtml.Part
	placement     placement
	isSheet       bool
	isScript      bool
	sharesNothing bool
}

// resource is a part that is ready to stand in a page.
type resource struct {
	file     *partURL   // for a part that is passed on as it is
	document *document  // for any other
	url      rope.Piece // made on first use
	shared   *sharedImage
}

func (*single) sources() string { return "data:" }

func (*single) prepareMail(*render.Options) {}

func (s *single) download(p *mhtml.Part) (rope.Piece, error) {
	r, err := s.fileFor(p, false)
	if err != nil {
		return rope.Piece{}, err
	}
	return r.url, nil
}

// opaqueType is the media type for a part that is passed on as it is, which must not be
// one that a browser would run, nor that of a playlist, whose entries it would fetch.
func opaqueType(p *mhtml.Part) string {
	mediaType := mediatype.Clean(p.DetectType())
	for _, live := range []string{"html", "xsl", "mpegurl"} {
		if strings.Contains(mediaType, live) {
			return "application/octet-stream"
		}
	}
	if strings.HasSuffix(mediaType, "xml") {
		return "application/octet-stream"
	}
	return mediaType
}

// resourceFor returns a link's target, or nil where a cycle closes.
func (s *single) resourceFor(l *link, placement placement) (*resource, error) {
	if _, isDocument := documentSyntax(l.Target, l); !isDocument {
		return s.fileFor(l.Target, l.Use == rewrite.AsScript)
	}
	key := use{part: l.Target, placement: placement, isSheet: l.Use == rewrite.AsStyleSheet}
	if !key.isSheet && s.isFirstPage(l.Target) {
		return nil, nil
	}
	key.sharesNothing = key.isSheet && !s.mayShare(l.holder)
	r, _, err := s.documents.Follow(key, func() (*resource, error) { return s.convertResource(l, key) })
	return r, err
}

func (s *single) fileFor(p *mhtml.Part, isScript bool) (*resource, error) {
	key := use{part: p, isScript: isScript}
	known := s.files[key]
	if known != nil {
		return known, known.file.keep(s.message)
	}
	mediaType := opaqueType(p)
	if isScript {
		mediaType = scriptType
	}
	url, err := newPartURL(mediaType, p)
	if err != nil {
		return nil, err
	}
	s.files[key] = &resource{file: url, url: rope.Of(url)}
	return s.files[key], nil
}

func (s *single) convertResource(l *link, key use) (*resource, error) {
	if key.placement == standalone && !key.isSheet {
		s.inURLs++
		defer func() { s.inURLs-- }()
	}
	d, err := s.openPart(l.Target, l, key.placement)
	if err != nil {
		return nil, err
	}
	d.sharesNothing = key.sharesNothing || d.syntax == rewrite.SyntaxCSS && !key.isSheet
	if err := s.resolve(d); err != nil {
		return nil, err
	}
	return &resource{document: d}, s.finish(d)
}

// makeURL sets the data: URL of a resource.
func (s *single) makeURL(r *resource) (err error) {
	if r.url.Size() == 0 {
		r.url, err = s.documentURL(r.document.mediaType(), r.document)
	}
	return err
}

func (s *single) load(d *document, l *link) error {
	placement := standalone
	syntax, isDocument := documentSyntax(l.Target, l)
	if l.Element == "iframe" && l.Use == rewrite.AsFrame && isDocument && syntax == rewrite.SyntaxHTML && d.isHTML() {
		placement = inSrcdoc
	}
	r, err := s.resourceFor(l, placement)
	if r == nil || err != nil {
		return err
	}
	if l.Use == rewrite.AsStyleSheet {
		d.share(r.document)
	}
	switch {
	case placement == inSrcdoc:
		return s.fillSrcdoc(d, l, r.document)
	case l.gap.Kind == sanitize.SheetGap: // A <style> costs no encoding.
		d.put(l, rope.Text("<style"+l.gap.Content+">"), rope.Of(&r.document.whole), rope.Text("</style>"))
		return nil
	}
	if err := s.makeURL(r); err != nil {
		return err
	}
	if s.isWorthSharing(d, l) && s.fillShared(d, l, r) {
		return nil
	}
	d.fillWithData(l, r.url)
	return nil
}
