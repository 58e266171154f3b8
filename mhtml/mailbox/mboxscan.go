package mailbox

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strconv"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

const (
	windowSize = 256 << 10
	// headerLookahead is how much of a message is searched for its Content-Length and status.
	headerLookahead = 64 << 10
	// lineContext is how far before and after a "From " line is looked at to judge it.
	lineContext = 1 << 10
	// maxPipeLookahead bounds how far ahead in a pipe a Content-Length is checked.
	maxPipeLookahead = 12 << 20
)

// extent is where a message stands in an mbox.
type extent struct {
	start   int64 // its separator line
	data    int64 // its first header
	dataEnd int64 // the blank line after it
	end     int64 // the next separator

	statesLength bool // it has a Content-Length
	counted      bool // and that was right, so it says where the message ends
	expunged     bool
	isLast       bool
}

// mboxScanner finds the messages of an mbox through a window of fixed size.
type mboxScanner struct {
	source  io.ReaderAt
	stream  *stream // set if the source is a pipe
	dialect dialect
	err     error

	window      []byte
	windowStart int64
	atEnd       bool // the window reaches the end of the source
}

// newFileScanner takes over the pooled buffer that holds the file's first bytes. If they are all of it, they are not read again.
func newFileScanner(source io.ReaderAt, head []byte, isWhole bool) *mboxScanner {
	return &mboxScanner{source: source, dialect: dialectOf(head), window: head, atEnd: isWhole}
}

func newStreamScanner(s *stream) *mboxScanner {
	return &mboxScanner{source: s, stream: s, dialect: dialectOf(s.head())}
}

func (s *mboxScanner) release() { putBuffer(s.window) }

// holds reports whether a range of the source is in the window.
func (s *mboxScanner) holds(offset int64, size int) bool {
	return offset >= s.windowStart && offset+int64(size) <= s.windowStart+int64(len(s.window))
}

// ReadAt reads from the source, or with no system call from the window.
func (s *mboxScanner) ReadAt(p []byte, offset int64) (int, error) {
	if s.holds(offset, len(p)) {
		return copy(p, s.window[offset-s.windowStart:]), nil
	}
	return s.source.ReadAt(p, offset)
}

// view returns the source from offset on: at least size bytes, unless it ends sooner.
func (s *mboxScanner) view(offset int64, size int) []byte {
	if s.atEnd {
		size = 0
	}
	if !s.holds(offset, size) {
		s.moveWindow(offset)
	}
	return s.window[offset-s.windowStart:]
}

func (s *mboxScanner) moveWindow(offset int64) {
	if cap(s.window) < windowSize {
		putBuffer(s.window)
		s.window = getBuffer(windowSize)
	}
	n, err := s.source.ReadAt(s.window[:windowSize], offset)
	s.window = s.window[:n]
	s.windowStart = offset
	s.atEnd = n < windowSize
	if s.atEnd && !errors.Is(err, io.EOF) {
		s.err = err
	}
}

// around returns the text on both sides of an offset, going no further back than floor.
func (s *mboxScanner) around(floor, offset int64) (before, after []byte) {
	from := max(floor, offset-lineContext)
	text := s.view(from, 2*lineContext)
	split := min(int(offset-from), len(text))
	return text[:split], text[split:min(len(text), split+lineContext)]
}

// messagesFrom yields a message and those after it, until the end or a failure to read.
func (s *mboxScanner) messagesFrom(first extent) iter.Seq[extent] {
	return func(yield func(extent) bool) {
		for e := first; s.err == nil; e = s.messageAt(e.end) {
			if !yield(e) || e.isLast {
				return
			}
			if s.stream != nil {
				s.stream.letGo(e.end - 1) // The search for the next end starts at a line end.
			}
		}
	}
}

// messageAt finds the message whose separator is at start.
func (s *mboxScanner) messageAt(start int64) extent {
	head := s.view(start, headerLookahead)
	message := s.dialect.skipSeparator(head)
	var headerBlock header.Block
	if mayHaveMboxFields(message) {
		headerBlock, _ = header.Read(message, 0, len(message), nil)
	}
	length, statesLength := statedLength(&headerBlock, len(message))
	e := extent{
		start:        start,
		data:         start + int64(len(head)-len(message)),
		statesLength: statesLength,
		expunged:     isExpunged(&headerBlock),
	}

	if statesLength && !s.dialect.isMMDF {
		counted := e
		counted.dataEnd = e.data + length
		if s.confirmEnd(&counted) {
			return counted
		}
	}

	lineEnd := e.data - 1 // An empty message has the next separator at once.
	e.end, e.isLast = s.nextSeparator(lineEnd)
	before, _ := s.around(lineEnd, e.end)
	e.dataEnd = max(e.end-int64(blankLineLength(before)), e.data)
	if s.dialect.isMMDF && !e.isLast {
		s.skipClosingMark(&e)
	}
	return e
}

// skipClosingMark moves the end of an MMDF message past the mark that closes it.
func (s *mboxScanner) skipClosingMark(e *extent) {
	text := s.view(e.end, lineContext)
	_, _, next := transfer.CutLine(text)
	next = bytes.TrimLeft(next, "\r\n")
	e.end += int64(len(text) - len(next))
	e.isLast = len(next) == 0 && s.atEnd
}

// nextSeparator returns the offset of the first separator after from, or else of the end.
func (s *mboxScanner) nextSeparator(from int64) (offset int64, atEnd bool) {
	prefix := s.dialect.prefix()
	offset = from
	for {
		text := s.view(offset, 2*lineContext)
		line := indexLine(text, prefix)
		switch {
		case line >= 0:
			offset += int64(line)
			if s.dialect.isSeparator(s.around(from, offset)) {
				return offset, false
			}
		case s.atEnd:
			return offset + int64(len(text)), true
		default: // The prefix may straddle the end of the window.
			offset += int64(len(text) - len(prefix) - 1)
		}
	}
}

// mayHaveMboxFields spares most messages having their header block read twice.
func mayHaveMboxFields(message []byte) bool {
	for line := range bytes.Lines(message) {
		switch ascii.ToLower(line[0]) {
		case '\r', '\n':
			if len(line) <= len("\r\n") {
				return false
			}
		case 'c', 'x':
			if ascii.HasPrefixFold(line, "content-length") || ascii.HasPrefixFold(line, "x-mozilla-status") {
				return true
			}
		}
	}
	return false
}

// statedLength returns the length of a message according to its Content-Length.
func statedLength(h *header.Block, bytesInView int) (int64, bool) {
	stated := h.Get("Content-Length")
	if stated == "" {
		return 0, false
	}
	bodyLength, err := strconv.ParseUint(stated, 10, 48)
	if err != nil {
		return 0, false
	}
	if h.Body == bytesInView && bodyLength > 0 { // The header block may go on past what is in view.
		return 0, false
	}
	return int64(h.Body) + int64(bodyLength), true
}

// isExpunged reports whether Thunderbird has deleted a message, which stays in the file until that is compacted.
func isExpunged(h *header.Block) bool {
	const expungedFlag = 0x0008
	status := h.Get("X-Mozilla-Status")
	if status == "" {
		return false
	}
	flags, err := strconv.ParseUint(status, 16, 16)
	return err == nil && flags&expungedFlag != 0
}

// confirmEnd completes an extent, if only line ends stand between its dataEnd and a separator or the end.
func (s *mboxScanner) confirmEnd(e *extent) bool {
	if s.stream != nil && e.dataEnd > s.windowStart+maxPipeLookahead {
		return false
	}
	// The text starts one byte early, which shows that the message is all there.
	var buffer [lineContext]byte
	n, _ := s.ReadAt(buffer[:], e.dataEnd-1) // A failure shows in the window too.
	if n == 0 {
		return false
	}
	text := buffer[:n]
	next := bytes.TrimLeft(text[1:], "\r\n")
	beforeNext := text[:len(text)-len(next)]

	e.end = e.dataEnd - 1 + int64(len(beforeNext))
	e.counted = true
	e.isLast = len(next) == 0
	if e.isLast {
		return len(text) < len(buffer)
	}
	return bytes.HasSuffix(beforeNext, []byte("\n")) && s.dialect.isSeparator(nil, next)
}
