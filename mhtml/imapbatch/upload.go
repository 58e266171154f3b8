package imapbatch

import (
	"errors"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

const (
	// spareWorthMessages is how many messages make a second session for uploads worth its login.
	spareWorthMessages = 100
	// appendWindow is how many single APPENDs may await their answers.
	appendWindow = 32
	// overlapPatience is how long an upload waits for the one before it, which it may be locking out of the mailbox.
	overlapPatience = 2 * time.Second
)

// upload is a batch on its way to the server, on a goroutine of its own.
//
// Uploads alternate between two sessions, so that the server writes one batch to its disk while it
// receives the next. Each holds back the end of its MULTIAPPEND until the one before it is
// done, so the messages still get their UIDs in order.
type upload struct {
	session  *session.Session
	mailbox  string
	items    []*item
	messages []*session.Message
	// careful sends one message at a time, to find out which of them costs the connection.
	careful bool

	done    chan struct{} // closed once the fields below are set
	results []session.Appended
	// halted says that no later upload should go ahead.
	halted bool
	// blocked says that the upload before this one did not finish while this one was open.
	blocked bool
}

// run sends the batch, once the uploads that are still under way allow it.
func (u *upload) run(earlier []*upload) {
	defer close(u.done)
	var previous *upload
	for _, e := range earlier {
		previous = e
		if e.session == u.session {
			<-e.done
		}
	}
	u.results = u.send(previous)
	u.halted = slices.ContainsFunc(u.results, func(r session.Appended) bool {
		return errors.Is(r.Err, session.ErrNotSent) || session.HitsEveryMessage(r.Err)
	})
}

// succeeds waits for an upload, which may be nil, and reports whether the next may go ahead.
func (u *upload) succeeds() bool {
	if u == nil {
		return true
	}
	<-u.done
	return !u.halted
}

func (u *upload) endsWithin(patience time.Duration) bool {
	if u == nil {
		return true
	}
	select {
	case <-u.done:
		return true
	case <-time.After(patience):
		return false
	}
}

func (u *upload) send(previous *upload) []session.Appended {
	count := len(u.messages)
	if count > 1 && !u.careful && u.session.AppendLimit(count) == count {
		uids, err := u.sendTogether(previous)
		// With a full quota some of the messages may still fit.
		if err == nil || errors.Is(err, session.ErrNotSent) || session.IsTemporary(err) {
			return resultsOf(count, uids, err)
		}
	}
	if !previous.succeeds() {
		return resultsOf(count, nil, session.ErrNotSent)
	}
	return u.sendEach()
}

func (u *upload) sendTogether(previous *upload) ([]imap.UID, error) {
	if previous != nil && previous.session == u.session && !previous.succeeds() {
		return nil, session.ErrNotSent
	}
	uids, err := u.session.AppendAll(u.mailbox, u.messages, func() bool {
		u.blocked = !previous.endsWithin(overlapPatience)
		return !u.blocked && previous.succeeds()
	})
	if u.blocked && errors.Is(err, session.ErrNotSent) && previous.succeeds() {
		return u.session.AppendAll(u.mailbox, u.messages, func() bool { return true })
	}
	return uids, err
}

func (u *upload) sendEach() []session.Appended {
	window := appendWindow
	if u.careful {
		window = 1
	}
	results := u.session.AppendEach(u.mailbox, u.messages, window)
	// A mailbox can list a keyword outside the standard, and yet refuse it.
	for i, m := range u.messages {
		err := results[i].Err
		if err == nil || errors.Is(err, session.ErrNotSent) || session.HitsEveryMessage(err) {
			continue
		}
		standard := slices.DeleteFunc(slices.Clone(m.Flags), func(flag imap.Flag) bool { return !session.IsStandardFlag(flag) })
		if len(standard) < len(m.Flags) {
			m.Flags = standard
			results[i] = u.session.AppendEach(u.mailbox, []*session.Message{m}, 1)[0]
		}
	}
	return results
}

// resultsOf gives each message of a MULTIAPPEND the command's result.
func resultsOf(count int, uids []imap.UID, err error) []session.Appended {
	results := make([]session.Appended, count)
	for i := range results {
		if err != nil {
			results[i].Err = err
		} else {
			results[i].UID = uids[i]
		}
	}
	return results
}
