package mhtml

import (
	"bytes"
	"io"
	"slices"

	"github.com/emersion/go-message"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/mimetree"
)

// Draft is a new part, or a whole new message.
type Draft struct {
	// Header needs no boundary and no Content-Transfer-Encoding. Where it names no
	// encoding, text that is no attachment becomes quoted-printable with CRLF line
	// ends, a message stays as it is, and anything else becomes base64.
	Header message.Header
	// Body is the content of a part that is no multipart, not yet encoded.
	Body []byte
	// Open, if set, gives the content in place of Body, as [Part.Open] does. It is
	// written in base64 as it is read, and so is never held whole.
	Open func() (io.ReadSeeker, error)
	// Encoded says that Body is already as Header describes it, with its transfer
	// encoding or its boundaries. Both are then written as they are.
	Encoded bool
	// Parts are those of a multipart.
	Parts []*Draft
}

// NewText returns a part of UTF-8 text, with a type such as "text/plain" or "text/html".
func NewText(mediaType, text string) *Draft {
	d := &Draft{Body: []byte(text)}
	d.Header.SetContentType(mediaType, map[string]string{"charset": "utf-8"})
	return d
}

// NewAttachment returns an attached file.
func NewAttachment(mediaType, filename string, content []byte) *Draft {
	d := &Draft{Body: content}
	d.Header.SetContentDisposition("attachment", map[string]string{"filename": filename})
	d.Header.SetContentType(mediaType, nil)
	return d
}

// NewInline returns a file that a page shows by the URL "cid:" + contentID.
func NewInline(mediaType, contentID string, content []byte) *Draft {
	d := &Draft{Body: content}
	d.Header.Set("Content-ID", "<"+contentID+">")
	d.Header.SetContentDisposition("inline", nil)
	d.Header.SetContentType(mediaType, nil)
	return d
}

// NewMultipart returns a multipart of a subtype such as "mixed" or "related".
func NewMultipart(subtype string, parts ...*Draft) *Draft {
	var firstType string
	if len(parts) > 0 {
		firstType, _, _ = parts[0].Header.ContentType() // A type that cannot be read is passed on as it is.
	}
	return newMultipart(subtype, firstType, parts)
}

func newMultipart(subtype, firstType string, parts []*Draft) *Draft {
	params := map[string]string{}
	if subtype == "related" { // RFC 2387 section 3.1 requires the root's type.
		params["type"] = firstType
	}
	d := &Draft{Parts: parts}
	d.Header.SetContentType("multipart/"+subtype, params)
	return d
}

// SetLocation sets the Content-Location. The URL stays on one line if RFC 5322
// allows that, since Chromium does not unfold it.
func (d *Draft) SetLocation(url string) {
	const longestPiece = 960
	escaped := []byte(uri.Escape(url, uri.InHeader))
	pieces := slices.Collect(slices.Chunk(escaped, longestPiece))
	folded := bytes.Join(pieces, []byte("\r\n "))
	d.Header.Del("Content-Location")
	d.Header.AddRaw([]byte("Content-Location: " + string(folded) + "\r\n"))
}

// WriteTo writes the draft as MIME with CRLF line ends. The same draft gives the
// same bytes. It adds no MIME-Version, Date or Message-ID.
func (d *Draft) WriteTo(w io.Writer) (int64, error) {
	counted := &countingWriter{to: w}
	err := mimetree.Compose(counted, d.forComposer(), "")
	return counted.count, err
}

// Bytes returns what [Draft.WriteTo] writes.
func (d *Draft) Bytes() ([]byte, error) { return d.AppendTo(nil) }

// AppendTo appends what [Draft.WriteTo] writes.
func (d *Draft) AppendTo(out []byte) ([]byte, error) {
	buffer := bytes.NewBuffer(slices.Grow(out, d.estimateSize()))
	_, err := d.WriteTo(buffer)
	return buffer.Bytes(), err
}

// estimateSize allows for base64 and its line ends, and for a header block.
func (d *Draft) estimateSize() int {
	size := len(d.Body)/5*7 + 1024
	for _, part := range d.Parts {
		size += part.estimateSize()
	}
	return size
}

func (d *Draft) forComposer() *mimetree.Draft {
	out := &mimetree.Draft{Header: d.Header, Body: d.Body, Open: d.Open, Encoded: d.Encoded}
	for _, part := range d.Parts {
		out.Parts = append(out.Parts, part.forComposer())
	}
	return out
}

type countingWriter struct {
	to    io.Writer
	count int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	w.count += int64(n)
	return n, err
}
