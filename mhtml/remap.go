package mhtml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/unwrap"
)

// Unwrap is the [Policy] that restores hyperlinks which a gateway has wrapped. See [unwrap.URL].
func Unwrap(l *Link) (string, bool) {
	if l.Role != rewrite.Hyperlink || l.IsFragment() {
		return "", false
	}
	return unwrap.URL(l.URL)
}

// Mapping moves the URLs under Old to New. Each is a URL, or a host with an
// optional path. Old with no scheme matches http and https, and New with none
// keeps the link's.
type Mapping struct{ Old, New string }

// address is a URL split for matching. The authority has no default port.
type address struct{ scheme, authority, rest string }

func splitAddress(url string) (a address, ok bool) {
	a.scheme = rewrite.Scheme(url)
	url, ok = strings.CutPrefix(strings.TrimPrefix(url[len(a.scheme):], ":"), "//")
	end := strings.IndexAny(url+"/", "/?#")
	a.authority, a.rest = strings.TrimSuffix(url[:end], defaultPorts[a.scheme]), url[end:]
	return a, ok
}

func parsePrefix(prefix string) (address, error) {
	url := prefix
	if !strings.Contains(url, "://") {
		url = "//" + strings.TrimPrefix(url, "//")
	}
	a, ok := splitAddress(url)
	if !ok || a.authority == "" && a.scheme != "file" || strings.ContainsAny(url, "?#") {
		return a, fmt.Errorf("%q is not a host or a URL prefix without query or fragment", prefix)
	}
	a.rest = strings.TrimSuffix(a.rest, "/")
	return a, nil
}

// below returns what follows the prefix in url, where whole hosts and path segments match.
func (prefix address) below(url address) (rest string, ok bool) {
	web := url.scheme == "" || url.scheme == "http" || url.scheme == "https"
	if prefix.scheme != url.scheme && (prefix.scheme != "" || !web) || !strings.EqualFold(prefix.authority, url.authority) {
		return "", false
	}
	rest, ok = strings.CutPrefix(url.rest, prefix.rest)
	return rest, ok && (rest == "" || strings.IndexByte("/?#", rest[0]) >= 0)
}

// Map returns the [Policy] that moves links to a new host or path prefix. The
// longest prefix that matches applies, once. Where New lies below Old, a link
// that is already below New stays, so that a second run changes nothing.
func Map(mappings ...Mapping) (Policy, error) {
	type move struct{ from, to address }
	moves := make([]move, len(mappings))
	for i, m := range mappings {
		var fromErr, toErr error
		moves[i].from, fromErr = parsePrefix(m.Old)
		moves[i].to, toErr = parsePrefix(m.New)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return len(b.from.rest) - len(a.from.rest) })
	return func(l *Link) (string, bool) {
		url, ok := splitAddress(l.URL)
		if !ok || l.IsFragment() {
			return "", false
		}
		for _, m := range moves {
			rest, matches := m.from.below(url)
			if !matches {
				continue
			}
			if _, moved := m.to.below(url); moved && len(m.to.rest) > len(m.from.rest) {
				break
			}
			scheme := cmp.Or(m.to.scheme, url.scheme)
			return strings.TrimPrefix(scheme+"://", ":") + m.to.authority + m.to.rest + rest, true
		}
		return "", false
	}, nil
}
