package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/render"
)

// pageLine writes a record with its page. Package json would hold the page, pictures and all, several times over.
type pageLine struct {
	record *pageRecord
	page   *render.Page
}

func newPageLine(name string, page *render.Page, links mhtml.Policy) (io.WriterTo, error) {
	record, err := newPageRecord(name, page, links)
	return &pageLine{record: record, page: page}, err
}

var lineBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (l *pageLine) WriteTo(w io.Writer) (int64, error) {
	buffer := lineBuffers.Get().(*bytes.Buffer)
	defer lineBuffers.Put(buffer)
	buffer.Reset()
	if err := newJSONEncoder(buffer).Encode(l.record); err != nil {
		return 0, err
	}
	buffer.Truncate(buffer.Len() - len("}\n"))
	buffer.WriteString(`,"html":"`)
	out := &jsonWriter{to: w, buffer: buffer}
	if _, err := l.page.WriteTo(out); err != nil {
		return out.written, err
	}
	buffer.WriteString("\"}\n")
	err := out.flush()
	return out.written, err
}

// jsonWriter writes the inside of a JSON string (RFC 8259 section 7).
type jsonWriter struct {
	to      io.Writer
	buffer  *bytes.Buffer
	written int64
}

func (w *jsonWriter) Write(text []byte) (int, error) {
	const step = 64 << 10
	for chunk := range slices.Chunk(text, step) {
		w.buffer.Grow(2 * len(chunk))
		w.buffer.Write(appendJSONText(w.buffer.AvailableBuffer(), chunk))
		if w.buffer.Len() < step {
			continue
		}
		if err := w.flush(); err != nil {
			return 0, err
		}
	}
	return len(text), nil
}

func (w *jsonWriter) flush() error {
	n, err := w.buffer.WriteTo(w.to)
	w.written += n
	return err
}

func appendJSONText(out, text []byte) []byte {
	for {
		plain := plainJSONLength(text)
		out = append(out, text[:plain]...)
		if plain == len(text) {
			return out
		}
		out = appendJSONEscape(out, text[plain])
		text = text[plain+1:]
	}
}

// plainJSONLength returns how many bytes at the start of text need no escape.
func plainJSONLength(text []byte) int {
	length := 0
	for ; length+ascii.WordSize <= len(text); length += ascii.WordSize {
		word := ascii.WordAt(text, length)
		controls := (word &^ ascii.Repeat(' '-1)).Zeros()
		marks := controls | (word ^ ascii.Repeat('"')).Zeros() | (word ^ ascii.Repeat('\\')).Zeros()
		if marks != 0 {
			return length + marks.First()
		}
	}
	for length < len(text) && text[length] >= ' ' && text[length] != '"' && text[length] != '\\' {
		length++
	}
	return length
}

func appendJSONEscape(out []byte, c byte) []byte {
	switch c {
	case '"', '\\':
		return append(out, '\\', c)
	case '\n':
		return append(out, `\n`...)
	case '\r':
		return append(out, `\r`...)
	case '\t':
		return append(out, `\t`...)
	}
	return fmt.Appendf(out, `\u%04x`, c)
}
