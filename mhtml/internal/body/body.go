// Package body decides what a reader of a message is shown, and in which order.
package body

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
)

// Kind is how a part is shown.
type Kind uint8

// The ways to show a part.
const (
	HTML Kind = iota
	Text
	Image   // unless a page shows it already
	Heading // the headers of a forwarded message, whose body follows
)

// Item is a part that is shown.
type Item struct {
	Part *mhtml.Part
	Kind Kind
}

// Layout divides a message's content.
type Layout struct {
	Items []Item
	// Others are the parts that are shown only if a page refers to them. It leaves
	// out alternatives that say the same as the chosen one.
	Others []*mhtml.Part
}

// Of returns the layout of a message.
func Of(m *mhtml.Message) *Layout {
	layout := &Layout{}
	layout.show(m.Top(), false)
	return layout
}

// show lays out a part. One that is chosen is shown whatever its disposition.
func (l *Layout) show(p *mhtml.Part, chosen bool) {
	switch {
	case p.IsLeaf():
		l.showLeaf(p, chosen)
	case p.IsMessage() && p.IsAttachment():
		l.Others = append(l.Others, p)
	case p.IsMessage():
		l.Items = append(l.Items, Item{p.Children[0], Heading})
		l.show(p.Children[0], false)
	default:
		l.showMultipart(p)
	}
}

func (l *Layout) showMultipart(p *mhtml.Part) {
	main := p.Main()
	for _, child := range p.Children {
		switch p.MediaType {
		case "multipart/alternative":
			if child == main {
				l.show(child, true)
			} else {
				l.setAside(child, true)
			}
		case "multipart/related":
			// Nothing can refer to a part with no label, so its sender meant it to follow.
			if child == main || child.ContentID == "" && child.Header("Content-Location") == "" && !child.IsAttachment() {
				l.show(child, child == main)
			} else {
				l.setAside(child, false)
			}
		case "multipart/encrypted":
			l.setAside(child, false)
		default:
			l.show(child, false)
		}
	}
}

func (l *Layout) setAside(p *mhtml.Part, alternative bool) {
	switch {
	case !p.IsLeaf() && !p.IsMessage():
		for _, child := range p.Children {
			l.setAside(child, alternative)
		}
	case !alternative || !isProse(p) || p.IsAttachment():
		l.Others = append(l.Others, p)
	}
}

func isProse(p *mhtml.Part) bool {
	switch p.MediaType {
	case "text/plain", "text/enriched", "text/richtext", "text/x-amp-html", "text/watch-html":
		return true
	}
	return p.IsHTML()
}

func (l *Layout) showLeaf(p *mhtml.Part, chosen bool) {
	if !chosen && p.IsAttachment() {
		l.Others = append(l.Others, p)
		return
	}
	switch mediaType := p.DetectType(); {
	case p.IsHTML() && mediaType == p.MediaType:
		l.Items = append(l.Items, Item{p, HTML})
	case mediatype.IsRaster(mediaType):
		l.Items = append(l.Items, Item{p, Image})
	case strings.HasPrefix(p.MediaType, "text/") || strings.HasPrefix(p.MediaType, "multipart/") ||
		strings.HasPrefix(p.MediaType, "message/") && !p.IsMessage() && p.MediaType != "message/partial":
		l.Items = append(l.Items, Item{p, Text})
	default:
		l.Others = append(l.Others, p)
	}
}

// Filename returns a name to save a part under, with no folder in it.
func Filename(p *mhtml.Part) string {
	name := p.Filename()
	if name == "" && !strings.HasPrefix(strings.ToLower(p.Header("Content-Location")), "cid:") {
		name, _, _ = strings.Cut(p.Header("Content-Location"), "?")
		name, _, _ = strings.Cut(name, "#")
		if name = strings.TrimRight(name, "/"); strings.Contains(name, "%") {
			if decoded, err := url.PathUnescape(name); err == nil {
				name = strings.ToValidUTF8(decoded, "_")
			}
		}
	}
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	if name = strings.Trim(name, ". "); name != "" {
		return name
	}
	name = "part-" + p.Section()
	if extensions := mediatype.Extensions(p.DetectType()); extensions != nil {
		name += extensions[0]
	}
	return name
}
