package imapbatch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

// cutAt passes a number of steps, and then cuts every connection. A step is a command or its answer.
func cutAt(left *atomic.Int64) Relay {
	return byCommand(func(to io.Writer, text []byte, toServer bool) bool {
		if (toServer || text[0] != '*') && left.Add(-1) < 0 || left.Load() < 0 {
			return false
		}
		return forward(to, text)
	})
}

func TestCutAtEachStep(t *testing.T) {
	server := NewDovecot(t, "mail_fsync = never")
	for _, c := range []struct {
		name      string
		mode      Mode
		loseState bool
	}{{"replace", Replace, false}, {"replace and lose the state", Replace, true}, {"copy", Copy, false}, {"copy and lose the state", Copy, true}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			for steps, cut := int64(0), true; cut; steps++ {
				t.Run(fmt.Sprint(steps), func(t *testing.T) {
					var left atomic.Int64
					left.Store(steps)
					u := newUser(t, server, samples...)
					u.account.Address = NewProxy(t, server.Address, cutAt(&left))
					_, err := Run(t.Context(), u.job(c.mode))
					if cut = err != nil; !cut && steps < 30 {
						t.Errorf("the whole job took only %d steps", steps)
					}
					if left.Store(1 << 30); c.loseState {
						u.loseState()
						time.Sleep(100 * time.Millisecond) // Nothing tells this run to wait for the server.
					}
					u.run(u.job(c.mode))
					u.expectDone(c.mode)
				})
			}
		})
	}
}

func TestInterference(t *testing.T) {
	server := NewDovecot(t, "")
	for name, test := range map[string]func(*testing.T, *Dovecot){
		"reconnect": testReconnects, "timeout": testTimeout, "late": testLateAppend, "vanished": testOtherClient,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

func isCommand(text []byte, toServer bool, name string) bool {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return toServer && bytes.Contains(line, []byte(name))
}

func testReconnects(t *testing.T, server *Dovecot) {
	for _, mode := range []Mode{Copy, Replace} {
		var appends atomic.Int64
		u := newUser(t, server, samples...)
		u.account.Address = NewProxy(t, server.Address, byCommand(func(to io.Writer, text []byte, _ bool) bool {
			return (!bytes.Contains(text, []byte("[APPENDUID")) || appends.Add(1) != 2) && forward(to, text)
		}))
		job := u.job(mode)
		job.Retries = 2
		if got := u.run(job); got.Messages < 4 || got.Changed != 3 || got.Failed != 0 {
			t.Errorf("mode %d: got %+v", mode, got)
		}
		u.expectDone(mode)
	}
}

func testTimeout(t *testing.T, server *Dovecot) {
	var stalled atomic.Bool
	u := newUser(t, server, samples...)
	u.account.Address = NewProxy(t, server.Address, byCommand(func(to io.Writer, text []byte, toServer bool) bool {
		return isCommand(text, toServer, "BODY.PEEK[]") && !stalled.Swap(true) || forward(to, text)
	}))
	var notice string
	job := u.job(Copy)
	job.Timeout, job.Retries, job.Notice = 2*time.Second, 1, func(text string) { notice = text }
	if u.run(job); !strings.Contains(notice, "did not answer") {
		t.Errorf("got notice %q", notice)
	}
	u.expectDone(Copy)
}

// The server gets an APPEND only after its client has died and a second run has sent the message again.
func testLateAppend(t *testing.T, server *Dovecot) {
	for _, mode := range []Mode{Copy, Replace} {
		var held atomic.Bool
		release, arrived := make(chan struct{}), make(chan struct{})
		u := newUser(t, server, samples...)
		u.account.Address = NewProxy(t, server.Address, byCommand(func(to io.Writer, text []byte, toServer bool) bool {
			if isCommand(text, toServer, "APPEND") && !held.Swap(true) {
				<-release
				forward(to, text)
				time.Sleep(500 * time.Millisecond)
				close(arrived)
				return false
			}
			return forward(to, text)
		}))
		job := u.job(mode)
		job.Timeout = time.Second
		if _, err := Run(t.Context(), job); err == nil {
			t.Fatal("the first run did not fail")
		}
		u.run(u.job(mode))
		close(release)
		<-arrived
		if box := map[Mode]string{Copy: "Out", Replace: "INBOX"}[mode]; len(u.list(box)) != len(samples)+1 {
			t.Fatalf("mode %d: the late message did not arrive", mode)
		}
		u.run(u.job(mode))
		u.expectDone(mode)
	}
}

// Another client removes one message and flags another, before the fetch or before the swap.
func testOtherClient(t *testing.T, server *Dovecot) {
	for _, moment := range []string{"BODY.PEEK[]", "APPEND"} {
		u := newUser(t, server, samples[0], samples[2])
		interfere := sync.OnceFunc(func() {
			_, _ = u.client.Select("INBOX", nil).Wait()
			_ = u.client.Store(imap.UIDSetNum(1), &imap.StoreFlags{Op: imap.StoreFlagsAdd, Flags: []imap.Flag{imap.FlagAnswered}}, nil).Close()
			_ = u.client.Store(imap.UIDSetNum(2), &imap.StoreFlags{Op: imap.StoreFlagsAdd, Flags: []imap.Flag{imap.FlagDeleted}}, nil).Close()
			_ = u.client.Expunge().Close()
		})
		job := u.job(Replace)
		job.Source.Address = NewProxy(t, server.Address, byCommand(func(to io.Writer, text []byte, toServer bool) bool {
			if isCommand(text, toServer, moment) {
				interfere()
			}
			return forward(to, text)
		}))
		var failure error
		job.Done = func(m *mailbox.Message) { failure = errors.Join(failure, m.Err) }
		if got := u.run(job); got.Failed != 1 || !errors.Is(failure, ErrVanished) {
			t.Errorf("before %s: got %+v, %v", moment, got, failure)
		}
		answered := mail{samples[0].content, 1, []imap.Flag{imap.FlagAnswered}}
		u.expect("INBOX", fixed(t, answered)...)
		u.expect(DefaultBackup, answered)
	}
}
