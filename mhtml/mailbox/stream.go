package mailbox

import (
	"errors"
	"io"

	"github.com/relink/relink/mhtml"
)

// stream gives random access to the part of a pipe that has not been let go.
type stream struct {
	reader  io.Reader
	held    []byte
	start   int64 // the offset of held
	needed  int64 // what lies before this may go
	maxHeld int64
	err     error
}

func (s *stream) ReadAt(p []byte, offset int64) (int, error) {
	for s.err == nil && s.start+int64(len(s.held)) < offset+int64(len(p)) {
		s.readMore()
	}
	n := copy(p, s.held[min(offset-s.start, int64(len(s.held))):])
	if n < len(p) {
		return n, s.err
	}
	return n, nil
}

func (s *stream) readMore() {
	if len(s.held) == cap(s.held) {
		kept := s.held[s.needed-s.start:]
		if int64(len(kept)) >= s.maxHeld {
			s.err = &mhtml.LimitError{Limit: mhtml.SizeLimit, Max: s.maxHeld - scanWindow}
			return
		}
		if len(kept) >= cap(s.held)/2 {
			s.held = allocateLarge(int(s.grownSize()))[:0]
		}
		s.held, s.start = append(s.held[:0], kept...), s.needed
	}
	// Reading in steps touches no more of a large buffer than is needed.
	n, err := s.reader.Read(s.held[len(s.held):min(cap(s.held), len(s.held)+scanWindow)])
	s.held, s.err = s.held[:len(s.held)+n], err
}

// grownSize takes few, large steps, so that old buffers add little to the peak. Untouched pages cost nothing.
func (s *stream) grownSize() int64 {
	switch size := int64(cap(s.held)); {
	case size < 16<<20:
		return max(64<<10, 16*size)
	case size < 1<<30:
		return max(2*size, min(s.maxHeld, 1<<30+scanWindow))
	default:
		return 2 * size
	}
}

func (s *stream) all() ([]byte, error) {
	for s.err == nil {
		s.readMore()
	}
	if !errors.Is(s.err, io.EOF) {
		return nil, s.err
	}
	return s.held, nil
}
