package rewrite

import (
	"sync"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
	"golang.org/x/text/transform"

	"github.com/relink/relink/internal/uri"
)

// Edit replaces a span with new text.
type Edit struct {
	Span
	Text string
}

// Splice returns src with the edits made. They must be in order and must not overlap.
func Splice(src []byte, edits []Edit) []byte {
	size := len(src)
	for _, e := range edits {
		size += len(e.Text) - (e.End - e.Start)
	}
	out, copied := make([]byte, 0, size), 0
	for _, e := range edits {
		out, copied = append(append(out, src[copied:e.Start]...), e.Text...), e.End
	}
	return append(out, src[copied:]...)
}

// SourceEdits turns ordered edits of URLs in d.Text into edits of the source
// bytes, in the source's charset. It reuses the slice. A character that the
// charset lacks is percent-encoded, and an edit that changes nothing is dropped.
func (d *Document) SourceEdits(edits []Edit) []Edit {
	position := sourcePosition{text: d.Text, rest: d.source.bytes[d.source.markLength:], offset: d.source.markLength}
	if d.source.transcoded {
		position.decoder, position.scratch = d.source.encoding.NewDecoder(), make([]byte, 4096)
	}
	// Where nothing vouches for the charset and no byte shows it, only ASCII is sure to be read right.
	staysASCII := sync.OnceValue(func() bool { return !d.source.certain && ascii.Valid(d.Text) })
	out := edits[:0]
	for _, e := range edits {
		e = keepTail(d.Text, e)
		if e.Text = d.source.spellable(e.Text, staysASCII); e.Text != string(d.Text[e.Start:e.End]) {
			out = append(out, Edit{Span{position.advance(e.Start), position.advance(e.End)}, d.Encode(e.Text)})
		}
	}
	return out
}

// keepTail leaves in place the end of the old text that the new text repeats,
// which preserves bytes that do not decode.
func keepTail(text []byte, e Edit) Edit {
	old, shared := text[e.Start:e.End], 0
	for n := 1; n <= min(len(old), len(e.Text)) && old[len(old)-n] == e.Text[len(e.Text)-n]; n++ {
		// Only after ASCII is a stateful charset in its initial state.
		if n == len(old) || old[len(old)-n-1] < utf8.RuneSelf {
			shared = n
		}
	}
	return Edit{Span{e.Start, e.End - shared}, e.Text[:len(e.Text)-shared]}
}

// spellable percent-encodes the characters of a URL that the source cannot hold.
func (s *source) spellable(url string, staysASCII func() bool) string {
	if ascii.ValidString(url) {
		return url
	}
	var out []byte
	for url != "" {
		r, size := utf8.DecodeRuneInString(url)
		char := url[:size]
		url = url[size:]
		if r < utf8.RuneSelf || size > 1 && !staysASCII() && s.canHold(char) {
			out = append(out, char...)
			continue
		}
		for i := range size {
			out = uri.AppendEscaped(out, char[i:i+1], uri.Component)
		}
	}
	return string(out)
}

func (s *source) canHold(char string) bool {
	if s.encoding == nil {
		return true
	}
	_, err := s.encoding.NewEncoder().String(char)
	return err == nil
}

// Encode returns text in the document's charset, or as it is where that cannot hold it.
func (d *Document) Encode(text string) string {
	if d.source.encoding != nil && (d.source.transcoded || !ascii.ValidString(text)) {
		if encoded, err := d.source.encoding.NewEncoder().String(text); err == nil {
			return encoded
		}
	}
	return text
}

// sourcePosition maps rising offsets of the text to the source by decoding it again.
type sourcePosition struct {
	text, rest, scratch []byte
	decoder             transform.Transformer // nil where the offsets agree
	decoded, offset     int
}

// advance returns the source offset for one of the text. Beside an ISO-2022-JP
// escape sequence it picks the side on which the state is ASCII.
func (p *sourcePosition) advance(to int) int {
	if p.decoder == nil {
		return p.offset + to
	}
	bulk := to
	if to > p.decoded && p.text[to-1] < utf8.RuneSelf {
		bulk--
	}
	for moved := true; moved && p.decoded < bulk; {
		moved = p.step(min(bulk-p.decoded, len(p.scratch)), len(p.rest))
	}
	for size := 1; p.decoded < to && size <= len(p.rest); size++ {
		if p.step(to-p.decoded, size) {
			size = 0
		}
	}
	return p.offset
}

// step decodes at most want bytes from the next size, and reports whether it moved.
func (p *sourcePosition) step(want, size int) bool {
	decoded, read, _ := p.decoder.Transform(p.scratch[:want], p.rest[:size], size == len(p.rest)) // It stops short by design.
	p.decoded, p.offset, p.rest = p.decoded+decoded, p.offset+read, p.rest[read:]
	return read > 0
}
