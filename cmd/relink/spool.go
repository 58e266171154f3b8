package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"slices"
)

// spool holds a report until it is its turn to be written. It grows by blocks,
// where a [bytes.Buffer] would double and take three times the report's size.
type spool struct {
	full    [][]byte
	current bytes.Buffer
	size    int64
}

const spoolBlockSize = 1 << 20

func (s *spool) Write(p []byte) (int, error) {
	s.makeRoom(len(p))
	return s.current.Write(p)
}

func (s *spool) add(text string) {
	s.makeRoom(len(text))
	s.current.WriteString(text)
}

func (s *spool) addf(format string, args ...any) { s.add(fmt.Sprintf(format, args...)) }

func (s *spool) makeRoom(size int) {
	s.size += int64(size)
	if s.current.Len()+size > spoolBlockSize {
		s.full = append(s.full, s.current.Bytes())
		s.current = *bytes.NewBuffer(make([]byte, 0, spoolBlockSize))
	}
}

func (s *spool) WriteTo(w io.Writer) (int64, error) {
	blocks := net.Buffers(append(slices.Clone(s.full), s.current.Bytes())) // Writing uses up the list.
	return blocks.WriteTo(w)
}
