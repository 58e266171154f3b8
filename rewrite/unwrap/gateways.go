package unwrap

import (
	"encoding/base64"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/relink/relink/internal/uri"
)

// gateway describes one form of wrapper.
type gateway struct {
	vendor  string
	domains []string // each with the hosts below it
	isPath  func(path string) bool
	// target returns the wrapped URL, or "". It is nil where the wrapper does not hold it.
	target func(wrapper uri.URI) string
}

var (
	safeLinksDomains = []string{
		"safelinks.protection.outlook.com", "safelinks.protection.office365.us", "safelinks.protection.partner.outlook.cn",
	}
	teamsDomains      = []string{"teams.cdn.office.net", "static.microsoft"}
	proofpointDomains = []string{"urldefense.com", "urldefense.proofpoint.com", "urldefense.us"}
)

var gateways = []*gateway{
	{"Safe Links", safeLinksDomains, anyPath, inParameter("url")},
	{"Safe Links", teamsDomains, pathLike("/evergreen-assets/safelinks/*/atp-safelinks.html"), inParameter("url")},
	{"Safe Links", []string{"outlook.office.com", "outlook.office365.com"}, pathLike("/mail/safelink.html"), inParameter("url")},
	{"Proofpoint", proofpointDomains, pathLike("/v1/url"), proofpointV1},
	{"Proofpoint", proofpointDomains, pathLike("/v2/url"), proofpointV2},
	{"Proofpoint", proofpointDomains, pathBelow(proofpointV3Prefix), proofpointV3},
	{"Barracuda", []string{"linkprotect.cudasvc.com"}, pathLike("/url"), inParameter("a")},
	{"Cisco", []string{"secure-web.cisco.com"}, anyPath, cisco},
	{"Trend Micro", []string{"trendmicro.com"}, pathLike("/wis/clicktime/v1/query"), inParameter("url")},
	{"Sophos", []string{"protection.sophos.com"}, anyPath, sophos},
	{"Check Point", []string{"url-protection.com"}, pathBelow("/v1/"), inParameter("o")},
	{"Check Point", []string{"protect.checkpoint.com", "url.avanan.click"}, pathBelow("/v2/"), checkPointV2},
	{"Symantec", []string{"clicktime.symantec.com"}, anyPath, inParameter("u")},
	{"Mimecast", []string{"mimecast.com", "mimecastprotect.com"}, pathBelow("/s/"), nil},
}

// googleGateways has no list of domains, since there is one for each country.
var googleGateways = []*gateway{{"Google", nil, pathLike("/url"), inParameter("url", "q")}}

var gatewaysByDomain = sync.OnceValue(func() map[string][]*gateway {
	byDomain := map[string][]*gateway{}
	for _, g := range gateways {
		for _, domain := range g.domains {
			byDomain[domain] = append(byDomain[domain], g)
		}
	}
	return byDomain
})

// gatewaysAt returns the forms of wrapper that a host serves.
func gatewaysAt(host string) []*gateway {
	const longestHost = 253 // RFC 1035 section 2.3.4
	if len(host) > longestHost {
		return nil
	}
	if isGoogleHost(host) {
		return googleGateways
	}
	byDomain := gatewaysByDomain()
	for domain := host; strings.Contains(domain, "."); {
		if found := byDomain[domain]; found != nil {
			return found
		}
		_, domain, _ = strings.Cut(domain, ".")
	}
	return nil
}

var googleDomain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(com|[a-z]{2}|com?\.[a-z]{2})$`) })

func isGoogleHost(host string) bool {
	domain, ok := strings.CutPrefix(strings.TrimPrefix(host, "www."), "google.")
	return ok && googleDomain().MatchString(domain)
}

func anyPath(string) bool { return true }

// pathLike matches a whole path, where "*" is any one segment.
func pathLike(pattern string) func(string) bool {
	return func(p string) bool {
		matches, _ := path.Match(pattern, p) // The patterns are valid.
		return matches
	}
}

func pathBelow(prefix string) func(string) bool {
	return func(p string) bool { return strings.HasPrefix(p, prefix) }
}

// inParameter reads the target from the first of some query parameters that has a value.
func inParameter(names ...string) func(uri.URI) string {
	return func(wrapper uri.URI) string {
		for _, name := range names {
			target := percentDecode(parameter(wrapper, name))
			if target != "" {
				return target
			}
		}
		return ""
	}
}

// parameter returns a query parameter's value as it is written.
func parameter(u uri.URI, name string) string {
	for pair := range strings.SplitSeq(strings.TrimPrefix(u.Query, "?"), "&") {
		key, value, _ := strings.Cut(pair, "=")
		if key == name {
			return value
		}
	}
	return ""
}

// percentDecode undoes one round of percent-encoding, or returns "" for a value that
// is damaged or cut short. A "+" stays, as a URL holds no space.
func percentDecode(s string) string {
	decoded, err := url.PathUnescape(s)
	if err != nil {
		return ""
	}
	return decoded
}

// decodeBase64 takes either alphabet, with or without padding.
func decodeBase64(s string) ([]byte, error) {
	s = strings.TrimRight(s, "=")
	if strings.ContainsAny(s, "+/") {
		return base64.RawStdEncoding.DecodeString(s)
	}
	return base64.RawURLEncoding.DecodeString(s)
}

// restoreSlash undoes what some programs do to a URL in a path: they fold the "//" after its scheme.
func restoreSlash(target string) string {
	scheme := uri.Scheme(target)
	rest, ok := strings.CutPrefix(target[len(scheme):], ":/")
	if !uri.IsWebScheme(scheme) || !ok || rest == "" || rest[0] == '/' {
		return target
	}
	return target[:len(scheme)] + "://" + rest
}

// cisco reads /TOKEN/TARGET.
func cisco(wrapper uri.URI) string {
	_, encoded, _ := strings.Cut(strings.TrimPrefix(wrapper.Path, "/")+wrapper.Query, "/")
	return percentDecode(encoded)
}

// sophos reads ?d=DOMAIN&u=TARGET, where the target is in base64.
func sophos(wrapper uri.URI) string {
	target, err := decodeBase64(percentDecode(parameter(wrapper, "u")))
	if err != nil || !utf8.Valid(target) {
		return ""
	}
	return string(target)
}

var starEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*([0-9A-Fa-f]{2})`) })

// checkPointV2 reads /v2/REGION/___TARGET___.SIGNATURE, where the target's path has "*" for "%".
func checkPointV2(wrapper uri.URI) string {
	_, rest, _ := strings.Cut(wrapper.Path+wrapper.Query+wrapper.Fragment, "/___")
	end := strings.LastIndex(rest, "___.")
	if end < 0 {
		return ""
	}
	target := uri.Split(restoreSlash(strings.Replace(rest[:end], "%3A//", "://", 1)))
	target.Path = starEscape().ReplaceAllString(target.Path, "%$1")
	return target.String()
}
