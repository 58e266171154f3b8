package imapbatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/emersion/go-imap/v2"
)

// replacer is the target of [Replace]. For each batch it appends the
// replacements, and once they are confirmed moves the originals in one step.
type replacer struct {
	*appender
	backupName string
	backupNext imap.UID // the backup's UIDNEXT when source was surveyed
	source     *holdings
	backup     *holdings
	surplus    map[twinKey]int
}

type twinKey struct {
	date int64
	sum  string
}

var errRenumbered = connectionError{errors.New("UIDVALIDITY changed during the run")}

func checkReplaceable(s *session) error {
	const advice = "copy to another mailbox with --dest instead"
	switch caps := s.Caps(); {
	case caps.Has("X-GM-EXT-1"):
		return fmt.Errorf("%w: Gmail would keep each original in All Mail; %s", ErrUnsafeReplace, advice)
	case !caps.Has(imap.CapUIDPlus) || !caps.Has(imap.CapMove):
		return fmt.Errorf("%w: it lacks UIDPLUS or MOVE; %s", ErrUnsafeReplace, advice)
	}
	return nil
}

func newReplacer(p *pass) (*replacer, error) {
	backupName, err := p.targetName(p.Backup, p.folder)
	if err != nil {
		return nil, err
	}
	a, err := newAppender(p, p.name)
	if err != nil {
		return nil, err
	}
	if a.mailbox.UIDValidity != p.validity {
		return nil, errRenumbered
	}
	if a.mailbox.ReadOnly || !a.canStore(imap.FlagDeleted) {
		return nil, fmt.Errorf("%w: %s does not let messages be removed; copy with --dest instead", ErrUnsafeReplace, p.name)
	}
	return &replacer{appender: a, backupName: backupName, surplus: map[twinKey]int{}}, p.openJournal("replace", p.validity)
}

func (r *replacer) recover() error {
	if len(r.journal.at(sending))+len(r.journal.at(copied)) > 0 {
		if err := r.waitForQuiet(); err != nil {
			return err
		}
	}
	if _, err := r.findSent(copied); err != nil {
		return err
	}
	for uids := range slices.Chunk(r.journal.at(copied), batchMessages) {
		if err := r.writer.ensure(r.backupName); err != nil {
			return err
		}
		batch := make([]*item, len(uids))
		for i, uid := range uids {
			batch[i] = r.recovered(uid)
		}
		if err := r.retire(batch); err != nil {
			return err
		}
	}
	if r.journal.header.Settings != r.Settings {
		return r.startOver()
	}
	return r.journal.commit()
}

// startOver has every message looked at again under new options.
func (r *replacer) startOver() error {
	if err := r.removeStrays(); err != nil {
		return err
	}
	r.Notice(r.name + ": the options have changed, so every message is looked at again")
	r.journal.clear()
	r.journal.header.Settings = r.Settings
	return r.journal.commit()
}

func (r *replacer) deliver(batch []*item) error {
	var changed []*item
	for _, it := range batch {
		if it.changed {
			changed = append(changed, it)
		} else {
			r.done(it, 0)
		}
	}
	missing, adopted, err := r.adopt(changed)
	if err != nil {
		return err
	}
	confirmed, err := r.send(missing, copied)
	if errors.As(err, new(connectionError)) {
		return err
	}
	return cmp.Or(r.retire(append(adopted, confirmed...)), err)
}

func (r *replacer) finish() error {
	if err := r.deliver(nil); err != nil {
		return err
	}
	return r.removeStrays()
}

// retire moves to the backup the originals whose replacements it finds on the server.
func (r *replacer) retire(batch []*item) error {
	if len(batch) == 0 {
		return nil
	}
	var both, ready, unwanted []imap.UID
	for _, it := range batch {
		both = append(both, it.uid, r.journal.records[it.uid].Copy)
	}
	flags, err := r.flagsOf(slices.DeleteFunc(both, func(uid imap.UID) bool { return uid == 0 }))
	if err != nil {
		return err
	}
	batch = slices.DeleteFunc(slices.Clone(batch), func(it *item) bool {
		replacement := r.journal.records[it.uid].Copy
		_, hasOriginal := flags[it.uid]
		_, hasReplacement := flags[replacement]
		switch {
		case hasOriginal && hasReplacement:
			ready = append(ready, it.uid)
			return false
		case !hasOriginal && !it.fetched: // An earlier run moved it.
			r.finishSwap(it)
		case !hasOriginal:
			unwanted = append(unwanted, replacement)
			r.journal.setStage(it.uid, finished, 0)
			r.fail(it, ErrVanished)
		default:
			r.journal.setStage(it.uid, untouched, 0)
			if it.fetched {
				r.fail(it, errors.New("its replacement is not on the server, so it stays"))
			}
		}
		return true
	})
	if err := r.writer.remove(slices.DeleteFunc(unwanted, func(uid imap.UID) bool { return uid == 0 })); err != nil || len(ready) == 0 {
		return err
	}
	if err := cmp.Or(r.carryFlags(batch, flags), r.journal.commit()); err != nil {
		return err
	}
	if _, err := wait(r.writer, r.writer.Move(imap.UIDSetNum(ready...), r.backupName).Wait); err != nil {
		return r.moveFailed(batch, err)
	}
	for _, it := range batch {
		r.finishSwap(it)
	}
	return nil
}

// carryFlags gives each replacement the flags that its original has got since it was fetched.
func (r *replacer) carryFlags(batch []*item, flags map[imap.UID][]imap.Flag) error {
	for _, it := range batch {
		replacement := r.journal.records[it.uid].Copy
		if now := flags[it.uid]; !slices.Equal(now, flags[replacement]) {
			store := &imap.StoreFlags{Op: imap.StoreFlagsSet, Silent: true, Flags: now}
			if err := r.writer.wait(r.writer.Store(imap.UIDSetNum(replacement), store, nil).Close); err != nil {
				return err
			}
		}
	}
	return nil
}

// moveFailed takes back the replacements of originals that the server will not move, so that none stands twice.
func (r *replacer) moveFailed(batch []*item, cause error) error {
	switch {
	case errors.As(cause, new(connectionError)):
		return cause
	case isCode(cause, "EXPUNGEISSUED"): // Recovery sorts out which are left.
		return connectionError{cause}
	}
	var originals, replacements []imap.UID
	for _, it := range batch {
		originals = append(originals, it.uid)
	}
	left, err := r.flagsOf(originals)
	for uid := range left {
		replacements = append(replacements, r.journal.records[uid].Copy)
	}
	if err == nil {
		err = r.writer.remove(replacements)
	}
	return cmp.Or(err, fmt.Errorf("move originals to %s: %w", r.backupName, cause))
}

func (r *replacer) finishSwap(it *item) {
	replacement := r.journal.records[it.uid].Copy
	r.journal.setStage(replacement, finished, 0) // It needs no look of its own.
	r.done(it, replacement)
}
