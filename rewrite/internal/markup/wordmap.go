package markup

import "github.com/relink/relink/internal/ascii"

const (
	wordMapBits = 10
	wordMapSize = 1 << wordMapBits
)

// WordMap holds values for up to a few hundred names that fit in a word, and is quicker than a map.
// Where two names have one hash, the later takes the next free place.
type WordMap[Value any] [wordMapSize]struct {
	name  ascii.Word
	value Value
}

// Set gives a name its value.
func (m *WordMap[Value]) Set(name string, value Value) {
	var padded [ascii.WordSize]byte
	copy(padded[:], name)
	word := ascii.WordAt(padded[:], 0)
	entry := &m[m.place(word)]
	entry.name = word
	entry.value = value
}

// Get takes a name whose word is filled up with zeros. It returns the zero value for one that was not set.
func (m *WordMap[Value]) Get(name ascii.Word) Value { return m[m.place(name)].value }

// place returns where a name stands, or would.
func (m *WordMap[Value]) place(name ascii.Word) uint {
	place := Hash(name, wordMapBits)
	for m[place].name != name && m[place].name != 0 {
		place = (place + 1) % wordMapSize
	}
	return place
}

// Hash returns a number of some bits for a word, by Fibonacci hashing.
func Hash(word ascii.Word, bits int) uint { return uint(word * 0x9e3779b97f4a7c15 >> (64 - bits)) }
