package mhtml

import "github.com/relink/relink/rewrite"

// Policy decides what stands in a link's place. It returns false to leave the
// link alone. The URL that it returns is escaped for its place afterwards.
type Policy func(*Link) (url string, ok bool)

// ToCID is the [Policy] for mail clients: a link that names a part becomes that
// part's cid: URL, and any other relative link becomes absolute. Form targets,
// metadata and a page's links to itself stay URLs.
func ToCID(l *Link) (string, bool) {
	if l.Target == nil || l.Role == rewrite.Other || l.ToSelf() {
		return absolute(l)
	}
	if url, ok := l.CID(); ok {
		return url, true
	}
	return l.Location()
}

// ToAbsolute is the [Policy] for the web: a link that names a part becomes that
// part's real location, or its cid: URL where it has none. Any other relative
// link becomes absolute.
func ToAbsolute(l *Link) (string, bool) {
	if url, ok := l.Location(); ok {
		return url, true
	}
	return ToCID(l)
}

func absolute(l *Link) (string, bool) { return rewrite.Absolute(*l.Ref) }

// SpareParts returns a policy that leaves alone each load that names a part, and
// otherwise asks the given one. With it, [Map] cannot cut a page off from its own images.
func SpareParts(policy Policy) Policy {
	return func(l *Link) (string, bool) {
		if l.loadsPart() {
			return "", false
		}
		return policy(l)
	}
}

// Compose returns a policy that applies each of the given ones in turn. Each
// sees the link as the one before left it, resolved and matched again.
func Compose(policies ...Policy) Policy {
	if len(policies) == 1 {
		return policies[0]
	}
	return func(l *Link) (string, bool) {
		changed := false
		for _, policy := range policies {
			url, ok := ask(policy, l)
			if ok {
				l = l.With(url)
				changed = true
			}
		}
		return l.Value, changed
	}
}
