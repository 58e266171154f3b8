package imapbatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

// appender adds messages to a mailbox, each exactly once.
type appender struct {
	*pass
	dest     *session.Mailbox // on the writer
	underWay []*upload        // the oldest first
}

func newAppender(p *pass, name string) (*appender, error) {
	dest, err := p.writer.Select(name)
	return &appender{pass: p, dest: dest}, err
}

// send journals a batch and starts to upload it. So that the server is never idle, it waits only
// for earlier batches. It returns their messages that arrived, which it has moved to a stage.
func (a *appender) send(batch []*item, arrived stage) ([]*item, error) {
	batch = a.withoutOversized(batch)
	if len(batch) == 0 {
		return nil, nil
	}
	for _, it := range batch {
		a.journalSending(it)
	}
	if err := a.journal.commit(); err != nil {
		return nil, err
	}
	for items := range slices.Chunk(batch, a.uploadSize(len(batch))) {
		a.startUpload(items)
	}
	return a.confirm(len(a.uploaders()), arrived)
}

func (a *appender) withoutOversized(batch []*item) (others []*item) {
	for _, it := range batch {
		if err := a.writer.CheckSize(len(it.content)); err != nil {
			a.fail(it, err)
		} else {
			others = append(others, it)
		}
	}
	return others
}

// uploadSize keeps a batch whole, unless the server limits the messages of a MULTIAPPEND.
func (a *appender) uploadSize(count int) int {
	if !a.writer.Has(imap.CapMultiAppend) {
		return count
	}
	return a.writer.AppendLimit(count)
}

func (a *appender) journalSending(it *item) {
	r := a.journal.records[it.uid]
	r.Stage = sending
	r.Copy = 0
	r.Sum = sumOf(it.content)
	r.Key = keyOf(it.content)
	r.Date = it.date.Unix()
	r.Floor = a.dest.UIDNext
	r.Links = it.Rewritten
	if a.Mode == Replace {
		r.Original = sumOf(it.original)
	}
	a.journal.set(it.uid, r)
}

func (a *appender) startUpload(items []*item) {
	u := &upload{session: a.writer, mailbox: a.dest.Name, items: items, done: make(chan struct{})}
	if sessions := a.uploaders(); len(a.underWay) > 0 && a.underWay[len(a.underWay)-1].session == a.writer {
		u.session = sessions[len(sessions)-1]
	}
	for _, it := range items {
		flags := slices.DeleteFunc(slices.Clone(it.flags), func(flag imap.Flag) bool { return !a.dest.CanStore(flag) })
		u.messages = append(u.messages, &session.Message{Content: it.content, Flags: flags, Date: it.date})
		u.careful = u.careful || a.losses.isSuspect(a.box.ID(it.uid))
	}
	go u.run(slices.Clone(a.underWay))
	a.underWay = append(a.underWay, u)
}

// confirm waits until no more than a number of uploads are under way, or after a failure none.
func (a *appender) confirm(leave int, arrived stage) (confirmed []*item, failure error) {
	for len(a.underWay) > leave {
		u := a.underWay[0]
		a.underWay = slices.Delete(a.underWay, 0, 1)
		<-u.done
		if u.blocked {
			a.spare.retired.Store(true)
		}
		for i, it := range u.items {
			result := u.results[i]
			if result.Err != nil {
				isFirst := failure == nil
				failure = cmp.Or(failure, a.handleFailure(it, result.Err, isFirst))
				continue
			}
			a.warnOfLostFlags(it, u.messages[i].Flags)
			a.journal.setStage(it.uid, arrived, result.UID)
			a.failuresInARow = 0
			confirmed = append(confirmed, it)
		}
		if failure != nil {
			leave = 0
		}
	}
	return confirmed, failure
}

// handleFailure deals with a message that was not confirmed, and returns an error if the others must stop too.
func (a *appender) handleFailure(it *item, err error, isFirst bool) error {
	if session.IsUnanswered(err) { // It may have arrived, so it stays journalled as being sent.
		failure, _ := errors.AsType[*session.TemporaryError](err)
		if isFirst {
			a.losses.blame(a.box.ID(it.uid), failure)
		}
		return err
	}
	a.journal.setStage(it.uid, untouched, 0)
	switch {
	case errors.Is(err, session.ErrNotSent):
		return nil
	case session.HitsEveryMessage(err):
		return fmt.Errorf("%s: %w", a.dest.Name, err)
	case errors.Is(err, ErrTooLarge):
		a.fail(it, err)
		return nil
	}
	return a.failRejected(it, fmt.Errorf("the server refused it: %w", err))
}

func (a *appender) warnOfLostFlags(it *item, kept []imap.Flag) {
	for _, flag := range it.flags {
		if !slices.Contains(kept, flag) {
			it.Warnings = append(it.Warnings, fmt.Sprintf("%s cannot store a flag: %s", a.dest.Name, flag))
		}
	}
}
