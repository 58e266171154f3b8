// Package splice replaces spans of a document and keeps every other byte.
package splice

// Span is a range of bytes, from Start up to but not including End.
type Span struct{ Start, End int }

// Edit replaces a span with new text.
type Edit struct {
	Span
	Text string
}

// Apply returns src with the edits made. They must be in order and must not overlap.
func Apply(src []byte, edits []Edit) []byte {
	size := len(src)
	for _, e := range edits {
		size += len(e.Text) - (e.End - e.Start)
	}
	out := make([]byte, 0, size)
	copied := 0
	for _, e := range edits {
		out = append(out, src[copied:e.Start]...)
		out = append(out, e.Text...)
		copied = e.End
	}
	return append(out, src[copied:]...)
}
