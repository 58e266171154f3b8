package session

import (
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// writeChunk is how much must be written within each timeout.
const writeChunk = 256 << 10

// timeoutConn fails once the server has been silent for too long while an answer is due. go-imap has no such timeout.
type timeoutConn struct {
	net.Conn
	timeout time.Duration

	mutex   sync.Mutex
	waiting int // callers that expect an answer

	timedOut atomic.Bool
	closed   atomic.Bool
}

// expectAnswer starts the clock, and returns the function that stops it.
func (c *timeoutConn) expectAnswer() (stop func()) {
	c.restartClock(1)
	return func() { c.restartClock(-1) }
}

func (c *timeoutConn) restartClock(moreWaiting int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.waiting += moreWaiting
	var deadline time.Time
	if c.waiting > 0 {
		deadline = time.Now().Add(c.timeout)
	}
	_ = c.Conn.SetReadDeadline(deadline) // It fails only once reading does.
}

func (c *timeoutConn) Read(p []byte) (int, error) {
	c.restartClock(0)
	n, err := c.Conn.Read(p)
	c.noteTimeout(err)
	return n, err
}

func (c *timeoutConn) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, writeChunk) {
		_ = c.Conn.SetWriteDeadline(time.Now().Add(c.timeout)) // It fails only once writing does.
		n, err := c.Conn.Write(chunk)
		written += n
		if err != nil {
			c.noteTimeout(err)
			return written, err
		}
		c.restartClock(0)
	}
	return written, nil
}

func (c *timeoutConn) noteTimeout(err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.timedOut.Store(true)
	}
}

func (c *timeoutConn) Close() error {
	c.closed.Store(true)
	return c.Conn.Close()
}

// go-imap's own deadlines would cut a slow transfer short, so they are ignored.

func (*timeoutConn) SetDeadline(time.Time) error      { return nil }
func (*timeoutConn) SetReadDeadline(time.Time) error  { return nil }
func (*timeoutConn) SetWriteDeadline(time.Time) error { return nil }
