// Package buffered spares a file the many small writes of a page that is held in pieces.
package buffered

import (
	"bufio"
	"bytes"
	"io"
	"sync"
)

// A fresh buffer would cost a small message more than its conversion does.
var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

// Write calls write with w, or with a buffer in front of w unless w is one.
// It returns how many bytes w took.
func Write(w io.Writer, write func(io.Writer) (int64, error)) (int64, error) {
	switch w.(type) {
	case *bufio.Writer, *bytes.Buffer:
		return write(w)
	}
	buffer := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	buffer.Reset(w)
	defer buffer.Reset(nil)
	written, err := write(buffer)
	if err == nil {
		err = buffer.Flush()
	}
	return written - int64(buffer.Buffered()), err
}
