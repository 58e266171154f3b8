package imapbatch

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

// This file keeps one bad message from holding up the others.

const (
	// maxLosses is how many connections a message may cost before the run goes on without it.
	maxLosses = 4
	// maxFailuresInARow is how many messages a server may reject before the fault is taken not to be theirs.
	maxFailuresInARow = 50
)

var errNotSent = errors.New("the server lists it, but does not send it")

// losses counts, for each message, the connections that were lost while it was under way.
type losses struct {
	counts   map[session.MessageID]int
	limit    int
	hopeless int // messages that have reached the limit
}

func newLosses(retries int) losses {
	return losses{counts: map[session.MessageID]int{}, limit: max(min(retries, maxLosses), 1)}
}

// blame counts a loss. It reports whether the next try will get further, as the message is now left out.
func (l *losses) blame(id session.MessageID, failure *session.TemporaryError) bool {
	if id.UID == 0 || failure.Throttled {
		return false
	}
	l.counts[id]++
	if l.counts[id] != l.limit {
		return false
	}
	l.hopeless++
	return l.hopeless < maxFailuresInARow
}

func (l *losses) isSuspect(id session.MessageID) bool { return l.counts[id] > 0 }

func (l *losses) isHopeless(id session.MessageID) bool { return l.counts[id] >= l.limit }

// fail settles a message that this run will not try again.
func (p *pass) fail(it *item, err error) {
	it.Err = err
	p.passedOver[it.uid] = true
	p.settle(it)
}

// failRejected is fail for a message that the server has rejected. It returns an error once that
// happens to every message. Those rejected in an earlier run do not count, as a rerun meets them all at its start.
func (p *pass) failRejected(it *item, cause error) error {
	p.fail(it, cause)
	r := p.journal.records[it.uid]
	if r.Rejected {
		return nil
	}
	r.Rejected = true
	p.journal.set(it.uid, r)
	p.failuresInARow++
	if p.failuresInARow < maxFailuresInARow {
		return nil
	}
	return fmt.Errorf("%d messages in a row have failed, the last because %w", p.failuresInARow, cause)
}

// withoutHopeless fails the messages that have cost too many connections, and returns the others.
func (p *pass) withoutHopeless(uids []imap.UID) (others []imap.UID, err error) {
	for _, uid := range uids {
		if !p.losses.isHopeless(p.box.ID(uid)) {
			others = append(others, uid)
			continue
		}
		if err := p.failRejected(p.newItem(uid), errors.New("the server fails each time that it comes to this message")); err != nil {
			return nil, err
		}
	}
	return others, nil
}

// fetch reads messages of the source in order, and returns why it did not get the others.
func (p *pass) fetch(groups [][]imap.UID, wanted session.Items, visit func(*session.Message) error) (unread map[imap.UID]error, err error) {
	unread = map[imap.UID]error{}
	for _, group := range groups {
		for _, uid := range group {
			unread[uid] = errNotSent
		}
		refused, err := p.box.Fetch(group, wanted, func(m *session.Message) error {
			if wanted.Content && len(m.Content) == 0 && m.Size > 0 { // An expunged message may come so.
				return nil
			}
			delete(unread, m.UID)
			return visit(m)
		})
		if err != nil {
			return nil, err
		}
		for uid, cause := range refused {
			unread[uid] = fmt.Errorf("the server cannot read it: %w", cause)
		}
	}
	return unread, nil
}

// isolateSuspects groups messages for fetch. One that was under way when a connection was lost stands alone, so that the blame is sure.
func (p *pass) isolateSuspects(uids []imap.UID) (groups [][]imap.UID) {
	start := 0
	for i, uid := range uids {
		if p.losses.isSuspect(p.box.ID(uid)) {
			groups = append(groups, uids[start:i], uids[i:i+1])
			start = i + 1
		}
	}
	return append(groups, uids[start:])
}

// failUnread fails the messages that a fetch did not bring. For those that have left the mailbox it calls vanished instead.
func (p *pass) failUnread(unread map[imap.UID]error, vanished func(imap.UID)) error {
	if len(unread) == 0 {
		return nil
	}
	present, err := p.box.UIDs()
	if err != nil && !errors.As(err, new(*session.UnreachableError)) {
		return err
	}
	for _, uid := range slices.Sorted(maps.Keys(unread)) {
		if _, exists := slices.BinarySearch(present, uid); exists {
			p.fail(p.newItem(uid), unread[uid])
		} else {
			vanished(uid)
		}
	}
	return nil
}
