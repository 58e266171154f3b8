package imapbatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

const replaceTarget = "replace"

var errNoReplacement = errors.New("its replacement is not on the server, so it stays")

// replacer is the target of [Replace]. For each batch it appends the
// replacements, and once they are confirmed moves the originals in one step.
type replacer struct {
	*appender
	backup  string   // empty before the first change
	orphans *orphans // nil before the first change
}

func checkReplaceable(s *session.Session) error {
	const advice = "copy to another mailbox with --dest instead"
	switch {
	case s.Has("X-GM-EXT-1"):
		return fmt.Errorf("%w: Gmail would keep each original in All Mail; %s", ErrUnsafeReplace, advice)
	case !s.Has(imap.CapUIDPlus) || !s.Has(imap.CapMove):
		return fmt.Errorf("%w: it lacks UIDPLUS or MOVE; %s", ErrUnsafeReplace, advice)
	}
	return nil
}

func newReplacer(p *pass) (*replacer, error) {
	a, err := newAppender(p, p.name)
	switch {
	case err != nil:
		return nil, err
	case a.dest.UIDValidity != p.box.UIDValidity:
		return nil, session.ErrRenumbered
	case a.dest.ReadOnly || !a.dest.CanStore(imap.FlagDeleted):
		return nil, fmt.Errorf("%w: %s does not let messages be removed; copy with --dest instead", ErrUnsafeReplace, p.name)
	}
	return &replacer{appender: a}, p.openJournal(replaceTarget, a.dest.UIDValidity)
}

func (r *replacer) recover() error {
	if err := r.completeSwaps(r.settle); err != nil {
		return err
	}
	if r.journal.header.Settings == r.Settings {
		return nil
	}
	if err := r.removeStrays(); err != nil {
		return err
	}
	r.Notice(r.name + ": the options have changed, so every message is looked at again")
	r.journal.keepOnlySwaps()
	r.journal.setSettings(r.Settings)
	return nil
}

// completeSwaps moves the originals whose replacements an earlier run has stored, and passes them to settle.
func (r *replacer) completeSwaps(settle func(*item)) error {
	if len(r.journal.at(sending))+len(r.journal.at(copied)) == 0 {
		return nil
	}
	if err := r.waitForQuiet(); err != nil {
		return err
	}
	if _, err := r.recoverSent(copied); err != nil {
		return err
	}
	for uids := range slices.Chunk(r.journal.at(copied), batchMessages) {
		var batch []*item
		for _, uid := range uids {
			batch = append(batch, r.recovered(uid))
		}
		if err := r.swap(batch, settle); err != nil {
			return err
		}
	}
	return nil
}

func (r *replacer) needBackup() (err error) {
	if r.backup == "" {
		r.backup, err = r.ensureBackup()
	}
	return err
}

func (r *replacer) deliver(batch []*item) error {
	var changed []*item
	for _, it := range batch {
		if it.changed {
			changed = append(changed, it)
			continue
		}
		r.markLookedAt(it.uid, it)
		r.settle(it)
	}
	if len(changed) == 0 {
		return nil
	}
	missing, adopted, err := r.adoptOrphans(changed)
	if err != nil {
		return err
	}
	confirmed, err := r.send(missing, copied)
	return r.swapConfirmed(append(adopted, confirmed...), err)
}

func (r *replacer) finish() error {
	if err := r.swapConfirmed(r.confirm(0, copied)); err != nil {
		return err
	}
	return r.removeStrays()
}

// swapConfirmed swaps what has arrived even if other messages have failed, unless the server is out of reach.
func (r *replacer) swapConfirmed(batch []*item, sendErr error) error {
	if session.IsTemporary(sendErr) {
		return sendErr
	}
	return cmp.Or(r.swap(batch, r.settle), sendErr)
}

func (r *replacer) replacementOf(it *item) imap.UID { return r.journal.records[it.uid].Copy }

// swap moves to the backup the originals whose replacements it finds on the server, and passes them to settle.
func (r *replacer) swap(batch []*item, settle func(*item)) error {
	if len(batch) == 0 {
		return nil
	}
	var uids []imap.UID
	for _, it := range batch {
		uids = append(uids, it.uid)
		if replacement := r.replacementOf(it); replacement != 0 {
			uids = append(uids, replacement)
		}
	}
	flags, err := r.dest.Flags(uids)
	if err != nil {
		return err
	}
	var ready []*item
	var unwanted []imap.UID
	for _, it := range batch {
		_, hasOriginal := flags[it.uid]
		_, hasReplacement := flags[r.replacementOf(it)]
		switch {
		case hasOriginal && hasReplacement:
			ready = append(ready, it)
		case hasOriginal:
			r.journal.setStage(it.uid, untouched, 0)
			if it.fetched { // Otherwise this run is yet to do it.
				r.fail(it, errNoReplacement)
			}
		case it.fetched:
			if hasReplacement {
				unwanted = append(unwanted, r.replacementOf(it))
			}
			r.journal.setStage(it.uid, finished, 0)
			r.fail(it, ErrVanished)
		default: // An earlier run moved it.
			r.finishSwap(it)
			settle(it)
		}
	}
	if err := r.dest.Remove(unwanted); err != nil {
		return err
	}
	if err := r.moveOriginals(ready, flags); err != nil {
		return err
	}
	for _, it := range ready {
		r.finishSwap(it)
		settle(it)
	}
	return nil
}

// moveOriginals first gives each replacement the flags that its original has got since it was fetched.
func (r *replacer) moveOriginals(batch []*item, flags map[imap.UID][]imap.Flag) error {
	if len(batch) == 0 {
		return nil
	}
	if err := r.needBackup(); err != nil {
		return err
	}
	var originals []imap.UID
	wanted := map[imap.UID][]imap.Flag{}
	for _, it := range batch {
		originals = append(originals, it.uid)
		wanted[r.replacementOf(it)] = flags[it.uid]
	}
	if err := r.dest.ChangeFlags(flags, wanted); err != nil {
		return err
	}
	if err := r.journal.commit(); err != nil {
		return err
	}
	err := r.dest.Move(originals, r.backup)
	switch {
	case err == nil || session.IsTemporary(err):
		return err
	case session.HasCode(err, "EXPUNGEISSUED"): // Recovery sorts out which are left.
		return &session.TemporaryError{Err: err}
	}
	return cmp.Or(r.takeBack(originals), fmt.Errorf("move originals to %s: %w", r.backup, err))
}

// takeBack removes the replacements of originals that the server will not move, so that none stands twice.
func (r *replacer) takeBack(originals []imap.UID) error {
	left, err := r.dest.Flags(originals)
	if err != nil {
		return err
	}
	var replacements []imap.UID
	for uid := range left {
		replacements = append(replacements, r.journal.records[uid].Copy)
	}
	return r.dest.Remove(replacements)
}

func (r *replacer) finishSwap(it *item) {
	replacement := r.replacementOf(it)
	r.journal.setStage(it.uid, finished, replacement)
	if replacement != 0 {
		r.markLookedAt(replacement, it)
	}
}

// markLookedAt notes that a message in the mailbox is what Work has made of an item, and so needs no look of its own.
func (r *replacer) markLookedAt(uid imap.UID, it *item) {
	if r.LookAgain(&it.Result) {
		r.passedOver[uid] = true
	} else {
		r.journal.setStage(uid, finished, 0)
	}
}
