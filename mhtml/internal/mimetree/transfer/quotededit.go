package transfer

import (
	"bytes"

	"github.com/relink/relink/internal/splice"
)

// editQuotedPrintable encodes only the new text, and keeps the rest of its lines as written.
func (b *Body) editQuotedPrintable(edits []splice.Edit, eol string) []Patch {
	cursor := quotedCursor{raw: b.raw, marks: b.marks}
	rawEdits := make([]splice.Edit, len(edits))
	for i, e := range edits {
		rawEdits[i].Start = cursor.seek(e.Start)
		rawEdits[i].End = cursor.seek(e.End)
		rawEdits[i].Text = e.Text
	}
	return patchLines(b.raw, rawEdits, &quotedWriter{eol: eol})
}

// quotedCursor maps rising offsets of the content to the encoded body.
type quotedCursor struct {
	raw   []byte
	marks []mark // those still ahead

	text        []byte // what is left of the current line
	breakLength int    // of the line end that the current line stands for
	at          int    // the offset of text in raw
	decoded     int    // and in the content
	nextLine    int    // in raw
}

// seek returns the offset in the encoded body for one in the content.
func (c *quotedCursor) seek(offset int) int {
	for len(c.marks) > 0 && c.marks[0].decoded < offset {
		m := c.marks[0]
		*c = quotedCursor{raw: c.raw, marks: c.marks[1:], at: m.raw, nextLine: m.raw, decoded: m.decoded}
	}
	for {
		for len(c.text) > 0 && c.decoded < offset {
			c.advance(offset - c.decoded)
		}
		atEnd := c.nextLine == len(c.raw) && c.breakLength == 0
		if c.decoded >= offset || atEnd {
			return c.at
		}
		c.enterNextLine()
	}
}

// advance passes one escape, or plain text up to a length.
func (c *quotedCursor) advance(most int) {
	decodedLength, rawLength := 1, 1
	switch {
	case isEscape(c.text):
		rawLength = len("=00")
	case c.text[0] != '=':
		plain, _, _ := bytes.Cut(c.text[:min(len(c.text), most)], []byte("="))
		decodedLength = len(plain)
		rawLength = len(plain)
	}
	c.text = c.text[rawLength:]
	c.at += rawLength
	c.decoded += decodedLength
}

func (c *quotedCursor) enterNextLine() {
	text, hardBreak, rest := cutQuotedLine(c.raw[c.nextLine:])
	c.decoded += c.breakLength
	c.text = text
	c.breakLength = len(hardBreak)
	c.at = c.nextLine
	c.nextLine = len(c.raw) - len(rest)
}
