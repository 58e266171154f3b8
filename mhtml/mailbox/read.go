package mailbox

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/maildir"
	"github.com/relink/relink/mhtml/unpack"
)

const (
	// smallFileSize is the size up to which a file is read whole before it is known what it is.
	smallFileSize = 4 << 20
	// headSize is how much of a larger file is read to find that out.
	headSize = unpack.HeadSize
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
	m.Deleted = f.inMaildir() && maildir.IsTrashed(filepath.Base(f.path))
	if m.Size == 0 && isEmptyMailbox(f) {
		_ = source.Close() // Nothing was read.
		return in.skipEmpty(f, yield)
	}
	firstRead := m.Size
	if m.Size > min(smallFileSize, in.opts.MaxSize) {
		firstRead = min(m.Size, headSize)
	}
	err := m.fill(source, 0, firstRead)
	f.format = unpack.Detect(m.Data)

	switch {
	case f.inMaildir(): // There a file is one message, whatever it starts with.
	case f.format == unpack.MIME && startsMbox(m.Data):
		return in.readMbox(&mbox{file: f, source: source}, newFileScanner(source, m.buffer, firstRead == m.Size), yield)
	case f.format == unpack.Gzip && gzipHoldsMbox(source):
		m.release()
		defer source.Close() //nolint:errcheck // It was only read.
		return in.readGzipMbox(f, source, m.Size, yield)
	}

	if err == nil && firstRead < m.Size {
		err = in.readLarge(m, source)
	}
	_ = source.Close() // It was only read.
	return in.yieldFile(m, err, yield)
}

// readLarge reads a file of which m holds the head, unless that or its size rules it out.
func (in *Input) readLarge(m *Message, source io.ReaderAt) error {
	if err := checkHead(m.file.format, m.Data); err != nil {
		return err
	}
	if err := in.checkSize(m.Size); err != nil {
		return err
	}
	return m.fill(source, 0, m.Size)
}

// checkHead refuses a file whose first bytes show that it is no message.
func checkHead(format unpack.Format, head []byte) error {
	if format == unpack.PST {
		return unpack.ErrPST
	}
	showsEnough := len(bytes.TrimLeft(head, " \t\r\n")) > headSize*3/4
	if format != unpack.MIME || !showsEnough {
		return nil
	}
	if _, err := mhtml.Parse(head, nil); errors.Is(err, mhtml.ErrNotMIME) {
		return err
	}
	return nil
}

func (in *Input) readStream(f *file, r io.Reader, yield yieldFunc) bool {
	s := newStream(r, in.sizeLimit())
	f.format = unpack.Detect(s.head())
	switch {
	case f.format == unpack.MIME && startsMbox(s.head()):
		return in.readStreamedMbox(f, s, yield)
	case f.format == unpack.Gzip && gzipHoldsMbox(s):
		return in.readGzipMbox(f, s.fromStart(), 0, yield)
	}
	m := &Message{Name: f.name(), file: f}
	err := checkHead(f.format, s.head())
	if err == nil {
		m.Data, err = s.all()
		m.Size = int64(len(m.Data))
	}
	return in.yieldFile(m, err, yield)
}

// yieldFile yields what is in a file that has been read whole.
func (in *Input) yieldFile(m *Message, err error, yield yieldFunc) bool {
	f := m.file
	if err == nil {
		err = in.checkSize(m.Size)
	}
	if err != nil || f.format == unpack.MIME {
		return in.yieldLoose(m, err, yield)
	}
	err = in.unwrap(m)
	if err == nil && f.isUnwrapped && !f.inMaildir() && startsMbox(m.Data) {
		defer m.release()
		return in.readStreamedMbox(f, newStream(bytes.NewReader(m.Data), in.sizeLimit()), yield)
	}
	in.nameConverted(f)
	return in.yieldLoose(m, err, yield)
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

func (in *Input) sizeLimit() *mhtml.LimitError {
	return &mhtml.LimitError{Limit: mhtml.SizeLimit, Max: in.opts.MaxSize}
}

func (in *Input) checkSize(size int64) error {
	if size > in.opts.MaxSize {
		return in.sizeLimit()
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
		return ErrChanged
	}
	return err
}
