package sanitize

import (
	"github.com/relink/relink/internal/ascii"
)

// firstOf returns the index of the first byte that is one of two, or [ascii.WordSize].
func firstOf(word ascii.Word, a, b byte) int {
	return ((word ^ ascii.Repeat(a)).Zeros() | (word ^ ascii.Repeat(b)).Zeros()).First()
}

// indexOfNear is [ascii.IndexFrom] for a byte that is mostly too near for a vector search.
func indexOfNear(text []byte, from int, c byte) int {
	if from+ascii.WordSize <= len(text) {
		marks := (ascii.WordAt(text, from) ^ ascii.Repeat(c)).Zeros()
		if marks != 0 {
			return from + marks.First()
		}
	}
	return ascii.IndexFrom(text, from, c)
}
