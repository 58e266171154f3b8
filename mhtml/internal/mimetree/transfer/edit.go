package transfer

import (
	"bytes"

	"github.com/segmentio/asm/ascii"

	"github.com/relink/relink/rewrite"
)

// maxLine is the limit of RFC 5322 section 2.1.1.
const maxLine = 998

// Patch replaces whole lines of an encoded body.
type Patch struct {
	rewrite.Span
	Lines []byte
}

// Edit turns ordered edits of the content into patches of the encoded body. It
// reports false where the encoding cannot carry the result.
func (b *Body) Edit(edits []rewrite.Edit, eol string) (patches []Patch, ok bool) {
	switch b.encoding {
	case QuotedPrintable:
		return b.editQuotedPrintable(edits, eol), true
	case Base64:
		return []Patch{b.replaceBase64(rewrite.Splice(b.Content, edits), eol)}, true
	case UUEncode:
		return nil, false
	default:
		patches = patchLines(b.raw, edits, func(out, kept []byte) []byte { return append(out, kept...) },
			func(out, kept []byte, text string) []byte { return append(append(out, kept...), text...) })
		return patches, b.encoding == Binary || (b.encoding == EightBit || !adds8Bit(b.raw, edits)) && !outgrowsLines(b.raw, patches)
	}
}

// patchLines makes one patch for each run of lines that edits touch. Add writes
// the kept bytes before an edit and then its text, and finish the rest of the line.
func patchLines(raw []byte, edits []rewrite.Edit, finish func(out, kept []byte) []byte, add func(out, kept []byte, text string) []byte) (patches []Patch) {
	patches = make([]Patch, 0, len(edits))
	for done := 0; len(edits) > 0; {
		span := rewrite.Span{Start: done + bytes.LastIndexByte(raw[done:edits[0].Start], '\n') + 1, End: edits[0].Start}
		count, growth := 0, 0
		for ; count < len(edits) && edits[count].Start <= span.End; count++ {
			if e := edits[count]; e.End >= span.End {
				line, _, _ := CutLine(raw[e.End:])
				span.End = e.End + len(line)
			}
			growth += len(edits[count].Text) + 16
		}
		out, copied := make([]byte, 0, span.End-span.Start+growth), span.Start
		for _, e := range edits[:count] {
			out, copied = add(out, raw[copied:e.Start], e.Text), e.End
		}
		patches, edits, done = append(patches, Patch{span, finish(out, raw[copied:span.End])}), edits[count:], span.End
	}
	return patches
}

func adds8Bit(raw []byte, edits []rewrite.Edit) bool {
	for _, e := range edits {
		if !ascii.ValidString(e.Text) {
			return ascii.Valid(raw) // Otherwise the label was wrong before.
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
