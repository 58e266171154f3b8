package mailbox

import (
	"bytes"
	"errors"
	"io"

	"github.com/relink/relink/internal/hugepages"
	"github.com/relink/relink/mhtml"
)

// stream gives random access to the part of a pipe that has not been let go.
type stream struct {
	reader io.Reader
	limit  *mhtml.LimitError // on one message

	held   []byte
	start  int64 // the offset of held
	needed int64 // what lies before this offset may go
	err    error // why nothing more can be read, io.EOF included
}

func newStream(r io.Reader, limit *mhtml.LimitError) *stream { return &stream{reader: r, limit: limit} }

// head returns the first bytes. A failure to read them comes up again at the next read.
func (s *stream) head() []byte {
	s.readTo(headSize)
	return s.held[:min(len(s.held), headSize)]
}

// all returns everything, of which nothing may have been let go.
func (s *stream) all() ([]byte, error) {
	for s.err == nil {
		s.readMore()
	}
	if !errors.Is(s.err, io.EOF) {
		return nil, s.err
	}
	return s.held, nil
}

// fromStart returns a reader of everything, which takes the stream's place.
func (s *stream) fromStart() io.Reader { return io.MultiReader(bytes.NewReader(s.held), s.reader) }

// ReadAt implements [io.ReaderAt] for offsets that have not been let go.
func (s *stream) ReadAt(p []byte, offset int64) (int, error) {
	s.readTo(offset + int64(len(p)))
	from := min(offset-s.start, int64(len(s.held)))
	n := copy(p, s.held[from:])
	if n < len(p) {
		return n, s.err
	}
	return n, nil
}

// letGo allows the stream to drop what lies before an offset.
func (s *stream) letGo(offset int64) { s.needed = offset }

func (s *stream) readTo(offset int64) {
	for s.err == nil && s.start+int64(len(s.held)) < offset {
		s.readMore()
	}
}

func (s *stream) readMore() {
	if len(s.held) == cap(s.held) {
		s.makeRoom()
	}
	if s.err != nil {
		return
	}
	// Reading in steps touches no more of a large buffer than is needed.
	end := min(cap(s.held), len(s.held)+windowSize)
	n, err := s.reader.Read(s.held[len(s.held):end])
	s.held = s.held[:len(s.held)+n]
	s.err = err
}

// maxHeld allows for one message, and the window that looks for its end.
func (s *stream) maxHeld() int64 { return s.limit.Max + windowSize }

// makeRoom drops what was let go, and moves to a larger buffer if that frees too little.
func (s *stream) makeRoom() {
	kept := s.held[s.needed-s.start:]
	if int64(len(kept)) >= s.maxHeld() {
		s.err = s.limit
		return
	}
	if len(kept) >= cap(s.held)/2 {
		s.held = hugepages.Make(int(s.grownSize()))
	}
	s.held = append(s.held[:0], kept...)
	s.start = s.needed
}

// grownSize takes few, large steps, so that old buffers add little to the peak. Untouched pages cost nothing.
func (s *stream) grownSize() int64 {
	size := int64(cap(s.held))
	switch {
	case size < 16<<20:
		return max(64<<10, 16*size)
	case size < 1<<30:
		return max(2*size, min(s.maxHeld(), 1<<30+windowSize))
	default:
		return 2 * size
	}
}
