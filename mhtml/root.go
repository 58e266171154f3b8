package mhtml

import (
	"slices"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

// Root returns the part that a reader sees first in p: the root of a
// multipart/related, the best of some alternatives, or the first page of any
// other multipart. A leaf and a forwarded message are their own root.
func (p *Part) Root() *Part { return p.root }

func (p *Part) findRoot() *Part {
	switch {
	case p.IsLeaf() || p.IsMessage():
		return p
	case p.isRelated():
		return p.relatedRoot()
	case p.MediaType == "multipart/alternative":
		return p.bestAlternative()
	}
	for _, child := range p.Children {
		if child.root.IsHTML() && !child.root.IsAttachment() {
			return child.root
		}
	}
	return p.Children[0].root
}

// relatedRoot is RFC 2387 section 3.2.
func (p *Part) relatedRoot() *Part {
	start, _ := header.ID(p.Param("start"))
	named := slices.IndexFunc(p.Children, func(child *Part) bool {
		return start != "" && (child.ContentID == start || child.root.ContentID == start)
	})
	root := p.Children[max(named, 0)].root
	if root.hasGenericType() && root.DetectType() == "text/html" {
		root.MediaType = "text/html"
		root.hasType = true
		root.note(WrongMediaType)
	}
	if named >= 0 || p.message.options.Strict || root.IsHTML() || strings.HasSuffix(root.MediaType, "/xml") {
		return root
	}
	for _, child := range p.Children { // Some mailers put the pictures first.
		if child.root.IsHTML() {
			return child.root
		}
	}
	return root
}

// bestAlternative prefers later parts (RFC 2046 section 5.1.4), but only those that show something.
func (p *Part) bestAlternative() *Part {
	var best *Part
	bestRank := -1
	for _, child := range slices.Backward(p.Children) {
		rank := child.root.alternativeRank()
		if rank > bestRank && !child.root.isBlank() {
			best = child.root
			bestRank = rank
		}
	}
	if best == nil {
		return p.Children[len(p.Children)-1].root
	}
	return best
}

func (p *Part) alternativeRank() int {
	switch {
	case p.IsHTML():
		return 2
	case p.MediaType == "text/plain":
		return 1
	}
	return 0
}

func (p *Part) isBlank() bool {
	blank, _ := p.node.IsBlank() // The message keeps the error.
	return blank
}
