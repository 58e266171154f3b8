package imapbatch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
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

// errNoTLS is not cured by trying again.
var errNoTLS = errors.New("the server does not offer STARTTLS, and only a loopback host may go without it; try imaps://")

// secure sets up TLS below go-imap, where an eagerConn can still see the
// commands. It returns the connection, and the stream of responses from the greeting on.
func secure(ctx context.Context, raw net.Conn, account *Account) (net.Conn, io.Reader, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if account.TLS != nil {
		config = account.TLS.Clone()
	}
	config.ServerName = cmp.Or(config.ServerName, account.host())
	greeting := ""
	if !account.ImplicitTLS {
		agreed, err := askForTLS(raw)
		// What the server said before TLS is not to be trusted, so the client is greeted anew.
		switch greeting = "* OK ready\r\n"; {
		case err != nil:
			return nil, nil, err
		case !agreed && !isLoopback(account.host(), raw.RemoteAddr()):
			return nil, nil, errNoTLS
		case !agreed:
			return raw, io.MultiReader(strings.NewReader(greeting), raw), nil
		}
	}
	conn := tls.Client(raw, config)
	return conn, io.MultiReader(strings.NewReader(greeting), conn), conn.HandshakeContext(ctx)
}

// askForTLS is RFC 9051 section 6.2.1.
func askForTLS(conn net.Conn) (agreed bool, err error) {
	lines := bufio.NewScanner(io.LimitReader(conn, 64<<10))
	if lines.Scan() && !strings.HasPrefix(strings.ToUpper(lines.Text()), "* OK") {
		return false, fmt.Errorf("unexpected greeting %.80q", lines.Text())
	}
	if _, err := io.WriteString(conn, "tls STARTTLS\r\n"); err != nil {
		return false, cmp.Or(lines.Err(), err)
	}
	for lines.Err() == nil && lines.Scan() {
		if status, ok := strings.CutPrefix(strings.ToUpper(lines.Text()), "TLS "); ok {
			return strings.HasPrefix(status, "OK"), nil
		}
	}
	return false, cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
}

func isLoopback(host string, remote net.Addr) bool {
	tcp, ok := remote.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback() && (host == "localhost" || net.ParseIP(host).IsLoopback())
}
