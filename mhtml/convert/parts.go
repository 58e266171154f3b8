package convert

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/body"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
)

// separate keeps each part apart under a name, as a folder and an archive do.
type separate struct {
	*converter
	// name returns a new part's name, and the URL by which pages reach it.
	name    func(e *entry) (name, url string)
	entries []*entry
	byPart  map[*mhtml.Part]*entry
}

// entry is one file of a folder, or one part of an archive.
type entry struct {
	part      *mhtml.Part
	from      *mhtml.Link
	depth     int
	mediaType string
	name, url string
	text      *rope // nil for a part that is passed on as it is
}

func (s *separate) entryFor(p *mhtml.Part, from *mhtml.Link) *entry {
	e := s.byPart[p]
	if e != nil {
		return e
	}
	e = &entry{part: p, from: from, mediaType: opaqueType(p, from)}
	if from.Role == rewrite.Load {
		e.depth = s.depth
	}
	switch syntax, isDocument := p.Syntax(from); {
	case !isDocument || mediatype.IsRaster(e.mediaType):
	case syntax == rewrite.SyntaxCSS:
		e.mediaType = "text/css"
	default:
		e.mediaType = p.DetectType()
	}
	e.name, e.url = s.name(e)
	s.byPart[p], s.entries = e, append(s.entries, e)
	return e
}

func (s *separate) load(d *document, l *mhtml.Link) error {
	url := s.entryFor(l.Target, l).url + l.Fragment()
	d.setURL(l, url)
	return s.spend(int64(len(url)))
}

func (s *separate) address(p *mhtml.Part) (string, error) { //nolint:unparam // Another format can fail.
	return s.entryFor(p, fromNowhere).url, nil
}

// run converts the first page, what it leads to, and then every other part, which scripts may have reached.
func (s *separate) run(first *entry) error {
	layout := layoutOf(s.message)
	first.mediaType = "text/html"
	s.byPart, s.entries = map[*mhtml.Part]*entry{}, []*entry{first}
	if len(layout.Items) > 0 && layout.Items[0].Kind == body.HTML {
		s.byPart[layout.Items[0].Part] = first
	}
	page, err := s.firstPage(layout)
	if err != nil {
		return err
	}
	first.text = s.finish(page)
	total, others := first.text.size, layout.Others
	for i := 1; i < len(s.entries) || len(others) > 0; {
		if i == len(s.entries) {
			s.entryFor(others[0], fromNowhere)
			others = others[1:]
			continue
		}
		e := s.entries[i]
		s.depth, i = e.depth, i+1
		if _, e.text, err = s.convert(e.part, e.from, standalone); err != nil {
			return err
		}
		if e.text != nil {
			total += e.text.size
		} else {
			total += int64(len(e.part.RawBody()))
		}
		if err := s.fits(total); err != nil {
			return err
		}
	}
	return s.fits(total)
}

// content returns what to store for the entry.
func (e *entry) content() *rope {
	if e.text != nil {
		return e.text
	}
	return new(rope).add(piece{bytes: e.part.Body()})
}
