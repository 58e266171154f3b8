package convert

import (
	"cmp"
	"html"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/body"
)

func (s *single) hyperlink(d *document, l *mhtml.Link) error {
	location, _ := l.Location()
	switch {
	case isWeb(location) && (l.Element != "meta" || s.AllowRemote):
		d.setURL(l, location)
		return s.spend(int64(len(location)))
	case l.Element == "meta":
		d.replace(l.Whole, piece{})
	case l.Element != "a" && l.Element != "area" || !d.isHTML():
		d.setURL(l, "#")
	case d.imageUses(l.Target) > 0: // The page shows it, and a link would hold it a second time.
		d.replace(l.Whole, literal(" "))
	case !l.Target.IsHTML():
		return s.download(d, l)
	case s.opaque > 0 || s.first.markup.isFrameset:
		return s.linkWithinFrame(d, l)
	default:
		s.linkWithinFile(d, l)
	}
	return nil
}

func (s *single) download(d *document, l *mhtml.Link) error {
	attributes, known := s.downloads[l.Target]
	if !known {
		url, err := s.address(l.Target)
		if err != nil {
			return err
		}
		attributes = join(literal(`download="`+html.EscapeString(body.Filename(l.Target))+`" href="`), literal(url), literal(`"`))
		s.downloads[l.Target] = attributes
	}
	d.replace(l.Whole, attributes)
	return nil
}

// linkWithinFile points at the anchor that shows a page. Browsers refuse to go to a data: URL.
func (s *single) linkWithinFile(d *document, l *mhtml.Link) {
	anchor := "#" + pageID(l.Target)
	if l.Target == s.first.Part {
		anchor = cmp.Or(l.Fragment(), "#")
	} else if !s.linked[l.Target] && !s.sheetTabs[l.Target] {
		s.linked[l.Target], s.toAppend = true, append(s.toAppend, l)
	}
	d.replace(l.Whole, piece{})
	// Of two attributes with one name the first counts, so these go first.
	d.insert(d.markup.attributesAt(l), `target="_top" href="`+html.EscapeString(anchor)+`" `)
}

// linkWithinFrame is for a frameset, where a frame can go to a data: URL but cannot reach its neighbours.
func (s *single) linkWithinFrame(d *document, l *mhtml.Link) error {
	r, err := s.build(l.Target, l, asURL)
	if r == nil || r.plain || err != nil {
		d.setURL(l, "#")
		return err
	}
	d.setURL(l, r.text.text+l.Fragment())
	return s.spend(int64(len(r.text.text)))
}

const linkedPageStyle = `<style>.relink-page{display:none}` +
	`.relink-page:target{display:block;position:fixed;inset:0;width:100%;height:100%;border:0;background:#fff;z-index:2147483647}</style>`

// addLinkedPages adds the pages that hyperlinks lead to, each hidden until its anchor is the target.
func (s *single) addLinkedPages(page *document) error {
	if len(s.toAppend) > 0 {
		page.head.add(literal(linkedPageStyle))
	}
	for ; len(s.toAppend) > 0; s.toAppend = s.toAppend[1:] { // Each page can add more.
		l := s.toAppend[0]
		r, err := s.build(l.Target, l, asSrcdoc)
		if err != nil {
			return err
		}
		if r != nil && !r.plain {
			page.tail.add(literal(`<iframe class="relink-page" id="`+pageID(l.Target)+`" `), r.text, literal("></iframe>\n"))
		}
	}
	return nil
}
