// Package session is one logged-in IMAP connection. It adds to go-imap what a
// batch job needs: a timeout, errors that say whether to try again, MULTIAPPEND,
// and searches and fetches that are complete on servers that limit them.
package session

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// Config says how to reach and log in to a server.
type Config struct {
	Address     string // host:port
	User        string
	Password    string // used unless there is a Token
	Token       string
	ImplicitTLS bool
	TLS         *tls.Config
	Timeout     time.Duration // on a silent server
}

// Session is a connection. Its methods may be called from several goroutines, and take turns.
type Session struct {
	raw       *timeoutConn
	responses *responseReader
	appends   *appendWriter
	client    *imapclient.Client
	caps      imap.CapSet

	// turn is held for the length of a command, as go-imap and appends write to one connection.
	turn sync.Mutex

	selected *Mailbox
	names    *Names
	// messageLimit is the most messages that one command may cover (RFC 9738), or 0.
	messageLimit int
}

// Open connects and logs in.
func Open(ctx context.Context, config Config) (*Session, error) {
	dialer := net.Dialer{Timeout: config.Timeout}
	conn, err := dialer.DialContext(ctx, "tcp", config.Address)
	if err != nil {
		return nil, classify(err)
	}
	s := &Session{raw: &timeoutConn{Conn: conn, timeout: config.Timeout}}
	defer context.AfterFunc(ctx, s.Abort)()
	if err := s.do(func() error { return s.start(ctx, config) }); err != nil {
		s.Abort()
		return nil, redact(err, config)
	}
	return s, nil
}

func (s *Session) start(ctx context.Context, config Config) error {
	conn, fromServer, err := secure(ctx, s.raw, config)
	if err != nil {
		return err
	}
	s.appends = newAppendWriter(conn)
	s.responses = newResponseReader(fromServer, s.appends.takeResponse)
	s.client = imapclient.New(clientConn{conn, s.responses}, nil)
	if err := login(s.client, config); err != nil {
		return err
	}
	s.caps = s.client.Caps()
	if s.caps == nil {
		return io.ErrUnexpectedEOF
	}
	s.messageLimit = s.capNumber("MESSAGELIMIT")
	return nil
}

// clientConn is the connection as go-imap sees it.
type clientConn struct {
	net.Conn
	responses io.Reader
}

func (c clientConn) Read(p []byte) (int, error) { return c.responses.Read(p) }

// Has reports whether the server has a capability.
func (s *Session) Has(capability imap.Cap) bool { return s.caps.Has(capability) }

// capNumber returns N of the capability NAME=N, or 0.
func (s *Session) capNumber(name string) int {
	for capability := range s.caps {
		if digits, ok := strings.CutPrefix(strings.ToUpper(string(capability)), name+"="); ok {
			number, _ := strconv.Atoi(digits) // One that is no number sets no limit.
			return max(number, 0)
		}
	}
	return 0
}

// Abort drops the connection, which fails whatever waits on it.
func (s *Session) Abort() { _ = s.raw.Close() }

// Broken reports whether the connection has ended.
func (s *Session) Broken() bool { return s.raw.closed.Load() }

// Close says goodbye, and waits only briefly for the answer.
func (s *Session) Close() {
	defer time.AfterFunc(time.Second, s.Abort).Stop()
	_ = s.do(func() error { return s.client.Logout().Wait() }) // Everything that mattered was confirmed before.
	_ = s.client.Close()
}

// do sends commands in their turn, and waits for them under the timeout.
func (s *Session) do(commands func() error) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.await(commands)
}

// ask is do for a command that has a result.
func ask[T any](s *Session, command func() (T, error)) (result T, err error) {
	err = s.do(func() error {
		result, err = command()
		return err
	})
	return result, err
}

// await runs a function that waits for the server, under the timeout.
func (s *Session) await(wait func() error) error {
	defer s.raw.expectAnswer()()
	return s.explain(wait())
}

// explain classifies an error. It names the cause of a lost connection, which go-imap reports as the end of its input.
func (s *Session) explain(err error) error {
	if err == nil || isRefusal(err) || isLasting(err) {
		return classify(err)
	}
	if s.responses != nil {
		if bye := s.responses.bye.Load(); bye != nil {
			return byeError(*bye)
		}
	}
	switch {
	case s.raw.timedOut.Load():
		err = fmt.Errorf("the server did not answer for %v", s.raw.timeout)
	case isLostConnection(err):
		err = errLostConnection
	}
	return classify(err)
}
