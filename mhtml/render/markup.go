package render

import (
	"bytes"
	"io"

	"github.com/relink/relink/mhtml/internal/buffered"
)

// Markup is a piece of a page. Its data: URLs are encoded while it is written, and never held.
type Markup struct {
	pieces []piece
	size   int64 // an upper bound
}

// piece is either text or something that writes itself.
type piece struct {
	text   []byte
	source io.WriterTo
}

func (m *Markup) addBytes(text []byte) {
	if len(text) > 0 {
		m.pieces = append(m.pieces, piece{text: text})
		m.size += int64(len(text))
	}
}

func (m *Markup) addString(text string) { m.addBytes([]byte(text)) }

func (m *Markup) addSource(source io.WriterTo, size int64) {
	m.pieces = append(m.pieces, piece{source: source})
	m.size += size
}

// addMarkup adds markup that is complete. Empty and one-piece markup is not nested,
// so that the time to write sheets that import each other follows from their size.
func (m *Markup) addMarkup(inner *Markup) {
	if len(inner.pieces) > 1 {
		m.addSource(inner, inner.size)
		return
	}
	m.pieces = append(m.pieces, inner.pieces...)
	m.size += inner.size
}

// WriteTo writes the markup.
func (m *Markup) WriteTo(w io.Writer) (int64, error) { return buffered.Write(w, m.writePieces) }

func (m *Markup) writePieces(w io.Writer) (int64, error) {
	var total int64
	for _, p := range m.pieces {
		written, err := p.writeTo(w)
		total += written
		if err != nil {
			return total, err
		}
	}
	return total, nil
}

func (p piece) writeTo(w io.Writer) (int64, error) {
	if p.source != nil {
		return p.source.WriteTo(w)
	}
	written, err := w.Write(p.text)
	return int64(written), err
}

// Bytes returns the markup.
func (m *Markup) Bytes() []byte {
	out := bytes.NewBuffer(make([]byte, 0, m.size))
	_, _ = m.WriteTo(out) // Every body that it reads was fetched when the page was made.
	return out.Bytes()
}

// String returns the markup.
func (m *Markup) String() string { return string(m.Bytes()) }
