package imapbatch

import (
	"slices"

	"github.com/emersion/go-imap/v2"
)

// orphans finds the replacements that a run whose state is lost has left beside their originals.
type orphans struct {
	source *mailboxCatalog // as it was before this pass changed it

	backup     *mailboxCatalog // nil until it is needed
	backupNext imap.UID        // its UIDNEXT before this pass changed it

	adopted map[kindOfMessage]int // by each likeness
}

type kindOfMessage struct {
	date int64
	mark mark
}

// prepareOrphans notes how the mailbox and its backup stand before the first change.
func (r *replacer) prepareOrphans() error {
	if err := r.needBackup(); err != nil {
		return err
	}
	status, err := r.writer.Status(r.backup)
	if err != nil {
		return err
	}
	source, err := r.listMailbox(r.dest, nil)
	if err != nil {
		return err
	}
	known := r.journal.copies()
	for date := range source.catalog {
		for _, m := range source.on(date) {
			m.claimed = known[m.uid]
		}
	}
	r.orphans = &orphans{source: source, backupNext: status.UIDNext, adopted: map[kindOfMessage]int{}}
	return nil
}

// adoptOrphans splits a batch into the messages that need a replacement and those that have one.
func (r *replacer) adoptOrphans(batch []*item) (missing, adopted []*item, err error) {
	if r.orphans == nil {
		if err := r.prepareOrphans(); err != nil {
			return nil, nil, err
		}
	}
	inBatch := map[imap.UID]bool{}
	for _, it := range batch {
		inBatch[it.uid] = true
	}
	if err := r.orphans.source.read(datesOf(batch), inBatch); err != nil {
		return nil, nil, err
	}
	lookups := r.orphans.source.lookups(batch)
	for _, by := range copyLikenesses {
		for _, l := range lookups {
			if l.found != nil {
				continue
			}
			l.found, err = r.claimOrphan(l, by)
			if err != nil {
				return nil, nil, err
			}
			if l.found != nil {
				r.journalAdopted(l)
				adopted = append(adopted, l.item)
			}
		}
	}
	return withoutFound(batch, lookups), adopted, nil
}

func (r *replacer) journalAdopted(l *lookup) {
	r.journal.set(l.uid, record{
		Stage: copied, Copy: l.found.uid,
		Sum: l.after.sum, Original: l.before.sum, Date: l.date.Unix(), Links: l.Rewritten,
	})
}

// claimOrphan counts, since a twin may have been replaced before: only a
// replacement for which the backup has no original belongs to this message.
func (r *replacer) claimOrphan(l *lookup, by likeness) (*stored, error) {
	replacements := l.copies(r.orphans.source.catalog, by)
	isCandidate := func(m *stored) bool { return !m.claimed && (m.uid > l.uid || r.renumbered) }
	if !slices.ContainsFunc(replacements, isCandidate) {
		return nil, nil
	}
	date := l.date.Unix()
	backedUp, err := r.countBackedUp(date, l.before.mark(by))
	if err != nil {
		return nil, err
	}
	if len(replacements) <= backedUp+r.orphans.adopted[kindOfMessage{date, l.after.mark(by)}] {
		return nil, nil
	}
	for _, each := range copyLikenesses {
		r.orphans.adopted[kindOfMessage{date, l.after.mark(each)}]++
	}
	// The latest is the orphan. Earlier ones may carry the flags of other originals.
	latestFirst := slices.Clone(replacements)
	slices.Reverse(latestFirst)
	return claimFirst(latestFirst, isCandidate), nil
}

// countBackedUp returns how many originals with a date and a mark the backup held at the start.
func (r *replacer) countBackedUp(date int64, original mark) (int, error) {
	o := r.orphans
	if o.backup == nil {
		box, err := r.writer.Examine(r.backup)
		if err != nil {
			return 0, err
		}
		o.backup, err = r.listMailbox(box, func(uid imap.UID) bool { return uid < o.backupNext })
		if err != nil {
			return 0, err
		}
	}
	err := o.backup.read([]int64{date}, nil)
	return len(o.backup.find(date, original)), err
}
