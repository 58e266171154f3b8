package transfer

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/splice"
)

// maxLine is the limit of RFC 5322 section 2.1.1.
const maxLine = 998

// Patch replaces whole lines of an encoded body.
type Patch struct {
	splice.Span
	Lines []byte
}

// Edit turns ordered edits of the content into patches of the encoded body. It
// reports false where the encoding cannot carry the result.
func (b *Body) Edit(edits []splice.Edit, eol string) (patches []Patch, fits bool) {
	switch b.encoding {
	case QuotedPrintable:
		return b.editQuotedPrintable(edits, eol), true
	case Base64:
		return []Patch{b.replaceBase64(splice.Apply(b.Content, edits), eol)}, true
	case UUEncode:
		return nil, false
	default:
	}
	patches = patchLines(b.raw, edits, plainWriter{})
	if b.encoding == Binary {
		return patches, true
	}
	if b.encoding == SevenBit && adds8Bit(b.raw, edits) {
		return patches, false
	}
	return patches, !outgrowsLines(b.raw, patches)
}

// lineWriter puts together changed lines from their old, encoded bytes and new text.
type lineWriter interface {
	// add appends the bytes that are kept before an edit, and then its text.
	add(out, kept []byte, text string) []byte
	// finish appends the rest of the line after the last edit.
	finish(out, kept []byte) []byte
}

type plainWriter struct{}

func (plainWriter) add(out, kept []byte, text string) []byte {
	out = append(out, kept...)
	return append(out, text...)
}

func (plainWriter) finish(out, kept []byte) []byte { return append(out, kept...) }

// patchLines makes one patch for each run of lines that edits touch.
func patchLines(raw []byte, edits []splice.Edit, w lineWriter) []Patch {
	const roomForEscapes = 16
	patches := make([]Patch, 0, len(edits))
	done := 0
	for len(edits) > 0 {
		span, count := touchedLines(raw, done, edits)
		size := span.End - span.Start
		for _, e := range edits[:count] {
			size += len(e.Text) + roomForEscapes
		}
		out := make([]byte, 0, size)
		copied := span.Start
		for _, e := range edits[:count] {
			out = w.add(out, raw[copied:e.Start], e.Text)
			copied = e.End
		}
		out = w.finish(out, raw[copied:span.End])
		patches = append(patches, Patch{span, out})
		edits = edits[count:]
		done = span.End
	}
	return patches
}

// touchedLines returns the run of lines, after from, that the first edit begins in, and how many edits lie in it.
func touchedLines(raw []byte, from int, edits []splice.Edit) (span splice.Span, count int) {
	span.Start = from + bytes.LastIndexByte(raw[from:edits[0].Start], '\n') + 1
	span.End = edits[0].Start
	for ; count < len(edits) && edits[count].Start <= span.End; count++ {
		if end := edits[count].End; end >= span.End {
			restOfLine, _, _ := CutLine(raw[end:])
			span.End = end + len(restOfLine)
		}
	}
	return span, count
}

func adds8Bit(raw []byte, edits []splice.Edit) bool {
	for _, e := range edits {
		if !ascii.Valid(e.Text) {
			return ascii.Valid(raw) // Otherwise the header was wrong before.
		}
	}
	return false
}

func outgrowsLines(raw []byte, patches []Patch) bool {
	longest := 0
	for _, p := range patches {
		longest = max(longest, longestLine(p.Lines))
	}
	return longest > maxLine && longest > longestLine(raw)
}

func longestLine(text []byte) (longest int) {
	for len(text) > 0 {
		var line []byte
		line, _, text = CutLine(text)
		longest = max(longest, len(line))
	}
	return longest
}

// CanCarry reports whether content can be a body in the encoding (RFC 2045 sections 2.7 to 2.9).
func (e Encoding) CanCarry(content []byte) bool {
	if e != SevenBit && e != EightBit {
		return e != UUEncode
	}
	hasBareCR := bytes.Count(content, []byte("\r")) > bytes.Count(content, []byte("\r\n"))
	isLines := !hasBareCR && bytes.IndexByte(content, 0) < 0 && longestLine(content) <= maxLine
	return isLines && (e == EightBit || ascii.Valid(content))
}
