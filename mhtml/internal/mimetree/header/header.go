// Package header reads MIME headings as offsets into a message, including the
// damaged ones that go-message and net/mail refuse.
package header

import (
	"bytes"
	"strings"

	"github.com/segmentio/asm/ascii"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Field is one header field. Its value runs from Value to End, folds included
// and the last line end left out.
type Field struct{ Start, NameEnd, Value, End int }

// Header is a heading within a message.
type Header struct {
	Fields    []Field
	End, Body int // the offsets of the blank line, and of what follows it

	Unindented bool // a continuation line had no indent
	NoBlank    bool // the body began without a blank line

	data []byte
}

// Read reads the heading at data[start:]. It ends early at a line for which
// isDelimiter holds, and reports false past maxBytes.
func Read(data []byte, start, maxBytes int, isDelimiter func(line []byte) bool) (h Header, ok bool) {
	h.data = data
	knownAhead := 0 // up to here, a well-known field is still to come
	for h.End = start; h.End < len(data); {
		line, _, rest := transfer.CutLine(data[h.End:])
		next := len(data) - len(rest)
		if len(line) == 0 {
			h.Body = next
			return h, true
		}
		if line[0] == '-' && isDelimiter(line) {
			break
		}
		nameEnd, value := SplitField(line)
		switch {
		case nameEnd > 0:
			if h.Fields == nil {
				h.Fields = make([]Field, 0, 6)
			}
			h.Fields = append(h.Fields, Field{h.End, h.End + nameEnd, h.End + value, 0})
		case len(h.Fields) > 0 && (line[0] == ' ' || line[0] == '\t'):
		case h.End < knownAhead || h.continuesLast(line, rest):
			h.Unindented = true
		default:
			if knownAhead = h.End + KnownFieldAhead(data[h.End:min(len(data), start+maxBytes+1)]); knownAhead <= h.End {
				h.Body, h.NoBlank = h.End, true
				return h, true
			}
			h.Unindented = true
		}
		if len(h.Fields) > 0 {
			h.Fields[len(h.Fields)-1].End = h.End + len(line)
		}
		if h.End = next; h.End-start > maxBytes {
			return h, false
		}
	}
	h.Body = h.End
	return h, true
}

var inName = func() (set [256]bool) {
	for c := byte('!'); c <= '~'; c++ {
		// RFC 5322 allows all but the colon; the others show a line of a body.
		set[c] = !strings.ContainsRune(`:<="{(`, rune(c))
	}
	return set
}()

// SplitField returns where a field's name ends and its value begins, or zeros if the line starts none.
func SplitField(line []byte) (nameEnd, value int) {
	for nameEnd < len(line) && inName[line[nameEnd]] {
		nameEnd++
	}
	colon := nameEnd
	for colon < len(line) && (line[colon] == ' ' || line[colon] == '\t') {
		colon++
	}
	if nameEnd == 0 || colon == len(line) || line[colon] != ':' || bytes.HasPrefix(line[colon:], []byte("://")) {
		return 0, 0
	}
	return nameEnd, colon + 1
}

// IsEnvelope reports whether text begins with an mbox "From " line, as opposed to a "From :" field.
func IsEnvelope(text []byte) bool {
	nameEnd, _ := SplitField(text)
	return nameEnd == 0 && bytes.HasPrefix(text, []byte("From "))
}

// continuesLast reports whether an unindented line plainly belongs to the field before it.
func (h *Header) continuesLast(line, rest []byte) bool {
	if len(h.Fields) == 0 || line[0] == '<' || line[0] == '-' {
		return false
	}
	last := h.Fields[len(h.Fields)-1]
	if h.Is(last, "Content-Type") || h.Is(last, "Content-Disposition") {
		name, _, isParameter := bytes.Cut(line, []byte("="))
		return isParameter && !bytes.ContainsAny(name, " <{(")
	}
	following, _, _ := transfer.CutLine(rest)
	return h.Is(last, "Content-Location") && len(following) == 0 && !bytes.ContainsAny(line, " <{")
}

var knownFields = []string{
	"content-type", "content-transfer-encoding", "content-location", "content-id", "content-disposition",
	"mime-version", "received", "message-id", "subject", "from", "to", "date",
}

// KnownFieldAhead returns the offset of the first well-known field before a
// blank line, a boundary or markup, or -1.
func KnownFieldAhead(text []byte) int {
	for rest := text; len(rest) > 0; {
		offset := len(text) - len(rest)
		var line []byte
		line, _, rest = transfer.CutLine(rest)
		if len(line) == 0 || bytes.HasPrefix(line, []byte("--")) || offset == 0 && line[0] == '<' {
			break
		}
		nameEnd, _ := SplitField(line)
		for _, name := range knownFields {
			if len(name) == nameEnd && strings.EqualFold(string(line[:nameEnd]), name) {
				return offset
			}
		}
	}
	return -1
}

// Name returns a field's name as written.
func (h *Header) Name(f Field) []byte { return h.data[f.Start:f.NameEnd] }

// Is reports whether a field has the given name, in any case.
func (h *Header) Is(f Field, name string) bool {
	return f.NameEnd-f.Start == len(name) && ascii.EqualFold(h.Name(f), []byte(name))
}

// Find returns the first field of a name.
func (h *Header) Find(name string) (Field, bool) {
	for _, f := range h.Fields {
		if h.Is(f, name) {
			return f, true
		}
	}
	return Field{}, false
}

// Folded returns a field's value with its folds, trimmed.
func (h *Header) Folded(f Field) string { return string(bytes.Trim(h.data[f.Value:f.End], " \t\r\n")) }

// Get returns the value of the first field of a name with its folds, or "".
func (h *Header) Get(name string) string {
	if f, ok := h.Find(name); ok {
		return h.Folded(f)
	}
	return ""
}
