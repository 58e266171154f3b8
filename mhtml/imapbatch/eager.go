package imapbatch

import (
	"bytes"
	"cmp"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// eagerConn lets APPEND commands be pipelined. go-imap waits a round trip before
// each literal over 4,096 bytes even where the server has LITERAL+ (RFC 7888), so
// this marks the literal as one that needs no go-ahead, and gives the go-ahead itself.
type eagerConn struct {
	net.Conn
	fromServer *io.PipeReader
	toClient   *io.PipeWriter
	wholeLines sync.Mutex // keeps the go-ahead out of the middle of a response
	eager      atomic.Bool
}

func newEagerConn(conn net.Conn, responses io.Reader) *eagerConn {
	c := &eagerConn{Conn: conn}
	c.fromServer, c.toClient = io.Pipe()
	go func() { c.toClient.CloseWithError(c.relay(responses)) }()
	return c
}

func (c *eagerConn) relay(responses io.Reader) error {
	buffer, midLine := make([]byte, 64<<10), false
	defer func() {
		if midLine {
			c.wholeLines.Unlock()
		}
	}()
	for {
		n, err := responses.Read(buffer)
		if n > 0 {
			if !midLine {
				c.wholeLines.Lock()
			}
			_, writeErr := c.toClient.Write(buffer[:n])
			if err, midLine = cmp.Or(err, writeErr), !bytes.HasSuffix(buffer[:n], []byte("\n")); !midLine {
				c.wholeLines.Unlock()
			}
		}
		if err != nil {
			return err
		}
	}
}

func (c *eagerConn) Read(p []byte) (int, error) { return c.fromServer.Read(p) }

func (c *eagerConn) Write(p []byte) (int, error) {
	command, announcesLiteral := bytes.CutSuffix(p, []byte("}\r\n"))
	if !c.eager.Load() || !announcesLiteral || bytes.HasSuffix(command, []byte("+")) {
		return c.Conn.Write(p)
	}
	if _, err := c.Conn.Write(append(bytes.Clone(command), "+}\r\n"...)); err != nil {
		return 0, err
	}
	c.wholeLines.Lock()
	defer c.wholeLines.Unlock()
	_, err := c.toClient.Write([]byte("+ OK\r\n"))
	return len(p), err
}

func (c *eagerConn) Close() error {
	return cmp.Or(c.fromServer.CloseWithError(net.ErrClosed), c.Conn.Close())
}
