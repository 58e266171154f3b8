// Package uri splits and percent-encodes URLs as bytes. Unlike net/url it
// validates nothing and changes nothing that it was not asked to change.
package uri

import (
	"strings"

	"github.com/relink/relink/internal/ascii"
)

// URI holds the components of RFC 3986 section 3, each with its delimiter, so
// that an empty component differs from a missing one.
type URI struct {
	Scheme    string // "https:"
	Authority string // "//user@example.org:8080"
	Path      string // "/a/b"
	Query     string // "?q"
	Fragment  string // "#f"
}

// Split divides a URL or a relative reference into its components.
func Split(s string) URI {
	var u URI
	s, u.Fragment = CutFragment(s)
	s, u.Query = cutBefore(s, '?')
	if length := SchemeLength(s); length > 0 {
		u.Scheme = s[:length+1]
		s = s[length+1:]
	}
	u.Path = s
	if rest, ok := strings.CutPrefix(s, "//"); ok {
		_, u.Path = cutBefore(rest, '/')
		u.Authority = s[:len(s)-len(u.Path)]
	}
	return u
}

// String joins the components.
func (u URI) String() string { return u.Scheme + u.Authority + u.Path + u.Query + u.Fragment }

// UserInfo returns what stands before the host, with its "@", or "".
func (u URI) UserInfo() string {
	authority := strings.TrimPrefix(u.Authority, "//")
	return authority[:strings.LastIndexByte(authority, '@')+1]
}

// HostPort returns the host as it is written, with its port unless that is the scheme's default.
func (u URI) HostPort() string {
	hostPort := strings.TrimPrefix(u.Authority, "//")[len(u.UserInfo()):]
	if !strings.Contains(hostPort, ":") {
		return hostPort
	}
	hostPort = strings.TrimSuffix(hostPort, defaultPorts[Scheme(u.Scheme)])
	return strings.TrimSuffix(hostPort, ":")
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443", "ftp": ":21"}

// Host returns the host in lower case, without its port.
func (u URI) Host() string {
	host := u.HostPort()
	colon := strings.LastIndexByte(host, ':')
	if colon > strings.LastIndexByte(host, ']') { // An IPv6 address holds colons of its own.
		host = host[:colon]
	}
	return strings.ToLower(host)
}

// CutFragment splits off the fragment, with its "#".
func CutFragment(s string) (rest, fragment string) { return cutBefore(s, '#') }

func cutBefore(s string, delimiter byte) (before, from string) {
	i := strings.IndexByte(s, delimiter)
	if i < 0 {
		return s, ""
	}
	return s[:i], s[i:]
}

// maxScheme keeps the test for a scheme quick, whatever the length of the URL.
const maxScheme = 256

// inScheme holds the bytes that can follow a scheme's first letter.
var inScheme = ascii.SetOf(ascii.Alphanumerics + "+-.")

// SchemeLength returns the length of the scheme without its colon, or 0 for a relative reference.
func SchemeLength(s string) int {
	if s == "" || !ascii.IsLetter(s[0]) {
		return 0
	}
	s = s[:min(len(s), maxScheme)]
	length := 1
	for length < len(s) && inScheme[s[length]] {
		length++
	}
	if length < len(s) && s[length] == ':' {
		return length
	}
	return 0
}

// Scheme returns the scheme in lower case, or "" for a relative reference.
func Scheme(s string) string {
	// Nearly every link and base has one of these, and each is asked several times.
	switch {
	case strings.HasPrefix(s, "https:"):
		return "https"
	case strings.HasPrefix(s, "http:"):
		return "http"
	case strings.HasPrefix(s, "cid:"):
		return "cid"
	case strings.HasPrefix(s, "thismessage:"):
		return "thismessage"
	}
	return strings.ToLower(s[:SchemeLength(s)])
}

// IsWebScheme reports whether a scheme, in lower case, is http or https.
func IsWebScheme(scheme string) bool { return scheme == "http" || scheme == "https" }

// IsWebOrFileScheme reports whether a scheme, in lower case, is one that a browser saves pages from.
func IsWebOrFileScheme(scheme string) bool { return IsWebScheme(scheme) || scheme == "file" }
