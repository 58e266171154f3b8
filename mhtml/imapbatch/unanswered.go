package imapbatch

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
)

// This file finds out what became of commands that were sent and never answered.

const (
	// strayLife is how long an unanswered APPEND is watched for.
	strayLife = 24 * time.Hour
	// quietTime is how long a mailbox must stand still before an unanswered APPEND is sent again.
	quietTime = 250 * time.Millisecond
	// quietTimeWithoutUIDPlus is longer, as a late message could not be removed.
	quietTimeWithoutUIDPlus = 3 * time.Second
	// maxQuietRounds ends the wait for a busy mailbox, which never stands still.
	maxQuietRounds = 40
)

// waitForQuiet gives the server time to finish the commands of a client that has died.
func (a *appender) waitForQuiet() error {
	pause := quietTime
	if !a.writer.Has(imap.CapUIDPlus) {
		pause = quietTimeWithoutUIDPlus
	}
	var before []imap.UID
	for round := range maxQuietRounds {
		now, err := a.dest.UIDs()
		if err != nil || round > 0 && slices.Equal(now, before) {
			return err
		}
		before = now
		time.Sleep(pause)
	}
	return nil
}

// recoverSent moves the unanswered APPENDs that have arrived to a stage, and returns them. The others will be sent again.
func (a *appender) recoverSent(arrived stage) ([]imap.UID, error) {
	uids := a.journal.at(sending)
	found, err := a.findSent(uids)
	if err != nil {
		return nil, err
	}
	for _, uid := range uids {
		r := a.journal.records[uid]
		r.Stage = arrived
		r.Copy = found[uid]
		if r.Copy == 0 {
			r.Stage = untouched
			r.Strays = append(r.Strays, stray{r.Sum, r.Floor, time.Now().Add(strayLife).Unix()})
		}
		a.journal.set(uid, r)
	}
	return slices.Sorted(maps.Keys(found)), a.journal.commit()
}

// findSent returns, for those of some journalled messages that are in the destination, their UIDs there.
func (a *appender) findSent(uids []imap.UID) (map[imap.UID]imap.UID, error) {
	if len(uids) == 0 {
		return nil, nil
	}
	arrivals, err := a.readArrivals(uids, a.journal.copies())
	if err != nil {
		return nil, err
	}
	type dateAndKey struct {
		date int64
		key  string
	}
	found := map[imap.UID]imap.UID{}
	altered := map[dateAndKey][]imap.UID{}
	for _, uid := range uids {
		r := a.journal.records[uid]
		match := claimFirst(arrivals.withSum(r.Date, r.Sum), func(m *stored) bool { return m.uid >= r.Floor })
		if match != nil {
			found[uid] = match.uid
		} else if r.Key != "" {
			sent := dateAndKey{r.Date, r.Key}
			altered[sent] = append(altered[sent], uid)
		}
	}
	// A server that alters messages keeps their Message-ID and their order. Where
	// that leaves a doubt, the messages are fetched again and matched by their content.
	for sent, uids := range altered {
		floor := a.journal.records[uids[0]].Floor
		matches := slices.DeleteFunc(slices.Clone(arrivals.on(sent.date)), func(m *stored) bool {
			return m.claimed || m.uid < floor || m.print == nil || m.print.key != sent.key
		})
		if len(matches) == len(uids) {
			for i, uid := range uids {
				found[uid] = matches[i].uid
			}
		}
	}
	return found, nil
}

// readArrivals downloads the messages that the commands of some records can have made, except those to skip.
func (a *appender) readArrivals(uids []imap.UID, skip map[imap.UID]bool) (*mailboxCatalog, error) {
	floor := imap.UID(math.MaxUint32)
	var dates []int64
	for _, uid := range uids {
		r := a.journal.records[uid]
		dates = append(dates, r.Date)
		floor = min(floor, r.Floor)
		for _, s := range r.Strays {
			floor = min(floor, s.Floor)
		}
	}
	arrivals, err := a.listMailbox(a.dest, func(uid imap.UID) bool { return uid >= floor && !skip[uid] })
	if err != nil {
		return nil, err
	}
	return arrivals, arrivals.read(dates, nil)
}

// recovered returns an item for a message that an earlier run fetched.
func (a *appender) recovered(uid imap.UID) *item {
	it := a.newItem(uid)
	it.Rewritten = a.journal.records[uid].Links
	return it
}

// removeStrays removes the second copies that unanswered APPENDs have made by now.
func (a *appender) removeStrays() error {
	var uids []imap.UID
	otherCopies := a.journal.copies()
	for uid, r := range a.journal.records {
		if len(r.Strays) > 0 && r.Stage == finished && r.Copy != 0 {
			uids = append(uids, uid)
			delete(otherCopies, r.Copy)
		}
	}
	if len(uids) == 0 {
		return nil
	}
	arrivals, err := a.readArrivals(uids, otherCopies)
	if err != nil {
		return err
	}
	copies := claimByUID(arrivals.catalog, a.journal.copies())
	var extra []imap.UID
	updated := map[imap.UID]record{}
	for _, uid := range uids {
		r := a.journal.records[uid]
		var watched []stray
		for _, s := range r.Strays {
			known := copies[r.Copy]
			if known == nil || time.Now().Unix() > s.Until {
				continue
			}
			if twin := claimStray(arrivals.catalog, r, s, known); twin != nil {
				extra = append(extra, twin.uid)
			} else {
				watched = append(watched, s)
			}
		}
		r.Strays = watched
		updated[uid] = r
	}
	if err := a.dest.Remove(extra); err != nil {
		return err
	}
	for uid, r := range updated {
		a.journal.set(uid, r)
	}
	return nil
}

// claimByUID claims those of some messages that have been read, and returns them.
func claimByUID(c catalog, uids map[imap.UID]bool) map[imap.UID]*stored {
	claimed := map[imap.UID]*stored{}
	for date := range c {
		for _, m := range c.on(date) {
			if uids[m.uid] && m.print != nil {
				m.claimed = true
				claimed[m.uid] = m
			}
		}
	}
	return claimed
}

// claimStray returns the message that a stray has become, or nil. On a server that alters messages it is like the known copy.
func claimStray(arrivals catalog, r record, s stray, known *stored) *stored {
	twins := arrivals.withSum(r.Date, s.Sum)
	if known.print.sum != r.Sum && s.Sum == r.Sum {
		twins = arrivals.find(r.Date, known.print.mark(sameParts))
	}
	return claimFirst(twins, func(m *stored) bool { return m.uid >= s.Floor })
}
