package mailbox

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

const (
	eagerSize = 256 << 10 // a file up to this size is read in one call as it is found
	headSize  = 4 << 10
)

// read yields the messages of one file, and reports whether to go on.
func (in *Input) read(f *file, k kind, yield func(*Message) bool) bool {
	m := &Message{Name: f.path, kind: k, file: f}
	if f.path == "-" {
		m.Name = "standard input"
		return in.readStream(m, in.opts.Stdin, yield)
	}
	source, err := atomicfile.Open(f.path, os.O_RDONLY, 0)
	if m.Err = err; err != nil {
		return yield(m)
	}
	if f.info, m.Err = source.Stat(); m.Err == nil && !f.info.Mode().IsRegular() {
		f.info = nil
		defer source.Close() //nolint:errcheck // It was only read.
		return in.readStream(m, source, yield)
	}
	if m.Err == nil {
		m.Size = f.info.Size()
		size := m.Size
		if size > eagerSize {
			size = headSize
		}
		m.Err = m.fill(source, 0, size)
	}
	if f.isMbox = m.Err == nil && k == aMessage && !f.inMaildir && startsMbox(m.Data); f.isMbox {
		m.release()
		return in.readMbox(m, &mbox{source: source, closer: source}, yield)
	}
	_ = source.Close() // It was only read.
	if m.Err == nil && m.Size > eagerSize {
		m.release()
		m.load = loadFile
	}
	return in.yieldLoose(m, yield)
}

func (in *Input) yieldLoose(m *Message, yield func(*Message) bool) bool {
	if m.file.only && !in.opts.Shard.hasNumber(1) {
		return true
	}
	in.checkSize(m)
	return yield(m)
}

func (in *Input) checkSize(m *Message) {
	if m.Err == nil && m.kind == aMessage && m.Size > in.opts.MaxSize {
		m.Err = &mhtml.LimitError{Limit: mhtml.SizeLimit, Max: in.opts.MaxSize}
	}
}

func (m *Message) fill(source io.ReaderAt, offset, size int64) error {
	m.stored = getBuffer(int(size))
	if n, err := source.ReadAt(m.stored, offset); n < len(m.stored) {
		m.release()
		if errors.Is(err, io.EOF) {
			return errChanged
		}
		return err
	}
	m.Data = m.stored
	return nil
}

var errChanged = errors.New("the file changed while it was being read")

func loadFile(m *Message) error {
	source, err := atomicfile.Open(m.file.path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // It was only read.
	return m.fill(source, 0, m.Size)
}

func (in *Input) readStream(m *Message, r io.Reader, yield func(*Message) bool) bool {
	s := &stream{reader: r, maxHeld: in.opts.MaxSize + scanWindow}
	head := make([]byte, headSize)
	n, _ := s.ReadAt(head, 0) // A failure comes up again below.
	if m.file.isMbox = startsMbox(head[:n]); m.file.isMbox {
		return in.readMbox(m, &mbox{source: s, stream: s}, yield)
	}
	m.Data, m.Err = s.all()
	m.Size = int64(len(m.Data))
	return in.yieldLoose(m, yield)
}

func startsMbox(head []byte) bool { return header.IsEnvelope(afterLeadingBlanks(head)) }

func afterLeadingBlanks(head []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\xef\xbb\xbf")), "\r\n")
}
