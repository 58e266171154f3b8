package convert

import (
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// markup is what the cleaner learns about a page, for the steps that need its links matched.
type markup struct {
	headAt        int
	sawContent    bool
	isOwn         bool // the page is its part, and not one made up around other parts
	unsafeDoctype bool
	isFrameset    bool
	templated     map[int]bool // the links within a <template>, by offset
	images        []imageTag
	sheets        map[int]sheetTag // by the offset of the URL
	srcdocs       []srcdoc
	anchors       []int // where the attributes of each <a> and <area> begin
}

// attributesAt returns where the attributes begin of the <a> or <area> that holds a link.
func (m *markup) attributesAt(l *mhtml.Link) int {
	i, found := slices.BinarySearch(m.anchors, l.Whole.Start)
	if !found {
		i--
	}
	return m.anchors[i]
}

type sheetTag struct {
	span  rewrite.Span
	media string
}

type srcdoc struct {
	attribute rewrite.Span
	html      []byte
	base      string
}
