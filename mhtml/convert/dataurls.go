package convert

import (
	"bytes"
	"io"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/scratch"
)

// documentURL returns a data: URL for a converted document, which needs no escaping in any gap.
// It names no charset: a page declares UTF-8, a sheet has that of its page, and for XML it is the default.
func (c *converter) documentURL(mediaType string, d *document) (rope.Piece, error) {
	text := &d.whole
	if d.holdsOthers() { // Percent-encoding leaves their base64 at its size, and lets them stay shared.
		escaped, err := c.escape(text, asURLData)
		if err != nil {
			return rope.Piece{}, err
		}
		return rope.Of(rope.Join(rope.Text("data:"+mediatype.Clean(mediaType)+","), rope.Of(escaped))), nil
	}
	if err := c.account.Spend(text.Size()); err != nil {
		return rope.Piece{}, err
	}
	content, err := rope.Flatten(text, text.Size())
	return rope.Of(encodedURL(dataurl.Bytes(mediaType, content))), err
}

// encodedURL is a data: URL in base64.
type encodedURL string

func (u encodedURL) Size() int64 { return int64(len(u)) }

func (u encodedURL) WriteTo(w io.Writer) (int64, error) {
	return strings.NewReader(string(u)).WriteTo(w)
}

// partURL is the data: URL of a part as it is. It is encoded as it is written.
type partURL struct {
	streamed *dataurl.Streamed
	encoded  []byte // set if it is worth encoding only once
}

func newPartURL(mediaType string, p *mhtml.Part) (*partURL, error) {
	streamed, err := dataurl.Of(mediaType, p)
	return &partURL{streamed: streamed}, err
}

func (u *partURL) Size() int64 { return u.streamed.Size() }

func (u *partURL) WriteTo(w io.Writer) (int64, error) {
	if u.encoded == nil {
		return u.streamed.WriteTo(w)
	}
	n, err := w.Write(u.encoded)
	return int64(n), err
}

// keep encodes a URL that is used again, if the message has memory to spare for it.
func (u *partURL) keep(m *mhtml.Message) error {
	if u.encoded != nil {
		return nil
	}
	spare := scratch.Take(m, int(u.Size()))
	if spare == nil {
		return nil
	}
	out := bytes.NewBuffer(spare[:0])
	_, err := u.streamed.WriteTo(out)
	u.encoded = out.Bytes()
	return err
}
