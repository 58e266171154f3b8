// Package header reads MIME header blocks as offsets into a message, including
// the damaged ones that go-message and net/mail refuse.
package header

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
)

// Field is one header field, as offsets. Its value runs from Value to End, with
// its folds and without its last line end.
type Field struct{ Start, NameEnd, Value, End int }

// Block is the header block of a message or part.
type Block struct {
	Fields []Field
	End    int // the offset of the blank line
	Body   int // the offset of what follows it

	Unindented bool // a continuation line had no indent
	NoBlank    bool // the body began without a blank line

	data []byte
}

// Name returns a field's name as written.
func (b *Block) Name(f Field) []byte { return b.data[f.Start:f.NameEnd] }

// Is reports whether a field has the given name, in any case.
func (b *Block) Is(f Field, name string) bool {
	return f.NameEnd-f.Start == len(name) && b.hasName(f, name)
}

func (b *Block) hasName(f Field, name string) bool {
	written := b.Name(f)
	if string(written) == name {
		return true
	}
	for i, c := range written {
		if ascii.ToLower(c) != ascii.ToLower(name[i]) {
			return false
		}
	}
	return true
}

// Find returns the first field of a name.
func (b *Block) Find(name string) (Field, bool) {
	for _, f := range b.Fields {
		if b.Is(f, name) {
			return f, true
		}
	}
	return Field{}, false
}

// Folded returns a field's value with its folds, trimmed.
func (b *Block) Folded(f Field) string { return string(trimSpace(b.data[f.Value:f.End])) }

// Get returns the value of the first field of a name with its folds, or "".
func (b *Block) Get(name string) string {
	if f, ok := b.Find(name); ok {
		return b.Folded(f)
	}
	return ""
}

// Values is [Block.Get] for every field of a name.
func (b *Block) Values(name string) []string {
	var values []string
	for _, f := range b.Fields {
		if b.Is(f, name) {
			values = append(values, b.Folded(f))
		}
	}
	return values
}

// Lines returns the field with an index as it is written, with its last line end.
func (b *Block) Lines(index int) []byte {
	end := b.End
	if index+1 < len(b.Fields) {
		end = b.Fields[index+1].Start
	}
	return b.data[b.Fields[index].Start:end]
}

// IsContentField reports whether text begins with the name of a field about a part's content.
func IsContentField(text []byte) bool {
	const prefix = "Content-"
	return len(text) > len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}
