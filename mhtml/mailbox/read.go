package mailbox

import (
	"errors"
	"io"
	"os"

	"github.com/relink/relink/mhtml"
)

const (
	// smallFileSize is the size up to which a file is read whole before it is known what it is.
	smallFileSize = 256 << 10
	// headSize is how much of a larger file is read to find that out.
	headSize = 4 << 10
)

// yieldFunc takes a message or a failure, and reports whether to go on.
type yieldFunc = func(*Message, error) bool

// read yields the messages of one file, and reports whether to go on.
func (in *Input) read(f *file, yield yieldFunc) bool {
	if f.path == stdinPath {
		return in.readStream(f, in.opts.Stdin, yield)
	}
	if f.isStream {
		pipe, err := os.Open(f.path)
		if err != nil {
			return yield(f.failure(err))
		}
		defer pipe.Close() //nolint:errcheck // It was only read.
		return in.readStream(f, pipe, yield)
	}
	source, err := f.open()
	if err != nil {
		return yield(f.failure(err))
	}
	return in.readRegular(f, source, yield)
}

// readRegular reads and closes a regular file.
func (in *Input) readRegular(f *file, source *os.File, yield yieldFunc) bool {
	m := &Message{Name: f.name(), Size: f.info.Size(), file: f}
	if m.Size == 0 && isEmptyMailbox(f) {
		_ = source.Close() // Nothing was read.
		return in.skipEmpty(f, yield)
	}
	firstRead := m.Size
	if firstRead > smallFileSize {
		firstRead = headSize
	}
	err := m.fill(source, 0, firstRead)
	if err == nil && !f.inMaildir() && startsMbox(m.Data) {
		m.release()
		return in.readMbox(newFileMbox(f, source), yield)
	}
	if err == nil {
		err = in.checkSize(m.Size)
	}
	if err == nil && firstRead < m.Size {
		err = m.fill(source, 0, m.Size)
	}
	_ = source.Close() // It was only read.
	return in.yieldLoose(m, err, yield)
}

func (in *Input) readStream(f *file, r io.Reader, yield yieldFunc) bool {
	s := newStream(r, in.opts.MaxSize)
	if startsMbox(s.head()) {
		return in.readMbox(newStreamMbox(f, s), yield)
	}
	data, err := s.all()
	m := &Message{Name: f.name(), Size: int64(len(data)), Data: data, file: f}
	if err == nil {
		err = in.checkSize(m.Size)
	}
	return in.yieldLoose(m, err, yield)
}

// skipEmpty deals with a mailbox that holds no messages, or none of this shard.
func (in *Input) skipEmpty(f *file, yield yieldFunc) bool {
	if in.mirror == nil {
		return true
	}
	if err := in.mirror.writeEmpty(f); err != nil {
		return yield(f.failure(fileError{err}))
	}
	return true
}

// yieldLoose yields a message that is a file of its own.
func (in *Input) yieldLoose(m *Message, err error, yield yieldFunc) bool {
	if m.file.isWholeInput && !in.opts.Shard.hasNumber(1) {
		return true
	}
	if err != nil {
		m.release()
		m.Data = nil
	}
	return yield(m, err)
}

func (in *Input) checkSize(size int64) error {
	if size > in.opts.MaxSize {
		return &mhtml.LimitError{Limit: mhtml.SizeLimit, Max: in.opts.MaxSize}
	}
	return nil
}

// fill sets Data to a range of the source, in pooled memory.
func (m *Message) fill(source io.ReaderAt, offset, size int64) error {
	m.release()
	m.buffer = getBuffer(int(size))
	n, err := source.ReadAt(m.buffer, offset)
	if n == len(m.buffer) {
		m.Data = m.buffer
		return nil
	}
	m.release()
	if errors.Is(err, io.EOF) {
		return errChanged
	}
	return err
}
