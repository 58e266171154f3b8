package imapbatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
	"github.com/relink/relink/mhtml/mailbox"
)

// pass is one go through one mailbox on one set of connections.
type pass struct {
	*run
	*source
	box     *session.Mailbox // on the reader
	present []imap.UID       // what it held when it was listed, in order
	journal *journal
}

// target is where a mode puts messages.
type target interface {
	// recover completes what an earlier run left half done.
	recover() error
	// deliver takes a batch, and may hold it back until a later call.
	deliver([]*item) error
	// finish settles what was held back.
	finish() error
}

// item is a message between its listing and its delivery.
type item struct {
	mailbox.Outcome
	uid  imap.UID
	date time.Time

	fetched  bool
	flags    []imap.Flag
	original []byte
	content  []byte // what to store
	changed  bool
}

func (p *pass) newItem(uid imap.UID) *item {
	message := &mailbox.Message{Name: p.name + "#" + strconv.Itoa(int(uid)), Number: int64(uid)}
	return &item{Outcome: mailbox.Outcome{Message: message}, uid: uid}
}

func (r *run) doSource(ctx context.Context, s *source) error {
	box, err := r.reader.Examine(s.name)
	if err != nil {
		return err
	}
	p := &pass{run: r, source: s, box: box}
	if r.Mode == Undo {
		err = p.undo(ctx)
	} else {
		err = p.rewrite(ctx)
	}
	if p.journal != nil {
		err = cmp.Or(p.journal.commit(), err)
	}
	return err
}

func (p *pass) rewrite(ctx context.Context) error {
	t, err := p.newTarget()
	if err != nil {
		return err
	}
	settledBefore := p.summary.Messages
	if err := t.recover(); err != nil {
		return err
	}
	recovered := p.summary.Messages - settledBefore
	// Where the server hides some messages, the others are done before that is reported.
	var listErr error
	p.present, listErr = p.box.UIDs()
	if listErr != nil && !errors.As(listErr, new(*session.UnreachableError)) {
		return listErr
	}
	items, doneBefore, err := p.pending()
	if err != nil {
		return err
	}
	if !p.listed {
		p.listed = true
		p.DoneBefore(max(doneBefore-recovered, 0))
	}
	if p.writer != nil && p.writer.Has(imap.CapMultiAppend) && len(items) >= spareWorthMessages {
		p.openSpare(ctx)
	}
	return cmp.Or(p.pump(ctx, items, t), listErr)
}

func (p *pass) newTarget() (target, error) {
	switch p.Mode {
	case Copy:
		return newCopier(p)
	case Replace:
		return newReplacer(p)
	case Export:
		return newExporter(p)
	default:
		return reporter{p}, p.openJournal("", 0)
	}
}

// openJournal loads the mailbox's journal for a target, and empties it if its UIDs have lost their meaning.
func (p *pass) openJournal(target string, targetValidity uint32) error {
	if p.journals[target] == nil {
		loaded, err := loadJournal(p.db, journalName(p.Source, p.name, target))
		if err != nil {
			return fmt.Errorf("read the state file: %w", err)
		}
		p.journals[target] = loaded
	}
	p.journal = p.journals[target]
	if p.journal.header.SourceValidity == p.box.UIDValidity && p.journal.header.TargetValidity == targetValidity {
		return nil
	}
	if len(p.journal.records) > 0 {
		p.Notice(p.name + ": UIDVALIDITY has changed, so messages are matched by their content")
		p.renumbered = true
	}
	p.journal.header = journalHeader{p.box.UIDValidity, targetValidity, p.Settings}
	p.journal.clear()
	clear(p.passedOver)
	return nil
}

// isPresent reports whether the source held a message when it was listed.
func (p *pass) isPresent(uid imap.UID) bool {
	_, found := slices.BinarySearch(p.present, uid)
	return found
}

// done settles a message that is where it belongs.
func (p *pass) done(it *item, copyUID imap.UID) {
	p.journal.setStage(it.uid, finished, copyUID)
	p.settle(it)
}

// alreadyThere settles a message of which this run has found a copy.
func (p *pass) alreadyThere(it *item, copyUID imap.UID) {
	it.Result = mailbox.Result{Dangling: it.Dangling, Counts: mailbox.Counts{AlreadyThere: 1}}
	p.done(it, copyUID)
}

// pending lists the selected messages that are still to do, and counts those that are done.
func (p *pass) pending() (items []*item, doneBefore int, err error) {
	uids, err := p.filter(p.present)
	if err != nil {
		return nil, 0, err
	}
	var toDo []imap.UID
	for _, uid := range uids {
		if p.journal.records[uid].Stage == finished {
			doneBefore++
		} else if !p.passedOver[uid] {
			toDo = append(toDo, uid)
		}
	}
	items, err = p.describe(toDo)
	var total int64
	for _, it := range items {
		total += it.Size
	}
	p.Found(total)
	return items, doneBefore, err
}

// filter returns those of some messages that Since, Before and From select.
func (p *pass) filter(uids []imap.UID) ([]imap.UID, error) {
	if p.Since.IsZero() && p.Before.IsZero() && p.From == "" {
		return uids, nil
	}
	criteria := imap.SearchCriteria{Since: p.Since, Before: p.Before}
	if p.From != "" {
		criteria.Header = []imap.SearchCriteriaHeaderField{{Key: "From", Value: p.From}}
	}
	return p.box.Filter(uids, criteria)
}

// describe returns, in order, an item with the date and size of each message that is in the job's shard.
func (p *pass) describe(uids []imap.UID) ([]*item, error) {
	wanted := session.Items{DateAndSize: true}
	if p.Shard.Count > 1 {
		wanted.Headers = []string{"Message-ID", "Subject"}
	}
	uids, err := p.withoutHopeless(uids)
	if err != nil {
		return nil, err
	}
	var items []*item
	unread, err := p.fetch(p.isolateSuspects(uids), wanted, func(m *session.Message) error {
		if p.Shard.Has(strconv.FormatInt(m.Date.Unix(), 10) + string(m.Content)) {
			it := p.newItem(m.UID)
			it.date = m.Date
			it.Size = m.Size
			items = append(items, it)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(items, func(a, b *item) int { return cmp.Compare(a.uid, b.uid) })
	// A message that is gone by now was never part of the job.
	return items, p.failUnread(unread, func(imap.UID) {})
}

// reporter is the target of a job that changes nothing.
type reporter struct{ *pass }

func (reporter) recover() error { return nil }

func (reporter) finish() error { return nil }

func (r reporter) deliver(batch []*item) error {
	for _, it := range batch {
		r.done(it, 0)
	}
	return nil
}
