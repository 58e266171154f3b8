package convert

import (
	"strconv"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/rewrite"
)

const (
	// minSaving is how many bytes of repeats make it worth sharing an image through CSS.
	minSaving = 32 << 10
	// maxProperty keeps below the 2 MiB that browsers allow a custom property.
	maxProperty = 2_000_000
)

// sharing lets a document hold a much-used image once, in a style rule of its page.
type sharing struct {
	uses   map[*mhtml.Part]int
	shared []*sharedImage
	needed map[*sharedImage]bool
}

type sharedImage struct {
	number int
	url    piece
	size   int64
}

func (s *sharing) need(image *sharedImage) {
	if s.needed == nil {
		s.needed = map[*sharedImage]bool{}
	}
	if !s.needed[image] {
		s.needed[image], s.shared = true, append(s.shared, image)
	}
}

// share takes over the images that a sheet, or a later part of the page, relies on.
func (s *sharing) share(other *document) {
	for _, image := range other.shared {
		s.need(image)
	}
}

func (image *sharedImage) property() string { return "--relink-" + strconv.Itoa(image.number) }

func (image *sharedImage) variable() string { return "var(" + image.property() + ")" }

func (image *sharedImage) attribute() string { return "data-relink-" + strconv.Itoa(image.number) }

func (d *document) defineShared() {
	if len(d.shared) == 0 || d.placement == inFirstPage {
		return
	}
	d.head.add(literal("<style>"))
	for _, image := range d.shared {
		before, after := dataurl.StandRule(image.number)
		if image.size > maxProperty {
			d.head.add(literal(before+`url("`), image.url, literal(`")`+after))
		} else {
			d.head.add(literal(":root{"+image.property()+`:url("`), image.url, literal(`")}`+before+image.variable()+after))
			// :where has no weight, so the rule gives way to the page's own as the attribute would.
			d.head.add(literal(":where([" + image.attribute() + "]){background-image:" + image.variable() + "}"))
		}
	}
	d.head.add(literal("</style>"))
}

// canShare reports whether a style rule can stand in for a link.
func canShare(d *document, l *mhtml.Link) bool {
	switch {
	case l.Target == nil || l.Use != rewrite.AsImage || l.Fragment() != "" || d.placement == asSprite:
		return false
	case l.InCSS():
		return l.Attribute == "" || l.Attribute == "style"
	}
	// The page's rules do not reach into a shadow root.
	return (l.Element == "img" && l.Attribute == "src" || l.Attribute == "background") && !d.markup.templated[l.Span.Start]
}

func (d *document) imageUses(p *mhtml.Part) int {
	if d.uses == nil {
		d.uses = map[*mhtml.Part]int{}
		for i := range d.Links {
			if canShare(d, &d.Links[i]) {
				d.uses[d.Links[i].Target]++
			}
		}
	}
	return d.uses[p]
}

// shareImage refers to the page's one copy of an image, if the document uses it often enough.
func (s *single) shareImage(d *document, l *mhtml.Link) (shared bool, err error) {
	if !canShare(d, l) || d.Syntax == rewrite.SyntaxXML || s.inXML {
		return false, nil
	}
	size := int64(len(l.Target.RawBody()))
	if size < 256 || int64(d.imageUses(l.Target)-1)*size < max(minSaving, int64(s.message.Size()/20)) {
		return false, nil
	}
	image, err := s.sharedImage(l)
	if image == nil || image.size > maxProperty && l.Attribute != "src" {
		return false, err
	}
	d.need(image)
	switch {
	case l.InCSS():
		d.replace(l.Whole, literal(image.variable()))
	case l.Attribute == "background":
		d.replace(l.Whole, literal(" "+image.attribute()+" "))
	default:
		d.setURL(l, dataurl.Stand(image.number))
	}
	return true, nil
}

func (s *single) sharedImage(l *mhtml.Link) (*sharedImage, error) {
	r, err := s.build(l.Target, l, asURL)
	if r == nil || err != nil {
		return nil, err
	}
	if r.shared == nil {
		s.sharedCount++
		r.shared = &sharedImage{s.sharedCount, r.text, int64(len(r.text.text))}
	}
	return r.shared, nil
}
