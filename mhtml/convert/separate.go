package convert

import (
	"html"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/mhtml/render"
	"github.com/relink/relink/rewrite"
)

// separate keeps each part apart under a name, as a folder and an archive do.
type separate struct {
	*converter
	// locate sets a new entry's name and URL.
	locate  func(e *entry)
	entries []*entry
	byKey   map[entryKey]*entry
	stored  map[*mhtml.Part]bool // in any form
	pages   *walk.Walk[*entry, struct{}]
	size    int64
}

func newSeparate(c *converter) *separate {
	return &separate{
		converter: c,
		byKey:     map[entryKey]*entry{},
		stored:    map[*mhtml.Part]bool{},
		pages:     walk.New[*entry, struct{}](c.account),
	}
}

func (s *separate) add(e *entry) *entry {
	s.locate(e)
	s.byKey[e.entryKey] = e
	s.stored[e.part] = true
	s.entries = append(s.entries, e)
	s.size += e.size
	return e
}

// exactEntry returns the entry for a part as it is.
func (s *separate) exactEntry(p *mhtml.Part, form form, isOffered bool) *entry {
	key := entryKey{p, form}
	known := s.byKey[key]
	if known != nil {
		return known
	}
	e := newExactEntry(p, isOffered)
	if form == asScript {
		e.form = asScript
		e.mediaType = scriptType
	}
	return s.add(e)
}

// entryFor returns the entry that a link leads to. From is nil for a part that nothing refers to.
func (s *separate) entryFor(p *mhtml.Part, from *link) *entry {
	role := rewrite.Hyperlink
	if from != nil {
		role = from.Role
	}
	syntax, isDocument := documentSyntax(p, from)
	switch {
	case role == rewrite.Hyperlink && p.IsAttachment() && p != s.root:
		return s.exactEntry(p, exactBytes, true)
	case from != nil && from.Use == rewrite.AsScript:
		return s.exactEntry(p, asScript, false)
	case !isDocument:
		return s.exactEntry(p, exactBytes, false)
	}
	e := &entry{entryKey: entryKey{p, asPage}, mediaType: p.DetectType()}
	if syntax == rewrite.SyntaxCSS {
		e.form = asSheet
		e.mediaType = "text/css"
	}
	known := s.byKey[e.entryKey]
	if known != nil {
		return known
	}
	s.pages.Queue(e, role, func() error { return s.convertEntry(e, from) })
	return s.add(e)
}

func (s *separate) convertEntry(e *entry, from *link) error {
	d, err := s.convertPart(e.part, from, standalone)
	if err != nil {
		return err
	}
	return s.setContent(e, &d.whole)
}

func (s *separate) setContent(e *entry, text rope.Source) error {
	e.content = text
	e.size = text.Size()
	s.size += e.size
	return s.account.Fits(s.size)
}

func (s *separate) load(d *document, l *link) error {
	url := s.entryFor(l.Target, l).url + l.Fragment()
	d.fill(l, url)
	return s.account.Spend(int64(len(url)))
}

func (s *separate) download(p *mhtml.Part) (rope.Piece, error) { //nolint:unparam // Another format can fail.
	return rope.Text(html.EscapeString(s.exactEntry(p, exactBytes, true).url)), nil
}

func (*separate) addLinkedPages(*document) error { return nil }

func (s *separate) prepareMail(opts *render.Options) {
	opts.FileURL = func(file render.File) string {
		p := file.Part
		switch {
		case file.Download:
			return s.exactEntry(p, exactBytes, true).url
		case file.MediaType == svgType:
			return s.add(svgEntry(p)).url
		case file.MediaType == pngType && p.DetectType() != pngType: // It has been converted.
			return s.add(&entry{entryKey: entryKey{p, asPicture}, mediaType: pngType, content: file.Content, size: p.RawSize()}).url
		}
		return s.exactEntry(p, exactBytes, false).url
	}
}

// run converts the first page and what it leads to. Of a saved page it then
// keeps every other resource too, which scripts may have reached.
func (s *separate) run(first *entry) error {
	first.form = asPage
	first.mediaType = "text/html"
	s.entries = []*entry{first}
	if s.root != nil && s.isFirstPage(s.root) {
		s.byKey[entryKey{s.root, asPage}] = first
	}
	page, err := s.firstPage()
	if err != nil {
		return err
	}
	if err := s.setContent(first, page); err != nil {
		return err
	}
	if err := s.pages.Finish(); err != nil {
		return err
	}
	for _, file := range s.spareResources() {
		if !s.stored[file.Part] {
			s.entryFor(file.Part, nil)
		}
		if err := s.pages.Finish(); err != nil {
			return err
		}
	}
	if err := s.account.Fits(s.size); err != nil {
		return err
	}
	return s.message.Err()
}

func (s *separate) spareResources() []content.File {
	if s.root == nil {
		return nil
	}
	return slices.DeleteFunc(s.content.Files(nil), func(file content.File) bool {
		return file.Part == s.root || s.sheetPages[file.Part]
	})
}
