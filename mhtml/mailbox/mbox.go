package mailbox

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync/atomic"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

const (
	scanWindow = 256 << 10
	// lineContext is how far before and after a "From " line is looked at to judge it.
	lineContext = 1 << 10
	// maxPeek bounds how far ahead in a pipe a Content-Length is checked.
	maxPeek = 12 << 20
)

// mbox is an open mbox file. Finding its messages takes a window of fixed size,
// and each one is then read by the goroutine that works on it.
type mbox struct {
	source    io.ReaderAt
	stream    *stream // set if the source is a pipe
	closer    io.Closer
	abandoned atomic.Bool // its output has failed

	window      []byte
	windowStart int64
	atEnd       bool
	err         error
}

// extent is where a message stands in an mbox.
type extent struct {
	start, data, dataEnd, end int64 // the separator, the message, the blank line after it, the next separator
	counted                   bool  // its Content-Length says where it ends
}

func (b *mbox) close() {
	if b.closer != nil {
		_ = b.closer.Close() // It was only read.
	}
}

// view returns the input from offset on: at least size bytes, unless it ends sooner.
func (b *mbox) view(offset int64, size int) []byte {
	if end := b.windowStart + int64(len(b.window)); offset < b.windowStart || offset+int64(size) > end && !b.atEnd || offset > end {
		if b.window == nil {
			b.window = getBuffer(scanWindow)
		}
		n, err := b.source.ReadAt(b.window[:scanWindow], offset)
		b.window, b.windowStart, b.atEnd = b.window[:n], offset, n < scanWindow
		if b.atEnd && !errors.Is(err, io.EOF) {
			b.err = err
		}
	}
	return b.window[offset-b.windowStart:]
}

// around returns the text on both sides of an offset, going no further back than floor.
func (b *mbox) around(floor, offset int64) (before, after []byte) {
	from := max(floor, offset-lineContext)
	text := b.view(from, 2*lineContext)
	split := min(int(offset-from), len(text))
	return text[:split], text[split:min(len(text), split+lineContext)]
}

// nextSeparator returns the offset of the first separator after from, or of the end.
func (b *mbox) nextSeparator(from int64) (offset int64, found bool) {
	const marker = "\nFrom "
	for offset = from; ; {
		text := b.view(offset, 2*lineContext)
		if n := indexFromLine(text); n >= 0 {
			if offset += int64(n) + 1; isSeparator(b.around(from, offset)) {
				return offset, true
			}
		} else if offset += int64(len(text)); b.atEnd {
			return offset, false
		} else {
			offset -= int64(len(marker))
		}
	}
}

// next finds the message whose separator is at start, and reports whether another follows.
func (b *mbox) next(start int64) (e extent, more bool) {
	head := b.view(start, scanWindow/4)
	_, _, message := transfer.CutLine(afterLeadingBlanks(head))
	e.start, e.data = start, start+int64(len(head)-len(message))
	claimedEnd := claimedLength(message)
	if e.end, more = b.nextSeparator(e.data - 1); claimedEnd >= 0 {
		e.dataEnd = e.data + claimedEnd
		if end, followed, ok := b.boundaryAt(e.dataEnd); ok {
			e.end, more, e.counted = end, followed, true
			return e, more
		}
	}
	before, _ := b.around(e.data-1, e.end)
	e.dataEnd = max(e.end-int64(blankLineLength(before)), e.data)
	return e, more
}

// claimedLength returns the length of a message by its Content-Length, or -1.
func claimedLength(message []byte) int64 {
	h, ok := header.Read(message, 0, len(message), func([]byte) bool { return false })
	length, err := strconv.ParseUint(h.Get("Content-Length"), 10, 48)
	if !ok || err != nil || h.Body == len(message) && length > 0 {
		return -1
	}
	return int64(h.Body) + int64(length)
}

// boundaryAt reports whether only line ends stand between offset and a separator or the end.
func (b *mbox) boundaryAt(offset int64) (end int64, more, ok bool) {
	if b.stream != nil && offset > b.windowStart+maxPeek {
		return 0, false, false
	}
	var buffer [lineContext]byte
	n, _ := b.source.ReadAt(buffer[:], offset-1) // A failure shows in the window too.
	if n == 0 {
		return 0, false, false
	}
	rest := bytes.TrimLeft(buffer[1:n], "\r\n")
	end = offset - 1 + int64(n-len(rest))
	if len(rest) == 0 {
		return end, false, n < len(buffer)
	}
	return end, true, buffer[n-len(rest)-1] == '\n' && isSeparator(nil, rest)
}

// readMbox yields the messages of an mbox and then its end. A file with one message is a loose message.
func (in *Input) readMbox(whole *Message, b *mbox, yield func(*Message) bool) bool {
	defer func() { putBuffer(b.window) }()
	e, more := b.next(0)
	if !more && b.err == nil {
		b.close()
		if whole.Size, whole.load = e.end, loadFile; b.stream != nil {
			whole.Data, whole.Err = b.stream.all()
			whole.load = nil
		}
		return in.yieldLoose(whole, yield)
	}
	for number := int64(1); b.err == nil && !b.abandoned.Load(); number++ {
		if !whole.file.only || in.opts.Shard.hasNumber(number) {
			m := &Message{Name: fmt.Sprintf("%s#%d", whole.Name, number), Number: number, Size: e.end - e.start}
			m.file, m.box, m.extent, m.load = whole.file, b, e, loadFromMbox
			if in.checkSize(m); b.stream != nil {
				m.Err, m.load = cmp.Or(loadFromMbox(m), m.Err), nil
			}
			if !yield(m) {
				return false // The garbage collector closes the file, which queued messages may still be reading.
			}
		}
		if b.stream != nil {
			b.stream.needed = e.end
		}
		if !more {
			break
		}
		e, more = b.next(e.end)
	}
	return yield(&Message{Name: whole.Name, Err: b.err, kind: anMboxEnd, file: whole.file, box: b})
}

func loadFromMbox(m *Message) error {
	e := m.extent
	if err := m.fill(m.box.source, e.start, m.Size); err != nil {
		return err
	}
	m.Data = m.stored[e.data-e.start : e.dataEnd-e.start]
	return nil
}
