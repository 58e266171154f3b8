package markup

// shortElements is a quick cache in front of knownElements, by a hash of names of up to eight bytes.
var shortElements = func() (table [1 << 10]struct {
	key     uint64
	element *element
},
) {
	for _, e := range knownElements {
		if key, slot := shortKey([]byte(e.name)); key != 0 {
			if entry := &table[slot]; entry.element == nil || e.id < entry.element.id {
				entry.key, entry.element = key, e
			}
		}
	}
	return table
}()

func shortKey(name []byte) (key, slot uint64) {
	if len(name) > 8 {
		return 0, 0
	}
	for _, c := range name {
		key = key<<8 | uint64(toLower(c))
	}
	return key, key * 0x9e3779b97f4a7c15 >> 54
}

func findShort(name []byte) *element {
	if key, slot := shortKey(name); shortElements[slot].key == key && key != 0 {
		return shortElements[slot].element
	}
	return nil
}

// Table holds a value for each HTML element, and is quicker than a map by name.
type Table[T any] struct {
	byName   map[string]T
	byNumber []T
	other    T
}

// NewTable returns the table with the values of a map, and other for the names that it lacks.
func NewTable[T any](byName map[string]T, other T) *Table[T] {
	t := &Table[T]{byName, make([]T, len(knownElements)), other}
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
