package site

import (
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/relink/relink/rewrite/sanitize"
)

// markup is a file being made. Package html/template would take longer than all other work on a message.
type markup struct {
	bytes []byte
}

var markups = sync.Pool{New: func() any { return &markup{} }}

func newMarkup() *markup {
	out := markups.Get().(*markup)
	out.bytes = out.bytes[:0]
	return out
}

// release gives the memory back for reuse.
func (out *markup) release() { markups.Put(out) }

// add appends a template, which must be a constant, with the next value in the place of
// each "{}". Values are escaped, so they stay text in an element and in a quoted attribute.
func (out *markup) add(template string, values ...string) {
	for _, value := range values {
		before, after, _ := strings.Cut(template, "{}")
		out.bytes = append(out.bytes, before...)
		out.bytes = sanitize.AppendText(out.bytes, value)
		template = after
	}
	out.bytes = append(out.bytes, template...)
}

// Write appends what is markup already.
func (out *markup) Write(p []byte) (int, error) {
	out.bytes = append(out.bytes, p...)
	return len(p), nil
}

func (out *markup) WriteTo(w io.Writer) (int64, error) {
	written, err := w.Write(out.bytes)
	return int64(written), err
}

// number writes a count with commas, as in "12,345".
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func readableSize(size int64) string {
	switch {
	case size < 1000:
		return counted(int(size), "byte")
	case size < 999_500:
		return strconv.FormatFloat(float64(size)/1e3, 'f', 0, 64) + " kB"
	}
	return strconv.FormatFloat(float64(size)/1e6, 'f', 1, 64) + " MB"
}

// clipped returns a copy of text, cut after about limit bytes. The copy keeps no larger text in memory.
func clipped(text string, limit int) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
