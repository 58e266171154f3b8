package imapbatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

// connections are a run's sessions. Reading and writing need one each, as a server reads no APPEND while its FETCH is being held up.
type connections struct {
	sourceLogin, destLogin *login

	reader *session.Session // changes nothing
	writer *session.Session // nil for a job that changes no mailbox
	spare  *spareWriter     // nil until there is much to upload

	stopWatching func() bool
}

func newConnections(job *Job) connections {
	c := connections{sourceLogin: &login{account: job.Source, timeout: job.Timeout}}
	switch {
	case job.DestAccount != &job.Source:
		c.destLogin = &login{account: *job.DestAccount, timeout: job.Timeout}
	case job.Mode != Report && job.Mode != Export:
		c.destLogin = c.sourceLogin
	}
	return c
}

// connect logs in, unless the sessions are still up.
func (c *connections) connect(ctx context.Context) error {
	if c.reader != nil && !c.reader.Broken() && (c.writer == nil || !c.writer.Broken()) {
		return nil
	}
	c.disconnect()
	var readerErr, writerErr error
	var both sync.WaitGroup
	if c.destLogin != nil {
		both.Go(func() { c.writer, writerErr = c.destLogin.open(ctx) })
	}
	c.reader, readerErr = c.sourceLogin.open(ctx)
	both.Wait()
	if err := cmp.Or(readerErr, writerErr); err != nil {
		c.disconnect()
		return err
	}
	c.stopWatching = context.AfterFunc(ctx, c.reader.Abort)
	return nil
}

func (c *connections) disconnect() {
	if c.stopWatching != nil {
		c.stopWatching()
	}
	var all sync.WaitGroup
	for _, s := range []*session.Session{c.reader, c.writer} {
		if s != nil {
			all.Go(s.Close)
		}
	}
	if c.spare != nil {
		all.Go(c.spare.close)
	}
	all.Wait()
	*c = connections{sourceLogin: c.sourceLogin, destLogin: c.destLogin}
}

// spareWriter is a second session for uploads. It logs in while the first is at work, and the run does without it if that fails.
type spareWriter struct {
	session atomic.Pointer[session.Session]
	retired atomic.Bool // the server cannot take two uploads at once
	cancel  context.CancelFunc
	opening sync.WaitGroup
}

func (c *connections) openSpare(ctx context.Context) {
	if c.spare != nil {
		return
	}
	spare := &spareWriter{}
	ctx, spare.cancel = context.WithCancel(ctx)
	destLogin := c.destLogin
	spare.opening.Go(func() {
		opened, _ := destLogin.open(ctx) // Servers limit the connections of a user.
		spare.session.Store(opened)
	})
	c.spare = spare
}

// uploaders returns the sessions that can take uploads now.
func (c *connections) uploaders() []*session.Session {
	if c.spare != nil && !c.spare.retired.Load() {
		if spare := c.spare.session.Load(); spare != nil && !spare.Broken() {
			return []*session.Session{c.writer, spare}
		}
	}
	return []*session.Session{c.writer}
}

func (s *spareWriter) close() {
	s.cancel()
	s.opening.Wait()
	if opened := s.session.Load(); opened != nil {
		opened.Close()
	}
}

// login opens the sessions of one account, which share its latest token.
type login struct {
	timeout time.Duration
	mutex   sync.Mutex
	account Account
}

func (l *login) open(ctx context.Context) (*session.Session, error) {
	config, err := l.config(ctx, "")
	if err != nil {
		return nil, err
	}
	s, err := session.Open(ctx, config)
	if errors.Is(err, ErrLogin) && l.account.NewToken != nil {
		renewed, tokenErr := l.config(ctx, config.Token)
		if tokenErr != nil {
			return nil, tokenErr
		}
		if renewed.Token != config.Token {
			s, err = session.Open(ctx, renewed)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s@%s: %w", config.User, config.Address, err)
	}
	return s, nil
}

// config asks for a new token if the latest is the one that was refused, or there is none yet.
func (l *login) config(ctx context.Context, refusedToken string) (session.Config, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	a := &l.account
	if a.NewToken != nil && a.Token == refusedToken {
		token, err := a.NewToken(ctx)
		if err == nil && token == "" {
			err = errors.New("it is empty")
		}
		if err != nil {
			return session.Config{}, fmt.Errorf("get a token for %s: %w", a, err)
		}
		a.Token = token
	}
	return session.Config{
		Address: a.Address, User: a.User, Password: a.Password, Token: a.Token,
		ImplicitTLS: a.ImplicitTLS, TLS: a.TLS, Timeout: l.timeout,
	}, nil
}
