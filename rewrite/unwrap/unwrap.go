// Package unwrap restores links that mail gateways have wrapped: Microsoft Safe
// Links, Proofpoint, Barracuda, Cisco, Trend Micro, Sophos, Check Point, Symantec
// and Google redirects. It only decodes: nothing is fetched. [Vendor] names the
// wrappers that remain, such as Mimecast's, whose target only the gateway knows.
//
// # Limits
//
// At most 32 layers are removed from one URL.
package unwrap

import (
	"strings"

	"github.com/relink/relink/internal/uri"
)

const maxLayers = 32

// URL removes the wrappers around a URL, in whatever order they are nested, and
// reports whether there was one. A target that is not http, https or mailto
// keeps its last wrapper.
func URL(wrapped string) (target string, ok bool) {
	target = wrapped
	for range maxLayers {
		inner := unwrapOnce(target)
		if !isSafeTarget(inner) {
			break
		}
		target = inner
		ok = true
	}
	return target, ok
}

// Vendor returns the name of the gateway whose wrapper a URL is, or "".
// Given the result of [URL], it names a wrapper that could not be removed.
func Vendor(url string) string {
	g, _ := gatewayOf(url)
	if g == nil {
		return ""
	}
	return g.vendor
}

func isSafeTarget(target string) bool {
	scheme := uri.Scheme(target)
	return scheme == "mailto" || uri.IsWebScheme(scheme) && strings.HasPrefix(target[len(scheme):], "://")
}

// unwrapOnce returns what a wrapper holds, or "".
func unwrapOnce(wrapped string) string {
	g, u := gatewayOf(wrapped)
	if g == nil || g.target == nil {
		return ""
	}
	target := g.target(u)
	if target != "" && !strings.Contains(target, "#") {
		target += u.Fragment // as a browser carries it over a redirect
	}
	return target
}

// gatewayOf returns the gateway that a URL leads to, or nil.
func gatewayOf(url string) (*gateway, uri.URI) {
	if !uri.IsWebScheme(uri.Scheme(url)) {
		return nil, uri.URI{}
	}
	u := uri.Split(url)
	// With a user name or a backslash, the host may not be the one that a browser goes to.
	if strings.ContainsAny(u.Authority, `@\`) {
		return nil, u
	}
	host := strings.ToLower(u.HostPort()) // With an unusual port, it matches no gateway.
	for _, g := range gatewaysAt(host) {
		if g.isPath(u.Path) {
			return g, u
		}
	}
	return nil, u
}
