package transfer

import (
	"bytes"
	"strings"

	"github.com/relink/relink/rewrite"
)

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
