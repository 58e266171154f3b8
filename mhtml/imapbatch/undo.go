package imapbatch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

const (
	undoTarget = "undo"
	// undoBatchDates is how many internal dates are worked on at once.
	undoBatchDates = 512
)

// undoer does [Undo] for one mailbox. It journals each pair, moves the original
// back, gives it the replacement's flags, and only then takes the replacement away.
type undoer struct {
	*appender
	matcher *matcher
	undone  string // the mailbox of undoneName; empty until it is needed
}

func (p *pass) undo(ctx context.Context) error {
	// A Replace that was cut short is completed first, so that every original is in a backup.
	r, err := newReplacer(p)
	if err != nil {
		return err
	}
	if err := r.completeSwaps(func(*item) {}); err != nil {
		return err
	}
	if err := r.removeStrays(); err != nil {
		return err
	}
	swaps := p.journal
	if len(swaps.records) > 0 {
		if err := swaps.commit(); err != nil {
			return err
		}
	}

	u := &undoer{appender: r.appender, matcher: newMatcher(swaps)}
	if err := p.openJournal(undoTarget, u.dest.UIDValidity); err != nil {
		return err
	}
	if err := u.recover(); err != nil {
		return err
	}
	return u.restoreAll(ctx)
}

func (u *undoer) recover() error {
	if len(u.journal.at(sending)) > 0 {
		if err := u.waitForQuiet(); err != nil {
			return err
		}
	}
	return u.complete()
}

func (u *undoer) restoreAll(ctx context.Context) error {
	if err := u.listBackups(); err != nil || len(u.matcher.backups) == 0 {
		return err
	}
	if err := u.listCandidates(); err != nil {
		return err
	}
	for dates := range slices.Chunk(slices.Sorted(maps.Keys(u.matcher.candidates.catalog)), undoBatchDates) {
		if err := ctx.Err(); err != nil {
			return err
		}
		pairs, err := u.matcher.match(dates)
		if err != nil {
			return err
		}
		if err := u.restore(pairs); err != nil {
			return err
		}
	}
	return nil
}

// listBackups lists the mailboxes that can hold the source's originals.
func (u *undoer) listBackups() error {
	path, formerPath, err := u.paths()
	if err != nil {
		return err
	}
	for _, root := range u.backups.roots() {
		names := []string{root, u.backups.names.Join(root, formerPath), u.backups.names.Join(root, path)}
		for _, name := range slices.Compact(names) {
			if !slices.Contains(u.backups.all, name) {
				continue
			}
			if err := u.listBackup(name, name == root && u.name != session.Inbox); err != nil {
				return err
			}
		}
	}
	if u.name != session.Inbox {
		u.matcher.listInbox = func() (*mailboxCatalog, error) {
			inbox, err := u.reader.Examine(session.Inbox)
			if err != nil {
				return nil, err
			}
			return u.listMailbox(inbox, nil)
		}
	}
	return nil
}

func (u *undoer) listBackup(name string, shared bool) error {
	box, err := u.writer.Select(name)
	if err != nil {
		return err
	}
	originals, err := u.listMailbox(box, nil)
	if err != nil {
		return err
	}
	u.matcher.backups = append(u.matcher.backups, &backup{mailboxCatalog: originals, shared: shared})
	count := 0
	for date := range originals.catalog {
		count += len(originals.on(date))
	}
	if _, counted := u.backups.left[name]; counted || !shared {
		u.backups.left[name] = count
	}
	return nil
}

// listCandidates lists the selected messages that may be replacements.
func (u *undoer) listCandidates() error {
	uids, err := u.box.UIDs()
	if err != nil {
		return err
	}
	uids, err = u.filter(uids)
	if err != nil {
		return err
	}
	restored := u.journal.copies()
	items, err := u.describe(slices.DeleteFunc(uids, func(uid imap.UID) bool { return restored[uid] || u.passedOver[uid] }))
	u.matcher.candidates = newMailboxCatalog(u.box)
	for _, it := range items {
		if u.matcher.hasOriginalsOn(it.date.Unix()) {
			u.matcher.candidates.addUnread(it.date.Unix(), it.uid)
		}
	}
	return err
}

// restore puts back the originals of some pairs.
func (u *undoer) restore(pairs []*pair) error {
	if len(pairs) == 0 {
		return nil
	}
	if err := u.clearIntermediates(pairs); err != nil {
		return err
	}
	originals := map[*backup][]imap.UID{}
	for _, pair := range pairs {
		originals[pair.original.backup] = append(originals[pair.original.backup], pair.original.uid)
		r := record{Stage: sending, Sum: pair.original.print.sum, Key: pair.original.print.key, Date: pair.date, Floor: u.dest.UIDNext}
		if earlier := u.journal.records[pair.replacement.uid]; earlier.Stage == sending { // Its MOVE may yet arrive.
			r.Floor = earlier.Floor
		}
		u.journal.set(pair.replacement.uid, r)
	}
	if err := u.journal.commit(); err != nil {
		return err
	}
	var moveErr error
	for from, uids := range originals {
		moveErr = u.takeFromBackup(from, uids, u.name)
		if moveErr != nil {
			break
		}
	}
	if session.IsTemporary(moveErr) {
		return moveErr
	}
	if err := errors.Join(u.complete(), moveErr); err != nil {
		return err
	}
	for _, pair := range pairs {
		if uid := pair.replacement.uid; u.journal.records[uid].Stage == sending {
			u.fail(u.newItem(uid), errors.New("its original did not come back, so it stays"))
		}
	}
	return nil
}

// takeFromBackup moves messages to a mailbox or, without one, removes them.
func (u *undoer) takeFromBackup(from *backup, uids []imap.UID, to string) (err error) {
	if to == "" {
		err = from.box.Remove(uids)
	} else {
		err = from.box.Move(uids, to)
	}
	if err != nil {
		return fmt.Errorf("take messages from %s: %w", from.box.Name, err)
	}
	if _, counted := u.backups.left[from.box.Name]; counted {
		u.backups.left[from.box.Name] -= len(uids)
	}
	return nil
}

// clearIntermediates takes out of the backups the replacements that were replaced in their turn. A later run would take them for originals.
func (u *undoer) clearIntermediates(pairs []*pair) error {
	known := map[*backup][]imap.UID{}
	unknown := map[*backup][]imap.UID{}
	for _, pair := range pairs {
		for _, m := range pair.intermediates {
			if u.matcher.written[m.print.sum] {
				known[m.backup] = append(known[m.backup], m.uid)
			} else {
				unknown[m.backup] = append(unknown[m.backup], m.uid)
			}
		}
	}
	for from, uids := range known {
		if err := u.takeFromBackup(from, uids, ""); err != nil {
			return err
		}
	}
	for from, uids := range unknown {
		if err := u.needUndone(); err != nil {
			return err
		}
		if err := u.takeFromBackup(from, uids, u.undone); err != nil {
			return err
		}
	}
	return nil
}

func (u *undoer) needUndone() (err error) {
	if u.undone != "" {
		return nil
	}
	u.undone, err = u.ensureCompanion(undoneName, true)
	if err == nil {
		u.Notice(fmt.Sprintf("%s: the state file does not know some replacements, so they go to %s", u.name, u.undone))
	}
	return err
}

// complete finishes every pair whose original is back in the mailbox.
func (u *undoer) complete() error {
	if err := u.carryFlags(); err != nil {
		return err
	}
	var known, unknown []imap.UID
	replacements := u.journal.at(copied)
	for _, uid := range replacements {
		if u.matcher.isKnownReplacement(uid) {
			known = append(known, uid)
		} else {
			unknown = append(unknown, uid)
		}
	}
	if err := u.dest.Remove(known); err != nil {
		return err
	}
	if len(unknown) > 0 {
		if err := u.needUndone(); err != nil {
			return err
		}
		if err := u.dest.Move(unknown, u.undone); err != nil {
			return err
		}
	}
	for _, uid := range replacements {
		it := u.newItem(uid)
		it.Counts.Add(Restored, 1)
		u.done(it, u.journal.records[uid].Copy)
	}
	return nil
}

// carryFlags gives the originals that have arrived the flags of their replacements.
// That is journalled before a replacement is marked as deleted, or a rerun would carry the mark too.
func (u *undoer) carryFlags() error {
	replacements := u.journal.at(sending)
	flags, err := u.dest.Flags(replacements)
	if err != nil {
		return err
	}
	replacements = slices.DeleteFunc(replacements, func(uid imap.UID) bool {
		_, exists := flags[uid]
		if !exists {
			u.journal.setStage(uid, finished, 0)
		}
		return !exists
	})
	originals, err := u.findSent(replacements)
	if err != nil || len(originals) == 0 {
		return err
	}
	current, err := u.dest.Flags(slices.Collect(maps.Values(originals)))
	if err != nil {
		return err
	}
	wanted := map[imap.UID][]imap.Flag{}
	for replacement, original := range originals {
		wanted[original] = flags[replacement]
	}
	if err := u.dest.ChangeFlags(current, wanted); err != nil {
		return err
	}
	for replacement, original := range originals {
		u.journal.setStage(replacement, copied, original)
	}
	return u.journal.commit()
}
