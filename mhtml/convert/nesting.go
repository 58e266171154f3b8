package convert

import (
	"bytes"
	"io"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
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
	if n := bytes.IndexByte(text[from:], c); n >= 0 {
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
		if source := r.pieces[i].source; source != nil {
			textSize -= source.Size()
		}
	}
	if err := c.account.Spend(textSize); err != nil {
		return nil, err
	}
	out := &rope{}
	buffer := make([]byte, 0, textSize+textSize/4)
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

// documentURL returns a data: URL for a converted document, which needs no escaping in any gap.
// It names no charset: a page declares UTF-8, a sheet has that of its page, and for XML it is the default.
func (c *converter) documentURL(mediaType string, text *rope) (piece, error) {
	if text.holdsOthers { // Percent-encoding leaves their base64 at its size, and lets them stay shared.
		escaped, err := c.escape(text, asURLData)
		if err != nil {
			return piece{}, err
		}
		return piece{source: join(literal("data:"+mediatype.Clean(mediaType)+","), piece{source: escaped})}, nil
	}
	if err := c.account.Spend(text.size); err != nil {
		return piece{}, err
	}
	content, err := flatten(text, text.size)
	return piece{source: encodedURL(dataurl.Bytes(mediaType, content))}, err
}

// partURL returns a data: URL for a part as it is.
func partURL(mediaType string, p *mhtml.Part) (piece, error) {
	url, err := dataurl.Of(mediaType, p)
	if err != nil {
		return piece{}, err
	}
	return piece{source: streamedURL{url}}, nil
}

// encodedURL is a data: URL in base64.
type encodedURL string

func (u encodedURL) Size() int64 { return int64(len(u)) }

func (u encodedURL) WriteTo(w io.Writer) (int64, error) {
	return strings.NewReader(string(u)).WriteTo(w)
}

// streamedURL is a data: URL that is encoded as it is written.
type streamedURL struct{ *dataurl.Streamed }

func (u streamedURL) Size() int64 { return u.MaxLen() }
