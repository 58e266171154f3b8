package mhtml

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/unwrap"
)

// Unwrap is the [Policy] that restores links which a gateway has wrapped, those of
// images too. A load that names a part stays, since the message holds it. See [unwrap.URL].
func Unwrap(l *Link) (string, bool) {
	if l.IsFragment() || l.Use == rewrite.AsBase || l.loadsPart() {
		return "", false
	}
	target, ok := unwrap.URL(l.URL)
	if ok && l.goesOnInNextLine() { // Its first line would give a target that is cut off.
		return "", false
	}
	return target, ok
}

// goesOnInNextLine reports whether a URL in text ends with its line, and the
// next line begins with what looks like more of a wrapper.
func (l *Link) goesOnInNextLine() bool {
	if !l.InText() || l.Document() == nil {
		return false
	}
	const enough = 200
	after := l.Document().Text[l.Span.End:]
	after = after[:min(len(after), enough)]
	restOfLine, _, next := transfer.CutLine(after)
	if len(bytes.Trim(restOfLine, " .,;:!?")) > 0 {
		return false
	}
	word := string(bytes.TrimLeft(next, "> "))
	if end := strings.IndexAny(word, " \t\r\n<"); end >= 0 {
		word = word[:end]
	}
	isOwnURL := strings.Contains(word, "://") || strings.Contains(word, "www.") || strings.Contains(word, "mailto:")
	hasEscape := uri.Unescape(word) != word
	hasParameter := strings.Contains(word, "&") && strings.Contains(word, "=")
	const longestWord = 40
	isCode := len(word) > longestWord && ascii.Valid(word) && strings.ContainsFunc(word, unicode.IsLetter)
	return !isOwnURL && (hasEscape || hasParameter || isCode)
}

// NoteWrapped returns a [Policy] that changes nothing, and calls note for each link that
// is a gateway's wrapper. Composed after [Unwrap], it sees those that could not be removed.
func NoteWrapped(note func(vendor string)) Policy {
	return func(l *Link) (string, bool) {
		vendor := unwrap.Vendor(l.URL)
		if vendor != "" && !l.IsFragment() && !l.loadsPart() {
			note(vendor)
		}
		return "", false
	}
}

// Mapping moves the URLs under Old to New. Each is a URL, or a host with an
// optional path. Old with no scheme matches http and https, and New with none
// keeps the link's. A port is part of the host: Old with none matches only the
// scheme's default port, and the result has the port of New, or none.
type Mapping struct{ Old, New string }

// Map returns the [Policy] that moves links to a new host or path prefix. The
// longest prefix that matches applies, once. Where New lies below Old, a link
// that is already below New stays, so that a second run changes nothing.
func Map(mappings ...Mapping) (Policy, error) {
	moves := make([]move, len(mappings))
	for i, m := range mappings {
		from, fromErr := parsePrefix(m.Old)
		to, toErr := parsePrefix(m.New)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return nil, err
		}
		moves[i] = move{from, to}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return len(b.from.path) - len(a.from.path) })
	return func(l *Link) (string, bool) {
		u := uri.Split(l.URL)
		if u.Authority == "" || l.IsFragment() {
			return "", false
		}
		url := prefixOf(u)
		for _, m := range moves {
			if m.from.covers(url) {
				return m.apply(url, u.Query+u.Fragment)
			}
		}
		return "", false
	}, nil
}

// prefix is a URL up to the end of its path, in the form in which it is compared.
type prefix struct {
	scheme    string // in lower case; may be empty
	authority string // without the scheme's default port
	path      string
}

func prefixOf(u uri.URI) prefix {
	return prefix{uri.Scheme(u.Scheme), u.UserInfo() + u.HostPort(), u.Path}
}

func parsePrefix(text string) (prefix, error) {
	url := text
	if !strings.Contains(url, "://") {
		url = "//" + strings.TrimPrefix(url, "//")
	}
	u := uri.Split(url)
	p := prefixOf(u)
	hasHost := p.authority != "" || p.scheme == "file" && u.Authority != ""
	if !hasHost || u.Query != "" || u.Fragment != "" {
		return p, fmt.Errorf("%q is not a host or a URL prefix without query or fragment", text)
	}
	p.path = strings.TrimSuffix(p.path, "/")
	return p, nil
}

// covers reports whether a URL lies at or below the prefix. Hosts and path segments match whole.
func (p prefix) covers(url prefix) bool {
	sameScheme := p.scheme == url.scheme || p.scheme == "" && uri.IsWebScheme(url.scheme)
	if !sameScheme || !strings.EqualFold(p.authority, url.authority) {
		return false
	}
	rest, ok := strings.CutPrefix(url.path, p.path)
	return ok && (rest == "" || rest[0] == '/')
}

type move struct{ from, to prefix }

// apply moves a URL that m.from covers. Tail is its query and fragment.
func (m move) apply(url prefix, tail string) (string, bool) {
	if m.to.covers(url) && len(m.to.path) > len(m.from.path) {
		return "", false
	}
	moved := "//" + m.to.authority + m.to.path + url.path[len(m.from.path):] + tail
	scheme := cmp.Or(m.to.scheme, url.scheme)
	if scheme != "" {
		moved = scheme + ":" + moved
	}
	return moved, true
}
