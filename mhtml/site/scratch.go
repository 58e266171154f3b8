package site

import (
	"os"
	"slices"
	"sync"
)

// scratch keeps bytes out of memory until they are needed. It makes no file while they are few.
// It is safe for concurrent use.
type scratch struct {
	folder string // empty for the system's

	mutex   sync.Mutex
	file    *os.File
	written int64  // the size of the file
	pending []byte // what follows the file's end
}

// span is a place in a scratch.
type span struct {
	offset int64
	length int
}

const maxPending = 256 << 10

func (s *scratch) keep(data []byte) (span, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	place := span{offset: s.written + int64(len(s.pending)), length: len(data)}
	if len(s.pending)+len(data) > maxPending {
		if err := s.write(s.pending); err != nil {
			return place, err
		}
		s.pending = s.pending[:0]
	}
	if len(data) > maxPending {
		return place, s.write(data)
	}
	s.pending = append(s.pending, data...)
	return place, nil
}

func (s *scratch) write(data []byte) error {
	if s.file == nil {
		file, err := os.CreateTemp(s.folder, "relink-site-")
		if err != nil {
			return err
		}
		s.file = file
		_ = os.Remove(file.Name()) // Where an open file can be removed, not even a kill leaves mail behind.
	}
	if _, err := s.file.WriteAt(data, s.written); err != nil {
		return err
	}
	s.written += int64(len(data))
	return nil
}

// appendTo appends what was kept at a place.
func (s *scratch) appendTo(out *markup, place span) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if place.offset >= s.written {
		out.bytes = append(out.bytes, s.pending[place.offset-s.written:][:place.length]...)
		return nil
	}
	start := len(out.bytes)
	out.bytes = slices.Grow(out.bytes, place.length)[:start+place.length]
	_, err := s.file.ReadAt(out.bytes[start:], place.offset)
	return err
}

// remove may be called more than once.
func (s *scratch) remove() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file != nil {
		_ = s.file.Close()           // Its content is being thrown away.
		_ = os.Remove(s.file.Name()) // It is still there only on Windows.
	}
}
