package convert

import (
	"cmp"
	"html"

	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/rope"
)

func (s *single) hyperlink(d *document, l *link) error {
	location, _ := l.Location()
	isRefresh := l.Element == "meta"
	switch {
	case isWeb(location) && (!isRefresh || s.AllowRemote):
		s.linkOutside(d, l, location)
		return s.account.Spend(int64(len(location)))
	case isRefresh:
	case l.Element != "a" && l.Element != "area" || !d.isHTML():
		d.fill(l, "#")
	case d.imageUses(l.Target) > 0: // The page shows it, and a link would hold it a second time.
	case !l.Target.IsHTML() || l.Target.IsAttachment():
		return s.linkToDownload(d, l)
	case s.inURLs > 0 || s.isFrameset || s.root == nil:
		return s.linkWithinFrame(d, l)
	default:
		s.linkWithinFile(d, l)
	}
	return nil
}

func (s *single) linkToDownload(d *document, l *link) error {
	url, err := s.download(l.Target)
	d.put(l, rope.Text(` download="`+html.EscapeString(content.Filename(l.Target))+`"`))
	d.fillWithData(l, url)
	return err
}

// linkWithinFile points at the anchor that shows a page. Browsers refuse to go to a data: URL.
func (s *single) linkWithinFile(d *document, l *link) {
	anchor := "#" + pageID(l.Target)
	if l.Target == s.root {
		anchor = cmp.Or(l.Fragment(), "#")
	} else if !s.linked[l.Target] && !s.sheetPages[l.Target] {
		s.linked[l.Target] = true
		s.toAppend = append(s.toAppend, l)
	}
	d.put(l, rope.Text(` target="_top"`)) // Of two attributes with one name the first counts.
	d.fill(l, anchor)
}

// linkWithinFrame is for a frame, which can go to a data: URL but cannot reach its neighbours.
func (s *single) linkWithinFrame(d *document, l *link) error {
	r, err := s.resourceFor(l, standalone)
	if r == nil || err != nil {
		d.fill(l, "#")
		return err
	}
	if err := s.makeURL(r); err != nil {
		return err
	}
	d.fillWithData(l, r.url)
	return nil
}

const linkedPageStyle = `<style>.relink-page{display:none}` +
	`.relink-page:target{display:block;position:fixed;inset:0;width:100%;height:100%;border:0;background:#fff;z-index:2147483647}</style>`

// addLinkedPages adds the pages that hyperlinks lead to, each hidden until its anchor is the target.
func (s *single) addLinkedPages(page *document) error {
	if len(s.toAppend) > 0 {
		page.head.Add(rope.Text(linkedPageStyle))
	}
	for len(s.toAppend) > 0 { // Each page can add more.
		l := s.toAppend[0]
		s.toAppend = s.toAppend[1:]
		r, err := s.resourceFor(l, inSrcdoc)
		if err != nil {
			return err
		}
		if r == nil || r.document == nil {
			continue
		}
		srcdoc, err := s.escape(&r.document.whole, asAttribute)
		if err != nil {
			return err
		}
		s.loaded[l.Target] = true
		opening := `<iframe class="relink-page" id="` + pageID(l.Target) + `" srcdoc="`
		page.tail.Add(rope.Text(opening), rope.Of(srcdoc), rope.Text(`"></iframe>`+"\n"))
	}
	return nil
}
