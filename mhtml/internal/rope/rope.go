// Package rope holds a page in pieces. A resource is then held once however often
// it is used, and the size of a page is known before the page is made.
package rope

import (
	"bytes"
	"io"
	"slices"
)

// Source is output that is made only as it is written, however often that is.
type Source interface {
	io.WriterTo
	// Size is the length of the output, or a little more.
	Size() int64
}

// Piece is bytes, a string or a source. Only one of its fields is set.
type Piece struct {
	Bytes  []byte
	Text   string
	Source Source
}

// Bytes returns a piece that shares the memory of text.
func Bytes(text []byte) Piece { return Piece{Bytes: text} }

// Text returns a piece for a string.
func Text(text string) Piece { return Piece{Text: text} }

// Of returns a piece for a source, such as another rope.
func Of(source Source) Piece { return Piece{Source: source} }

// Size returns the length of the piece, or a little more.
func (p *Piece) Size() int64 {
	if p.Source != nil {
		return p.Source.Size()
	}
	return int64(len(p.Bytes) + len(p.Text))
}

func (p *Piece) writeTo(w io.Writer) (int64, error) {
	if p.Source != nil {
		return p.Source.WriteTo(w)
	}
	if p.Text != "" {
		n, err := io.WriteString(w, p.Text)
		return int64(n), err
	}
	n, err := w.Write(p.Bytes)
	return int64(n), err
}

// Rope is a [Source] that writes its pieces in order. The zero value is empty.
type Rope struct {
	pieces []Piece
	size   int64
}

// Join returns a rope of the given pieces.
func Join(pieces ...Piece) *Rope {
	r := &Rope{}
	r.Add(pieces...)
	return r
}

// Grow makes room for a number of further pieces.
func (r *Rope) Grow(count int) { r.pieces = slices.Grow(r.pieces, count) }

// Add appends pieces, which must not grow afterwards. Empty ones are left out, so
// that the time to write ropes which hold each other many times follows from their size.
func (r *Rope) Add(pieces ...Piece) {
	r.Grow(len(pieces))
	for i := range pieces {
		size := pieces[i].Size()
		if size > 0 {
			r.pieces = append(r.pieces, pieces[i])
			r.size += size
		}
	}
}

// Pieces returns the rope's own list, which the caller must not change.
func (r *Rope) Pieces() []Piece { return r.pieces }

// AsPiece returns a finished rope as a piece of another. A rope of one piece is not nested.
func (r *Rope) AsPiece() Piece {
	if len(r.pieces) == 1 {
		return r.pieces[0]
	}
	return Of(r)
}

// HoldsSource reports whether any piece is more than text.
func (r *Rope) HoldsSource() bool {
	return slices.ContainsFunc(r.pieces, func(p Piece) bool { return p.Source != nil })
}

// Size implements [Source].
func (r *Rope) Size() int64 { return r.size }

// WriteTo implements [Source].
func (r *Rope) WriteTo(w io.Writer) (int64, error) {
	var written int64
	for i := range r.pieces {
		n, err := r.pieces[i].writeTo(w)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Flatten returns all that content writes, which is likely to be of a given size.
func Flatten(content io.WriterTo, likelySize int64) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, likelySize))
	_, err := content.WriteTo(out)
	return out.Bytes(), err
}
