package transfer

import "bytes"

// decodeUU reads the lines between "begin" and "end". A body with no "begin" is taken as it is.
func decodeUU(out, raw []byte) (content []byte, damaged bool) {
	begun := false
	for line := range bytes.Lines(raw) {
		line = bytes.TrimRight(line, "\r\n")
		switch {
		case !begun:
			begun = bytes.HasPrefix(line, []byte("begin "))
		case string(bytes.TrimSpace(line)) == "end":
			return out, false
		case len(line) > 0:
			out = appendUULine(out, line)
		}
	}
	if !begun {
		return raw, true
	}
	return out, true
}

func appendUULine(out, line []byte) []byte {
	digit := func(i int) byte {
		if i >= len(line) { // Gateways strip trailing spaces, which stand for 0.
			return 0
		}
		return (line[i] - ' ') & 63
	}
	end := len(out) + int(digit(0))
	for i := 1; len(out) < end; i += 4 {
		out = append(out, digit(i)<<2|digit(i+1)>>4, digit(i+1)<<4|digit(i+2)>>2, digit(i+2)<<6|digit(i+3))
	}
	return out[:end]
}
