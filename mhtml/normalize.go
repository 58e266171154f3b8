package mhtml

import (
	"encoding/hex"
	"strings"

	"github.com/relink/relink/rewrite"
)

// isDrivePath reports whether s begins like c:\ or c:/.
func isDrivePath(s string) bool {
	return len(s) > 2 && s[1] == ':' && (s[2] == '\\' || s[2] == '/') && rewrite.Scheme(s) != ""
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443", "ftp": ":21"}

// normalize returns one spelling for URLs that name the same resource (RFC 3986
// section 6.2). The result is a key for comparing, and need not be a URL.
func normalize(url string) string {
	if isDrivePath(url) {
		url = "file:///" + url
	}
	scheme := rewrite.Scheme(url)
	if scheme == "" || isNormalWebURL(url) {
		return url
	}
	rest := url[len(scheme)+1:]
	switch scheme {
	case "file":
		path := strings.TrimLeft(strings.ReplaceAll(strings.ToLower(unescapeSafely(rest)), `\`, "/"), "/")
		return "file:" + strings.Replace(strings.TrimPrefix(path, "localhost/"), "|", ":", 1)
	case "thismessage":
		return "thismessage:" + strings.ReplaceAll(unescapeSafely(rest), `\`, "/")
	}
	authority, path := "", rest
	if strings.HasPrefix(rest, "//") {
		end := 2
		for end < len(rest) && rest[end] != '/' && rest[end] != '?' {
			end++
		}
		authority, path = rest[:end], rest[end:]
		host := strings.LastIndexByte(authority, '@') + 1
		authority = authority[:host] + strings.ToLower(authority[host:])
		if strings.Contains(authority, ":") {
			authority = strings.TrimSuffix(strings.TrimSuffix(authority, defaultPorts[scheme]), ":")
		}
		if !strings.HasPrefix(path, "/") {
			path = "/" + path
		}
	}
	return scheme + ":" + authority + unescapeSafely(path)
}

// isNormalWebURL is a quick test for the URLs that most links have.
func isNormalWebURL(url string) bool {
	rest, ok := strings.CutPrefix(url, "https://")
	if !ok {
		rest, ok = strings.CutPrefix(url, "http://")
	}
	i := 0
	for i < len(rest) && ('a' <= rest[i] && rest[i] <= 'z' || '-' <= rest[i] && rest[i] <= '9' && rest[i] != '/') {
		i++
	}
	return ok && strings.HasPrefix(rest[i:], "/") && !strings.Contains(rest, "%")
}

// unescapeSafely decodes the percent-escapes that do not stand for a delimiter.
func unescapeSafely(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	path, query, hasQuery := strings.Cut(s, "?")
	if path = unescape(path, "/?#%"); !hasQuery {
		return path
	}
	return path + "?" + unescape(query, "&=+#%")
}

// unescape decodes percent-escapes but for those of the kept bytes, which it
// spells in upper case. A stray "%" counts as "%25".
func unescape(s, kept string) string {
	i := strings.IndexByte(s, '%')
	if i < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for ; i >= 0; i = strings.IndexByte(s, '%') {
		out, s = append(out, s[:i]...), s[i+1:]
		c := byte('%')
		var decoded [1]byte
		if n, _ := hex.Decode(decoded[:], []byte(s[:min(len(s), 2)])); n == 1 {
			c, s = decoded[0], s[2:]
		}
		if strings.IndexByte(kept, c) >= 0 {
			out = appendEscape(out, c)
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, s...))
}

func appendEscape(out []byte, c byte) []byte {
	const hexDigits = "0123456789ABCDEF"
	return append(out, '%', hexDigits[c>>4], hexDigits[c&15])
}

// baseName returns the last segment of a path, decoded and in lower case.
func baseName(path string) string {
	return strings.ToLower(unescape(path[strings.LastIndexAny(path, `/\`)+1:], ""))
}
