package transfer

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/relink/relink/rewrite"
)

// maxEncodedLine is the limit of RFC 2045 sections 6.7 and 6.8.
const maxEncodedLine = 76

// trimPadding splits a whole line into its text and its end, without the white space between them (rule 3).
func trimPadding(line []byte) (text, eol []byte) {
	n := len(line)
	if n > 0 && line[n-1] == '\n' {
		if n--; n > 0 && line[n-1] == '\r' {
			n--
		}
	}
	for eol = line[n:]; n > 0 && (line[n-1] == ' ' || line[n-1] == '\t'); {
		n--
	}
	return line[:n], eol
}

// cutQuotedLine returns a line's text without padding or soft break, and the line end that it stands for.
func cutQuotedLine(raw []byte) (text, hardBreak, rest []byte) {
	_, _, rest = CutLine(raw)
	text, hardBreak = trimPadding(raw[:len(raw)-len(rest)])
	if n := len(text); n > 0 && text[n-1] == '=' {
		return text[:n-1], nil, rest
	}
	return text, hardBreak, rest
}

var hexValues = func() (values [256]byte) {
	for i := range values {
		values[i] = 0xff
	}
	for i := range byte(16) {
		values["0123456789ABCDEF"[i]], values["0123456789abcdef"[i]] = i, i
	}
	return values
}()

func isEscape(text []byte) bool {
	return len(text) > 2 && text[0] == '=' && hexValues[text[1]]|hexValues[text[2]] < 16
}

// mark is the start of a line in the encoded body and in the content.
type mark struct{ raw, decoded int }

// markSpacing bounds how much is decoded again to find an edit's place.
const markSpacing = 1 << 10

func (b *Body) decodeQuotedPrintable(out []byte) {
	raw := b.raw
	out, b.marks = slices.Grow(out, len(raw))[:len(raw)], make([]mark, 0, len(raw)/markSpacing)
	read, written, lineStart, nextMark := 0, 0, 0, markSpacing
	for {
		n := copyPlain(out[written:], raw[read:])
		read, written = read+n, written+n
		switch rest := raw[read:]; {
		case isEscape(rest):
			out[written] = hexValues[rest[1]]<<4 | hexValues[rest[2]]
			read, written = read+3, written+1
			continue
		case len(rest) > 2 && rest[0] == '=' && rest[1] == '\r' && rest[2] == '\n':
			read += 3
		case len(rest) > 0 && rest[0] == '=':
			end := len(rest) - len(bytes.TrimLeft(rest[1:], " \t"))
			line, eol, _ := CutLine(rest[end:min(end+2, len(rest))])
			if len(line) > 0 {
				out[written] = '='
				read, written, b.Damaged = read+1, written+1, true
				continue
			}
			read += end + len(eol)
		default: // The line's padding has been copied, and goes again.
			end := min(read+1, len(raw))
			text, hardBreak := trimPadding(raw[lineStart:end])
			written -= read - lineStart - len(text)
			read, written = end, written+copy(out[written:], hardBreak)
		}
		b.Damaged = b.Damaged || read-lineStart > maxLine+len("\r\n")
		if lineStart = read; read == len(raw) {
			b.Content = out[:written]
			return
		}
		if read >= nextMark {
			b.marks, nextMark = append(b.marks, mark{read, written}), read+markSpacing
		}
	}
}

// copyPlain copies up to the first "=" or LF, and returns how far that is. It may copy a little more.
func copyPlain(out, raw []byte) (n int) {
	for out = out[:len(raw)]; n+8 <= len(raw); n += 8 {
		word := binary.LittleEndian.Uint64(raw[n:])
		binary.LittleEndian.PutUint64(out[n:], word)
		if found := zeroBytes(word^everyByte*'=') | zeroBytes(word^everyByte*'\n'); found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for ; n < len(raw) && raw[n] != '=' && raw[n] != '\n'; n++ {
		out[n] = raw[n]
	}
	return n
}

// quotedCursor maps rising offsets of the content to the encoded body.
type quotedCursor struct {
	raw               []byte
	marks             []mark
	text              []byte // what is left of the current line
	breakLength       int
	at, next, decoded int // the offsets of text, of the next line, and of text in the content
}

func (c *quotedCursor) seek(offset int) int {
	for ; len(c.marks) > 0 && c.marks[0].decoded < offset; c.marks = c.marks[1:] {
		c.text, c.breakLength, c.at, c.next, c.decoded = nil, 0, c.marks[0].raw, c.marks[0].raw, c.marks[0].decoded
	}
	for {
		for len(c.text) > 0 && c.decoded < offset {
			size, decoded := min(len(c.text), offset-c.decoded), 1
			if i := bytes.IndexByte(c.text[:size], '='); i != 0 {
				if i > 0 {
					size = i
				}
				decoded = size
			} else if size = 1; isEscape(c.text) {
				size = 3
			}
			c.text, c.at, c.decoded = c.text[size:], c.at+size, c.decoded+decoded
		}
		if c.decoded >= offset || c.next == len(c.raw) && c.breakLength == 0 {
			return c.at
		}
		text, hardBreak, rest := cutQuotedLine(c.raw[c.next:])
		c.decoded += c.breakLength
		c.text, c.breakLength, c.at, c.next = text, len(hardBreak), c.next, len(c.raw)-len(rest)
	}
}

// quotedWriter adds soft breaks where new text makes a line too long.
type quotedWriter struct {
	out    []byte
	column int
	eol    string
}

func (w *quotedWriter) softBreak() {
	w.out, w.column = append(append(w.out, '='), w.eol...), 0
}

// keep copies encoded text from within one line. Room is how long the line may get.
func (w *quotedWriter) keep(raw []byte, room int) {
	if w.column > 0 && len(raw) > 0 && w.column+len(raw) > room {
		if w.softBreak(); looksLikeMboxLine(string(raw[:min(len(raw), 16)])) {
			w.escape(raw[0])
			w.keep(raw[1:], room)
			return
		}
	}
	w.out, w.column = append(w.out, raw...), w.column+len(raw)
}

// looksLikeMboxLine reports whether an mbox reader would split or unquote at a line.
func looksLikeMboxLine(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line, ">"), "From ")
}

func (w *quotedWriter) escape(c byte) {
	const hex = "0123456789ABCDEF"
	w.out, w.column = append(w.out, '=', hex[c>>4], hex[c&15]), w.column+3
}

// encode writes text that holds no hard break. No line of it can be a MIME
// boundary, and no soft break makes an mbox separator.
func (w *quotedWriter) encode(text string) {
	for i := range len(text) {
		c := text[i]
		plain := '!' <= c && c <= '~' && c != '=' || c == ' ' && i < len(text)-1
		if w.column+1 >= maxEncodedLine || !plain && w.column+3 >= maxEncodedLine {
			w.softBreak()
			plain = plain && c != 'F' && c != '>'
		}
		if plain && (c != '-' || w.column > 0) {
			w.out, w.column = append(w.out, c), w.column+1
		} else {
			w.escape(c)
		}
	}
}

// editQuotedPrintable encodes only the new text, and keeps the rest of its lines as written.
func (b *Body) editQuotedPrintable(edits []rewrite.Edit, eol string) []Patch {
	cursor, placed := quotedCursor{raw: b.raw, marks: b.marks}, make([]rewrite.Edit, len(edits))
	for i, e := range edits {
		placed[i] = rewrite.Edit{Span: rewrite.Span{Start: cursor.seek(e.Start), End: cursor.seek(e.End)}, Text: e.Text}
	}
	w := quotedWriter{eol: eol}
	finish := func(out, kept []byte) []byte {
		w.out = out
		w.keep(kept, maxEncodedLine)
		w.column = 0
		return w.out
	}
	return patchLines(b.raw, placed, finish, func(out, kept []byte, text string) []byte {
		w.out = out
		safe := len(kept) - unsettledTail(kept)
		w.keep(kept[:safe], maxEncodedLine-len("="))
		w.encode(string(kept[safe:]) + text)
		return w.out
	})
}

// unsettledTail counts the last bytes whose meaning depends on what follows:
// a stray "=" could become an escape, and a space could become padding.
func unsettledTail(raw []byte) int {
	switch n := len(raw); {
	case n == 0:
		return 0
	case n > 1 && raw[n-2] == '=':
		return 2
	case raw[n-1] == '=' || raw[n-1] == ' ' || raw[n-1] == '\t':
		return 1
	}
	return 0
}

// EncodeQuotedPrintable encodes content so that it decodes to the same bytes.
// Lines that end in eol stay lines.
func EncodeQuotedPrintable(content []byte, eol string) []byte {
	w := quotedWriter{out: make([]byte, 0, len(content)+len(content)/8), eol: eol}
	for more := true; more; {
		var line []byte
		line, content, more = bytes.Cut(content, []byte(eol))
		if w.encode(string(line)); more {
			w.out, w.column = append(w.out, eol...), 0
		}
	}
	return w.out
}
