package mhtml

import (
	"strings"

	"github.com/segmentio/asm/ascii"

	"github.com/relink/relink/rewrite"
)

// Match is the tier by which a link names its part.
type Match uint8

// The tiers, from the most certain to the least.
const (
	NoMatch    Match = iota
	Exact            // equal octets (RFC 2557 section 8.2)
	Normalized       // another spelling of the same URL or id
	Lenient          // a load for which only one part can be meant
)

// String returns "none", "exact", "normalized" or "lenient".
func (m Match) String() string { return [...]string{"none", "exact", "normalized", "lenient"}[m] }

// match sets the link's target, and hides the fictitious base that matching needs.
func (l *Link) match() {
	l.Target, l.Match, l.fragment = nil, NoMatch, ""
	if !l.IsFragment() && l.Use != rewrite.AsBase && rewrite.Scheme(l.URL) != "data" {
		l.findTarget()
	}
	if !isReal(l.Base) {
		if l.Base, l.BaseFrom = "", NoBase; l.IsRelative() {
			l.URL = l.Value
		}
	}
}

func (l *Link) findTarget() {
	m := l.Part.message
	if l.findIn(l.Part.scope, l.URL, false) || m.options.Strict {
		return
	}
	if letter := l.Part.letterBase; letter != l.Part.base && l.IsRelative() && l.Base == l.Part.base.url {
		if url := m.resolve(letter.url, l.Value); l.findIn(l.Part.scope, url, false) {
			l.URL, l.Base, l.BaseFrom = url, letter.url, letter.source
			return
		}
	}
	if l.Role == rewrite.Load && l.findLeniently() {
		l.Match = Lenient
	}
}

func cutFragment(url string) (rest, fragment string) {
	if i := strings.IndexByte(url, '#'); i >= 0 {
		return url[:i], url[i:]
	}
	return url, ""
}

// findIn tries the exact and then the normalized tier, on the aggregates from s
// outwards (RFC 2557 section 7) or else on the loose parts of the message.
func (l *Link) findIn(s *scope, whole string, loose bool) bool {
	if !loose && s.related == nil {
		return false
	}
	url, fragment := cutFragment(whole)
	strict := l.Part.message.options.Strict
	try := func(by index, key string, tier Match) bool {
		e := search(s, by, key, loose)
		if e.target == nil || loose && e.many {
			return false
		}
		if by == byID && !e.holder.cleanID && (e.holder.ContentID == key || !e.target.cleanID) {
			tier = Normalized
		}
		if strict && tier != Exact {
			return false
		}
		l.Target, l.Match, l.fragment = e.target, tier, fragment
		return true
	}
	id, isCID := cutCID(url)
	if !isCID {
		return try(byLocation, url, Exact) || !strict && (try(byNormalLocation, normalize(url), Normalized) ||
			// Browsers save some URLs in the page's charset.
			!ascii.ValidString(url) && l.Document() != nil && try(byNormalLocation, normalize(l.Document().Encode(url)), Normalized))
	}
	decoded := unescape(id, "")
	if try(byID, decoded, Exact) || try(byID, id, Normalized) || try(byID, strings.Trim(decoded, "<> "), Normalized) ||
		try(byCIDLocation, id, Normalized) || try(byCIDLocation, decoded, Normalized) {
		return true
	}
	id, fragment = id+fragment, ""
	return try(byID, id, Normalized)
}

// search returns the entry of the innermost aggregate that has one, or that of the loose parts.
func search(s *scope, by index, key string, loose bool) entry {
	for ; s != nil; s = s.outer {
		if loose == (s.related == nil) {
			if e := s.lookup(by, key); e.target != nil {
				return e
			}
		}
	}
	return entry{}
}

func (l *Link) findLeniently() bool {
	s := l.Part.scope
	if l.findIn(s, l.URL, true) {
		return true
	}
	if !l.IsRelative() {
		// Internet Explorer and Windows Mail write mhtml:ARCHIVE!URL.
		_, inner, ok := strings.Cut(l.Value, "!")
		return ok && rewrite.Scheme(l.Value) == "mhtml" && l.findIn(s, strings.TrimPrefix(inner, "x-usc:"), false)
	}
	value, fragment := cutFragment(l.Value)
	only := func(by index, key string) bool {
		e := search(s, by, key, false)
		if e.target == nil {
			e = search(s, by, key, true)
		}
		if e.target == nil || e.many || e.target == l.Part {
			return false
		}
		l.Target, l.fragment = e.target, fragment
		return true
	}
	return only(byRawLocation, value) || only(byID, value) || only(byID, unescape(value, "")) ||
		!isReal(l.Base) && !strings.HasPrefix(value, "//") && only(byFilename, baseName(value))
}
