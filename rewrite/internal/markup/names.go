package markup

import "github.com/relink/relink/internal/ascii"

// intern returns the element for the tag's name, and names the token after it.
func (s *Scanner) intern(nameStart int) *element {
	tok := &s.Token
	e := findShortName(tok.source, nameStart, tok.nameEnd)
	if e == nil {
		e = s.findOrAddName(tok.source[nameStart:tok.nameEnd])
	}
	tok.Name = e.name
	tok.element = e
	return e
}

func (s *Scanner) findOrAddName(name []byte) *element {
	s.lowerName = ascii.AppendLower(s.lowerName[:0], name)
	if e, ok := knownElements[string(s.lowerName)]; ok {
		return e
	}
	if e, ok := s.unknownElements[string(s.lowerName)]; ok {
		return e
	}
	if s.unknownElements == nil {
		s.unknownElements = map[string]*element{}
	}
	e := &element{name: string(s.lowerName), id: int32(len(knownElements) + len(s.unknownElements))}
	s.unknownElements[e.name] = e
	return e
}

// shortNames holds the known elements whose names fit in a word, by the hash of that word.
// Where two have one hash, the later takes the next free place.
var shortNames = buildShortNames()

const (
	shortNameHashBits = 10
	shortNameCount    = 1 << shortNameHashBits
)

type shortName struct {
	word    ascii.Word
	element *element
}

func buildShortNames() *[shortNameCount]shortName {
	var table [shortNameCount]shortName
	for _, e := range knownElements {
		if len(e.name) > ascii.WordSize {
			continue
		}
		word := wordOf(e.name)
		place := hashName(word)
		for table[place].element != nil {
			place = (place + 1) % shortNameCount
		}
		table[place] = shortName{word, e}
	}
	return &table
}

func wordOf(name string) ascii.Word {
	var padded [ascii.WordSize]byte
	copy(padded[:], name)
	return ascii.WordAt(padded[:], 0)
}

// Hash returns a number of some bits for a word, by Fibonacci hashing.
func Hash(word ascii.Word, bits int) uint { return uint(word * 0x9e3779b97f4a7c15 >> (64 - bits)) }

func hashName(word ascii.Word) uint { return Hash(word, shortNameHashBits) }

// findShortName returns the known element for the name between two offsets, or nil if it takes more to tell.
func findShortName(text []byte, start, end int) *element {
	length := end - start
	if length > ascii.WordSize || start+ascii.WordSize > len(text) {
		return nil
	}
	word := ascii.WordAt(text, start).Prefix(length).Lower()
	for place := hashName(word); ; place = (place + 1) % shortNameCount {
		entry := &shortNames[place]
		// The lengths differ where the name ends in NUL.
		if entry.element == nil || entry.word == word && len(entry.element.name) == length {
			return entry.element
		}
	}
}

// NameSet holds up to a few hundred names that fit in a word, laid out as shortNames is.
type NameSet [shortNameCount]ascii.Word

// Add puts a name into the set.
func (s *NameSet) Add(name string) { s[s.place(wordOf(name))] = wordOf(name) }

// Has takes a name whose word is filled up with zeros.
func (s *NameSet) Has(name ascii.Word) bool { return s[s.place(name)] != 0 }

// place returns where a name stands, or would.
func (s *NameSet) place(name ascii.Word) uint {
	place := hashName(name)
	for s[place] != name && s[place] != 0 {
		place = (place + 1) % shortNameCount
	}
	return place
}

// Table holds a value for each HTML element, and is quicker than a map by name.
type Table[T any] struct {
	byName   map[string]T
	byNumber []T
	other    T
}

// NewTable returns the table with the values of a map, and other for the names that it lacks.
func NewTable[T any](byName map[string]T, other T) *Table[T] {
	t := &Table[T]{byName: byName, byNumber: make([]T, len(knownElements)), other: other}
	for name, e := range knownElements {
		t.byNumber[e.id] = t.lookup(name)
	}
	return t
}

func (t *Table[T]) lookup(name string) T {
	if value, ok := t.byName[name]; ok {
		return value
	}
	return t.other
}

// For returns the value for a tag.
func (t *Table[T]) For(tok *Token) T {
	if tok.element != nil && int(tok.element.id) < len(t.byNumber) {
		return t.byNumber[tok.element.id]
	}
	return t.lookup(tok.Name)
}
