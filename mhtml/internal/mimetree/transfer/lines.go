package transfer

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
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

// NextDashLine returns the offset of the first line that begins with "--", or
// len(text). From starts a line. So does a CR, which Aspose puts before its boundaries.
func NextDashLine(text []byte, from int) int {
	for i := from; ; i++ {
		distance := bytes.IndexByte(text[i:], '-') // Base64 holds none.
		if distance < 0 {
			return len(text)
		}
		i += distance
		if startsLine(text, from, i) && i+1 < len(text) && text[i+1] == '-' {
			return i
		}
		i += skipDashesInLines(text[i:min(i+4096, len(text))])
	}
}

func startsLine(text []byte, from, i int) bool {
	return i == from || text[i-1] == '\n' || text[i-1] == '\r'
}

// NextLineWith is [NextDashLine] for any opening. It searches for the opening's byte at the index anchor.
func NextLineWith(text []byte, from int, opening string, anchor int) int {
	for start := from; start+len(opening) <= len(text); start++ {
		start = ascii.IndexFrom(text, start+anchor, opening[anchor]) - anchor
		if startsLine(text, from, start) && bytes.HasPrefix(text[start:], []byte(opening)) {
			return start
		}
	}
	return len(text)
}

// skipDashesInLines returns how many bytes can be passed because none of them
// is a control character before two dashes. Text with one dash has many, and
// stopping at each would be slow.
func skipDashesInLines(text []byte) (skipped int) {
	for ; len(text) >= 10; text = text[8:] {
		notControl := ascii.WordAt(text, 0) & ascii.Repeat(0xf0)
		notFirstDash := ascii.WordAt(text, 1) ^ ascii.Repeat('-')
		notSecondDash := ascii.WordAt(text, 2) ^ ascii.Repeat('-')
		if (notControl | notFirstDash | notSecondDash).Zeros() != 0 {
			break
		}
		skipped += 8
	}
	return skipped
}
