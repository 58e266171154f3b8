package imapbatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

const (
	// strayLife is how long an unanswered APPEND is watched for.
	strayLife = 24 * time.Hour
	// quietTime is how long a mailbox must stand still before an unanswered APPEND is
	// sent again. Without UIDPLUS a late one could not be removed, so the wait is longer.
	quietTime, quietTimeWithoutUIDPlus = 250 * time.Millisecond, 3 * time.Second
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

// waitForQuiet gives the server time to finish the commands of a client that has died.
func (a *appender) waitForQuiet() error {
	pause := quietTime
	if !a.writer.Caps().Has(imap.CapUIDPlus) {
		pause = quietTimeWithoutUIDPlus
	}
	var before []imap.UID
	for round := range 40 { // A busy mailbox never stands still.
		if err := a.writer.wait(a.writer.Noop().Wait); err != nil {
			return err
		}
		now, err := a.writer.search(&imap.SearchCriteria{})
		if err != nil || round > 0 && slices.Equal(now, before) {
			return err
		}
		before = now
		time.Sleep(pause)
	}
	return nil
}

// findSent learns which of the unanswered APPENDs arrived, and moves those to a stage.
func (a *appender) findSent(arrived stage) (found []imap.UID, err error) {
	uids := a.journal.at(sending)
	if len(uids) == 0 {
		return nil, nil
	}
	free, err := a.surveyFrom(uids)
	if err != nil {
		return nil, err
	}
	for _, uid := range uids {
		r := a.journal.records[uid]
		if r.Copy = free.take(r.Date, func(m *held) bool { return m.sum == r.Sum && m.uid >= r.Floor }); r.Copy != 0 {
			r.Stage, found = arrived, append(found, uid)
		} else {
			r.Stage, r.Strays = untouched, append(r.Strays, stray{r.Sum, r.Floor, time.Now().Add(strayLife).Unix()})
		}
		a.journal.set(uid, r)
	}
	return found, a.journal.commit()
}

// surveyFrom downloads the messages that the APPENDs of some records can have made.
func (a *appender) surveyFrom(uids []imap.UID) (*holdings, error) {
	floor, dates := ^imap.UID(0), make([]int64, len(uids))
	for i, uid := range uids {
		r := a.journal.records[uid]
		floor, dates[i] = min(floor, r.Floor), r.Date
		for _, s := range r.Strays {
			floor = min(floor, s.Floor)
		}
	}
	owned := a.owned()
	free, err := survey(a.writer, func(uid imap.UID) bool { return uid < floor || owned(uid) })
	if err != nil {
		return nil, err
	}
	return free, free.load(dates, nil)
}

// recovered returns an item for a message that an earlier run fetched.
func (a *appender) recovered(uid imap.UID) *item {
	it := &item{Message: a.message(uid), uid: uid}
	it.Rewritten = a.journal.records[uid].Links
	return it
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

// removeStrays removes the second copies that unanswered APPENDs have made by now.
func (a *appender) removeStrays() error {
	var uids, copies []imap.UID
	for uid, r := range a.journal.records {
		if len(r.Strays) > 0 && r.Stage == finished && r.Copy != 0 {
			uids, copies = append(uids, uid), append(copies, r.Copy)
		}
	}
	if len(uids) == 0 {
		return nil
	}
	free, err := a.surveyFrom(uids)
	if err != nil {
		return err
	}
	present, err := a.flagsOf(copies)
	if err != nil {
		return err
	}
	var extra []imap.UID
	updated := map[imap.UID]record{}
	for _, uid := range uids {
		r := a.journal.records[uid]
		_, hasCopy := present[r.Copy]
		r.Strays = slices.DeleteFunc(slices.Clone(r.Strays), func(s stray) bool {
			if !hasCopy || time.Now().Unix() > s.Until {
				return true
			}
			twin := free.take(r.Date, func(m *held) bool { return m.sum == s.Sum && m.uid >= s.Floor })
			if twin != 0 {
				extra = append(extra, twin)
			}
			return twin != 0
		})
		updated[uid] = r
	}
	if err := a.writer.remove(extra); err != nil {
		return err
	}
	for uid, r := range updated {
		a.journal.set(uid, r)
	}
	return nil
}

// flagsOf returns the flags of those of the messages that exist.
func (a *appender) flagsOf(uids []imap.UID) (map[imap.UID][]imap.Flag, error) {
	flags := make(map[imap.UID][]imap.Flag, len(uids))
	if err := a.writer.wait(a.writer.Noop().Wait); err != nil {
		return nil, err
	}
	return flags, a.writer.list(slices.Sorted(slices.Values(uids)), imap.FetchOptions{Flags: true}, func(m *imapclient.FetchMessageBuffer) {
		flags[m.UID] = storable(m.Flags)
	})
}
