package transfer

import (
	"bytes"
	"encoding/binary"
)

// CutLine splits off the first line and its end, which is LF, CRLF or nothing.
func CutLine(text []byte) (line, eol, rest []byte) {
	n := bytes.IndexByte(text, '\n')
	if n < 0 {
		return text, nil, nil
	}
	end := n
	if n > 0 && text[n-1] == '\r' {
		end--
	}
	return text[:end], text[end : n+1], text[n+1:]
}

// Eight bytes are tested at once where lines are too short for bytes.IndexByte to pay.
const everyByte, highBits = 0x0101010101010101, 0x8080808080808080

// zeroBytes sets the high bit of the first zero byte of a word, and perhaps of later bytes.
func zeroBytes(word uint64) uint64 { return (word - everyByte) &^ word & highBits }

// NextDashLine returns the offset of the first line that begins with "--", or
// len(text). From starts a line. So does a CR, which Aspose puts before its boundaries.
func NextDashLine(text []byte, from int) int {
	for i := from; ; i++ {
		distance := bytes.IndexByte(text[i:], '-') // Base64 holds none.
		if distance < 0 {
			return len(text)
		}
		i += distance
		startsLine := i == from || text[i-1] == '\n' || text[i-1] == '\r'
		if startsLine && i+1 < len(text) && text[i+1] == '-' {
			return i
		}
		i += skipDashesInLines(text[i:min(i+4096, len(text))])
	}
}

// skipDashesInLines returns how many bytes can be passed because none of them
// is a control character before two dashes. Text with one dash has many, and
// stopping at each would be slow.
func skipDashesInLines(text []byte) (skipped int) {
	for ; len(text) >= 10; text = text[8:] {
		notControl := binary.LittleEndian.Uint64(text) & (everyByte * 0xf0)
		notFirstDash := binary.LittleEndian.Uint64(text[1:]) ^ (everyByte * '-')
		notSecondDash := binary.LittleEndian.Uint64(text[2:]) ^ (everyByte * '-')
		if zeroBytes(notControl|notFirstDash|notSecondDash) != 0 {
			break
		}
		skipped += 8
	}
	return skipped
}
