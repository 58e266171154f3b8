package mhtml

import (
	"strings"

	"github.com/relink/relink/rewrite"
)

// Link is a reference in a message, resolved and matched. Where there is no
// base, Base is empty and the URL of a relative link is its Value.
type Link struct {
	*rewrite.Ref

	Part     *Part // the part that holds the link
	Target   *Part // the part that it names, or nil
	Match    Match
	BaseFrom BaseSource

	fragment string
}

// Fragment returns the fragment, with its "#", that the link picks within its Target.
func (l *Link) Fragment() string { return l.fragment }

// Dangling reports whether the link names no part and cannot work anywhere else
// either: a cid: URL, a relative link with no base, or a load of a local file.
func (l *Link) Dangling() bool {
	if l.Target != nil || l.IsFragment() {
		return false
	}
	switch scheme := rewrite.Scheme(l.URL); scheme {
	case "cid":
		return true
	case "", "thismessage":
		return l.Role != rewrite.Other && !strings.HasPrefix(l.Value, "//")
	default:
		return l.Role == rewrite.Load && (scheme == "file" || isDrivePath(l.URL))
	}
}

// ToSelf reports whether the link leads to the page that holds it.
func (l *Link) ToSelf() bool {
	url, _ := cutFragment(l.URL)
	// Chrome gives frames the location of their page, which then matches first.
	return l.Target == l.Part || l.Role == rewrite.Hyperlink && url == l.Part.location
}

// With returns the link as it would be with another value in its place.
func (l *Link) With(value string) *Link {
	ref, link := *l.Ref, *l
	link.Ref = &ref
	if ref.Base == "" {
		ref.Base = l.Part.base.url
	}
	ref.Value, ref.URL = value, l.Part.message.resolve(ref.Base, value)
	link.match()
	if target := l.Part.message.awaitingID(value); target != nil {
		_, link.fragment = cutFragment(value)
		link.Target, link.Match = target, Exact
	}
	return &link
}

// CID returns a cid: URL that leads from the link to its Target, fragment included.
// Where the part has no Content-ID, [Message.Rewrite] adds it if the URL is used.
// It reports false where there is no Target, another part shadows its id, or it
// has none and is signed.
func (l *Link) CID() (string, bool) {
	url, _ := cutFragment(l.Value)
	id, isCID := cutCID(url)
	switch target := l.Target; {
	case target == nil:
		return "", false
	case isCID && (l.Match == Exact || unescape(id, "") == target.ContentID):
		return l.Value, true
	case target.ContentID == "" && target.sealed:
		return "", false
	case target.ContentID == "":
		return target.generatedCID() + l.fragment, true
	}
	return l.leadingBack(l.Target, byID)
}

// Location returns the real location of the link's Target, fragment included.
// It reports false where there is none, or where it would lead to another part.
func (l *Link) Location() (string, bool) {
	for p := l.Target; p != nil && p.root == l.Target; p = p.Parent {
		if isReal(p.location) {
			if url, ok := l.leadingBack(p, byLocation); ok {
				return url, true
			}
		}
	}
	return "", false
}

// shadowedLabel is a part's id or location that leads elsewhere from a scope.
type shadowedLabel struct {
	from   *scope
	holder *Part
	by     index
	role   rewrite.Role
}

// leadingBack returns a label as a URL, if that names the link's Target. A failure is
// remembered: it writes nothing, so no limit would stop a long label being tried again and again.
func (l *Link) leadingBack(holder *Part, by index) (string, bool) {
	key, shadowed := shadowedLabel{l.Part.scope, holder, by, l.Role}, &l.Part.message.shadowedLabels
	if _, known := shadowed.Load(key); known {
		return "", false
	}
	url := holder.location
	if by == byID {
		url = cidURL(holder.ContentID)
	}
	if url += l.fragment; l.With(url).Target != l.Target {
		shadowed.Store(key, true)
		return "", false
	}
	return url, true
}
