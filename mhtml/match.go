package mhtml

import (
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/internal/uri"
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

// found is the result of a search for a link's part. Its zero value is no match.
type found struct {
	target   *Part
	tier     Match
	fragment string
}

// match sets the link's target, and hides the fictitious base that matching needs.
func (l *Link) match() {
	var f found
	if !l.IsFragment() && l.Use != rewrite.AsBase && uri.Scheme(l.URL) != "data" {
		f = l.findTarget()
	}
	l.Target = f.target
	l.Match = f.tier
	l.fragment = f.fragment
	switch {
	case !isReal(l.Base):
		l.dropBase()
	case l.Target == nil && l.Role != rewrite.Load && l.IsRelative() && isOfficeFolder(l.Base):
		l.leaveOfficeFolder()
	}
}

// isOfficeFolder reports whether a URL lies in a folder such as file:///C:/AB12CD34/.
// Word, Excel and PowerPoint invent one for each archive, and it exists nowhere.
func isOfficeFolder(url string) bool {
	const drive, nameLength = "file:///c:/", 8
	if !ascii.HasPrefixFold(url, drive) {
		return false
	}
	name, _, isFolder := strings.Cut(url[len(drive):], "/")
	return isFolder && len(name) == nameLength && strings.Trim(name, "0123456789ABCDEFabcdef") == ""
}

// leaveOfficeFolder makes a link lead to a neighbour of the archive, wherever that is kept.
func (l *Link) leaveOfficeFolder() {
	l.dropBase()
	options := &l.Part.message.options
	if options.Base != "" {
		l.URL = rewrite.Resolve(options.Base, l.Value)
		l.Base = options.Base
		l.BaseFrom = FromCaller
	}
}

func (l *Link) dropBase() {
	l.Base = ""
	l.BaseFrom = NoBase
	if l.IsRelative() {
		l.URL = l.Value
	}
}

func (l *Link) findTarget() found {
	f := l.findInAggregates(l.URL)
	if f.target != nil || l.Part.message.options.Strict {
		return f
	}
	f = l.findUnderStrictBase()
	if f.target != nil || l.Role != rewrite.Load {
		return f
	}
	f = l.findLeniently()
	if f.target == nil {
		return found{}
	}
	f.tier = Lenient
	return f
}

// findUnderStrictBase serves senders who kept to the letter of RFC 2557. On success the link takes that base.
func (l *Link) findUnderStrictBase() found {
	p := l.Part
	if p.strictBase == p.base || !l.IsRelative() || l.Base != p.base.url {
		return found{}
	}
	url := p.message.resolve(p.strictBase.url, l.Value)
	f := l.findInAggregates(url)
	if f.target != nil {
		l.URL = url
		l.Base = p.strictBase.url
		l.BaseFrom = p.strictBase.source
	}
	return f
}

// search is where a link's part is looked for: in the aggregates or among the loose parts.
type search func(s *scope, by index, key string) entry

func (l *Link) findInAggregates(url string) found {
	if !l.Part.InAggregate() {
		return found{}
	}
	f := l.find((*scope).inAggregates, url)
	if l.Part.message.options.Strict && f.tier != Exact {
		return found{}
	}
	return f
}

// find tries the exact and then the normalized tier.
func (l *Link) find(in search, url string) found {
	url, fragment := uri.CutFragment(url)
	if id, isCID := cutCID(url); isCID {
		return l.findByID(in, id, fragment)
	}
	s := l.Part.scope
	if e := in(s, byLocation, url); e.target != nil {
		return found{e.target, Exact, fragment}
	}
	e := in(s, byNormalLocation, normalize(url))
	if e.target == nil && !ascii.Valid(url) && l.Document() != nil {
		// Browsers save some URLs in the page's charset.
		if encoded, ok := charset.Lookup(l.Document().Charset).Encode(url); ok {
			e = in(s, byNormalLocation, normalize(encoded))
		}
	}
	if e.target == nil {
		return found{}
	}
	return found{e.target, Normalized, fragment}
}

func (l *Link) findByID(in search, id, fragment string) found {
	s := l.Part.scope
	decoded := uri.Unescape(id)
	if e := in(s, byID, decoded); e.target != nil {
		return found{e.target, e.tierOfID(decoded), fragment}
	}
	for _, spelling := range []struct {
		by            index
		key, fragment string
	}{
		{byID, id, fragment},
		{byID, strings.Trim(decoded, "<> "), fragment},
		{byCIDLocation, id, fragment},
		{byCIDLocation, decoded, fragment},
		{byID, id + fragment, ""}, // The "#" is part of the id.
	} {
		if e := in(s, spelling.by, spelling.key); e.target != nil {
			return found{e.target, Normalized, spelling.fragment}
		}
	}
	return found{}
}

// tierOfID is Exact only where the Content-ID that matched is well formed.
func (e entry) tierOfID(id string) Match {
	matchedRoot := e.holder.ContentID != id
	if e.holder.wellFormedID || matchedRoot && e.target.wellFormedID {
		return Exact
	}
	return Normalized
}

func (l *Link) findLeniently() found {
	if f := l.find((*scope).amongLooseParts, l.URL); f.target != nil {
		return f
	}
	if l.IsRelative() {
		return l.findByValue()
	}
	url, fragment := uri.CutFragment(l.URL)
	if id, isCID := cutCID(url); isCID { // Some gateways change the case of one side.
		target := l.onlyPart(byLowerCaseID, strings.ToLower(uri.Unescape(id)))
		return found{target: target, fragment: fragment}
	}
	// Internet Explorer and Windows Mail write mhtml:ARCHIVE!URL.
	_, inner, ok := strings.Cut(l.Value, "!")
	if ok && uri.Scheme(l.Value) == "mhtml" {
		return l.findInAggregates(strings.TrimPrefix(inner, "x-usc:"))
	}
	return found{}
}

// findByValue compares a relative link, as it is written, with what the parts go by.
func (l *Link) findByValue() found {
	value, fragment := uri.CutFragment(l.Value)
	target := l.onlyPart(byRawLocation, value)
	if target == nil {
		target = l.onlyPart(byID, value)
	}
	if target == nil {
		target = l.onlyPart(byID, uri.Unescape(value))
	}
	if target == nil && !isReal(l.Base) && !strings.HasPrefix(value, "//") {
		target = l.onlyPart(byFilename, baseName(value))
	}
	return found{target: target, fragment: fragment}
}

// onlyPart returns the one other part that a key can mean, or nil.
func (l *Link) onlyPart(by index, key string) *Part {
	e := l.Part.scope.inAggregates(by, key)
	if e.target == nil {
		e = l.Part.scope.amongLooseParts(by, key)
	}
	if e.ambiguous || e.target == l.Part {
		return nil
	}
	return e.target
}
