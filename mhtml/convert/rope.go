package convert

import (
	"bytes"
	"io"
)

// source is output that is made only as it is written, however often that is.
type source interface {
	io.WriterTo
	// Size is the length of the output, or a little more.
	Size() int64
}

// rope is text in pieces, so that a resource is held once however often it is
// used, and the size of a page is known before the page is made.
type rope struct {
	pieces      []piece
	size        int64
	holdsOthers bool // it is more than one document's own text

	// The same text with escapes, kept since ropes share their children.
	escaped [escapingCount]*rope
}

// piece is bytes, a string or a source. A source other than a rope needs no escaping anywhere.
type piece struct {
	bytes  []byte
	text   string
	source source
}

func literal(text string) piece { return piece{text: text} }

func join(pieces ...piece) *rope {
	r := &rope{pieces: make([]piece, 0, len(pieces))}
	r.add(pieces...)
	return r
}

func (p *piece) size() int64 {
	if p.source != nil {
		return p.source.Size()
	}
	return int64(len(p.bytes) + len(p.text))
}

func (p *piece) asBytes() []byte {
	if p.text != "" {
		return []byte(p.text)
	}
	return p.bytes
}

// add appends pieces, which must not grow afterwards.
func (r *rope) add(pieces ...piece) {
	for i := range pieces {
		p := &pieces[i]
		size := p.size()
		if size == 0 {
			continue
		}
		r.pieces = append(r.pieces, *p)
		r.size += size
		r.holdsOthers = r.holdsOthers || p.source != nil
	}
}

// Size implements source.
func (r *rope) Size() int64 { return r.size }

// WriteTo implements source.
func (r *rope) WriteTo(w io.Writer) (int64, error) {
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

func (p *piece) writeTo(w io.Writer) (int64, error) {
	if p.source != nil {
		return p.source.WriteTo(w)
	}
	if p.text != "" {
		n, err := io.WriteString(w, p.text)
		return int64(n), err
	}
	n, err := w.Write(p.bytes)
	return int64(n), err
}

func flatten(content io.WriterTo, sizeHint int64) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, sizeHint))
	_, err := content.WriteTo(out)
	return out.Bytes(), err
}
