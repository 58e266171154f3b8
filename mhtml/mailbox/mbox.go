package mailbox

import (
	"io"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
)

// mbox is an mbox that is being read. The reader and the sink that writes its
// messages share it, and the sink may be some way behind.
type mbox struct {
	file    *file
	stream  *stream // set if the source is a pipe
	readErr error   // why it could not be read to its end

	output    *mboxOutput // set by a sink that writes the mbox as a whole
	abandoned atomic.Bool // its output has failed, so there is no use in reading on

	mutex  sync.Mutex
	source *os.File // the open file, until the reader closes it or a sink takes it
	reader io.ReaderAt
}

func newFileMbox(f *file, source *os.File) *mbox {
	return &mbox{file: f, source: source, reader: source}
}

func newStreamMbox(f *file, s *stream) *mbox { return &mbox{file: f, stream: s, reader: s} }

// takeSource returns the open file, for the caller to close after the last message.
// The reader then leaves it open: closing any descriptor of a file ends the process's fcntl lock on it.
func (b *mbox) takeSource() (*os.File, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.source == nil {
		return b.file.reopen()
	}
	source := b.source
	b.source = nil
	return source, nil
}

func (b *mbox) closeSource() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.source != nil {
		_ = b.source.Close() // It was only read.
		b.source = nil
	}
}

// readMbox yields the messages of an mbox. A file with one message is a loose message.
func (in *Input) readMbox(box *mbox, yield yieldFunc) bool {
	f := box.file
	f.isMbox = true
	scanner := newMboxScanner(box.reader, box.stream != nil)
	defer scanner.release()
	defer box.closeSource()

	e := scanner.messageAt(0)
	if e.isLast && scanner.err == nil {
		m := &Message{Name: f.name(), Size: e.end, file: f}
		err := in.load(m, scanner, extent{dataEnd: e.end, end: e.end})
		box.closeSource()
		return in.yieldLoose(m, err, yield)
	}

	yielded := false
	for number := int64(1); scanner.err == nil && !box.abandoned.Load(); number++ {
		if !f.isWholeInput || in.opts.Shard.hasNumber(number) {
			name := f.name() + "#" + strconv.FormatInt(number, 10)
			m := &Message{Name: name, Number: number, Size: e.end - e.start, file: f, mbox: box, extent: e}
			err := in.load(m, scanner, e)
			if err != nil && box.stream != nil { // It cannot be read later, so no copy could keep it.
				scanner.err = err
				break
			}
			if !yield(m, err) {
				return false
			}
			yielded = true
		}
		if e.isLast {
			break
		}
		if box.stream != nil {
			box.stream.letGo(e.end)
		}
		e = scanner.messageAt(e.end)
	}

	box.readErr = scanner.err
	err := scanner.err
	if err == nil && !yielded && in.mirror != nil { // The shard's share of it is empty.
		err = in.mirror.writeEmpty(f)
	}
	if err != nil {
		return yield(f.failure(fileError{err}))
	}
	return true
}

// load reads one message of an mbox, with what stands around it.
func (in *Input) load(m *Message, source io.ReaderAt, e extent) error {
	if err := in.checkSize(m.Size); err != nil {
		return err
	}
	if err := m.fill(source, e.start, m.Size); err != nil {
		return err
	}
	m.setEnvelope(int(e.data-e.start), int(e.dataEnd-e.start))
	return nil
}

// setEnvelope narrows Data to a range, and keeps the rest as what the file has around the message.
func (m *Message) setEnvelope(start, end int) {
	m.opening = m.Data[:start]
	m.closing = m.Data[end:]
	m.Data = m.Data[start:end:end]
}
