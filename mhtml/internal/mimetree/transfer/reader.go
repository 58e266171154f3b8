package transfer

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"sync"
)

// pieceSize is how much of an encoded body is decoded at a time.
const pieceSize = 64 << 10

var pieceBuffers = sync.Pool{New: func() any { return new([2 * pieceSize]byte) }}

// cutPiece splits off a beginning of raw that can be decoded by itself, if the body is sound.
func (e Encoding) cutPiece(raw []byte) (piece, rest []byte) {
	if len(raw) <= pieceSize || e == UUEncode {
		return raw, nil
	}
	end := bytes.LastIndexByte(raw[:pieceSize], '\n') + 1
	if e == QuotedPrintable && end == 0 { // What a line means depends on its end.
		_, _, rest = CutLine(raw)
		return raw[:len(raw)-len(rest)], rest
	}
	if e == Base64 {
		end = wholeQuanta(raw, end)
	}
	return raw[:end], raw[end:]
}

// wholeQuanta returns a length of base64 text, near end, that holds a multiple of four characters.
func wholeQuanta(raw []byte, end int) int {
	if end == 0 { // The text is one long line.
		return pieceSize
	}
	characters := end - bytes.Count(raw[:end], []byte("\n")) - bytes.Count(raw[:end], []byte("\r"))
	for ; characters%4 != 0 && end < len(raw); end++ {
		if raw[end] != '\r' && raw[end] != '\n' {
			characters++
		}
	}
	return end
}

// decodePiece does not repair base64, since that needs the whole body. It only marks it as damaged.
func (e Encoding) decodePiece(buffer, piece []byte) Body {
	if e != Base64 {
		return e.Decode(buffer, piece)
	}
	content, clean := decodeCleanBase64(slices.Grow(buffer[:0], e.BufferSize(piece)), piece)
	return Body{Content: content, Damaged: !clean, encoding: e, raw: piece}
}

// needsWholeBody reports whether a piece's content cannot be relied on.
func (b *Body) needsWholeBody() bool { return b.encoding == Base64 && b.Damaged }

// pieces yields each piece, decoded. Its content is valid until the next.
func (e Encoding) pieces(raw []byte) iter.Seq[Body] {
	return func(yield func(Body) bool) {
		buffer := pieceBuffers.Get().(*[2 * pieceSize]byte)
		defer pieceBuffers.Put(buffer)
		for len(raw) > 0 {
			var piece []byte
			piece, raw = e.cutPiece(raw)
			if !yield(e.decodePiece(buffer[:], piece)) {
				return
			}
		}
	}
}

// Index says where the pieces of a body lie in its content, so that a reader can start anywhere.
type Index struct {
	size   int64
	starts []int64  // in the content
	pieces [][]byte // encoded
	whole  []byte   // in their place, the content of a body that cannot be decoded in pieces
}

// NewIndex decodes a body once to find its pieces.
func NewIndex(e Encoding, raw []byte) *Index {
	index := &Index{}
	for piece := range e.pieces(raw) {
		if piece.needsWholeBody() || len(piece.raw) > 2*pieceSize {
			content := e.Decode(nil, raw).Content
			return &Index{size: int64(len(content)), whole: content}
		}
		if len(piece.Content) > 0 {
			index.starts = append(index.starts, index.size)
			index.pieces = append(index.pieces, piece.raw)
			index.size += int64(len(piece.Content))
		}
	}
	return index
}

// Reader reads the content of an encoded body, and holds one piece of it at a time.
type Reader struct {
	encoding Encoding
	raw      []byte
	index    func() *Index
	position int64
	unread   []byte // the content from position to the end of its piece
	buffer   []byte
}

// NewReader returns a reader of a body. It calls index when it needs one, so that readers can share it.
func NewReader(e Encoding, raw []byte, index func() *Index) *Reader {
	return &Reader{encoding: e, raw: raw, index: index}
}

func (r *Reader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		r.unread = r.contentAt(r.position)
	}
	if len(r.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	r.position += int64(n)
	return n, nil
}

// contentAt returns the content from an offset to the end of its piece.
func (r *Reader) contentAt(offset int64) []byte {
	index := r.index()
	if offset >= index.size {
		return nil
	}
	if index.whole != nil {
		return index.whole[offset:]
	}
	i, startsPiece := slices.BinarySearch(index.starts, offset)
	if !startsPiece {
		i--
	}
	r.buffer = slices.Grow(r.buffer, r.encoding.BufferSize(index.pieces[i]))
	piece := r.encoding.decodePiece(r.buffer, index.pieces[i])
	return piece.Content[offset-index.starts[i]:]
}

// Seek sets the offset in the content for the next Read.
func (r *Reader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.position
	case io.SeekEnd:
		offset += r.index().size
	}
	if offset < 0 {
		return 0, errors.New("seek before the start of the body")
	}
	r.position = offset
	r.unread = nil
	return offset, nil
}

// WriteTo writes the rest of the content. From the start of a sound body it needs no index.
func (r *Reader) WriteTo(w io.Writer) (int64, error) {
	start := r.position
	if start == 0 {
		complete, err := r.writeSoundPieces(w)
		if complete || err != nil {
			return r.position, err
		}
	}
	_, err := io.Copy(w, struct{ io.Reader }{r}) // Hiding this method keeps Copy from calling it.
	return r.position - start, err
}

func (r *Reader) writeSoundPieces(w io.Writer) (complete bool, err error) {
	r.unread = nil
	for piece := range r.encoding.pieces(r.raw) {
		if piece.needsWholeBody() {
			return false, nil
		}
		n, err := w.Write(piece.Content)
		r.position += int64(n)
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// IsDamaged reports what [Body.Damaged] would, and holds one piece at a time.
func (e Encoding) IsDamaged(raw []byte) bool {
	if e.IsIdentity() {
		return false
	}
	for piece := range e.pieces(raw) {
		if piece.Damaged {
			return true
		}
	}
	return false
}
