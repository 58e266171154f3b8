package imapbatch

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/emersion/go-imap/v2"
)

// watchedConn fails once the server has been silent for too long while an answer is due. go-imap has no such timeout.
type watchedConn struct {
	net.Conn
	timeout time.Duration

	mutex   sync.Mutex
	waiting int

	timedOut atomic.Bool
}

// expect starts the clock, and returns the function that stops it.
func (c *watchedConn) expect() (stop func()) {
	c.adjust(1)
	return func() { c.adjust(-1) }
}

func (c *watchedConn) adjust(change int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var deadline time.Time
	if c.waiting += change; c.waiting > 0 {
		deadline = time.Now().Add(c.timeout)
	}
	_ = c.Conn.SetReadDeadline(deadline) // It fails only once reading does.
}

func (c *watchedConn) Read(p []byte) (int, error) {
	c.adjust(0)
	return c.noting(c.Conn.Read(p))
}

func (c *watchedConn) noting(n int, err error) (int, error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.timedOut.Store(true)
	}
	return n, err
}

// explain names the cause of a failed command, which go-imap reports as the end of its input.
func (c *watchedConn) explain(err error) error {
	switch {
	case err == nil || errors.As(err, new(*imap.Error)):
		return err
	case c.timedOut.Load():
		return fmt.Errorf("the server did not answer for %v", c.timeout)
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed):
		return errors.New("the connection was lost")
	}
	return err
}

func (c *watchedConn) Write(p []byte) (written int, err error) {
	for err == nil && written < len(p) {
		_ = c.Conn.SetWriteDeadline(time.Now().Add(c.timeout)) // It fails only once writing does.
		var n int
		n, err = c.noting(c.Conn.Write(p[written:min(written+64<<10, len(p))]))
		written += n
		c.adjust(0)
	}
	return written, err
}

func (*watchedConn) SetDeadline(time.Time) error      { return nil }
func (*watchedConn) SetReadDeadline(time.Time) error  { return nil }
func (*watchedConn) SetWriteDeadline(time.Time) error { return nil }
