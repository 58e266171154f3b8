package charset

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// Boundary is a place at which encoded bytes can be cut, and new ones put in.
type Boundary struct {
	Text   int // the offset in the decoded text
	Source int // the offset in the bytes
}

// Cursor leads from offsets in decoded text to boundaries, by decoding again.
// It only moves forward.
//
// Every character starts at a boundary, except inside a shifted run.
type Cursor struct {
	src []byte
	at  Boundary

	// At most one of these is set. With neither, the text is the source.
	pieces  *pieceReader
	decoder transform.Transformer
	scratch []byte
}

// NewCursor returns a cursor at the start of src.
func (c *Charset) NewCursor(src []byte) *Cursor {
	switch {
	case c.IsVerbatim(src):
		return &Cursor{}
	case c.shifts != nil:
		return &Cursor{src: src, pieces: &pieceReader{charset: c}}
	}
	return &Cursor{src: src, decoder: c.encoding.NewDecoder(), scratch: make([]byte, 4096)}
}

// Before moves to the last boundary that is not after an offset of the text.
// If the cursor has passed that, it stays.
func (c *Cursor) Before(offset int) Boundary {
	switch {
	case c.pieces != nil:
		for c.at.Source < len(c.src) {
			next := c.afterNextPiece()
			if next.Text > offset {
				break
			}
			c.at = next
		}
	case c.decoder != nil:
		c.decodeTo(offset)
	default:
		c.at = Boundary{Text: offset, Source: offset}
	}
	return c.at
}

// After moves to the first boundary that is not before an offset of the text.
func (c *Cursor) After(offset int) Boundary {
	if c.pieces == nil {
		return c.Before(offset)
	}
	for c.at.Text < offset && c.at.Source < len(c.src) {
		c.at = c.afterNextPiece()
	}
	return c.at
}

func (c *Cursor) afterNextPiece() Boundary {
	text, length := c.pieces.read(c.src[c.at.Source:])
	return Boundary{Text: c.at.Text + len(text), Source: c.at.Source + length}
}

// decodeTo gives the decoder room for just the text up to an offset, so that it stops there.
func (c *Cursor) decodeTo(offset int) {
	for c.at.Text < offset {
		room := c.scratch[:min(offset-c.at.Text, len(c.scratch))]
		written, read, _ := c.decoder.Transform(room, c.src[c.at.Source:], true) // The error says that room ran out.
		if read == 0 {
			return
		}
		c.at.Text += written
		c.at.Source += read
	}
}

// pieceReader decodes a charset with shifts in pieces that start and end in ASCII.
type pieceReader struct {
	charset *Charset
	greek   bool // in ISO-2022-JP-2, single shifts are to Greek and not to Latin-1
}

// read decodes the character or the shifted run that src begins with, and returns its length in src.
func (r *pieceReader) read(src []byte) (text []byte, length int) {
	switch {
	case src[0] >= utf8.RuneSelf:
		return []byte(replacement), 1
	case strings.IndexByte(r.charset.shifts.starts, src[0]) < 0:
		return src[:1], 1
	}
	run := src[:r.charset.shifts.runLength(src)]
	return r.charset.shifts.decodeRun(r, run), len(run)
}
