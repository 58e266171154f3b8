package convert

import (
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/scratch"
)

// escaping is a way to write one document within another.
type escaping uint8

const (
	asAttribute escaping = iota
	asURLData
)

type escapedRope struct {
	original *rope.Rope
	how      escaping
}

// unsafeInURLData holds what could end a URL in an attribute, a srcset or CSS.
var unsafeInURLData = uri.NewMode(func(c byte) bool {
	return c <= ' ' || c > '~' || strings.IndexByte(`%#"'\<>&`, c) >= 0
})

func appendEscaped(out, text []byte, how escaping) []byte {
	if how == asURLData {
		return uri.AppendEscaped(out, text, unsafeInURLData)
	}
	// Most of a frame's bytes are CSS and data: URLs, which a vector search passes quickly.
	ampersand := ascii.IndexFrom(text, 0, '&')
	quote := ascii.IndexFrom(text, 0, '"')
	lessThan := ascii.IndexFrom(text, 0, '<')
	for copied := 0; ; {
		at := min(ampersand, quote, lessThan)
		out = append(out, text[copied:at]...)
		copied = at + 1
		switch at {
		case len(text):
			return out
		case ampersand:
			out = append(out, "&amp;"...)
			ampersand = ascii.IndexFrom(text, copied, '&')
		case quote:
			out = append(out, "&quot;"...)
			quote = ascii.IndexFrom(text, copied, '"')
		case lessThan:
			out = append(out, "&lt;"...)
			lessThan = ascii.IndexFrom(text, copied, '<')
		}
	}
}

// escape returns a rope's text with escapes. It copies only the text, and each
// rope only once, so documents that hold each other many times cost little.
// A source other than a rope needs no escaping anywhere.
func (c *converter) escape(r *rope.Rope, how escaping) (*rope.Rope, error) {
	key := escapedRope{r, how}
	known := c.escaped[key]
	if known != nil {
		return known, nil
	}
	textSize := 0
	for _, p := range r.Pieces() {
		textSize += len(p.Bytes) + len(p.Text)
	}
	if err := c.account.Spend(int64(textSize)); err != nil {
		return nil, err
	}
	out := &rope.Rope{}
	buffer := scratch.Buffer(c.message, textSize+textSize/4)
	for _, p := range r.Pieces() {
		switch source := p.Source.(type) {
		case nil:
			buffer = appendEscaped(buffer, p.Bytes, how)
			buffer = appendEscaped(buffer, []byte(p.Text), how)
			continue
		case *rope.Rope:
			escapedChild, err := c.escape(source, how)
			if err != nil {
				return nil, err
			}
			p = rope.Of(escapedChild)
		}
		out.Add(rope.Bytes(buffer), p)
		buffer = buffer[len(buffer):]
	}
	out.Add(rope.Bytes(buffer))
	c.escaped[key] = out
	return out, c.account.Fits(out.Size())
}
