package mhtml

import (
	"strings"
	"sync"

	"github.com/relink/relink/rewrite"
)

// scope is a set of parts that references can name: those of one
// multipart/related, or those of a message that lie outside any.
type scope struct {
	related *Part  // nil for the loose parts of a message
	outer   *scope // nil for the loose parts of a message
	members []*Part

	indexes [indexCount]struct {
		once    sync.Once
		entries map[string]entry
	}
}

// index is a way to look up the parts of a scope. Each is built when first asked for.
type index uint8

const (
	byID index = iota
	byLocation
	byNormalLocation
	byCIDLocation
	byRawLocation
	byFilename
	indexCount
)

type entry struct {
	holder *Part // the first part with the label
	target *Part // the holder's root
	many   bool
}

func (p *Part) enterScope() {
	switch {
	case p.startsMessage():
		p.scope = &scope{}
	case !p.Parent.isRelated():
		p.scope = p.Parent.scope
	case p.number == 1:
		p.scope = &scope{related: p.Parent, outer: p.Parent.scope}
	default:
		p.scope = p.Parent.Children[0].scope
	}
	p.scope.members = append(p.scope.members, p)
}

func (s *scope) lookup(by index, key string) entry {
	index := &s.indexes[by]
	index.once.Do(func() { index.entries = s.build(by) })
	return index.entries[key]
}

func (s *scope) build(by index) (entries map[string]entry) {
	for _, p := range s.members {
		if p.startsMessage() && !p.IsLeaf() {
			continue // A message's own location is its base, and labels no part.
		}
		for _, key := range p.keys(by) {
			if key == "" {
				continue
			}
			if entries == nil {
				entries = make(map[string]entry, len(s.members))
			}
			if e, taken := entries[key]; !taken {
				entries[key] = entry{holder: p, target: p.root}
			} else if e.target != p.root {
				e.many = true
				entries[key] = e
			}
		}
	}
	return entries
}

func (p *Part) keys(by index) (keys [2]string) {
	id, isCID := cutCID(p.location)
	switch {
	case by == byID:
		if keys[0] = p.ContentID; p.root != p && (p.location != "" || p.ContentID != "") {
			keys[1] = p.root.ContentID // A rewrite puts the root's id in place of the multipart's label.
		}
	case by == byFilename:
		path, _, _ := strings.Cut(p.rawLocation, "?")
		keys = [2]string{baseName(p.Filename()), baseName(path)}
	case by == byCIDLocation && isCID:
		keys = [2]string{id, unescape(id, "")}
	case isCID || p.location == "":
	case by == byLocation:
		keys[0] = p.location
	case by == byNormalLocation:
		keys[0] = normalize(p.location)
	case by == byRawLocation && rewrite.Scheme(p.rawLocation) == "":
		keys[0] = p.rawLocation
	}
	return keys
}

// repeats reports whether an earlier part of the scope has p's label.
func (s *scope) repeats(by index, label string, p *Part) bool {
	first := s.lookup(by, label)
	return first.many && first.target != p.root
}
