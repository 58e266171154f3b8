package rewrite

import "github.com/relink/relink/internal/splice"

// Span is a range of bytes, from its field Start up to but not including its field End.
type Span = splice.Span

// Edit replaces the bytes of its field Span with its field Text.
type Edit = splice.Edit

// Splice returns src with the edits made. They must be in order and must not overlap.
func Splice(src []byte, edits []Edit) []byte { return splice.Apply(src, edits) }
