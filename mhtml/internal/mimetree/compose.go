package mimetree

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
	"sync"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
	"github.com/zeebo/xxh3"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

const crlf = "\r\n"

// Draft is a part that is yet to be written. Users know it as mhtml.Draft, which explains its fields.
type Draft struct {
	Header  message.Header
	Body    []byte
	Open    func() (io.ReadSeeker, error)
	Encoded bool
	Parts   []*Draft
}

// Compose writes a draft with CRLF line ends. The same draft gives the same bytes.
// Its boundaries depend on salt, so that they differ from those around it.
func Compose(w io.Writer, d *Draft, salt string) error {
	c := composer{boundaryStem: boundaryStem(d, salt)}
	return c.part(d, func(h textproto.Header) (io.Writer, error) {
		return w, textproto.WriteHeader(w, h)
	})
}

// boundaryStem returns a beginning for boundaries that occurs nowhere in a draft. No text
// can hold its own hash, and no line of base64 or quoted-printable can hold "=_".
func boundaryStem(d *Draft, salt string) string {
	digest := sha256.New()
	digest.Write([]byte(salt))
	d.hashBodies(digest)
	return fmt.Sprintf("=_%.12x", digest.Sum(nil))
}

func (d *Draft) hashBodies(digest hash.Hash) {
	if d.Encoded || d.encoding().IsIdentity() {
		digest.Write(d.Body)
	} else { // A quicker hash is enough to tell this draft from one that it may come to lie in.
		digest.Write(binary.BigEndian.AppendUint64(nil, xxh3.Hash(d.Body)))
	}
	for _, part := range d.Parts {
		part.hashBodies(digest)
	}
}

func (d *Draft) contentType() (mediaType string, params header.Params) {
	mediaType, params, _ = header.ParseParams(d.Header.Get("Content-Type"))
	if mediaType == "" && len(d.Parts) > 0 {
		return "multipart/mixed", nil
	}
	if mediaType == "" {
		return "text/plain", nil
	}
	return mediaType, params
}

// encoding returns the encoding that the header names, or else the usual one for the content.
func (d *Draft) encoding() transfer.Encoding {
	if d.Open != nil {
		return transfer.Base64
	}
	if value := d.Header.Get("Content-Transfer-Encoding"); value != "" {
		named, _ := transfer.Parse(value)
		return min(named, transfer.Base64) // Nothing new is written in uuencode.
	}
	mediaType, params := d.contentType()
	disposition, _, _ := header.ParseParams(d.Header.Get("Content-Disposition"))
	isWide := strings.HasPrefix(strings.ToLower(params.Get("charset")), "utf-16")
	switch {
	case strings.HasPrefix(mediaType, "message/") && ascii.Valid(d.Body):
		return transfer.SevenBit // RFC 2046 section 5.2.1 forbids encoding a message.
	case strings.HasPrefix(mediaType, "message/"):
		return transfer.EightBit
	case strings.HasPrefix(mediaType, "text/") && disposition != "attachment" && !isWide:
		return transfer.QuotedPrintable
	}
	return transfer.Base64
}

// composer works a level below message.Writer, which refuses every charset but UTF-8.
type composer struct {
	boundaryStem string
	multiparts   int
}

// startFunc writes a part's header block, and returns the writer for its body.
type startFunc func(textproto.Header) (io.Writer, error)

func (c *composer) part(d *Draft, start startFunc) error {
	mediaType, params := d.contentType()
	isMultipart := strings.HasPrefix(mediaType, "multipart/")
	switch {
	case d.Encoded:
		return writeAsItIs(d, start)
	case isMultipart && (len(d.Parts) == 0 || len(d.Body) > 0):
		return errors.New("a multipart needs parts and no body")
	case isMultipart:
		return c.multipart(d, mediaType, params.All(), start)
	case len(d.Parts) > 0:
		return fmt.Errorf("a part of type %q cannot hold parts", mediaType)
	}
	return c.leaf(d, start)
}

func writeAsItIs(d *Draft, start startFunc) error {
	body, err := start(d.Header.Header)
	if err != nil {
		return err
	}
	_, err = body.Write(d.Body)
	return err
}

func (c *composer) multipart(d *Draft, mediaType string, params map[string]string, start startFunc) error {
	c.multiparts++
	boundary := fmt.Sprintf("%s_%d_", c.boundaryStem, c.multiparts)
	body, err := start(d.headerWithBoundary(mediaType, params, boundary))
	if err != nil {
		return err
	}
	parts := textproto.NewMultipartWriter(body)
	if err := parts.SetBoundary(boundary); err != nil {
		return err
	}
	for _, part := range d.Parts {
		if err := c.part(part, parts.CreatePart); err != nil {
			return err
		}
	}
	return parts.Close()
}

func (d *Draft) headerWithBoundary(mediaType string, params map[string]string, boundary string) textproto.Header {
	params["boundary"] = boundary
	h := d.Header.Copy()
	h.SetContentType(mediaType, params)
	h.Del("Content-Transfer-Encoding")
	return h.Header
}

func (c *composer) leaf(d *Draft, start startFunc) error {
	encoding := d.encoding()
	content := d.Body
	if encoding == transfer.QuotedPrintable && !d.Header.Has("Content-Transfer-Encoding") {
		content = WithLineEnds(content, crlf) // the canonical form of text (RFC 2046 section 4.1.1)
	}
	h := d.Header.Copy()
	if encoding != transfer.SevenBit {
		h.Set("Content-Transfer-Encoding", encoding.String())
	}
	body, err := start(h.Header)
	if err != nil {
		return err
	}
	if encoding == transfer.Base64 {
		return d.writeBase64(body)
	}
	_, err = body.Write(encoding.Encode(content, crlf))
	return err
}

// writeBase64 encodes a piece at a time, so that a large file is not held twice.
func (d *Draft) writeBase64(w io.Writer) error {
	var content io.Reader = bytes.NewReader(d.Body)
	if d.Open != nil {
		opened, err := d.Open()
		if err != nil {
			return err
		}
		content = opened
	}
	buffers := base64Buffers.Get().(*base64Buffer)
	defer base64Buffers.Put(buffers)
	lines := buffers.lines[:0]
	for {
		n, err := io.ReadFull(content, buffers.content[:])
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		lines = transfer.AppendBase64Lines(lines, buffers.content[:n], crlf)
		if _, err := w.Write(lines); err != nil {
			return err
		}
		lines = append(lines[:0], crlf...)
	}
}

// base64Buffer holds 1,024 lines before and after they are encoded.
type base64Buffer struct {
	content [1024 * 57]byte
	lines   [1026 * 78]byte
}

var base64Buffers = sync.Pool{New: func() any { return new(base64Buffer) }}

// WithLineEnds returns text with each CRLF or LF replaced by eol. It may be text itself.
func WithLineEnds(text []byte, eol string) []byte {
	crlfs := bytes.Count(text, []byte(crlf))
	if eol == crlf && crlfs == bytes.Count(text, []byte("\n")) || eol != crlf && crlfs == 0 {
		return text
	}
	text = bytes.ReplaceAll(text, []byte(crlf), []byte("\n"))
	if eol == "\n" {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\n"), []byte(eol))
}
