package imapbatch

import (
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
)

const (
	// strayLife is how long an unanswered APPEND is watched for.
	strayLife = 24 * time.Hour
	// quietTime is how long a mailbox must stand still before an unanswered APPEND is
	// sent again. Without UIDPLUS a late one could not be removed, so the wait is longer.
	quietTime, quietTimeWithoutUIDPlus = 250 * time.Millisecond, 3 * time.Second
)

// waitForQuiet gives the server time to finish the commands of a client that has died.
func (a *appender) waitForQuiet() error {
	pause := quietTime
	if !a.writer.Caps().Has(imap.CapUIDPlus) {
		pause = quietTimeWithoutUIDPlus
	}
	var before []imap.UID
	for round := range 40 { // A busy mailbox never stands still.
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
