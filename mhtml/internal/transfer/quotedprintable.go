package transfer

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/rewrite"
)

// maxEncodedLine is the limit of RFC 2045 sections 6.7 and 6.8.
const maxEncodedLine = 76

// cutQuotedLine returns a line's text without padding or soft break, and the line end that it stands for.
func cutQuotedLine(raw []byte) (text, hardBreak, rest []byte) {
	text, hardBreak, rest = CutLine(raw)
	n := len(text)
	for n > 0 && (text[n-1] == ' ' || text[n-1] == '\t') {
		n--
	}
	if n > 0 && text[n-1] == '=' {
		return text[:n-1], nil, rest
	}
	return text[:n], hardBreak, rest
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

func decodeQuotedPrintable(out, raw []byte) (content []byte, damaged bool) {
	out = slices.Grow(out, len(raw))
	for len(raw) > 0 {
		var text, hardBreak []byte
		text, hardBreak, raw = cutQuotedLine(raw)
		damaged = damaged || len(text) > maxLine
		for i := bytes.IndexByte(text, '='); i >= 0; i = bytes.IndexByte(text, '=') {
			out, text = append(out, text[:i]...), text[i:]
			if !isEscape(text) {
				out, text, damaged = append(out, '='), text[1:], true
			}
			for ; isEscape(text); text = text[3:] {
				out = append(out, hexValues[text[1]]<<4|hexValues[text[2]])
			}
		}
		out = append(out, text...)
		if len(hardBreak) > 0 {
			out = append(out, hardBreak...)
		}
	}
	return out, damaged
}

// quotedCursor maps rising offsets of the content to the encoded body.
type quotedCursor struct {
	raw               []byte
	text              []byte // what is left of the current line
	breakLength       int
	at, next, decoded int // the offsets of text, of the next line, and of text in the content
}

func (c *quotedCursor) seek(offset int) int {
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

// keep copies encoded text.
func (w *quotedWriter) keep(raw []byte) {
	first, eol, _ := CutLine(raw)
	room := maxEncodedLine
	if eol == nil {
		room-- // for the soft break that may follow
	}
	if w.column > 0 && len(first) > 0 && w.column+len(first) > room {
		if w.softBreak(); looksLikeMboxLine(string(first[:min(len(first), 16)])) {
			w.escape(raw[0])
			w.keep(raw[1:])
			return
		}
	}
	w.out, w.column = append(w.out, raw...), w.column+len(raw)
	if eol != nil {
		w.column = len(raw) - 1 - bytes.LastIndexByte(raw, '\n')
	}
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
func editQuotedPrintable(raw []byte, edits []rewrite.Edit, eol string) []byte {
	size := len(raw)
	for _, e := range edits {
		size += len(e.Text) + len(e.Text)/8 + 8
	}
	w, cursor, copied := quotedWriter{out: make([]byte, 0, size), eol: eol}, quotedCursor{raw: raw}, 0
	for _, e := range edits {
		before := raw[copied:cursor.seek(e.Start)]
		safe := len(before) - unsettledTail(before)
		w.keep(before[:safe])
		w.encode(string(before[safe:]) + e.Text)
		copied = cursor.seek(e.End)
	}
	w.keep(raw[copied:])
	return w.out
}

// unsettledTail counts the last bytes whose meaning depends on what follows:
// a stray "=" could become an escape, and a space could become padding.
func unsettledTail(raw []byte) int {
	switch n := len(raw); {
	case n == 0 || raw[n-1] == '\n':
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
