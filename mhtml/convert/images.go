package convert

import (
	"html"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// imageTag is an <img>, or a <source> in a <picture>.
type imageTag struct {
	firstLink, endLink int
	picture            int
	isSource           bool
	srcset             rewrite.Span // the attribute
}

func (c *cleaner) image(t *rewrite.Token) {
	srcset := t.Attr("srcset")
	if srcset == nil && c.picture == 0 {
		return
	}
	tag := imageTag{firstLink: c.refs, endLink: c.refs + len(t.Refs), picture: c.picture, isSource: t.Name == "source"}
	if srcset != nil {
		tag.srcset = rewrite.Span{Start: srcset.Start, End: srcset.End}
	}
	c.document.markup.images = append(c.document.markup.images, tag)
}

func isSaved(l *mhtml.Link) bool { return l.Target != nil || rewrite.Scheme(l.URL) == "data" }

// chooseImages keeps a browser from picking a candidate that was not saved where another one was.
func (c *converter) chooseImages(d *document) {
	for tags := d.markup.images; len(tags) > 0; {
		n := 1
		for n < len(tags) && tags[0].picture != 0 && tags[n].picture == tags[0].picture {
			n++
		}
		chooseAmong(d, tags[:n])
		tags = tags[n:]
	}
}

func isCandidate(l *mhtml.Link) bool { return l.Attribute == "srcset" || l.Attribute == "src" }

func chooseAmong(d *document, tags []imageTag) {
	var saved *mhtml.Link // a later one is nearer the <img>
	for _, tag := range tags {
		for i := tag.firstLink; i < tag.endLink; i++ {
			if l := &d.Links[i]; isCandidate(l) && isSaved(l) && (saved == nil || l.Target != nil) {
				saved = l
			}
		}
	}
	if saved == nil {
		return
	}
	for _, tag := range tags {
		links, kept := d.Links[tag.firstLink:tag.endLink], 0
		for i := range links {
			switch l := &links[i]; {
			case l.Attribute != "srcset":
			case isSaved(l):
				kept++
			default:
				d.replace(l.Whole, piece{})
			}
		}
		if kept == 0 && tag.srcset.End > 0 {
			d.replace(tag.srcset, literal(" "))
		}
		for i := range links {
			switch l := &links[i]; {
			case l.Attribute != "src" || isSaved(l) || tag.isSource:
			case kept > 0:
				d.replace(l.Whole, literal(" "))
			case saved.Target != nil:
				l.Target = saved.Target
			default:
				d.replace(l.Whole, literal(`src="`+html.EscapeString(saved.Value)+`"`))
			}
		}
	}
}
