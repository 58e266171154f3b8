package uri

import (
	"encoding/hex"
	"strings"

	"github.com/relink/relink/internal/ascii"
)

// Mode is the set of bytes that [Escape] percent-encodes.
type Mode ascii.Set

// NewMode returns the mode that encodes the bytes for which encodes holds.
func NewMode(encodes func(c byte) bool) *Mode {
	var mode Mode
	for c := range mode {
		mode[c] = encodes(byte(c))
	}
	return &mode
}

// Only returns the mode that encodes the given bytes.
func Only(encoded string) *Mode { return (*Mode)(ascii.SetOf(encoded)) }

// AllBut returns the mode that encodes everything but ASCII letters, digits and the given bytes.
func AllBut(kept string) *Mode { return (*Mode)(ascii.SetOf(ascii.Alphanumerics + kept).Inverse()) }

var (
	// Component makes any text one path segment or one query value (RFC 3986 section 2.3).
	Component = AllBut("-._~")
	// InHeader makes a URL fit for a MIME header, where it must be one word of ASCII.
	InHeader = NewMode(func(c byte) bool { return c <= ' ' || c > '~' || c == '"' || c == '<' || c == '>' })
)

// Escape percent-encodes the bytes of a mode.
func Escape(s string, mode *Mode) string {
	count := CountEscapes(s, mode)
	if count == 0 {
		return s
	}
	out := make([]byte, 0, len(s)+2*count)
	return string(AppendEscaped(out, s, mode))
}

// CountEscapes returns how many bytes [Escape] would encode.
func CountEscapes[Text string | []byte](text Text, mode *Mode) int {
	count := 0
	for i := range len(text) {
		if mode[text[i]] {
			count++
		}
	}
	return count
}

// AppendEscaped is [Escape] onto the end of out.
func AppendEscaped[Text string | []byte](out []byte, text Text, mode *Mode) []byte {
	copied := 0
	for i := range len(text) {
		if mode[text[i]] {
			out = append(out, text[copied:i]...)
			out = appendEscape(out, text[i])
			copied = i + 1
		}
	}
	return append(out, text[copied:]...)
}

func appendEscape(out []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(out, '%', digits[c>>4], digits[c&15])
}

// Unescape decodes percent-escapes. A "%" that begins none stays.
func Unescape(s string) string { return UnescapeAllBut(s, "") }

// UnescapeAllBut is [Unescape], but spells the escapes of the kept bytes in
// upper case instead of decoding them. A stray "%" counts as "%25".
func UnescapeAllBut(s, kept string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for {
		before, after, found := strings.Cut(s, "%")
		out = append(out, before...)
		if !found {
			return string(out)
		}
		var c byte
		c, s = cutEscape(after)
		if strings.IndexByte(kept, c) >= 0 {
			out = appendEscape(out, c)
		} else {
			out = append(out, c)
		}
	}
}

// cutEscape reads the two digits after a "%". Without them the "%" stands for itself.
func cutEscape(s string) (c byte, rest string) {
	if len(s) < 2 {
		return '%', s
	}
	var decoded [1]byte
	if _, err := hex.Decode(decoded[:], []byte(s[:2])); err != nil {
		return '%', s
	}
	return decoded[0], s[2:]
}
