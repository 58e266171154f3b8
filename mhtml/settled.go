package mhtml

import (
	"reflect"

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
		locations[normalize(p.location)] = true
	}
	return func(ref *rewrite.Ref) bool { return !isSettled(ref, locations) }
}

// is reports whether a policy is the given top-level function.
func (p Policy) is(function Policy) bool {
	return reflect.ValueOf(p).Pointer() == reflect.ValueOf(function).Pointer()
}

// isSettled takes the normalized location of every part in the message.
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
	url, _ := uri.CutFragment(ref.URL)
	// Other characters can also match in the page's charset.
	return ascii.ValidString(url) && !locations[normalize(url)]
}
