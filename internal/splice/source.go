package splice

import (
	"sync"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/internal/uri"
)

// Source is a document's bytes beside the text that they were decoded to.
type Source struct {
	Bytes   []byte
	Label   string // the charset label that came with the bytes, if any
	Charset string // the name of the charset that they were read in
	Text    []byte
	Folded  bool // long lines are folded, as in iCalendar
}

// Edits turns ordered edits of URLs in s.Text into edits of s.Bytes, and reuses the slice.
// A character that the charset lacks is percent-encoded.
//
// It also returns how many of the edits change something. The result can hold
// fewer, since edits within one shifted run of the charset become one.
func (s *Source) Edits(edits []Edit) (inBytes []Edit, changes int) {
	if len(edits) == 0 {
		return nil, 0
	}
	stated, markLength := charset.Stated(s.Bytes, s.Label)
	c := charset.Lookup(s.Charset)
	// Where nothing states the charset and no byte shows it, only ASCII is sure to be read right.
	mustStayASCII := sync.OnceValue(func() bool { return stated == nil && ascii.Valid(s.Text) })

	changing := edits[:0]
	for _, e := range edits {
		e = keepTail(s.Text, e)
		if !ascii.Valid(e.Text) {
			e.Text = spell(e.Text, c, mustStayASCII())
		}
		if e.Text != string(s.Text[e.Start:e.End]) {
			changing = append(changing, e)
		}
	}
	if s.Folded {
		fold(s.Text, changing)
	}
	return s.encode(changing, c, markLength)
}

// keepTail leaves in place the end of the old text that the new text repeats,
// which preserves bytes that do not decode. It cuts only after ASCII.
func keepTail(text []byte, e Edit) Edit {
	old := text[e.Start:e.End]
	kept := 0
	for n := 1; n <= min(len(old), len(e.Text)) && old[len(old)-n] == e.Text[len(e.Text)-n]; n++ {
		if n == len(old) || old[len(old)-n-1] < utf8.RuneSelf {
			kept = n
		}
	}
	e.End -= kept
	e.Text = e.Text[:len(e.Text)-kept]
	return e
}

// spell percent-encodes the characters of a URL that the charset cannot hold.
func spell(url string, c *charset.Charset, onlyASCII bool) string {
	var out []byte
	for url != "" {
		r, size := utf8.DecodeRuneInString(url)
		character := url[:size]
		url = url[size:]
		if r < utf8.RuneSelf || size > 1 && !onlyASCII && canEncode(c, character) {
			out = append(out, character...)
		} else {
			out = uri.AppendEscaped(out, character, uri.Component)
		}
	}
	return string(out)
}

func canEncode(c *charset.Charset, text string) bool {
	_, ok := c.Encode(text)
	return ok
}

// encode moves edits from the text to the bytes.
//
// A shifted run cannot be cut, so an edit that starts or ends inside one grows to
// write the rest of the run again. If no encoder can write that, the edit is dropped.
func (s *Source) encode(edits []Edit, c *charset.Charset, markLength int) (encoded []Edit, changes int) {
	cursor := c.NewCursor(s.Bytes[markLength:])
	encoded = edits[:0]
	for len(edits) > 0 {
		start := cursor.Before(edits[0].Start)
		end := cursor.After(edits[0].End)
		count := 1
		for count < len(edits) && edits[count].Start < end.Text {
			end = cursor.After(edits[count].End)
			count++
		}
		text, ok := c.Encode(s.editedText(Span{start.Text, end.Text}, edits[:count]))
		edits = edits[count:]
		if ok {
			encoded = append(encoded, Edit{Span{markLength + start.Source, markLength + end.Source}, text})
			changes += count
		}
	}
	return encoded, changes
}

// editedText returns a span of the text with the edits inside it made.
func (s *Source) editedText(span Span, edits []Edit) string {
	if len(edits) == 1 && edits[0].Span == span {
		return edits[0].Text
	}
	for i := range edits {
		edits[i].Start -= span.Start
		edits[i].End -= span.Start
	}
	return string(Apply(s.Text[span.Start:span.End], edits))
}
