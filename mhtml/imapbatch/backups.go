package imapbatch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

// Mailboxes that go with a backup. Each is below it or, where a mailbox can hold no others, beside it.
const (
	// markerName is an empty mailbox that shows a backup with a name of the user's choice to be one.
	markerName = "relink-backup-marker"
	// undoneName takes what Undo clears away without proof that relink wrote it.
	undoneName = "relink-undone"
)

// backups says where an account's originals are. A backup's name says where they came from:
// a root holds those of INBOX, and a mailbox below it those of the mailbox with that path.
type backups struct {
	names  *session.Names
	all    []string // every mailbox that the account had at the start, in order
	root   string   // the job's
	marked []string // the roots that have a marker

	left map[string]int // under Undo, the messages that each backup still holds
}

func (r *run) findBackups() (err error) {
	b := &r.backups
	b.names, err = r.reader.Names()
	if err != nil {
		return err
	}
	b.root, err = r.reader.Resolve(r.Backup)
	if err != nil {
		return err
	}
	if b.root == session.Inbox {
		return errors.New("INBOX cannot be a backup")
	}
	pattern := "*" + markerName
	if r.Mode == Undo {
		pattern = "*"
	}
	b.all, err = r.reader.List(pattern)
	b.marked = nil
	for _, name := range b.all {
		for _, separator := range b.separators() {
			if root, ok := strings.CutSuffix(name, separator+markerName); ok {
				b.marked = append(b.marked, root)
			}
		}
	}
	b.left = map[string]int{}
	return err
}

func (b *backups) separators() []string { return []string{b.names.Delimiter, "-"} }

// roots returns the job's root, and the user's others.
func (b *backups) roots() []string {
	roots := []string{b.root}
	for _, root := range append([]string{b.names.Qualify(DefaultBackup)}, b.marked...) {
		if b.names.IsPersonal(root) && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// include reports whether a mailbox is a backup, or goes with one. In a shared namespace it may be another user's.
func (b *backups) include(name string) bool {
	if slices.Contains(b.names.Path(name), DefaultBackup) || strings.HasSuffix(name, markerName) || strings.HasSuffix(name, undoneName) {
		return true
	}
	isWithin := func(root string) bool { return b.names.IsWithin(name, root) }
	return isWithin(b.root) || slices.ContainsFunc(b.marked, isWithin)
}

// ensureBackup returns the mailbox for the source's originals, which it creates and marks if need be.
func (p *pass) ensureBackup() (string, error) {
	path, _, err := p.paths()
	if err != nil {
		return "", err
	}
	if err := p.markBackup(); err != nil {
		return "", err
	}
	// On some servers a mailbox holds either messages or other mailboxes, so there is a second choice.
	root := p.backups.root
	choices := []string{p.backups.names.Join(root, path), root}
	if p.name == session.Inbox && !p.hasPattern() {
		slices.Reverse(choices)
	}
	return ensureFirst(p.writer, choices, true)
}

func (b *backups) needsMarker() bool {
	return b.root != b.names.Qualify(DefaultBackup) && !slices.Contains(b.marked, b.root)
}

// markExistingBackup marks one that release 0.1.0 made, even if this run adds nothing to it.
func (r *run) markExistingBackup() error {
	if !r.backups.needsMarker() {
		return nil
	}
	exists, err := r.writer.Exists(r.backups.root)
	if !exists {
		return err
	}
	return r.markBackup()
}

// markBackup comes before the first original is moved, so that no later pattern takes the backup for mail.
func (r *run) markBackup() error {
	b := &r.backups
	if !b.needsMarker() {
		return nil
	}
	if err := r.writer.Ensure(b.root, true); session.IsTemporary(err) { // It may be a level that holds no messages.
		return err
	}
	if _, err := r.ensureCompanion(markerName, false); err != nil {
		return err
	}
	b.marked = append(b.marked, b.root)
	return nil
}

// ensureCompanion returns a mailbox that goes with the job's backup.
func (r *run) ensureCompanion(name string, subscribe bool) (string, error) {
	var choices []string
	for _, separator := range r.backups.separators() {
		choices = append(choices, r.backups.root+separator+name)
	}
	return ensureFirst(r.writer, choices, subscribe)
}

// ensureFirst returns the first of some mailboxes that exists or can be created.
func ensureFirst(s *session.Session, choices []string, subscribe bool) (string, error) {
	var firstErr error
	for _, name := range choices {
		err := s.Ensure(name, subscribe)
		if err == nil || session.IsTemporary(err) {
			return name, err
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return "", firstErr
}

// reportLeftOriginals tells what Undo has not put back.
func (r *run) reportLeftOriginals() {
	for _, name := range r.backups.all {
		if count := r.backups.left[name]; count > 0 {
			r.Notice(fmt.Sprintf("%s keeps the originals that have no replacement among the selected messages: %d", name, count))
		}
	}
}
