package convert

import (
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/rewrite/sanitize"
)

func (l *link) isCandidate() bool { return l.gap.Kind == sanitize.CandidateGap }

// isImageSource reports whether a link is the src of an <img>, or a candidate that could replace it.
func (l *link) isImageSource() bool {
	return l.isCandidate() || l.gap.Ref.Element == "img" && l.gap.Ref.Attribute == "src"
}

func (l *link) isSaved() bool { return l.Target != nil || uri.Scheme(l.URL) == "data" }

// tag tells apart the tags of a document.
func (l *link) tag() int { return l.gap.Span.Start }

// continuesSrcset reports whether a link is a candidate of the same tag as the one before it.
func (d *document) continuesSrcset(i int) bool {
	return i < len(d.links) && d.links[i].isCandidate() && d.links[i].tag() == d.links[i-1].tag()
}

// chooseImages keeps a browser from picking a candidate that was not saved where another one was.
func (d *document) chooseImages() {
	var image []*link // the sources of one <img> or <picture>
	for i := range d.links {
		l := &d.links[i]
		if !l.isImageSource() {
			continue
		}
		if len(image) > 0 && !sameImage(image[0], l) {
			chooseAmong(image)
			image = image[:0]
		}
		image = append(image, l)
	}
	chooseAmong(image)
}

func sameImage(a, b *link) bool {
	return a.tag() == b.tag() || a.gap.Picture != 0 && a.gap.Picture == b.gap.Picture
}

func chooseAmong(sources []*link) {
	var saved *link // a later one is nearer the <img>
	for _, l := range sources {
		if l.Target != nil || saved == nil && l.isSaved() {
			saved = l
		}
	}
	if saved == nil {
		return
	}
	tagWithCandidate := -1
	for _, l := range sources {
		if l.isCandidate() && l.isSaved() {
			tagWithCandidate = l.tag()
		}
	}
	for _, l := range sources {
		switch {
		case l.isSaved():
		case l.isCandidate() || l.tag() == tagWithCandidate:
			l.isOmitted = true
		default:
			l.Link = saved.Link
		}
	}
}
