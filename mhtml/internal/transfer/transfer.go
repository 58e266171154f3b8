// Package transfer decodes MIME bodies a whole buffer at a time, and edits them
// without leaving their Content-Transfer-Encoding.
package transfer

import (
	"bytes"
	"strings"

	"github.com/segmentio/asm/ascii"

	"github.com/relink/relink/rewrite"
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
func Parse(value string) (e Encoding, clean bool) {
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

// Decode returns the content of a body, and whether its encoding was damaged.
// It uses buffer's capacity if it needs memory, and returns raw itself where it does not.
func (e Encoding) Decode(buffer, raw []byte) (content []byte, damaged bool) {
	switch e {
	case QuotedPrintable:
		return decodeQuotedPrintable(buffer[:0], raw)
	case Base64:
		content, _, damaged = decodeBase64(buffer[:0], raw)
		return content, damaged
	case UUEncode:
		return decodeUU(buffer[:0], raw)
	default:
		return raw, false
	}
}

// Edit applies edits of the content to the encoded body raw. It reports false
// where the encoding cannot carry the result.
func (e Encoding) Edit(raw, content []byte, edits []rewrite.Edit, eol string) (edited []byte, ok bool) {
	switch e {
	case QuotedPrintable:
		return editQuotedPrintable(raw, edits, eol), true
	case Base64:
		return replaceBase64(raw, rewrite.Splice(content, edits), eol), true
	case UUEncode:
		return nil, false
	default:
		edited = rewrite.Splice(raw, edits)
		return edited, e == Binary || (e == EightBit || !adds8Bit(raw, edits)) && !outgrowsLines(raw, edited)
	}
}

func adds8Bit(raw []byte, edits []rewrite.Edit) bool {
	for _, e := range edits {
		if !ascii.ValidString(e.Text) {
			return ascii.Valid(raw) // Otherwise the label was wrong before.
		}
	}
	return false
}

// maxLine is the limit of RFC 5322 section 2.1.1.
const maxLine = 998

func outgrowsLines(before, after []byte) bool {
	longest := longestLine(after)
	return longest > maxLine && longest > longestLine(before)
}

func longestLine(text []byte) (longest int) {
	for len(text) > 0 {
		var line []byte
		line, _, text = CutLine(text)
		longest = max(longest, len(line))
	}
	return longest
}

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
