package rewrite

import (
	"bytes"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
)

// Scheme returns a URL's scheme in lower case, or "" for a relative reference.
func Scheme(url string) string { return uri.Scheme(url) }

// CanBeBase reports whether relative references mean anything against a URL.
// They do not against cid:, about:, data: or javascript: URLs, for example.
func CanBeBase(url string) bool {
	scheme := uri.Scheme(url)
	switch scheme {
	case "", "data", "javascript", "vbscript", "cid":
		return false
	}
	rest := url[len(scheme)+len(":"):]
	return strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, `\`)
}

// Resolve is [ResolveStrict] with one habit of browsers: under http, https and
// file, a backslash before the query is a slash.
func Resolve(base, ref string) string {
	scheme := uri.Scheme(ref)
	if scheme == "" {
		scheme = uri.Scheme(base)
		base = forwardSlashes(scheme, base)
	}
	return ResolveStrict(base, forwardSlashes(scheme, ref))
}

func forwardSlashes(scheme, url string) string {
	readsBackslashes := uri.IsWebOrFileScheme(scheme)
	if !readsBackslashes || !strings.Contains(url, `\`) {
		return url
	}
	pathEnd := strings.IndexAny(url, "?#")
	if pathEnd < 0 {
		pathEnd = len(url)
	}
	return strings.ReplaceAll(url[:pathEnd], `\`, "/") + url[pathEnd:]
}

// ResolveStrict resolves ref against base by RFC 3986 section 5.2, without
// escaping, unescaping or validating either. Where base is not absolute, a
// relative ref comes back as it is.
func ResolveStrict(base, ref string) string {
	schemeLength := uri.SchemeLength(ref)
	if schemeLength > 0 {
		return resolveAbsolute(ref, schemeLength)
	}
	if uri.SchemeLength(base) == 0 {
		return ref
	}
	return resolveRelative(uri.Split(base), uri.Split(ref)).String()
}

func resolveAbsolute(ref string, schemeLength int) string {
	// A rootless path, as in data: or mailto:, has no segments to remove.
	isRootless := !strings.HasPrefix(ref[schemeLength+len(":"):], "/")
	beforeQuery, _, _ := strings.Cut(ref, "?")
	if isRootless || !hasDotSegment(beforeQuery) {
		return ref
	}
	target := uri.Split(ref)
	target.Path = removeDotSegments(target.Path)
	return target.String()
}

// resolveRelative is section 5.2.2, for a reference with no scheme.
func resolveRelative(base, ref uri.URI) uri.URI {
	target := ref
	target.Scheme = base.Scheme
	if ref.Authority != "" {
		target.Path = removeDotSegments(ref.Path)
		return target
	}
	target.Authority = base.Authority
	if ref.Path != "" {
		target.Path = removeDotSegments(mergePaths(base, ref.Path))
		return target
	}
	target.Path = base.Path
	if ref.Query == "" {
		target.Query = base.Query
	}
	return target
}

// mergePaths is section 5.2.3.
func mergePaths(base uri.URI, path string) string {
	switch {
	case path[0] == '/':
		return path
	case base.Authority != "" && base.Path == "":
		return "/" + path
	}
	folder := base.Path[:strings.LastIndexByte(base.Path, '/')+1]
	return folder + path
}

// hasDotSegment reports whether any segment starts with a dot.
func hasDotSegment(path string) bool {
	return strings.HasPrefix(path, ".") || ascii.ContainsPair(path, '/', '.')
}

// removeDotSegments is section 5.2.4.
func removeDotSegments(in string) string {
	if !hasDotSegment(in) {
		return in
	}
	out := make([]byte, 0, len(in))
	for in != "" {
		segment := firstSegment(in)
		in = in[len(segment):]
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

// firstSegment returns a path's first segment, with the slash before it.
func firstSegment(path string) string {
	next := strings.IndexByte(path[1:], '/')
	if next < 0 {
		return path
	}
	return path[:1+next]
}
