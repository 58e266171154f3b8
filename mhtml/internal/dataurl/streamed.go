package dataurl

import (
	"encoding/base64"
	"io"
	"strings"
	"sync"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Source is a *mhtml.Part.
type Source interface {
	Open() (io.ReadSeeker, error)
	RawSize() int64
	Header(name string) string
}

// Streamed is the data: URL of a part. It is encoded while it is written, so it
// takes no memory. It needs no escaping in HTML or CSS.
type Streamed struct {
	prefix string
	source Source
	maxLen int64
}

// Of returns the URL of a part's content. It fetches the body if need be, so that writing cannot fail for that.
func Of(mediaType string, source Source) (*Streamed, error) {
	if _, err := source.Open(); err != nil {
		return nil, err
	}
	u := &Streamed{prefix: prefix(mediaType), source: source}
	u.maxLen = source.RawSize()
	if !strings.EqualFold(source.Header("Content-Transfer-Encoding"), "base64") {
		u.maxLen = u.maxLen * 4 / 3
	}
	u.maxLen += int64(len(u.prefix) + len("===="))
	return u, nil
}

// Size returns a bound on the URL's length. For a part in base64 it is within 3% of it.
func (u *Streamed) Size() int64 { return u.maxLen }

// WriteTo writes the URL. Decoding and encoding again is quicker than checking
// that the part's own base64 holds nothing else.
func (u *Streamed) WriteTo(w io.Writer) (int64, error) {
	content, err := u.source.Open()
	if err != nil {
		return 0, err
	}
	buffer := encoderBuffers.Get().(*[encoderBufferSize]byte)
	defer encoderBuffers.Put(buffer)
	e := &encoder{to: w, out: append(buffer[:0], u.prefix...)}
	if _, err := io.Copy(e, content); err != nil {
		return e.written, err
	}
	e.out = base64.StdEncoding.AppendEncode(e.out, e.carried)
	err = e.flush()
	return e.written, err
}

// String returns the URL. Use WriteTo for a part that may be large.
func (u *Streamed) String() string {
	var url strings.Builder
	url.Grow(int(u.maxLen))
	_, _ = u.WriteTo(&url) // The body is in memory, and a Builder takes any write.
	return url.String()
}

const encoderBufferSize = 128 << 10

var encoderBuffers = sync.Pool{New: func() any { return new([encoderBufferSize]byte) }}

// encoder is base64.NewEncoder on the vector instructions that package transfer uses.
type encoder struct {
	to      io.Writer
	out     []byte
	carried []byte // up to two bytes that wait for a third
	written int64
}

func (e *encoder) Write(content []byte) (int, error) {
	const step = 48 << 10
	length := len(content)
	for len(content) > 0 {
		if len(e.carried) > 0 || len(content) < 3 {
			e.carry(content[0])
			content = content[1:]
			continue
		}
		whole := min(len(content)/3*3, step)
		e.out = transfer.AppendBase64(e.out, content[:whole])
		content = content[whole:]
		if len(e.out) >= step {
			if err := e.flush(); err != nil {
				return 0, err
			}
		}
	}
	return length, nil
}

func (e *encoder) carry(c byte) {
	e.carried = append(e.carried, c)
	if len(e.carried) == 3 {
		e.out = transfer.AppendBase64(e.out, e.carried)
		e.carried = e.carried[:0]
	}
}

func (e *encoder) flush() error {
	n, err := e.to.Write(e.out)
	e.written += int64(n)
	e.out = e.out[:0]
	return err
}
