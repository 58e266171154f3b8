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
		n := bytes.IndexByte(text[i:], '-') // Base64 holds none.
		if n < 0 {
			return len(text)
		}
		i += n
		if (i == from || text[i-1] == '\n' || text[i-1] == '\r') && i+1 < len(text) && text[i+1] == '-' {
			return i
		}
		// Where there is one dash there are many, so look for two after a control character.
		for window := text[i:min(i+4096, len(text))]; len(window) >= 10; window = window[8:] {
			before, first, second := binary.LittleEndian.Uint64(window), binary.LittleEndian.Uint64(window[1:]), binary.LittleEndian.Uint64(window[2:])
			if zeroBytes(before&(everyByte*0xf0)|(first^everyByte*'-')|(second^everyByte*'-')) != 0 {
				break
			}
			i += 8
		}
	}
}
