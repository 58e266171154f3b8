package mhtml

import (
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
)

// isDrivePath reports whether s begins like c:\ or c:/.
func isDrivePath(s string) bool {
	return len(s) > 2 && uri.SchemeLength(s[:2]) == 1 && (s[2] == '\\' || s[2] == '/')
}

// normalize returns one spelling for URLs that name the same resource (RFC 3986
// section 6.2). The result is a key for comparing, and need not be a URL.
func normalize(url string) string {
	if isDrivePath(url) {
		url = "file:///" + url
	}
	scheme := uri.Scheme(url)
	if scheme == "" || isNormalWebURL(url) {
		return url
	}
	afterScheme := url[len(scheme)+1:]
	switch scheme {
	case "file":
		return "file:" + normalizeFilePath(afterScheme)
	case "thismessage":
		return "thismessage:" + strings.ReplaceAll(unescapeSafely(afterScheme), `\`, "/")
	}
	u := uri.Split(url)
	if u.Authority == "" {
		return scheme + ":" + unescapeSafely(afterScheme)
	}
	if u.Path == "" {
		u.Path = "/"
	}
	return scheme + "://" + u.UserInfo() + strings.ToLower(u.HostPort()) + unescapeSafely(u.Path+u.Query+u.Fragment)
}

func normalizeFilePath(path string) string {
	path = strings.ToLower(unescapeSafely(path))
	path = strings.ReplaceAll(path, `\`, "/")
	path = strings.TrimLeft(path, "/")
	path = strings.TrimPrefix(path, "localhost/")
	return strings.Replace(path, "|", ":", 1) // Netscape wrote c|/ for c:/.
}

var inPlainHost = ascii.SetOf("abcdefghijklmnopqrstuvwxyz0123456789-.")

// isNormalWebURL is a quick test for the URLs that most links have.
func isNormalWebURL(url string) bool {
	return plainOriginLength(url) > 0 && !strings.Contains(url, "%")
}

// plainOriginLength measures a beginning such as "https://example.org/", in lower case and with no port, or returns 0.
func plainOriginLength[Text string | []byte](url Text) int {
	var end int
	switch {
	case hasPrefix(url, "https://"):
		end = len("https://")
	case hasPrefix(url, "http://"):
		end = len("http://")
	default:
		return 0
	}
	for end < len(url) && inPlainHost[url[end]] {
		end++
	}
	if end == len(url) || url[end] != '/' {
		return 0
	}
	return end + len("/")
}

func hasPrefix[Text string | []byte](text Text, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// unescapeSafely decodes the percent-escapes that do not stand for a delimiter.
func unescapeSafely(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	path, query, hasQuery := strings.Cut(s, "?")
	path = uri.UnescapeAllBut(path, "/?#%")
	if !hasQuery {
		return path
	}
	return path + "?" + uri.UnescapeAllBut(query, "&=+#%")
}

// baseName returns the last segment of a path, decoded and in lower case.
func baseName(path string) string {
	segment := path[strings.LastIndexAny(path, `/\`)+1:]
	return strings.ToLower(uri.Unescape(segment))
}
