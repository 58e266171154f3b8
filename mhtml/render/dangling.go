package render

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// Page.Dangling counts what [mhtml.Message.Links] would find, without scanning the bodies a second time.

// countDangling counts among all the references of a part, whether or not the page keeps them.
func (r *renderer) countDangling(p *mhtml.Part, refs []rewrite.Ref) {
	if r.counted[p] {
		return
	}
	r.counted[p] = true
	for i := range refs {
		if _, isWeb := sanitize.WebURL(refs[i].URL); isWeb {
			continue // Most are, and need no matching.
		}
		l := p.Link(refs[i])
		if !l.Dangling() {
			continue
		}
		r.page.Dangling++
		if !r.dangling[l.Value] {
			r.dangling[l.Value] = true
			r.page.DanglingURLs = append(r.page.DanglingURLs, l.Value)
		}
	}
}

// scanForDangling counts in a part that is no body. From is the link that leads to it, or nil.
func (r *renderer) scanForDangling(p *mhtml.Part, from *mhtml.Link) {
	if r.counted[p] {
		return
	}
	document, err := p.Scan(&mhtml.ScanOptions{From: from})
	r.fail(err)
	if document != nil {
		r.countDangling(p, document.Refs)
	}
}

// countDanglingElsewhere counts in the documents that the page does not show. It fetches none for that.
func (r *renderer) countDanglingElsewhere() {
	for _, p := range r.message.Parts() {
		_, holdsLinks := p.Syntax(nil)
		if holdsLinks && !r.counted[p] && p.InMemory() && !p.IsAttachment() && r.err == nil {
			r.scanForDangling(p, nil)
		}
	}
}
