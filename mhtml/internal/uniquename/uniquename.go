// Package uniquename hands out file names that differ in more than case.
package uniquename

import (
	"strconv"
	"strings"
)

// Set holds the names in use, in lower case, each with the last number tried after it.
type Set map[string]int

// Has reports whether a name is in use.
func (s Set) Has(name string) bool { return s[strings.ToLower(name)] > 0 }

// Claim takes stem+extension, with "-2", "-3" and so on between them if that is in use.
func (s Set) Claim(stem, extension string) string {
	name := stem + extension
	key := strings.ToLower(name)
	for s.Has(name) {
		s[key]++
		name = stem + "-" + strconv.Itoa(s[key]) + extension
	}
	s.Add(name)
	return name
}

// Add marks a name as in use.
func (s Set) Add(name string) { s[strings.ToLower(name)] = 1 }
