package render

import (
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// countDangling counts what [mhtml.Message.Links] finds. Most mail has links only
// in its bodies, which then need no second scan. Of a message that is fetched on
// demand, only the bodies count.
func (r *renderer) countDangling() {
	var urls []string
	parts := r.message.Parts()
	isInMemory := !slices.ContainsFunc(parts, func(p *mhtml.Part) bool { return !p.InMemory() })
	if isInMemory && slices.ContainsFunc(parts, r.mayHoldOtherLinks) {
		links, err := r.message.Links()
		r.fail(err)
		for _, l := range links {
			if l.Dangling() {
				urls = append(urls, l.Value)
			}
		}
	} else {
		for _, p := range parts {
			urls = appendDangling(urls, p, r.scanned[p])
		}
	}
	r.page.Dangling = len(urls)
	slices.Sort(urls)
	r.page.DanglingURLs = slices.Compact(urls)
}

// mayHoldOtherLinks reports whether a part is a document that has not been scanned as a body.
func (r *renderer) mayHoldOtherLinks(p *mhtml.Part) bool {
	if r.scanned[p] != nil {
		return false
	}
	_, isDocument := p.Syntax(nil)
	isLooseFile := p.IsAttachment() && p.ContentID == "" && !p.InAggregate() // No link leads to it.
	isSheet := r.displayed[p] && r.files[fileKey{part: p}] == nil            // whatever its label
	return isSheet || isDocument && !isLooseFile
}

func appendDangling(urls []string, p *mhtml.Part, source *rewrite.Document) []string {
	if source == nil {
		return urls
	}
	for i := range source.Refs {
		ref := &source.Refs[i]
		_, isWeb := sanitize.WebURL(ref.URL) // Most are, and need no matching.
		if !isWeb && p.Link(*ref).Dangling() {
			urls = append(urls, ref.Value)
		}
	}
	return urls
}
