package mhtml

import (
	"strings"
	"sync"

	"github.com/relink/relink/internal/uri"
)

// scope is a set of parts that references can name: those of one
// multipart/related, or the loose parts of a message, which lie outside any.
type scope struct {
	related *Part  // nil for the loose parts
	outer   *scope // nil for the loose parts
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
	byLowerCaseID
	indexCount
)

// entry is what a key of an index names.
type entry struct {
	holder    *Part // the first part with the key
	target    *Part // the holder's root
	ambiguous bool  // the key also names another root
}

func (p *Part) enterScope() {
	switch {
	case p.node.StartsMessage():
		p.scope = &scope{}
	case !p.Parent.isRelated():
		p.scope = p.Parent.scope
	case p == p.Parent.Children[0]:
		p.scope = &scope{related: p.Parent, outer: p.Parent.scope}
	default:
		p.scope = p.Parent.Children[0].scope
	}
	p.scope.members = append(p.scope.members, p)
}

// inAggregates looks a key up from s outwards, in each multipart/related (RFC 2557 section 7).
func (s *scope) inAggregates(by index, key string) entry {
	for ; s.related != nil; s = s.outer {
		if e := s.lookup(by, key); e.target != nil {
			return e
		}
	}
	return entry{}
}

// amongLooseParts looks a key up outside any multipart/related. Since no rule
// says that those parts can be named, a key that fits several names none.
func (s *scope) amongLooseParts(by index, key string) entry {
	for s.outer != nil {
		s = s.outer
	}
	if e := s.lookup(by, key); !e.ambiguous {
		return e
	}
	return entry{}
}

func (s *scope) lookup(by index, key string) entry {
	index := &s.indexes[by]
	index.once.Do(func() { index.entries = s.build(by) })
	return index.entries[key]
}

func (s *scope) build(by index) (entries map[string]entry) {
	for _, p := range s.members {
		if p.node.StartsMessage() && !p.IsLeaf() {
			continue // A message's own location is its base, and names no part.
		}
		for _, key := range p.keys(by) {
			if key == "" {
				continue
			}
			if entries == nil {
				entries = make(map[string]entry, len(s.members))
			}
			e, taken := entries[key]
			if !taken {
				e = entry{holder: p, target: p.root}
			}
			if e.target != p.root {
				e.ambiguous = true
			}
			entries[key] = e
		}
	}
	return entries
}

// keys returns what a part goes by in an index. Empty keys do not count.
func (p *Part) keys(by index) [2]string {
	id, isCID := cutCID(p.location)
	switch {
	case by == byID && p.root != p && (p.location != "" || p.ContentID != ""):
		return [2]string{p.ContentID, p.root.ContentID} // A rewrite names a multipart by its root's id.
	case by == byID:
		return [2]string{p.ContentID}
	case by == byLowerCaseID:
		return [2]string{strings.ToLower(p.ContentID)}
	case by == byFilename:
		path, _, _ := strings.Cut(p.rawLocation, "?")
		return [2]string{baseName(p.Filename()), baseName(path)}
	case by == byCIDLocation && isCID:
		return [2]string{id, uri.Unescape(id)}
	case isCID || p.location == "":
	case by == byLocation:
		return [2]string{p.location}
	case by == byNormalLocation:
		return [2]string{normalize(p.location)}
	case by == byRawLocation && uri.Scheme(p.rawLocation) == "":
		return [2]string{p.rawLocation}
	}
	return [2]string{}
}

// repeats reports whether an earlier part of the scope has p's key.
func (s *scope) repeats(by index, key string, p *Part) bool {
	first := s.lookup(by, key)
	return first.ambiguous && first.target != p.root
}
