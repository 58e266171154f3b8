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
	n := len(line)
	if n > 0 && line[n-1] == '\n' {
		if n--; n > 0 && line[n-1] == '\r' {
			n--
		}
	}
	for eol = line[n:]; n > 0 && (line[n-1] == ' ' || line[n-1] == '\t'); {
		n--
	}
	return line[:n], eol
}

// cutQuotedLine returns a line's text without padding or soft break, and the line end that it stands for.
func cutQuotedLine(raw []byte) (text, hardBreak, rest []byte) {
	_, _, rest = CutLine(raw)
	text, hardBreak = trimPadding(raw[:len(raw)-len(rest)])
	if n := len(text); n > 0 && text[n-1] == '=' {
		return text[:n-1], nil, rest
	}
	return text, hardBreak, rest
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

// mark is the start of a line in the encoded body and in the content.
type mark struct{ raw, decoded int }

// markSpacing bounds how much is decoded again to find an edit's place.
const markSpacing = 1 << 10

func (b *Body) decodeQuotedPrintable(out []byte) {
	raw := b.raw
	out, b.marks = slices.Grow(out, len(raw))[:len(raw)], make([]mark, 0, len(raw)/markSpacing)
	read, written, lineStart, nextMark := 0, 0, 0, markSpacing
	for {
		n := copyPlain(out[written:], raw[read:])
		read, written = read+n, written+n
		switch rest := raw[read:]; {
		case isEscape(rest):
			out[written] = hexValues[rest[1]]<<4 | hexValues[rest[2]]
			read, written = read+3, written+1
			continue
		case len(rest) > 2 && rest[0] == '=' && rest[1] == '\r' && rest[2] == '\n':
			read += 3
		case len(rest) > 0 && rest[0] == '=':
			end := len(rest) - len(bytes.TrimLeft(rest[1:], " \t"))
			line, eol, _ := CutLine(rest[end:min(end+2, len(rest))])
			if len(line) > 0 {
				out[written] = '='
				read, written, b.Damaged = read+1, written+1, true
				continue
			}
			read += end + len(eol)
		default: // The line's padding has been copied, and goes again.
			end := min(read+1, len(raw))
			text, hardBreak := trimPadding(raw[lineStart:end])
			written -= read - lineStart - len(text)
			read, written = end, written+copy(out[written:], hardBreak)
		}
		b.Damaged = b.Damaged || read-lineStart > maxLine+len("\r\n")
		if lineStart = read; read == len(raw) {
			b.Content = out[:written]
			return
		}
		if read >= nextMark {
			b.marks, nextMark = append(b.marks, mark{read, written}), read+markSpacing
		}
	}
}

// copyPlain copies up to the first "=" or LF, and returns how far that is. It may copy a little more.
func copyPlain(out, raw []byte) (n int) {
	for out = out[:len(raw)]; n+8 <= len(raw); n += 8 {
		word := binary.LittleEndian.Uint64(raw[n:])
		binary.LittleEndian.PutUint64(out[n:], word)
		if found := zeroBytes(word^everyByte*'=') | zeroBytes(word^everyByte*'\n'); found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for ; n < len(raw) && raw[n] != '=' && raw[n] != '\n'; n++ {
		out[n] = raw[n]
	}
	return n
}
