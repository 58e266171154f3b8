package imapbatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/relink/relink/mhtml/mailbox"
)

// pass is one go through one mailbox on one pair of connections.
type pass struct {
	*run
	*folder
	validity uint32
}

// target is where a mode puts messages.
type target interface {
	// recover completes what an earlier run left half done.
	recover() error
	// deliver takes a batch, and may hold it back until the next call.
	deliver([]*item) error
	// finish settles what was held back.
	finish() error
}

// item is a message between its fetch and its delivery.
type item struct {
	mailbox.Message  // without Data and Output
	uid              imap.UID
	date             time.Time
	flags            []imap.Flag
	original         []byte
	content          []byte // what to store
	fetched, changed bool
	command          *imapclient.AppendCommand
}

func (r *run) doFolder(ctx context.Context, f *folder) error {
	source, err := r.reader.open(f.name, true)
	if err != nil {
		return err
	}
	p := &pass{run: r, folder: f, validity: source.UIDValidity}
	t, err := p.newTarget()
	if err != nil {
		return err
	}
	if err := t.recover(); err != nil {
		return err
	}
	items, err := p.pending()
	if err != nil {
		return err
	}
	return p.pump(ctx, items, t)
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

// openJournal loads the mailbox's journal, and empties it if its UIDs have lost their meaning.
func (p *pass) openJournal(target string, targetValidity uint32) (err error) {
	if p.journal == nil {
		p.failed = map[imap.UID]bool{}
		if p.journal, err = loadJournal(p.db, journalName(p.Source, p.name, target)); err != nil {
			return fmt.Errorf("read the state file: %w", err)
		}
	}
	h := &p.journal.header
	if h.SourceValidity == p.validity && h.TargetValidity == targetValidity {
		return nil
	}
	if len(p.journal.records) > 0 {
		p.Notice(p.name + ": UIDVALIDITY has changed, so messages are matched by their content")
		p.renumbered = true
	}
	*h = journalHeader{p.validity, targetValidity, p.Settings}
	p.journal.clear()
	clear(p.failed)
	return p.journal.commit()
}

func (p *pass) message(uid imap.UID) mailbox.Message {
	return mailbox.Message{Name: p.name + "#" + strconv.Itoa(int(uid)), Number: int64(uid)}
}

// fail settles a message that this run will not try again.
func (p *pass) fail(it *item, err error) {
	it.Err, p.failed[it.uid] = err, true
	p.settle(&it.Message)
}

// done settles a message that is where it belongs.
func (p *pass) done(it *item, copyUID imap.UID) {
	p.journal.setStage(it.uid, finished, copyUID)
	p.settle(&it.Message)
}

// pending lists the selected messages that are still to do.
func (p *pass) pending() ([]*item, error) {
	criteria := &imap.SearchCriteria{Since: p.Since, Before: p.Before}
	if p.From != "" {
		criteria.Header = []imap.SearchCriteriaHeaderField{{Key: "From", Value: p.From}}
	}
	uids, err := p.reader.search(criteria)
	if err != nil {
		return nil, err
	}
	uids = slices.DeleteFunc(uids, func(uid imap.UID) bool { return p.journal.records[uid].Stage == finished || p.failed[uid] })
	options := imap.FetchOptions{RFC822Size: true, InternalDate: true}
	if p.Shard.Count > 1 {
		options.BodySection = []*imap.FetchItemBodySection{{Specifier: imap.PartSpecifierHeader, HeaderFields: []string{"Message-ID", "Subject"}, Peek: true}}
	}
	var items []*item
	var total int64
	err = p.reader.list(uids, options, func(m *imapclient.FetchMessageBuffer) {
		if p.Shard.Has(strconv.FormatInt(m.InternalDate.Unix(), 10) + string(bodyOf(m))) {
			it := &item{Message: p.message(m.UID), uid: m.UID, date: m.InternalDate}
			it.Size, total, items = m.RFC822Size, total+m.RFC822Size, append(items, it)
		}
	})
	slices.SortFunc(items, func(a, b *item) int { return cmp.Compare(a.uid, b.uid) })
	p.Found(total)
	return items, err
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
