package mhtml

import (
	"bytes"
	"io"
)

// Output is a rewritten or edited message. It shares the input's memory.
type Output struct {
	Rewritten int // links that were changed
	Dangling  int // links that are [Link.Dangling]
	Sealed    int // links that were left alone because a signature covers them
	// BrokenDKIM and BrokenARC list the top parts of the messages, the outer or
	// forwarded ones, whose signature of that kind the changes invalidate.
	BrokenDKIM, BrokenARC []*Part

	pieces  [][]byte
	changed bool
}

// Changed reports whether any change was made.
func (o *Output) Changed() bool { return o.changed }

// WriteTo writes the message.
func (o *Output) WriteTo(w io.Writer) (int64, error) { return writePieces(w, o.pieces) }

// Bytes returns the message, which is the input itself where nothing changed.
func (o *Output) Bytes() []byte {
	if len(o.pieces) == 1 {
		return o.pieces[0]
	}
	return bytes.Join(o.pieces, nil)
}

func writePieces(w io.Writer, pieces [][]byte) (written int64, err error) {
	for _, piece := range pieces {
		n, err := w.Write(piece)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
