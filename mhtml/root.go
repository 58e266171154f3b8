package mhtml

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

// Root returns the part that a reader sees first in p: the root of a
// multipart/related, the best of some alternatives, or the first page of any
// other multipart. A leaf and a forwarded message are their own root.
func (p *Part) Root() *Part {
	if p.root == nil {
		return p
	}
	return p.root
}

// Main returns the child that leads to [Part.Root], or nil if p is its own root.
func (p *Part) Main() *Part {
	if p.root == p {
		return nil
	}
	child := p.root
	for child.Parent != p {
		child = child.Parent
	}
	return child
}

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
	first := p.Children[0]
	start, _ := header.ID(p.Param("start"))
	named := slices.IndexFunc(p.Children, func(child *Part) bool {
		return start != "" && (child.ContentID == start || child.root.ContentID == start)
	})
	if named >= 0 {
		first = p.Children[named]
	}
	root := first.root
	if root.hasGenericType() && root.DetectType() == "text/html" {
		root.MediaType, root.typed = "text/html", true
		root.note(WrongMediaType, true)
	}
	if named >= 0 || p.message.options.Strict || root.IsHTML() || strings.HasSuffix(root.MediaType, "/xml") {
		return root
	}
	for _, child := range p.Children {
		if child.root.IsHTML() {
			return child.root
		}
	}
	return root
}

// bestAlternative prefers later parts (RFC 2046 section 5.1.4), but only those that show something.
func (p *Part) bestAlternative() *Part {
	best, bestRank := p, -1
	for _, child := range p.Children {
		rank := 0
		switch root := child.root; {
		case len(bytes.TrimSpace(root.RawBody())) == 0:
		case root.IsHTML():
			rank = 3
		case root.MediaType == "text/plain":
			rank = 2
		default:
			rank = 1
		}
		if rank >= bestRank {
			best, bestRank = child.root, rank
		}
	}
	return best
}
