package transfer

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// maxEncodedLine is the limit of RFC 2045 sections 6.7 and 6.8.
const maxEncodedLine = 76

// trimPadding splits a whole line into its text and its end, without the white space between them (rule 3).
func trimPadding(line []byte) (text, eol []byte) {
	end := len(line)
	if end > 0 && line[end-1] == '\n' {
		end--
		if end > 0 && line[end-1] == '\r' {
			end--
		}
	}
	eol = line[end:]
	for end > 0 && (line[end-1] == ' ' || line[end-1] == '\t') {
		end--
	}
	return line[:end], eol
}

// cutQuotedLine returns a line's text without padding or soft break, and the line end that it stands for.
func cutQuotedLine(raw []byte) (text, hardBreak, rest []byte) {
	_, _, rest = CutLine(raw)
	text, hardBreak = trimPadding(raw[:len(raw)-len(rest)])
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

// softBreakLength returns the length of the soft break that text begins with, or 0 if its "=" is a stray one.
func softBreakLength(text []byte) int {
	if len(text) > 2 && text[1] == '\r' && text[2] == '\n' {
		return len("=\r\n")
	}
	afterPadding := bytes.TrimLeft(text[1:], " \t")
	line, eol, _ := CutLine(afterPadding[:min(len(afterPadding), 2)])
	if len(line) > 0 {
		return 0
	}
	return len(text) - len(afterPadding) + len(eol)
}

// mark is the start of a line in the encoded body and in the content.
type mark struct{ raw, decoded int }

// markSpacing bounds how much is decoded again to find an edit's place.
const markSpacing = 1 << 10

func (b *Body) decodeQuotedPrintable(out []byte) {
	raw := b.raw
	out = slices.Grow(out, len(raw))[:len(raw)]
	b.marks = make([]mark, 0, len(raw)/markSpacing)
	read, written, lineStart := 0, 0, 0
	nextMark := markSpacing
	for {
		plain := copyPlain(out[written:], raw[read:])
		read += plain
		written += plain
		rest := raw[read:]
		switch {
		case isEscape(rest):
			out[written] = hexValues[rest[1]]<<4 | hexValues[rest[2]]
			read += len("=00")
			written++
			continue
		case len(rest) > 0 && rest[0] == '=':
			length := softBreakLength(rest)
			if length == 0 {
				b.Damaged = true
				out[written] = '='
				read++
				written++
				continue
			}
			read += length
		default: // The line ends. Its padding has been copied, and is taken back.
			end := min(read+1, len(raw))
			text, hardBreak := trimPadding(raw[lineStart:end])
			written -= read - lineStart - len(text)
			written += copy(out[written:], hardBreak)
			read = end
		}
		if read-lineStart > maxLine+len("\r\n") {
			b.Damaged = true
		}
		if read == len(raw) {
			b.Content = out[:written]
			return
		}
		lineStart = read
		if read >= nextMark {
			b.marks = append(b.marks, mark{read, written})
			nextMark = read + markSpacing
		}
	}
}

// copyPlain copies up to the first "=" or LF, and returns how far that is. It may copy a little more.
func copyPlain(out, raw []byte) int {
	out = out[:len(raw)]
	n := 0
	for ; n+8 <= len(raw); n += 8 {
		word := binary.LittleEndian.Uint64(raw[n:])
		binary.LittleEndian.PutUint64(out[n:], word)
		found := zeroBytes(word^everyByte*'=') | zeroBytes(word^everyByte*'\n')
		if found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for ; n < len(raw) && raw[n] != '=' && raw[n] != '\n'; n++ {
		out[n] = raw[n]
	}
	return n
}
