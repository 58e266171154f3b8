package rewrite

import (
	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/internal/splice"
)

// Span is a range of bytes, from its field Start up to but not including its field End.
type Span = splice.Span

// Edit replaces the bytes of its field Span with its field Text.
type Edit = splice.Edit

// Splice returns src with the edits made. They must be in order and must not overlap.
func Splice(src []byte, edits []Edit) []byte { return splice.Apply(src, edits) }

// Encode returns text in the document's charset, or as it is where that cannot hold it.
func (d *Document) Encode(text string) string {
	if encoded, ok := charset.Lookup(d.Charset).Encode(text); ok {
		return encoded
	}
	return text
}
