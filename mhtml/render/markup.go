package render

import (
	"io"

	"github.com/relink/relink/mhtml/internal/buffered"
	"github.com/relink/relink/mhtml/internal/rope"
)

// Markup is a piece of a page. Its data: URLs are encoded while it is written, and never held.
type Markup struct{ text rope.Rope }

// WriteTo writes the markup.
func (m *Markup) WriteTo(w io.Writer) (int64, error) { return buffered.Write(w, m.text.WriteTo) }

// Bytes returns the markup.
func (m *Markup) Bytes() []byte {
	text, _ := rope.Flatten(&m.text, m.text.Size()) // Every body that it reads was fetched when the page was made.
	return text
}

// String returns the markup.
func (m *Markup) String() string { return string(m.Bytes()) }
