package imapbatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// appender adds messages to the mailbox that the writer has selected, each exactly once.
type appender struct {
	*pass
	mailboxName string
	mailbox     *imap.SelectData
	inFlight    []*item
}

func newAppender(p *pass, name string) (a *appender, err error) {
	a = &appender{pass: p, mailboxName: name}
	a.mailbox, err = p.writer.open(name, false)
	return a, err
}

// owned returns the test for a UID that the journal knows as a copy.
func (a *appender) owned() func(imap.UID) bool {
	copies := make(map[imap.UID]bool, len(a.journal.records))
	for _, r := range a.journal.records {
		copies[r.Copy] = true
	}
	return func(uid imap.UID) bool { return copies[uid] }
}

// send journals a batch and pipelines its APPENDs. It then returns those of the
// batch before that arrived, so that the server is never idle.
func (a *appender) send(batch []*item, arrived stage) ([]*item, error) {
	limit, _ := a.writer.Caps().AppendLimit()
	batch = slices.DeleteFunc(slices.Clone(batch), func(it *item) bool {
		tooLarge := limit != nil && int64(len(it.content)) > int64(*limit)
		if tooLarge {
			a.fail(it, fmt.Errorf("%w, which takes %d bytes", ErrTooLarge, *limit))
		}
		return tooLarge
	})
	for _, it := range batch {
		a.journal.set(it.uid, record{
			Stage: sending, Sum: sumOf(it.content), Date: it.date.Unix(), Floor: a.mailbox.UIDNext,
			Links: it.Rewritten, Strays: a.journal.records[it.uid].Strays,
		})
	}
	if len(batch) > 0 {
		if err := a.journal.commit(); err != nil {
			return nil, err
		}
	}
	earlier := a.inFlight
	for _, it := range batch {
		it.command = a.writer.startAppend(a.mailboxName, it.content, &imap.AppendOptions{Flags: a.keepable(it), Time: it.date})
	}
	a.inFlight = batch
	return a.confirm(earlier, arrived)
}

func (a *appender) canStore(flag imap.Flag) bool {
	return len(a.mailbox.PermanentFlags) == 0 || slices.ContainsFunc(a.mailbox.PermanentFlags, func(f imap.Flag) bool {
		return f == imap.FlagWildcard || strings.EqualFold(string(f), string(flag))
	})
}

// keepable returns the flags that the mailbox can store, and warns of the others.
func (a *appender) keepable(it *item) []imap.Flag {
	return slices.DeleteFunc(slices.Clone(it.flags), func(flag imap.Flag) bool {
		if a.canStore(flag) {
			return false
		}
		it.Warnings = append(it.Warnings, fmt.Sprintf("%s cannot store the flag %s", a.mailboxName, flag))
		return true
	})
}

func (a *appender) confirm(batch []*item, arrived stage) (confirmed []*item, failure error) {
	for _, it := range batch {
		data, err := wait(a.writer, it.command.Wait)
		switch it.command = nil; {
		case err == nil:
			a.journal.setStage(it.uid, arrived, data.UID)
			confirmed = append(confirmed, it)
		case errors.As(err, new(connectionError)): // It may have arrived.
			failure = cmp.Or(failure, err)
		case errors.Is(err, ErrQuota) || isCode(err, imap.ResponseCodeNoPerm, imap.ResponseCodeTryCreate):
			a.journal.setStage(it.uid, untouched, 0)
			failure = fmt.Errorf("%s: %w", a.mailboxName, err)
		default:
			a.journal.setStage(it.uid, untouched, 0)
			a.fail(it, describeRefusal(err))
		}
	}
	return confirmed, failure
}

func describeRefusal(err error) error {
	if refusal, ok := errors.AsType[*imap.Error](err); ok && isCode(err, imap.ResponseCodeTooBig, imap.ResponseCodeLimit) {
		return fmt.Errorf("%w: %s", ErrTooLarge, refusal.Text)
	}
	return fmt.Errorf("the server refused it: %w", err)
}

// flagsOf returns the flags of those of the messages that exist.
func (a *appender) flagsOf(uids []imap.UID) (map[imap.UID][]imap.Flag, error) {
	flags := make(map[imap.UID][]imap.Flag, len(uids))
	if err := a.writer.refresh(); err != nil {
		return nil, err
	}
	return flags, a.writer.list(slices.Sorted(slices.Values(uids)), imap.FetchOptions{Flags: true}, func(m *imapclient.FetchMessageBuffer) {
		flags[m.UID] = storable(m.Flags)
	})
}
