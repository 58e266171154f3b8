package mhtml

import (
	"reflect"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/rewrite"
)

// Most references are settled: they name no part, need no base and cannot dangle.
// A policy that is known to leave those alone is not asked, and no Link is made for them.

// filterFor returns the filter for the references that a policy must see, or nil for all.
func (m *Message) filterFor(policy Policy) func(*rewrite.Ref) bool {
	if !policy.is(ToCID) && !policy.is(ToAbsolute) {
		return nil
	}
	var locations map[string]bool
	for _, p := range m.parts {
		if p.location == "" {
			continue
		}
		if locations == nil {
			locations = make(map[string]bool, len(m.parts))
		}
		locations[roughKey(p.location)] = true
	}
	return func(ref *rewrite.Ref) bool { return !isSettled(ref, locations) }
}

// is reports whether a policy is the given top-level function.
func (p Policy) is(function Policy) bool {
	return reflect.ValueOf(p).Pointer() == reflect.ValueOf(function).Pointer()
}

// isSettled takes the [roughKey] of every location in the message.
func isSettled(ref *rewrite.Ref, locations map[string]bool) bool {
	scheme := uri.Scheme(ref.Value)
	switch {
	case ref.IsFragment() || scheme == "data":
		return true
	case !uri.IsWebScheme(scheme) && scheme != "mailto":
		return false
	case locations == nil:
		return true
	}
	key := roughKey(ref.URL)
	return !locations[key] && ascii.Valid(key) // Other characters can also match in the page's charset.
}

// roughKey is equal for URLs that can match. It leaves out the query, which is slow to normalize.
func roughKey(url string) string {
	url, _ = uri.CutFragment(url)
	url, _, _ = strings.Cut(url, "?")
	return normalize(url)
}
