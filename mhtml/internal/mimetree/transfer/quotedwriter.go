package transfer

import (
	"bytes"
	"strings"

	"github.com/relink/relink/internal/ascii"
)

// EncodeQuotedPrintable encodes content so that it decodes to the same bytes.
// Lines that end in eol stay lines.
func EncodeQuotedPrintable(content []byte, eol string) []byte {
	w := quotedWriter{out: make([]byte, 0, len(content)+len(content)/8), eol: eol}
	w.encodeLines(content)
	return w.out
}

func (w *quotedWriter) encodeLines(text []byte) {
	for {
		line, rest, hasEnd := bytes.Cut(text, []byte(w.eol))
		w.encode(line)
		if !hasEnd {
			return
		}
		w.endLine()
		text = rest
	}
}

// quotedWriter adds soft breaks where new text makes a line too long.
type quotedWriter struct {
	out     []byte
	column  int
	eol     string
	pending []byte // reused for the text of each edit
}

func (w *quotedWriter) add(out, kept []byte, text string) []byte {
	w.out = out
	settled := len(kept) - unsettledTail(kept)
	w.keep(kept[:settled], maxEncodedLine-len("="))
	w.pending = append(w.pending[:0], kept[settled:]...)
	w.pending = append(w.pending, text...)
	w.encodeLines(w.pending)
	return w.out
}

func (w *quotedWriter) finish(out, kept []byte) []byte {
	w.out = out
	w.keep(kept, maxEncodedLine)
	w.column = 0
	return w.out
}

// unsettledTail counts the last bytes whose meaning depends on what follows:
// a stray "=" could become an escape, and a space could become padding.
func unsettledTail(raw []byte) int {
	n := len(raw)
	switch {
	case n > 1 && raw[n-2] == '=':
		return 2
	case n > 0 && (raw[n-1] == '=' || raw[n-1] == ' ' || raw[n-1] == '\t'):
		return 1
	}
	return 0
}

func (w *quotedWriter) endLine() {
	w.out = append(w.out, w.eol...)
	w.column = 0
}

func (w *quotedWriter) softBreak() {
	w.out = append(w.out, '=')
	w.endLine()
}

// keep copies encoded text from within one line. Room is how long the line may get.
func (w *quotedWriter) keep(raw []byte, room int) {
	if w.column > 0 && len(raw) > 0 && w.column+len(raw) > room {
		w.softBreak()
		if looksLikeMboxLine(string(raw[:min(len(raw), 16)])) {
			w.escape(raw[0])
			w.keep(raw[1:], room)
			return
		}
	}
	w.out = append(w.out, raw...)
	w.column += len(raw)
}

// looksLikeMboxLine reports whether an mbox reader would split or unquote at a line.
func looksLikeMboxLine(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line, ">"), "From ")
}

func (w *quotedWriter) escape(c byte) {
	const digits = "0123456789ABCDEF"
	w.out = append(w.out, '=', digits[c>>4], digits[c&15])
	w.column += len("=00")
}

// standsForItself holds for the bytes that need no escape within a line.
var standsForItself = ascii.PrintableBut("=")

// encode writes text that holds no hard break.
func (w *quotedWriter) encode(text []byte) {
	for len(text) > 0 {
		w.encodeByte(text[0], len(text) == 1)
		text = text[1:]
		// Within a line, and short of the last byte, plain bytes need no thought.
		room := min(maxEncodedLine-1-w.column, len(text)-1)
		plain := 0
		for plain < room && standsForItself[text[plain]] {
			plain++
		}
		w.out = append(w.out, text[:plain]...)
		w.column += plain
		text = text[plain:]
	}
}

// encodeByte sees to it that no line can be a MIME boundary, and that no soft break makes an mbox separator.
func (w *quotedWriter) encodeByte(c byte, isLast bool) {
	plain := standsForItself[c] && (c != ' ' || !isLast)
	width := len("=00")
	if plain {
		width = 1
	}
	if w.column+width >= maxEncodedLine {
		w.softBreak()
		plain = plain && c != 'F' && c != '>'
	}
	if !plain || c == '-' && w.column == 0 {
		w.escape(c)
		return
	}
	w.out = append(w.out, c)
	w.column++
}
