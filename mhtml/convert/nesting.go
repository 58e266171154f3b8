package convert

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/scratch"
)

// escaping is a way to write one document within another.
type escaping uint8

const (
	asAttribute escaping = iota
	asURLData
	escapingCount
)

// unsafeInURLData holds what could end a URL in an attribute, a srcset or CSS.
var unsafeInURLData = uri.NewMode(func(c byte) bool {
	return c <= ' ' || c > '~' || strings.IndexByte(`%#"'\<>&`, c) >= 0
})

func appendEscaped(out, text []byte, how escaping) []byte {
	if how == asURLData {
		return uri.AppendEscaped(out, text, unsafeInURLData)
	}
	// Most of a frame's bytes are CSS and data: URLs, which a vector search passes quickly.
	ampersand := indexFrom(text, 0, '&')
	quote := indexFrom(text, 0, '"')
	lessThan := indexFrom(text, 0, '<')
	for copied := 0; ; {
		at := min(ampersand, quote, lessThan)
		out = append(out, text[copied:at]...)
		copied = at + 1
		switch at {
		case len(text):
			return out
		case ampersand:
			out = append(out, "&amp;"...)
			ampersand = indexFrom(text, copied, '&')
		case quote:
			out = append(out, "&quot;"...)
			quote = indexFrom(text, copied, '"')
		case lessThan:
			out = append(out, "&lt;"...)
			lessThan = indexFrom(text, copied, '<')
		}
	}
}

// indexFrom returns the offset of the first c from an offset on, or the length of text.
func indexFrom(text []byte, from int, c byte) int {
	n := bytes.IndexByte(text[from:], c)
	if n >= 0 {
		return from + n
	}
	return len(text)
}

// escape returns a rope's text with escapes. It copies only the text, and each
// rope only once, so documents that hold each other many times cost little.
func (c *converter) escape(r *rope, how escaping) (*rope, error) {
	if r.escaped[how] != nil {
		return r.escaped[how], nil
	}
	textSize := r.size
	for i := range r.pieces {
		if r.pieces[i].source != nil {
			textSize -= r.pieces[i].size()
		}
	}
	if err := c.account.Spend(textSize); err != nil {
		return nil, err
	}
	out := &rope{}
	likelySize := int(textSize + textSize/4)
	buffer := slices.Grow(scratch.Take(c.message, likelySize)[:0], likelySize)
	for _, p := range r.pieces {
		if p.source == nil {
			buffer = appendEscaped(buffer, p.asBytes(), how)
			continue
		}
		if child, isRope := p.source.(*rope); isRope {
			escapedChild, err := c.escape(child, how)
			if err != nil {
				return nil, err
			}
			p.source = escapedChild
		}
		out.add(piece{bytes: buffer}, p)
		buffer = buffer[len(buffer):]
	}
	out.add(piece{bytes: buffer})
	r.escaped[how] = out
	return out, c.account.Fits(out.size)
}
