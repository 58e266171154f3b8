package convert

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

const (
	// minSaving is how many bytes of repeats make it worth sharing an image through CSS.
	minSaving = 32 << 10
	// minShared is the size below which an image is no longer than what would stand in for it.
	minShared = 256
)

// sharing lets a document hold a much-used image once, in a style rule of its page.
type sharing struct {
	sharesNothing bool // no page of HTML will hold the rule
	uses          map[*mhtml.Part]int
	shared        []*sharedImage
	needed        map[*sharedImage]bool
}

type sharedImage struct {
	dataurl.Shared
	url rope.Piece
}

func (s *sharing) need(image *sharedImage) {
	if s.needed[image] {
		return
	}
	if s.needed == nil {
		s.needed = map[*sharedImage]bool{}
	}
	s.needed[image] = true
	s.shared = append(s.shared, image)
}

// share takes over the images that a document within the page relies on.
func (s *sharing) share(other *document) {
	for _, image := range other.shared {
		s.need(image)
	}
}

func (image *sharedImage) fitsProperty() bool { return image.url.Size() <= dataurl.MaxProperty }

func (d *document) defineShared() {
	if len(d.shared) == 0 {
		return
	}
	d.head.Add(rope.Text("<style>"))
	for _, image := range d.shared {
		if !image.fitsProperty() {
			d.head.Add(rope.Text(image.ImageRule()+`url("`), image.url, rope.Text(`")}`))
			continue
		}
		d.head.Add(rope.Text(":root{"+image.Property()+`:url("`), image.url, rope.Text(`")}`+image.ImageRule()+image.Variable()+"}"))
		// :where has no weight, so the rule gives way to the page's own as the attribute would.
		d.head.Add(rope.Text(":where([" + image.Attribute() + "]){background-image:" + image.Variable() + "}"))
	}
	d.head.Add(rope.Text("</style>"))
}

// canShare reports whether a style rule can stand in for a link.
func canShare(l *link) bool {
	if l.Target == nil || l.Use != rewrite.AsImage || l.Fragment() != "" {
		return false
	}
	ref := &l.gap.Ref
	if l.gap.Kind == sanitize.CSSGap {
		// The page could set the property to a string, which image-set() would load.
		return !l.gap.InImageSet && (ref.Attribute == "" || ref.Attribute == "style")
	}
	// The page's rules do not reach into a shadow root.
	return (ref.Element == "img" && ref.Attribute == "src" || ref.Attribute == "background") && !l.gap.InTemplate
}

func (d *document) imageUses(p *mhtml.Part) int {
	if d.uses == nil {
		d.uses = map[*mhtml.Part]int{}
		for i := range d.links {
			if canShare(&d.links[i]) {
				d.uses[d.links[i].Target]++
			}
		}
	}
	return d.uses[p]
}

// isWorthSharing reports whether a document uses a link's image often enough.
func (s *single) isWorthSharing(d *document, l *link) bool {
	if !canShare(l) || !s.mayShare(d) {
		return false
	}
	size := l.Target.RawSize()
	saving := int64(d.imageUses(l.Target)-1) * size
	return size >= minShared && saving >= max(minSaving, int64(s.message.Size()/20))
}

func (s *single) mayShare(d *document) bool { return d.syntax != rewrite.SyntaxXML && !d.sharesNothing }

// fillShared refers to the page's one copy of an image. It reports false if that is too large for the place.
func (s *single) fillShared(d *document, l *link, r *resource) bool {
	if r.shared == nil {
		s.sharedCount++
		r.shared = &sharedImage{Shared: s.sharedCount, url: r.url}
	}
	image := r.shared
	attribute := l.gap.Ref.Attribute
	if !image.fitsProperty() && attribute != "src" {
		return false
	}
	d.need(image)
	switch {
	case l.gap.Kind == sanitize.CSSGap:
		d.put(l, rope.Text(image.Variable()))
	case attribute == "background":
		d.put(l, rope.Text(" "+image.Attribute()))
	default:
		d.fill(l, image.StandIn())
	}
	return true
}
