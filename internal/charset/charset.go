// Package charset holds the one table from a charset's label, or its Windows
// code page number, to a decoder. It serves bodies and headers alike.
//
// Labels mean what they mean to a browser, so ISO-8859-1 is windows-1252. The
// table adds the labels that only mail uses.
package charset

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/relink/relink/internal/ascii"
)

// Charset is a way to write text as bytes.
type Charset struct {
	// Name is the WHATWG name or, for a charset that browsers lack, the IANA name in lower case.
	Name string

	encoding encoding.Encoding
	// foreign is set where ASCII text is written with other bytes, as in UTF-16 and EBCDIC.
	foreign bool
	// shifts is set where the meaning of a byte depends on the bytes before it.
	shifts *shifts
}

// shifts describes a charset that leaves ASCII for a while and then returns to it.
type shifts struct {
	// starts holds the bytes that can begin a shifted run.
	starts string
	// runLength measures the run at the start of src, up to where ASCII holds again.
	runLength func(src []byte) int
	decodeRun func(r *pieceReader, run []byte) []byte
}

// The charsets of text that has no label.
var (
	UTF8        = &Charset{Name: "utf-8", encoding: unicode.UTF8}
	Windows1252 = &Charset{Name: "windows-1252", encoding: charmap.Windows1252}
)

const replacement = "\ufffd"

// Decode returns src as valid UTF-8, with U+FFFD for what does not fit the charset.
// The result is src itself where nothing has to change.
func (c *Charset) Decode(src []byte) []byte {
	switch {
	case c.IsVerbatim(src) && utf8.Valid(src):
		return src
	case c.shifts != nil:
		return c.decodeShifted(src)
	}
	if table, ok := c.encoding.(*charmap.Charmap); ok && !c.foreign {
		return decodeMostlyASCII(table, src)
	}
	return decodeWith(c.encoding, src)
}

// decodeMostlyASCII copies runs of ASCII, which the library's decoder looks up byte by byte.
func decodeMostlyASCII(table *charmap.Charmap, src []byte) []byte {
	text := make([]byte, 0, len(src)+len(src)/8)
	for len(src) > 0 {
		if src[0] >= utf8.RuneSelf {
			text = utf8.AppendRune(text, table.DecodeByte(src[0]))
			src = src[1:]
			continue
		}
		run := ascii.PrefixLength(src)
		text = append(text, src[:run]...)
		src = src[run:]
	}
	return text
}

// IsVerbatim reports whether src can be read as UTF-8 without decoding it.
func (c *Charset) IsVerbatim(src []byte) bool {
	switch {
	case c == UTF8:
		return true
	case c.foreign || !ascii.Valid(src):
		return false
	}
	return c.shifts == nil || !bytes.ContainsAny(src, c.shifts.starts)
}

// IsDeclarable reports whether a document can name the charset in its own text,
// as with a meta tag. That text is read as ASCII. UTF-7 is excluded as well,
// because it would let a document turn harmless text into markup.
func (c *Charset) IsDeclarable() bool { return !c.foreign && c != utf7Charset }

// IsWide reports whether the charset is UTF-16 or UTF-32.
func (c *Charset) IsWide() bool { return c.foreign && strings.HasPrefix(c.Name, "utf-") }

// Encode returns text in the charset, or false if the charset lacks one of its
// characters. The result starts and ends in ASCII, so it can be put between other text.
func (c *Charset) Encode(text string) (string, bool) {
	if c.shifts == nil {
		if c == UTF8 || !c.foreign && ascii.Valid(text) {
			return text, true
		}
		encoded, err := c.encoding.NewEncoder().String(text)
		return encoded, err == nil
	}
	// Not every encoder returns to ASCII at the end of its input, but all do before a letter.
	src := []byte(text + "x")
	// The UTF-7 encoder can fail where it has to stop and go on, so it gets all the room at once.
	const maxBytesForOne = 8
	encoded := make([]byte, maxBytesForOne*len(src))
	length, _, err := c.encoding.NewEncoder().Transform(encoded, src, true)
	if err != nil {
		return "", false
	}
	return string(encoded[:length-len("x")]), true
}

func decodeWith(e encoding.Encoding, src []byte) []byte {
	// With a little room to grow, mostly Latin text is not copied a second time.
	text := make([]byte, 0, len(src)+len(src)/8)
	text, _, _ = transform.Append(e.NewDecoder(), text, src) // These decoders replace what they cannot read, and never fail.
	return text
}

func (c *Charset) decodeShifted(src []byte) []byte {
	pieces := pieceReader{charset: c}
	text := make([]byte, 0, len(src))
	for len(src) > 0 {
		piece, length := pieces.read(src)
		text = append(text, piece...)
		src = src[length:]
	}
	return text
}
