package transfer

import (
	"bytes"
	"slices"

	"github.com/relink/relink/internal/ascii"
)

// maxEncodedLine is the limit of RFC 2045 sections 6.7 and 6.8.
const maxEncodedLine = 76

// paddingLength counts the white space at the end of a line's text, which is no part of the content (rule 3).
func paddingLength(text []byte) int {
	end := len(text)
	for end > 0 && (text[end-1] == ' ' || text[end-1] == '\t') {
		end--
	}
	return len(text) - end
}

// cutQuotedLine returns a line's text without padding or soft break, and the line end that it stands for.
func cutQuotedLine(raw []byte) (text, hardBreak, rest []byte) {
	text, hardBreak, rest = CutLine(raw)
	text = text[:len(text)-paddingLength(text)]
	if beforeSoftBreak, ok := bytes.CutSuffix(text, []byte("=")); ok {
		return beforeSoftBreak, nil, rest
	}
	return text, hardBreak, rest
}

// hexValues holds 0xff for a byte that is no hexadecimal digit.
var hexValues = func() (values [256]byte) {
	for i := range values {
		values[i] = 0xff
	}
	for i := range byte(16) {
		values["0123456789ABCDEF"[i]] = i
		values["0123456789abcdef"[i]] = i
	}
	return values
}()

func isEscape(text []byte) bool {
	return len(text) > 2 && text[0] == '=' && hexValues[text[1]]|hexValues[text[2]] < 16
}

// mark is the start of a line in the encoded body and in the content.
type mark struct{ raw, decoded int }

// stretchSize is how much is decoded between two marks. It is also the longest sound line.
const stretchSize = maxLine + len("\r\n")

func (b *Body) decodeQuotedPrintable(out []byte) {
	raw := b.raw
	out = slices.Grow(out, len(raw))[:len(raw)]
	b.marks = make([]mark, 0, len(raw)/(stretchSize-maxEncodedLine))
	written := 0
	for read := 0; read < len(raw); {
		if read > 0 {
			b.marks = append(b.marks, mark{read, written})
		}
		lines := b.nextStretch(raw[read:])
		written += b.decodeLines(out[written:], lines)
		read += len(lines)
	}
	b.Content = out[:written]
}

// nextStretch returns the first lines of text that fit in a stretch, or else its first line.
func (b *Body) nextStretch(text []byte) []byte {
	if len(text) <= stretchSize {
		return text
	}
	lastEnd := bytes.LastIndexByte(text[:stretchSize], '\n')
	if lastEnd >= 0 {
		return text[:lastEnd+1]
	}
	b.Damaged = true
	_, _, rest := CutLine(text)
	return text[:len(text)-len(rest)]
}

// decodeLines decodes whole lines into out, and returns how many bytes they make.
func (b *Body) decodeLines(out, lines []byte) (written int) {
	if !mayHavePadding(lines) { // Then only an "=" changes anything.
		return b.unescape(out, lines)
	}
	for len(lines) > 0 {
		var text, hardBreak []byte
		text, hardBreak, lines = cutQuotedLine(lines)
		written += b.unescape(out[written:], text)
		written += copy(out[written:], hardBreak)
	}
	return written
}

// mayHavePadding is false only for lines that all have an end, and no space or tab before it.
func mayHavePadding(lines []byte) bool {
	const step = 2 * ascii.WordSize
	if len(lines) <= step || lines[len(lines)-1] != '\n' {
		return true
	}
	var marks ascii.Marks
	for rest := lines; len(rest) > step; rest = rest[step:] {
		marks |= blanksBeforeControls(rest[:step+1], 0) | blanksBeforeControls(rest[:step+1], ascii.WordSize)
	}
	end := lines[len(lines)-step-1:]
	marks |= blanksBeforeControls(end, 0) | blanksBeforeControls(end, ascii.WordSize)
	return marks != 0
}

// blanksBeforeControls marks a space or tab before a control character, and a few other pairs.
func blanksBeforeControls(text []byte, i int) ascii.Marks {
	notBlank := ascii.WordAt(text, i) &^ ascii.Repeat(' '|'\t')
	notControl := ascii.WordAt(text, i+1) & ascii.Repeat(0xf0)
	return (notBlank | notControl).Zeros()
}

// unescape decodes the escapes and soft breaks of text that has no padding.
func (b *Body) unescape(out, text []byte) (written int) {
	for {
		plain := bytes.IndexByte(text, '=')
		if plain < 0 {
			return written + copy(out[written:], text)
		}
		written += copy(out[written:], text[:plain])
		text = text[plain:]
		switch {
		case isEscape(text):
			out[written] = hexValues[text[1]]<<4 | hexValues[text[2]]
			written++
			text = text[len("=00"):]
		case len(text) > 2 && text[1] == '\r' && text[2] == '\n':
			text = text[len("=\r\n"):]
		case len(text) > 1 && text[1] == '\n':
			text = text[len("=\n"):]
		default:
			b.Damaged = true
			out[written] = '='
			written++
			text = text[len("="):]
		}
	}
}
