package header

import (
	"bytes"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Read reads the header block at data[start:]. It ends early at a line for which
// isDelimiter, unless it is nil, holds, and reports false past maxBytes.
func Read(data []byte, start, maxBytes int, isDelimiter func(line []byte) bool) (b Block, fits bool) {
	b = Block{End: start, data: data}
	// Nearly every list fits here, and is then allocated once, at its size.
	var room [64]Field
	fields, fits := b.read(room[:0], maxBytes, isDelimiter)
	b.Fields = append([]Field(nil), fields...)
	return b, fits
}

func (b *Block) read(fields []Field, maxBytes int, isDelimiter func(line []byte) bool) (_ []Field, fits bool) {
	data := b.data
	start := b.End
	knownField := 0 // the offset of a well-known field that has been seen ahead
	for b.End < len(data) {
		line, _, rest := transfer.CutLine(data[b.End:])
		next := len(data) - len(rest)
		if len(line) == 0 {
			b.Body = next
			return fields, true
		}
		if line[0] == '-' && isDelimiter != nil && isDelimiter(line) {
			break
		}
		nameEnd, value := SplitField(line)
		switch {
		case nameEnd > 0:
			fields = append(fields, Field{Start: b.End, NameEnd: b.End + nameEnd, Value: b.End + value})
		case len(fields) > 0 && (line[0] == ' ' || line[0] == '\t'): // a fold
		case b.End < knownField || len(fields) > 0 && b.continues(fields[len(fields)-1], line, rest):
			b.Unindented = true
		default: // The line is the body's first, unless more fields follow.
			distance := KnownFieldAhead(data[b.End:min(len(data), start+maxBytes+1)])
			if distance <= 0 {
				b.Body = b.End
				b.NoBlank = true
				return fields, true
			}
			knownField = b.End + distance
			b.Unindented = true
		}
		if len(fields) > 0 {
			fields[len(fields)-1].End = b.End + len(line)
		}
		b.End = next
		if b.End-start > maxBytes {
			return fields, false
		}
	}
	b.Body = b.End
	return fields, true
}

// RFC 5322 allows all but the space and the colon. The others are signs of a line of the body.
var inName = ascii.PrintableBut(` :<="{(`)

// SplitField returns where a field's name ends and its value begins, or zeros if the line starts none.
func SplitField(line []byte) (nameEnd, value int) {
	for nameEnd < len(line) && inName[line[nameEnd]] {
		nameEnd++
	}
	colon := nameEnd
	for colon < len(line) && (line[colon] == ' ' || line[colon] == '\t') {
		colon++
	}
	hasColon := colon < len(line) && line[colon] == ':'
	isURL := colon+2 < len(line) && line[colon+1] == '/' && line[colon+2] == '/'
	if nameEnd == 0 || !hasColon || isURL {
		return 0, 0
	}
	return nameEnd, colon + 1
}

// StartsWithField reports whether text begins with a field's name and its colon.
func StartsWithField(text []byte) bool {
	const farthestColon = 2048 // It keeps the test quick, however long the line is.
	nameEnd, _ := SplitField(text[:min(len(text), farthestColon)])
	return nameEnd > 0
}

// IsEnvelope reports whether text begins with an mbox "From " line, as opposed to a "From :" field.
func IsEnvelope(text []byte) bool {
	nameEnd, _ := SplitField(text)
	return nameEnd == 0 && bytes.HasPrefix(text, []byte("From "))
}

// continues reports whether an unindented line plainly belongs to the field before it.
func (b *Block) continues(last Field, line, rest []byte) bool {
	if line[0] == '<' || line[0] == '-' {
		return false
	}
	if b.Is(last, "Content-Type") || b.Is(last, "Content-Disposition") {
		name, _, isParameter := bytes.Cut(line, []byte("="))
		return isParameter && !bytes.ContainsAny(name, " <{(")
	}
	following, _, _ := transfer.CutLine(rest)
	return b.Is(last, "Content-Location") && len(following) == 0 && !bytes.ContainsAny(line, " <{")
}

var knownFields = []string{
	"content-type", "content-transfer-encoding", "content-location", "content-id", "content-disposition",
	"mime-version", "received", "message-id", "subject", "from", "to", "date",
}

// KnownFieldAhead returns the offset of the first well-known field before a
// blank line, a boundary or markup, or -1.
func KnownFieldAhead(text []byte) int {
	if bytes.HasPrefix(text, []byte("<")) {
		return -1
	}
	for rest := text; len(rest) > 0; {
		offset := len(text) - len(rest)
		var line []byte
		line, _, rest = transfer.CutLine(rest)
		if len(line) == 0 || bytes.HasPrefix(line, []byte("--")) {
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
