package markup

import (
	"bytes"
	"sort"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// Offsets leads from positions in decoded text back to the raw text.
type Offsets struct{ after []position }

type position struct{ decoded, raw int }

// Raw returns the raw offset of a decoded one.
func (o *Offsets) Raw(decoded int) int {
	n := sort.Search(len(o.after), func(i int) bool { return o.after[i].decoded > decoded })
	if n == 0 {
		return decoded
	}
	return o.after[n-1].raw + decoded - o.after[n-1].decoded
}

// Unescape decodes character references by the rules for attribute values,
// under which "&copy=1" stays as it is. It fills offsets unless that is nil,
// and returns raw itself where there is nothing to decode.
func Unescape(raw []byte, offsets *Offsets) []byte {
	var out []byte
	copied := 0
	for i := 0; ; {
		n := bytes.IndexByte(raw[i:], '&')
		if n < 0 {
			break
		}
		i += n
		text, size := characterReference(raw[i:])
		if size == 0 {
			i++
			continue
		}
		if out == nil {
			out = make([]byte, 0, len(raw))
		}
		out = append(append(out, raw[copied:i]...), text...)
		i += size
		copied = i
		if offsets != nil {
			offsets.after = append(offsets.after, position{len(out), i})
		}
	}
	if out == nil {
		return raw
	}
	return append(out, raw[copied:]...)
}

// characterReference decodes the reference that raw begins with. The size is 0
// where there is none.
func characterReference(raw []byte) (text string, size int) {
	if bytes.HasPrefix(raw, []byte("&amp;")) {
		return "&", len("&amp;")
	}
	first, digits := 1, 36
	if HasPrefixFold(raw, "&#x") {
		first, digits = 3, 16
	} else if HasPrefixFold(raw, "&#") {
		first, digits = 2, 10
	}
	size = first
	for size < len(raw) && digitValue(raw[size]) < digits {
		size++
	}
	switch {
	case size == first:
		return "", 0
	case size < len(raw) && raw[size] == ';':
		size++
	case size < len(raw) && raw[size] == '=' && first == 1:
		return "", 0
	}
	text = html.UnescapeString(string(raw[:size]))
	// The library also decodes a known name at the front of an unknown one, and leaves the rest.
	if n := utf8.RuneCountInString(text); n > 2 || n == 2 && text[len(text)-1] == raw[size-1] {
		return "", 0
	}
	return text, size
}

func digitValue(c byte) int {
	switch c = toLower(c); {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c && c <= 'z':
		return int(c-'a') + 10
	}
	return 36
}
