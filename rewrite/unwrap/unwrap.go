// Package unwrap restores hyperlinks that mail gateways have wrapped: Microsoft
// Safe Links, Proofpoint URL Defense, Barracuda, Cisco and Google redirects.
// It only decodes: nothing is fetched.
//
// # Limits
//
// At most 32 layers are removed from one URL.
package unwrap

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/relink/relink/rewrite"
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
		target, ok = inner, true
	}
	return target, ok
}

func isSafeTarget(target string) bool {
	scheme := rewrite.Scheme(target)
	return scheme == "mailto" || (scheme == "http" || scheme == "https") && strings.HasPrefix(target[len(scheme):], "://")
}

var googleHost = regexp.MustCompile(`^(www\.)?google\.(com|[a-z]{2}|com?\.[a-z]{2})$`)

// unwrapOnce returns what a wrapper holds, or "".
func unwrapOnce(wrapped string) string {
	host, rest := splitHost(wrapped)
	if isProofpoint(host) && strings.HasPrefix(rest, "/v3/__") {
		return proofpointV3(rest[len("/v3/__"):])
	}
	rest, fragment, hasFragment := strings.Cut(rest, "#")
	path, query, _ := strings.Cut(rest, "?")
	var target string
	switch {
	case isSafeLinks(host):
		target = decode(parameter(query, "url"))
	case isProofpoint(host) && path == "/v1/url":
		target = decode(parameter(query, "u"))
	case isProofpoint(host) && path == "/v2/url":
		target = decode(proofpointV2Letters.Replace(parameter(query, "u")))
	case host == "linkprotect.cudasvc.com" && path == "/url":
		target = decode(parameter(query, "a"))
	case host == "secure-web.cisco.com":
		_, encoded, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
		target = decode(encoded)
	case path == "/url" && googleHost.MatchString(host):
		if target = decode(parameter(query, "url")); target == "" {
			target = decode(parameter(query, "q"))
		}
	}
	if hasFragment && target != "" && !strings.Contains(target, "#") {
		target += "#" + fragment // as a browser carries it over a redirect
	}
	return target
}

// splitHost returns the host of a web URL in lower case. One with a user name
// or an unusual port comes back with it, and so matches no gateway.
func splitHost(wrapped string) (host, rest string) {
	scheme := rewrite.Scheme(wrapped)
	rest, ok := strings.CutPrefix(wrapped[len(scheme):], "://")
	if !ok || scheme != "http" && scheme != "https" {
		return "", ""
	}
	end := strings.IndexAny(rest, `/\?#`)
	if end < 0 || strings.Contains(rest[:end], "@") {
		return "", ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(rest[:end]), ":443"), ":80"), rest[end:]
}

func isSafeLinks(host string) bool {
	for _, domain := range []string{
		"safelinks.protection.outlook.com", "safelinks.protection.office365.us", "safelinks.protection.partner.outlook.cn",
	} {
		if rest, ok := strings.CutSuffix(host, domain); ok && (rest == "" || strings.HasSuffix(rest, ".")) {
			return true
		}
	}
	return false
}

func parameter(query, name string) string {
	for pair := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value
		}
	}
	return ""
}

// decode undoes one round of percent-encoding. A "+" stays, as a URL holds no space.
func decode(s string) string {
	decoded, err := url.PathUnescape(s)
	if err != nil {
		return ""
	}
	return decoded
}
