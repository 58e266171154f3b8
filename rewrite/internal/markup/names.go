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

// shortNames holds the known elements whose names fit in a word.
var shortNames = buildShortNames()

func buildShortNames() *WordMap[*element] {
	table := &WordMap[*element]{}
	for name, e := range knownElements {
		if len(name) <= ascii.WordSize {
			table.Set(name, e)
		}
	}
	return table
}

// findShortName returns the known element for the name between two offsets, or nil if it takes more to tell.
func findShortName(text []byte, start, end int) *element {
	length := end - start
	if length > ascii.WordSize || start+ascii.WordSize > len(text) {
		return nil
	}
	e := shortNames.Get(ascii.WordAt(text, start).Prefix(length).Lower())
	if e == nil || len(e.name) != length { // The lengths differ where the name ends in NUL.
		return nil
	}
	return e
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
