package charset

import (
	"bytes"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
)

// Problem says why decoded text may not be what its sender wrote.
type Problem uint8

// The problems of a text.
const (
	NoProblem    Problem = iota
	UnknownLabel         // the label names no charset that can be decoded
	Misfit               // some bytes do not fit the label
)

// Text decodes plain text, or a header's, into valid UTF-8.
//
// A byte order mark decides, and is removed. Otherwise the label does. Text
// whose label is empty, unknown or US-ASCII is read as [Guess] says.
// The result shares memory with src where it can.
func Text(src []byte, label string) ([]byte, Problem) {
	c, markLength := Stated(src, label)
	if c == nil {
		return Guess(src).Decode(src), problemWithoutCharset(src, label)
	}
	src = src[markLength:]
	text := c.Decode(src)
	if c.lostBytes(src, text) {
		return text, Misfit
	}
	return text, NoProblem
}

// problemWithoutCharset judges a text for which [Stated] found no charset.
func problemWithoutCharset(src []byte, label string) Problem {
	label = normalize(label)
	switch {
	case label == "":
		return NoProblem
	case !isASCIILabel(label):
		return UnknownLabel
	case !ascii.Valid(src):
		return Misfit
	}
	return NoProblem
}

// lostBytes reports whether the decoder had to replace some of src.
func (c *Charset) lostBytes(src, text []byte) bool {
	replacements := bytes.Count(text, []byte(replacement))
	if replacements == 0 {
		return false
	}
	// A Unicode charset can hold U+FFFD itself.
	encoded, ok := c.Encode(replacement)
	return !ok || bytes.Count(src, []byte(encoded)) < replacements
}

// byteOrderMarks has UTF-32 first, because its mark starts with that of UTF-16.
var byteOrderMarks = []struct {
	mark    string
	charset *Charset
}{
	{"\xef\xbb\xbf", UTF8},
	{"\xff\xfe\x00\x00", utf32LE},
	{"\x00\x00\xfe\xff", utf32BE},
	{"\xff\xfe", utf16LE},
	{"\xfe\xff", utf16BE},
}

// Stated returns the charset that src's byte order mark states, with the mark's
// length, or else the one that the label states. It returns nil if neither does.
// US-ASCII states nothing: it is MIME's default, and programs write it without looking.
func Stated(src []byte, label string) (c *Charset, markLength int) {
	for _, m := range byteOrderMarks {
		if bytes.HasPrefix(src, []byte(m.mark)) {
			return m.charset, len(m.mark)
		}
	}
	if label == "" || isASCIILabel(normalize(label)) {
		return nil, 0
	}
	return Lookup(label), 0
}

func isASCIILabel(label string) bool {
	return label == "us-ascii" || label == "ascii" || label == "ansi_x3.4-1968"
}

// Guess returns the charset of text that states none: UTF-8 if it is valid
// UTF-8 throughout, and otherwise windows-1252.
func Guess(src []byte) *Charset {
	if utf8.Valid(src) {
		return UTF8
	}
	return Windows1252
}
