package imapbatch

import (
	"cmp"
	"slices"

	"github.com/emersion/go-imap/v2"
)

// prepare makes the backup before the first change, and notes what the mailbox holds.
func (r *replacer) prepare() error {
	if r.source != nil {
		return nil
	}
	if err := r.writer.ensure(r.backupName); err != nil {
		return err
	}
	status, err := wait(r.writer, r.writer.Status(r.backupName, &imap.StatusOptions{UIDNext: true}).Wait)
	if err != nil {
		return err
	}
	r.backupNext = status.UIDNext
	source, err := survey(r.writer, func(imap.UID) bool { return false })
	if err != nil {
		return err
	}
	r.source = source
	owned := r.owned()
	for _, messages := range source.byDate {
		for _, m := range messages {
			m.taken = owned(m.uid)
		}
	}
	return nil
}

// adopt finds the replacements that a run whose state is lost left beside their originals.
func (r *replacer) adopt(batch []*item) (missing, adopted []*item, err error) {
	if len(batch) == 0 {
		return nil, nil, nil
	}
	if err := r.prepare(); err != nil {
		return nil, nil, err
	}
	sizes := map[int64]bool{}
	for _, it := range batch {
		sizes[int64(len(it.content))] = true
	}
	if err := r.source.load(datesOf(batch), func(m *held) bool { return sizes[m.size] }); err != nil {
		return nil, nil, err
	}
	for _, it := range batch {
		uid, err := r.findOrphan(it)
		switch {
		case err != nil:
			return nil, nil, err
		case uid == 0:
			missing = append(missing, it)
		default:
			r.journal.setStage(it.uid, copied, uid)
			adopted = append(adopted, it)
		}
	}
	return missing, adopted, nil
}

// findOrphan counts, since an identical message may have been replaced before:
// only a replacement for which the backup has no original belongs to this one.
func (r *replacer) findOrphan(it *item) (imap.UID, error) {
	key := twinKey{it.date.Unix(), sumOf(it.content)}
	isCandidate := func(m *held) bool { return !m.taken && m.sum == key.sum && (m.uid > it.uid || r.renumbered) }
	if !slices.ContainsFunc(r.source.byDate[key.date], isCandidate) {
		return 0, nil
	}
	if _, counted := r.surplus[key]; !counted {
		backedUp, err := r.countBackedUp(it)
		if err != nil {
			return 0, err
		}
		r.surplus[key] = r.source.count(key.date, key.sum) - backedUp
	}
	if r.surplus[key]--; r.surplus[key] < 0 {
		return 0, nil
	}
	// The latest is the orphan. Earlier ones may carry the flags of other originals.
	for _, m := range slices.Backward(r.source.byDate[key.date]) {
		if isCandidate(m) {
			m.taken = true
			return m.uid, nil
		}
	}
	return 0, nil
}

// countBackedUp returns how many originals like this one the backup held at the start.
func (r *replacer) countBackedUp(it *item) (count int, err error) {
	if _, err := r.writer.open(r.backupName, true); err != nil {
		return 0, err
	}
	if r.backup == nil {
		r.backup, err = survey(r.writer, func(uid imap.UID) bool { return uid >= r.backupNext })
	}
	if err == nil {
		err = r.backup.load([]int64{it.date.Unix()}, nil)
	}
	if err != nil {
		r.writer.abort() // No later command may take the backup for the source.
		return 0, err
	}
	if again, err := r.writer.open(r.name, false); err != nil || again.UIDValidity != r.validity {
		r.writer.abort()
		return 0, cmp.Or[error](err, errRenumbered)
	}
	return r.backup.count(it.date.Unix(), sumOf(it.original)), nil
}
