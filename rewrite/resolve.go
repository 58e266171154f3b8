package rewrite

import (
	"bytes"
	"strings"
)

// uri holds the components of RFC 3986 section 3, each with its delimiter, so
// that an empty component differs from a missing one.
type uri struct{ scheme, authority, path, query, fragment string }

func splitURI(s string) (u uri) {
	if i := strings.IndexByte(s, '#'); i >= 0 {
		s, u.fragment = s[:i], s[i:]
	}
	if i := strings.IndexByte(s, '?'); i >= 0 {
		s, u.query = s[:i], s[i:]
	}
	if n := schemeLength(s); n > 0 {
		u.scheme, s = s[:n+1], s[n+1:]
	}
	if strings.HasPrefix(s, "//") {
		end := len(s)
		if i := strings.IndexByte(s[2:], '/'); i >= 0 {
			end = 2 + i
		}
		u.authority, s = s[:end], s[end:]
	}
	u.path = s
	return u
}

func (u uri) String() string { return u.scheme + u.authority + u.path + u.query + u.fragment }

// maxScheme keeps the test for a scheme quick, whatever the length of a base.
const maxScheme = 256

func schemeLength(s string) int {
	for i := range min(len(s), maxScheme) {
		switch c := s[i]; {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case c == ':':
			return i
		case i == 0 || (c < '0' || c > '9') && c != '+' && c != '-' && c != '.':
			return 0
		}
	}
	return 0
}

// Scheme returns a URL's scheme in lower case, or "" for a relative reference.
func Scheme(url string) string {
	if len(url) > 5 && url[:4] == "http" { // It is asked several times of each link.
		if url[4] == ':' {
			return "http"
		} else if url[4:6] == "s:" {
			return "https"
		}
	}
	return strings.ToLower(url[:schemeLength(url)])
}

// CanBeBase reports whether relative references mean anything against a URL.
// They do not against cid:, about:, data: or javascript: URLs, for example.
func CanBeBase(url string) bool {
	switch scheme := Scheme(url); scheme {
	case "", "data", "javascript", "vbscript", "cid":
		return false
	default:
		rest := url[len(scheme)+1:]
		return strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, `\`)
	}
}

// Resolve is [ResolveStrict] with one habit of browsers: under http, https and
// file, a backslash before the query is a slash.
func Resolve(base, ref string) string {
	scheme := Scheme(ref)
	if scheme == "" {
		scheme = Scheme(base)
		base = forwardSlashes(scheme, base)
	}
	return ResolveStrict(base, forwardSlashes(scheme, ref))
}

func forwardSlashes(scheme, url string) string {
	if scheme != "http" && scheme != "https" && scheme != "file" || !strings.Contains(url, `\`) {
		return url
	}
	end := len(url)
	if i := strings.IndexAny(url, "?#"); i >= 0 {
		end = i
	}
	return strings.ReplaceAll(url[:end], `\`, "/") + url[end:]
}

// ResolveStrict resolves ref against base by RFC 3986 section 5.2, without
// escaping, unescaping or validating either. Where base is not absolute, a
// relative ref comes back as it is.
func ResolveStrict(base, ref string) string {
	if n := schemeLength(ref); n > 0 {
		// A rootless path, as in data: or mailto:, has no segments to remove.
		if !strings.HasPrefix(ref[n+1:], "/") || !hasDotSegment(ref) {
			return ref
		}
	} else if schemeLength(base) == 0 {
		return ref
	}
	r := splitURI(ref)
	if r.scheme == "" {
		b := splitURI(base)
		r.scheme = b.scheme
		if r.authority == "" {
			r.authority = b.authority
			if r.path == "" {
				r.path = b.path
				if r.query == "" {
					r.query = b.query
				}
				return r.String()
			}
			r.path = merge(b, r.path)
		}
	}
	r.path = removeDotSegments(r.path)
	return r.String()
}

// merge is section 5.2.3.
func merge(base uri, path string) string {
	switch {
	case path[0] == '/':
		return path
	case base.authority != "" && base.path == "":
		return "/" + path
	}
	return base.path[:strings.LastIndexByte(base.path, '/')+1] + path
}

func hasDotSegment(path string) bool {
	for i := 0; ; i++ {
		n := strings.IndexByte(path[i:], '.')
		if n < 0 {
			return false
		}
		if i += n; i == 0 || path[i-1] == '/' {
			return true
		}
	}
}

// removeDotSegments is section 5.2.4.
func removeDotSegments(in string) string {
	if !hasDotSegment(in) {
		return in
	}
	out := make([]byte, 0, len(in))
	for in != "" {
		end := len(in)
		if i := strings.IndexByte(in[1:], '/'); i >= 0 {
			end = 1 + i
		}
		segment := in[:end]
		in = in[end:]
		switch segment {
		case ".", "..":
			in = strings.TrimPrefix(in, "/")
		case "/..":
			out = out[:max(bytes.LastIndexByte(out, '/'), 0)]
			fallthrough
		case "/.":
			if in == "" {
				out = append(out, '/')
			}
		default:
			out = append(out, segment...)
		}
	}
	return string(out)
}
