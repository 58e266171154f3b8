package convert

import (
	"bytes"
	"io"
)

// rope is text in pieces, so that a resource is held once however often it is used.
type rope struct {
	pieces []piece
	size   int64
}

// piece is bytes, a string or another rope.
type piece struct {
	bytes []byte
	text  string
	rope  *rope
}

func (r *rope) add(pieces ...piece) *rope {
	for _, p := range pieces {
		size := int64(len(p.bytes) + len(p.text))
		if p.rope != nil {
			size = p.rope.size
		}
		if size > 0 {
			r.pieces, r.size = append(r.pieces, p), r.size+size
		}
	}
	return r
}

func literal(text string) piece { return piece{text: text} }

func join(pieces ...piece) piece { return piece{rope: new(rope).add(pieces...)} }

// WriteTo writes the text.
func (r *rope) WriteTo(w io.Writer) (written int64, err error) {
	for _, p := range r.pieces {
		var n int
		switch {
		case p.rope != nil:
			var nested int64
			nested, err = p.rope.WriteTo(w)
			written += nested
		case p.text != "":
			n, err = io.WriteString(w, p.text)
		default:
			n, err = w.Write(p.bytes)
		}
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

func (c *converter) flatten(r *rope) ([]byte, error) {
	if err := c.spend(r.size); err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, r.size))
	_, err := r.WriteTo(out)
	return out.Bytes(), err
}
