package mimetree

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// HeadSize is how much of an encoded body [Part.Head] returns.
const HeadSize = 2048

// bodyMemo holds what is worked out about a body once and then shared by its readers.
type bodyMemo struct {
	indexOnce sync.Once
	index     *transfer.Index
}

// EncodedSize returns the length of the body as it is stored. It fetches nothing.
func (p *Part) EncodedSize() int {
	if p.remote != nil {
		return p.remote.size
	}
	return p.end - p.Header.Body
}

// RawBody returns the body as it is stored.
func (p *Part) RawBody() ([]byte, error) {
	if p.remote != nil {
		return p.remote.whole()
	}
	return p.localBody(), nil
}

func (p *Part) localBody() []byte { return p.data[p.Header.Body:p.end:p.end] }

// Raw returns the header block and the body as they are stored.
func (p *Part) Raw() ([]byte, error) {
	if p.remote == nil {
		return p.data[p.start:p.end:p.end], nil
	}
	body, err := p.remote.whole()
	if err != nil {
		return nil, err
	}
	return slices.Concat(p.data[p.start:p.Header.Body], body), nil
}

// IsInMemory reports whether the body can be read with no fetch.
func (p *Part) IsInMemory() bool { return p.remote == nil || p.remote.isFetched() }

// Head returns the first [HeadSize] bytes of the stored body.
func (p *Part) Head() ([]byte, error) {
	if p.remote != nil {
		return p.remoteHead()
	}
	body := p.localBody()
	return body[:min(len(body), HeadSize)], nil
}

// DecodedHead returns the beginning of the content.
func (p *Part) DecodedHead() ([]byte, error) {
	head, err := p.Head()
	if p.EncodedSize() > HeadSize { // Half a line would look like damage.
		if end := bytes.LastIndexByte(head, '\n'); end > HeadSize/2 {
			head = head[:end+1]
		}
	}
	return p.ContentEncoding().Decode(nil, head).Content, err
}

// IsBlank reports whether the stored body holds only white space.
func (p *Part) IsBlank() (bool, error) {
	head, err := p.Head()
	if err != nil || len(bytes.TrimSpace(head)) > 0 {
		return false, err
	}
	body, err := p.RawBody()
	return len(bytes.TrimSpace(body)) == 0, err
}

// ContentEncoding returns the encoding that the body really has. One that was
// split into parts as it stands has none, whatever its header says.
func (p *Part) ContentEncoding() transfer.Encoding {
	if !p.IsLeaf() && p.enclosed == nil {
		return transfer.EightBit
	}
	return p.Encoding
}

// Decode returns the content. It asks allocate for memory, which may return nil.
func (p *Part) Decode(allocate func(size int) []byte) (transfer.Body, error) {
	raw, err := p.RawBody()
	encoding := p.ContentEncoding()
	return encoding.Decode(allocate(encoding.BufferSize(raw)), raw), err
}

// Open returns a reader of the content that decodes a piece at a time.
func (p *Part) Open() (io.ReadSeeker, error) {
	raw, err := p.RawBody()
	if err != nil {
		return nil, err
	}
	encoding := p.ContentEncoding()
	if encoding.IsIdentity() {
		return bytes.NewReader(raw), nil
	}
	index := func() *transfer.Index {
		p.memo.indexOnce.Do(func() { p.memo.index = transfer.NewIndex(encoding, raw) })
		return p.memo.index
	}
	return transfer.NewReader(encoding, raw, index), nil
}
