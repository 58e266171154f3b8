package mhtml

import (
	"reflect"
	"strings"

	"github.com/relink/relink/internal/ascii"
)

// Most references are settled: they name no part, need no base and cannot dangle.
// A policy that is known to leave those alone is not asked, and no Link is made for them.

// settledUnder returns the test for the references that a policy need not see, or nil if it must see all.
func (m *Message) settledUnder(policy Policy) func(written []byte) bool {
	if !policy.is(ToCID) && !policy.is(ToAbsolute) {
		return nil
	}
	var paths partPaths
	for _, p := range m.parts {
		if p.location == "" {
			continue
		}
		if paths == nil {
			paths = make(partPaths, len(m.parts))
		}
		beforeQuery, _, _ := strings.Cut(p.location, "?")
		paths[normalize(beforeQuery)] = true
	}
	return paths.isSettled
}

// is reports whether a policy is the given top-level function.
func (p Policy) is(function Policy) bool {
	return reflect.ValueOf(p).Pointer() == reflect.ValueOf(function).Pointer()
}

// partPaths holds the location of every part in a message, normalized and without its query.
type partPaths map[string]bool

// isSettled may answer no for any reference, and does so for each that is not spelt plainly.
func (paths partPaths) isSettled(written []byte) bool {
	switch {
	case hasPrefix(written, "#") || hasPrefix(written, "data:"):
		return true
	case paths == nil:
		return hasPrefix(written, "https:") || hasPrefix(written, "http:") || hasPrefix(written, "mailto:")
	}
	end := plainPathEnd(written)
	return end > 0 && !paths[string(written[:end])]
}

// inPlainPath holds the bytes that end no path, and that neither unescaping nor normalizing changes.
var inPlainPath = ascii.PrintableBut(` ?#%&\`)

// plainPathEnd returns where the path of a web URL ends, or 0 unless the URL is in normal form up to there.
func plainPathEnd(url []byte) int {
	end := plainOriginLength(url)
	if end == 0 {
		return 0
	}
	for ; end < len(url) && inPlainPath[url[end]]; end++ {
		if url[end] == '.' && url[end-1] == '/' { // It may begin a dot segment.
			return 0
		}
	}
	if end < len(url) && url[end] != '?' && url[end] != '#' {
		return 0
	}
	return end
}
