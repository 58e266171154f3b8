// Package transfer decodes MIME bodies, whole or a piece at a time, and edits
// them without leaving their Content-Transfer-Encoding.
package transfer

import (
	"strings"
)

// Encoding is a Content-Transfer-Encoding.
type Encoding uint8

// The encodings of RFC 2045, and uuencode, which old mailers sent.
const (
	SevenBit Encoding = iota
	EightBit
	Binary
	QuotedPrintable
	Base64
	UUEncode
)

func (e Encoding) String() string {
	return [...]string{"7bit", "8bit", "binary", "quoted-printable", "base64", "x-uuencode"}[e]
}

// Parse reads a header's value, and reports whether it was spelt right.
func Parse(value string) (e Encoding, wellSpelt bool) {
	for e = SevenBit; e <= UUEncode; e++ {
		if strings.EqualFold(value, e.String()) {
			return e, true
		}
	}
	squeezed := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(value))
	for e, stem := range [...]string{"7bit", "8bit", "binary", "quot", "base64", "uue"} {
		if strings.Contains(squeezed, stem) {
			return Encoding(e), false
		}
	}
	return SevenBit, false
}

// Body is a decoded body that can be edited.
type Body struct {
	Content []byte
	Damaged bool

	encoding Encoding
	raw      []byte
	marks    []mark // in quoted-printable
	dataEnd  int    // in base64
}

// BufferSize returns the capacity that Decode needs for a body.
func (e Encoding) BufferSize(raw []byte) int {
	switch e {
	case QuotedPrintable, UUEncode:
		return len(raw)
	case Base64:
		return len(raw)/4*3 + 64 + min(len(raw), joinSize)
	default:
		return 0
	}
}

// Decode reads a body. It uses buffer's capacity if it needs memory, and Content is raw itself where it does not.
func (e Encoding) Decode(buffer, raw []byte) Body {
	b := Body{Content: raw, encoding: e, raw: raw}
	switch e {
	case QuotedPrintable:
		b.decodeQuotedPrintable(buffer[:0])
	case Base64:
		b.decodeBase64(buffer[:0])
	case UUEncode:
		b.Content, b.Damaged = decodeUU(buffer[:0], raw)
	default:
	}
	return b
}

// Encode returns content as a body with the given line ends. It does not write uuencode.
func (e Encoding) Encode(content []byte, eol string) []byte {
	switch e {
	case QuotedPrintable:
		return EncodeQuotedPrintable(content, eol)
	case Base64:
		return AppendBase64Lines(nil, content, eol)
	default:
		return content
	}
}

// IsIdentity reports whether a body in the encoding is its content as it is.
func (e Encoding) IsIdentity() bool { return e <= Binary }

// EstimateSize returns the likely length of the content of a body with a given length.
func (e Encoding) EstimateSize(encodedSize int) int {
	if e != Base64 {
		return encodedSize
	}
	const bytesPerLine, lineLength = maxEncodedLine / 4 * 3, maxEncodedLine + len("\r\n")
	return encodedSize/lineLength*bytesPerLine + encodedSize%lineLength/4*3
}
