package render

import (
	"slices"
	"strings"

	"github.com/relink/relink/internal/uri"
)

// policySources are the places, besides data: URLs, that the caller has chosen to load from.
type policySources struct {
	media  []string
	sheets []string
}

// allow lets the policy pass a URL.
func (s *policySources) allow(url string, kind Kind) {
	source := sourceOf(url)
	s.media = withSource(s.media, source) // A remote sheet loads its own fonts and pictures.
	if kind == StyleSheet {
		s.sheets = withSource(s.sheets, source)
	}
}

// allowStored lets the policy pass the URL of a stored file. On a file: page, 'self' matches nothing.
func (s *policySources) allowStored(url string) {
	s.allow(url, Image)
	if sourceOf(url) == "'self'" {
		s.media = withSource(s.media, "file:")
	}
}

func sourceOf(url string) string {
	scheme := uri.Scheme(url)
	switch {
	case scheme != "":
		return scheme + ":"
	case strings.HasPrefix(url, "//"):
		return "http:"
	}
	return "'self'"
}

func withSource(sources []string, source string) []string {
	if source == "data:" || slices.Contains(sources, source) {
		return sources
	}
	return append(sources, source)
}

// closedPolicy is that of most pages, which load from nowhere.
var closedPolicy = policyFor(nil, nil)

// policy returns the content security policy.
func (s *policySources) policy() string {
	if s.media == nil && s.sheets == nil {
		return closedPolicy
	}
	return policyFor(s.media, s.sheets)
}

func policyFor(mediaSources, sheetSources []string) string {
	media := strings.Join(append([]string{"data:"}, mediaSources...), " ")
	sheets := strings.Join(append([]string{"'unsafe-inline'"}, sheetSources...), " ")
	return "default-src 'none'; img-src " + media + "; font-src " + media + "; media-src " + media +
		"; style-src " + sheets + "; base-uri 'none'; form-action 'none'"
}
