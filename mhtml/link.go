package mhtml

import (
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/rewrite"
)

// Link is a reference in a message, resolved and matched. Where there is no
// base, Base is empty and the URL of a relative link is its Value.
// A link that is [rewrite.Ref.InText] has no base and names no part.
type Link struct {
	*rewrite.Ref

	Part     *Part // the part that holds the link
	Target   *Part // the part that it names, or nil
	Match    Match
	BaseFrom BaseSource

	fragment string
}

// Link matches a reference that was found in the part.
func (p *Part) Link(ref rewrite.Ref) *Link {
	l := copyOf(Link{Ref: &ref, Part: p, BaseFrom: p.base.source})
	l.settle()
	return l
}

// copyOf returns a link that shares nothing with l, in one allocation.
func copyOf(l Link) *Link {
	both := &struct {
		link Link
		ref  rewrite.Ref
	}{ref: *l.Ref}
	both.link = Link{Ref: &both.ref, Part: l.Part, Target: l.Target, Match: l.Match, BaseFrom: l.BaseFrom, fragment: l.fragment}
	return &both.link
}

// settle completes a link whose Ref and Part are set.
func (l *Link) settle() {
	if l.InText() {
		l.BaseFrom = NoBase
		return
	}
	switch l.BaseKind {
	case rewrite.ElementBase:
		l.BaseFrom = FromBaseElement
	case rewrite.Codebase:
		l.BaseFrom = FromCodebase
	case rewrite.GivenBase:
	}
	l.match()
}

// Fragment returns the fragment, with its "#", that the link picks within its Target.
func (l *Link) Fragment() string { return l.fragment }

// Dangling reports whether the link names no part and cannot work anywhere else
// either: a cid: URL, a relative link with no base, or a load of a local file.
func (l *Link) Dangling() bool {
	if l.Target != nil || l.IsFragment() || l.InText() {
		return false
	}
	scheme := uri.Scheme(l.URL)
	switch scheme {
	case "cid":
		return true
	case "", "thismessage":
		return l.Role != rewrite.Other && !strings.HasPrefix(l.Value, "//")
	}
	return l.Role == rewrite.Load && (scheme == "file" || isDrivePath(l.URL))
}

// Remote reports whether the link names no part and leads to a web server.
func (l *Link) Remote() bool {
	scheme := uri.Scheme(l.URL)
	isWeb := uri.IsWebScheme(scheme) || strings.HasPrefix(l.URL, "//")
	return isWeb && l.Target == nil && !l.IsFragment()
}

func (l *Link) loadsPart() bool { return l.Role == rewrite.Load && l.Target != nil }

// isOutlooksOwnLoad reports whether a URL in a conditional comment is how Outlook finds a part. It must then stay.
func (l *Link) isOutlooksOwnLoad() bool {
	return l.InText() && l.Role == rewrite.Load && l.findInAggregates(l.URL).target != nil
}

// Host returns the host of the link's URL in lower case and without its port, or "".
func (l *Link) Host() string { return uri.Split(l.URL).Host() }

// ToSelf reports whether the link leads to the page that holds it.
func (l *Link) ToSelf() bool {
	url, _ := uri.CutFragment(l.URL)
	// Chrome gives frames the location of their page, which then matches first.
	return l.Target == l.Part || l.Role == rewrite.Hyperlink && url == l.Part.location
}

// With returns the link as it would be with another value in its place.
func (l *Link) With(value string) *Link {
	changed := copyOf(*l)
	changed.Value = value
	if l.InText() {
		changed.URL = value
		return changed
	}
	if changed.Base == "" {
		changed.Base = l.Part.base.url
	}
	changed.URL = l.Part.message.resolve(changed.Base, value)
	changed.match()
	if changed.Match == Exact {
		return changed
	}
	target := l.partLackingID(value)
	if target != nil {
		changed.Target = target
		changed.Match = Exact
		_, changed.fragment = uri.CutFragment(value)
	}
	return changed
}

// CID returns a cid: URL that leads from the link to its Target, fragment included.
// Where the part has no Content-ID, [Message.Rewrite] adds it if the URL is used.
// It reports false where there is no Target, another part shadows its id, or it
// has none and is signed.
func (l *Link) CID() (string, bool) {
	target := l.Target
	if target == nil {
		return "", false
	}
	url, _ := uri.CutFragment(l.Value)
	id, isCID := cutCID(url)
	switch {
	case isCID && (l.Match == Exact || uri.Unescape(id) == target.ContentID):
		return l.Value, true
	case target.ContentID != "":
		return l.urlIfNotShadowed(target, byID)
	case target.IsSigned():
		return "", false
	}
	return target.generateCIDURL() + l.fragment, true
}

// Location returns the real location of the link's Target, fragment included.
// It reports false where there is none, or where it would lead to another part.
func (l *Link) Location() (string, bool) {
	for p := l.Target; p != nil && p.root == l.Target; p = p.Parent {
		if !isReal(p.location) {
			continue
		}
		if url, ok := l.urlIfNotShadowed(p, byLocation); ok {
			return url, true
		}
	}
	return "", false
}

// shadowedAddress is a part's id or location that, seen from a scope, names another part.
type shadowedAddress struct {
	from   *scope
	holder *Part
	by     index
	role   rewrite.Role
}

// urlIfNotShadowed returns the holder's id or location as a URL, if that names the link's Target.
// A failure is remembered. It adds no output, so no limit would stop a long URL being tried for every link.
func (l *Link) urlIfNotShadowed(holder *Part, by index) (string, bool) {
	shadowed := &l.Part.message.shadowed
	key := shadowedAddress{l.Part.scope, holder, by, l.Role}
	if _, known := shadowed.Load(key); known {
		return "", false
	}
	url := holder.location
	if by == byID {
		url = CIDURL(holder.ContentID)
	}
	url += l.fragment
	if l.With(url).Target != l.Target {
		shadowed.Store(key, true)
		return "", false
	}
	return url, true
}
