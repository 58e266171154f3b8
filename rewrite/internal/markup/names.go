package markup

import "github.com/relink/relink/internal/ascii"

// intern returns the element for a tag name, and names the token after it.
func (s *Scanner) intern(name []byte) *element {
	e := findShortName(name)
	if e == nil {
		e = s.findOrAddName(name)
	}
	s.Token.Name = e.name
	s.Token.element = e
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

// shortNames is a cache in front of knownElements, which a name of up to eight
// bytes can be looked up in as one number. Of two names with one hash, it holds the first.
var shortNames = buildShortNames()

const shortNameHashBits = 10

type shortName struct {
	packed  uint64
	element *element
}

func buildShortNames() *[1 << shortNameHashBits]shortName {
	var table [1 << shortNameHashBits]shortName
	for _, e := range knownElements {
		packed := packName([]byte(e.name))
		entry := &table[hashName(packed)]
		if packed != 0 && (entry.element == nil || e.id < entry.element.id) {
			*entry = shortName{packed, e}
		}
	}
	return &table
}

// packName returns a name's bytes in lower case as one number, or 0 if they do not fit.
func packName(name []byte) uint64 {
	if len(name) > 8 {
		return 0
	}
	var packed uint64
	for _, c := range name {
		packed = packed<<8 | uint64(ascii.ToLower(c))
	}
	return packed
}

// hashName is Fibonacci hashing.
func hashName(packed uint64) uint64 { return packed * 0x9e3779b97f4a7c15 >> (64 - shortNameHashBits) }

func findShortName(name []byte) *element {
	packed := packName(name)
	entry := &shortNames[hashName(packed)]
	if entry.packed != packed {
		return nil
	}
	return entry.element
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
