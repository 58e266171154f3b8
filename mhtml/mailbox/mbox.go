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
	readErr error // why it could not be read to its end

	output    *mboxOutput // set by a sink that writes the mbox as a whole
	abandoned atomic.Bool // its output has failed, so there is no use in reading on

	mutex  sync.Mutex
	source *os.File // the open file, until the reader closes it or a sink takes it
}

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

func (in *Input) readStreamedMbox(f *file, s *stream, yield yieldFunc) bool {
	return in.readMbox(&mbox{file: f}, newStreamScanner(s), yield)
}

// readMbox yields the messages of an mbox. A file with one message is a loose message.
func (in *Input) readMbox(box *mbox, scanner *mboxScanner, yield yieldFunc) bool {
	defer scanner.release()
	defer box.closeSource()
	f := box.file
	f.isMbox = true
	f.dialect = scanner.dialect
	in.nameConverted(f)

	first := scanner.messageAt(0)
	if first.isLast && scanner.err == nil {
		// Such a file is often just a message with a From line, whose last blank line is its own.
		if !first.statesLength && !f.dialect.isMMDF {
			first.dataEnd = first.end
		}
		m := &Message{Name: f.name(), file: f}
		err := in.loadOnly(m, scanner, first)
		box.closeSource()
		return in.yieldLoose(m, err, yield)
	}

	var number, yielded int64
	for e := range scanner.messagesFrom(first) {
		number++
		if f.isWholeInput && !in.opts.Shard.hasNumber(number) {
			continue
		}
		m := &Message{Name: f.name() + "#" + strconv.FormatInt(number, 10), Number: number, file: f, mbox: box}
		err := in.load(m, scanner, e)
		if err != nil && scanner.stream != nil { // It cannot be read later, so no copy could keep it.
			return box.fail(err, yield)
		}
		if !yield(m, err) {
			return false
		}
		yielded++
		if box.abandoned.Load() {
			break
		}
	}
	if scanner.err != nil {
		return box.fail(scanner.err, yield)
	}
	if yielded == 0 {
		return in.skipEmpty(f, yield)
	}
	return true
}

func (b *mbox) fail(err error, yield yieldFunc) bool {
	b.readErr = err
	return yield(b.file.failure(fileError{err}))
}

// loadOnly is load for the only message. If the scanner's window is just that, the message takes it over.
func (in *Input) loadOnly(m *Message, scanner *mboxScanner, e extent) error {
	if scanner.windowStart != e.start || int64(len(scanner.window)) != e.end-e.start {
		return in.load(m, scanner, e)
	}
	if err := in.place(m, e); err != nil {
		return err
	}
	m.buffer = scanner.window
	m.Data = scanner.window
	scanner.window = nil
	m.setEnvelope(int(e.data-e.start), int(e.dataEnd-e.start))
	return nil
}

// place notes where a message stands in its mbox, and refuses one that is too large.
func (in *Input) place(m *Message, e extent) error {
	m.extent = e
	m.Size = e.end - e.start
	m.Deleted = e.expunged
	return in.checkSize(m.Size)
}

// load reads one message of an mbox, with what stands around it.
func (in *Input) load(m *Message, source io.ReaderAt, e extent) error {
	if err := in.place(m, e); err != nil {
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
