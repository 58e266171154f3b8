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
	vendor string
	isHost func(host string) bool
	isPath func(path string) bool
	// target returns the wrapped URL, or "". It is nil where the wrapper does not hold it.
	target func(wrapper uri.URI) string
}

var (
	isSafeLinksHost = under("safelinks.protection.outlook.com", "safelinks.protection.office365.us",
		"safelinks.protection.partner.outlook.cn")
	isTeamsHost      = under("teams.cdn.office.net", "static.microsoft")
	isProofpointHost = under("urldefense.com", "urldefense.proofpoint.com", "urldefense.us")
)

var gateways = []gateway{
	{"Safe Links", isSafeLinksHost, anyPath, inParameter("url")},
	{"Safe Links", isTeamsHost, pathLike("/evergreen-assets/safelinks/*/atp-safelinks.html"), inParameter("url")},
	{"Safe Links", under("outlook.office.com", "outlook.office365.com"), pathLike("/mail/safelink.html"), inParameter("url")},
	{"Proofpoint", isProofpointHost, pathLike("/v1/url"), proofpointV1},
	{"Proofpoint", isProofpointHost, pathLike("/v2/url"), proofpointV2},
	{"Proofpoint", isProofpointHost, pathBelow(proofpointV3Prefix), proofpointV3},
	{"Barracuda", under("linkprotect.cudasvc.com"), pathLike("/url"), inParameter("a")},
	{"Cisco", under("secure-web.cisco.com"), anyPath, cisco},
	{"Trend Micro", under("trendmicro.com"), pathLike("/wis/clicktime/v1/query"), inParameter("url")},
	{"Sophos", under("protection.sophos.com"), anyPath, sophos},
	{"Check Point", under("url-protection.com"), pathBelow("/v1/"), inParameter("o")},
	{"Check Point", under("protect.checkpoint.com", "url.avanan.click"), pathBelow("/v2/"), checkPointV2},
	{"Symantec", under("clicktime.symantec.com"), anyPath, inParameter("u")},
	{"Google", isGoogleHost, pathLike("/url"), inParameter("url", "q")},
	{"Mimecast", under("mimecast.com", "mimecastprotect.com"), pathBelow("/s/"), nil},
}

// under matches the given domains and the hosts below them.
func under(domains ...string) func(host string) bool {
	return func(host string) bool {
		for _, domain := range domains {
			labels, ok := strings.CutSuffix(host, domain)
			if ok && (labels == "" || strings.HasSuffix(labels, ".")) {
				return true
			}
		}
		return false
	}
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
