package mailbox

import (
	"bytes"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/mhtml/unpack"
)

// Bookmark finds a message again after the run that read it. It is safe for concurrent use.
type Bookmark struct {
	message Message // with no Data, unless it cannot be read again
	sum     uint64  // of Data
}

// CanReread reports whether the message can be read again from its file. That is
// not so for a pipe, an mbox that had to be unpacked, or a caller's own message.
func (m *Message) CanReread() bool {
	f := m.file
	if f == nil || f.isStream {
		return false
	}
	return !f.isMbox || !f.isUnwrapped
}

// Bookmark returns the means to read the message again. Unless [Message.CanReread], it holds a copy.
func (m *Message) Bookmark() *Bookmark {
	b := &Bookmark{message: Message{Name: m.Name, Number: m.Number, Size: m.Size, Deleted: m.Deleted, file: m.file, extent: m.extent}}
	if m.CanReread() {
		b.sum = xxh3.Hash(m.Data)
		return b
	}
	b.message.Data = append([]byte{}, m.Data...)
	b.message.emlx = bytes.Clone(m.emlx)
	return b
}

// Read returns the message, whose memory is never reused. Mail that was added to its mbox meanwhile does no harm.
func (b *Bookmark) Read() (*Message, error) {
	m := b.message
	if m.Data != nil {
		return &m, nil
	}
	source, _, err := openRegular(m.file.path)
	if err != nil {
		return nil, err
	}
	defer source.Close() //nolint:errcheck // It was only read.

	f := *m.file // Reading notes things in it, and other goroutines may be doing the same.
	m.file = &f
	if err := m.reload(source); err != nil {
		return nil, err
	}
	if xxh3.Hash(m.Data) != b.sum {
		return nil, ErrChanged
	}
	m.buffer = nil // So that nothing gives it back to the pool.
	return &m, nil
}

func (m *Message) reload(source io.ReaderAt) error {
	f := m.file
	if f.isMbox {
		return f.input.load(m, source, m.extent)
	}
	if err := m.fill(source, 0, m.Size); err != nil {
		return err
	}
	f.format = unpack.Detect(m.Data)
	return f.input.unwrap(m)
}
