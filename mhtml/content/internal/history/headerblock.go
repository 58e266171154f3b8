package history

import (
	"math/bits"
	"strings"
	"unicode"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/content/internal/outline"
)

// field is a set of the header fields that clients write above a quoted message.
type field uint8

const (
	from field = 1 << iota
	date
	to
	subject
	otherField
	transportField // no client shows it above a quote, so somebody has pasted a whole message
)

// headerBlock is what has been seen of a run of lines like "From: Ann".
type headerBlock struct {
	fields     field
	labelled   int // lines with any label, known or not
	hasAddress bool
	hasTime    bool // looked for only in a block that is set off
	hasDigits  bool
	saysDate   bool // as a message's own header does, where Outlook says "Sent"
}

// maxHeaderLines leaves room for a long list of recipients.
const maxHeaderLines = 30

// headerBlockEnd returns the end of the header block that starts at line i, or i if none does.
func (f *finder) headerBlockEnd(i int, setOff bool) int {
	var block headerBlock
	end := i
	for ; end < min(len(f.lines), i+maxHeaderLines); end++ {
		text := f.text(end)
		label, value, ok := cutLabel(text)
		if !ok && f.lines[end].Kind == outline.Row {
			label, value, _ = strings.Cut(text, "\t") // Lotus Notes writes no colons.
			label = strings.ToLower(label)
		}
		known := words().fields[label]
		block.saysDate = block.saysDate || label == "date"
		switch {
		case known == transportField:
			return i
		case known != 0 && (known == otherField || block.fields&known == 0):
			block.fields |= known | fieldsWithin(value)
			block.labelled++
		case end == i && ok && setOff, end > i && ok && f.lines[end].Gap == 0 && block.fields&subject == 0:
			block.labelled++
		case end > i && f.continuesField(end):
			value = text
		default:
			return f.endIfHeaderBlock(&block, setOff, i, end)
		}
		block.hasAddress = block.hasAddress || hasAddress(value)
		block.hasTime = block.hasTime || setOff && hasTime(value)
		block.hasDigits = block.hasDigits || hasDigit(value)
	}
	return f.endIfHeaderBlock(&block, setOff, i, end)
}

// pastedHeaderEnd returns the end of the raw header block that goes on at line i, or i if none does.
func (f *finder) pastedHeaderEnd(i int) int {
	if label, _, ok := cutLabel(f.text(i)); !ok || words().fields[label] != transportField {
		return i
	}
	end := i + 1
	for end < len(f.lines) && f.lines[end].Gap == 0 && !f.isQuoted(end) {
		end++
	}
	return end
}

// fieldsWithin finds the further fields of a header block that has lost its line breaks.
func fieldsWithin(value string) field {
	var fields field
	for word := range strings.FieldsSeq(value[:min(len(value), maxAttribution)]) {
		if label, ok := strings.CutSuffix(word, ":"); ok {
			fields |= words().fields[strings.ToLower(label)]
		}
	}
	if bits.OnesCount8(uint8(fields)) < 2 {
		return 0 // It is a word in a subject.
	}
	return fields
}

// continuesField reports whether a line without a label is the rest of the field above it.
func (f *finder) continuesField(i int) bool {
	above := f.text(i - 1)
	if label, value, ok := cutLabel(above); ok && value == "" && words().fields[label]&^subject != 0 {
		return true
	}
	if f.lines[i].Gap > 0 || f.isQuoted(i) != f.isQuoted(i-1) {
		return false
	}
	if strings.Contains(f.text(i), "@") || strings.HasSuffix(above, ";") || strings.HasSuffix(above, ",") {
		return true
	}
	if i+1 == len(f.lines) || f.lines[i+1].Gap > 0 {
		return false
	}
	below, _, _ := cutLabel(f.text(i + 1))
	return words().fields[below]&^from != 0
}

func (f *finder) endIfHeaderBlock(b *headerBlock, setOff bool, start, end int) int {
	has := func(fields field) bool { return b.fields&fields == fields }
	count := bits.OnesCount8(uint8(b.fields &^ otherField))
	var isBlock bool
	switch {
	case end == start:
	case f.lines[start].ClientMark && b.labelled >= 3:
		isBlock = true
	case f.purpose == Original:
		// Web forms, digests and pasted articles have such fields too.
		byClient := !b.saysDate || f.isSetOffInHTML(start)
		isBlock = byClient && has(from|date|subject) && (has(to) || b.hasAddress && setOff)
	case has(from | subject):
		isBlock = count >= 3 || b.hasAddress && setOff
	case has(from):
		isBlock = b.hasAddress && (count >= 3 || has(date) && b.hasDigits)
	default:
		// The labels are in a language that is not known here.
		isBlock = setOff && b.labelled >= 4 && b.hasAddress && b.hasTime
	}
	if isBlock {
		return end
	}
	return start
}

// cutLabel divides a line like "*From:* Ann" at its colon. The label is in lower case, without spaces.
func cutLabel(text string) (label, value string, ok bool) {
	end, valueStart := findColon(text)
	if end < 0 {
		return "", "", false
	}
	label = strings.Map(func(r rune) rune {
		if isBlank(r) || r == '*' {
			return -1
		}
		return unicode.ToLower(r)
	}, text[:end])
	if ascii.IsDigit(text[end-1]) && len(label) > len("re^9") {
		return "", "", false // It is a time of day.
	}
	return label, strings.TrimLeft(text[valueStart:], "* \t"), true
}

// findColon returns the span of the colon that may end a line's label. Start is -1 if there is none.
func findColon(text string) (start, end int) {
	const maxLabel = 40 // bytes
	head := text[:min(len(text), maxLabel)]
	colon := ":"
	start = strings.IndexByte(head, ':')
	wide := strings.Index(head, "：")
	if wide >= 0 && (start < 0 || wide < start) {
		colon = "："
		start = wide
	}
	if start <= 0 || strings.HasPrefix(text[start:], "://") {
		return -1, -1
	}
	return start, start + len(colon)
}

// isBlank holds for white space and for the marks of direction that clients put around dates and names.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}
