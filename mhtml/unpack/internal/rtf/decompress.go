// Package rtf reads Outlook's RTF bodies: it decompresses them (MS-OXRTFCP), and
// takes out the HTML or the text that they hold (MS-OXRTFEX).
package rtf

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/relink/relink/mhtml/unpack/internal/budget"
)

// dictionary is what the window holds at the start (MS-OXRTFCP section 2.1.2.1).
const dictionary = `{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor ` +
	`MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0` + "\r\n" +
	`\par \pard\plain\f0\fs20\b\i\u\tab\tx`

const (
	headerSize   = 16
	windowSize   = 4096
	longestMatch = 17
	maxExpansion = 8 // eight references and their control byte take 17 bytes, and give at most 136
)

// Decompress returns the RTF in a PidTagRtfCompressed property, as far as it can be read.
func Decompress(data []byte, b *budget.Budget) (rtf []byte, damaged bool, err error) {
	if len(data) < headerSize {
		return nil, true, nil
	}
	storedSize := int64(binary.LittleEndian.Uint32(data)) + 4 // The field does not count itself.
	rawSize := int64(binary.LittleEndian.Uint32(data[4:]))
	checksum := binary.LittleEndian.Uint32(data[12:])
	content := data[headerSize:]
	switch string(data[8:12]) {
	case "MELA":
		return content, false, nil // Writers disagree on the sizes here, and there is no checksum.
	case "LZFu":
	default:
		return nil, true, nil
	}
	if storedSize >= headerSize && storedSize < int64(len(data)) {
		content = data[headerSize:storedSize]
	}
	largest := maxExpansion * int64(len(content))
	rtf, ended := expand(content, min(rawSize, largest, b.Room()), b.Room())
	if err := b.Spend(int64(len(rtf))); err != nil {
		return nil, false, err
	}
	// The format's CRC-32 lacks the usual inversions at the start and the end.
	actual := ^crc32.Update(^uint32(0), crc32.IEEETable, content)
	cutOff := !ended && int64(len(rtf)) < rawSize
	return rtf, cutOff || actual != checksum, nil
}

// expand undoes the compression, and reports whether it met the end marker. It stops soon after maxSize bytes.
func expand(content []byte, likelySize, maxSize int64) (rtf []byte, ended bool) {
	// The output serves as the window: it begins with a round of zeros, then the dictionary.
	const start = windowSize + len(dictionary)
	out := make([]byte, windowSize, int64(start)+likelySize+longestMatch)
	out = append(out, dictionary...)
	for at := 0; at < len(content) && int64(len(out)-start) <= maxSize; {
		control := content[at]
		at++
		for bit := byte(1); bit != 0 && at < len(content); bit <<= 1 {
			if control&bit == 0 {
				out = append(out, content[at])
				at++
				continue
			}
			if at+2 > len(content) {
				return out[start:], false
			}
			reference := int(binary.BigEndian.Uint16(content[at:]))
			at += 2
			distance := (len(out) - reference>>4) & (windowSize - 1)
			if distance == 0 {
				return out[start:], true
			}
			out = appendMatch(out, distance, reference&0xF+2)
		}
	}
	return out[start:], false
}

// appendMatch repeats earlier output. A match may overlap the bytes that it makes.
func appendMatch(out []byte, distance, length int) []byte {
	from := len(out) - distance
	if length <= distance {
		return append(out, out[from:from+length]...)
	}
	for i := range length {
		out = append(out, out[from+i])
	}
	return out
}
