package imapbatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

// source is a mailbox to work on, and what a run knows of it from one connection to the next.
type source struct {
	name string

	journals   map[string]*journal // by target
	renumbered bool                // UIDVALIDITY has changed
	listed     bool                // Job.DoneBefore has been called

	// passedOver are the messages that are not finished, but that this run will not try again.
	passedOver map[imap.UID]bool
	// failuresInARow counts the messages that the server has rejected since it last took one.
	failuresInARow int
}

func newSource(name string) *source {
	return &source{name: name, journals: map[string]*journal{}, passedOver: map[imap.UID]bool{}}
}

func (j *Job) hasPattern() bool { return strings.ContainsAny(j.Mailbox, "*%") }

// listSources returns the mailboxes that the job names.
func (r *run) listSources() ([]*source, error) {
	if r.changesSource() {
		if err := checkReplaceable(r.writer); err != nil {
			return nil, err
		}
	}
	if r.changesSource() || r.hasPattern() {
		if err := r.findBackups(); err != nil {
			return nil, err
		}
	}
	if r.Mode == Replace {
		if err := r.markExistingBackup(); err != nil {
			return nil, err
		}
	}
	dest := "" // within the source's account, where the job must not read
	if r.Mode == Copy && r.sameAccount() {
		var err error
		dest, err = r.writer.Resolve(r.Dest)
		if err != nil {
			return nil, err
		}
	}
	if r.hasPattern() {
		return r.matchSources(dest)
	}
	name, err := r.reader.Resolve(r.Mailbox)
	switch {
	case err != nil:
		return nil, err
	case name == dest:
		return nil, fmt.Errorf("%s cannot be both the source and the destination", name)
	case r.changesSource() && r.backups.include(name):
		return nil, fmt.Errorf("%s is a backup, whose messages must stay as they are", name)
	}
	return []*source{newSource(name)}, nil
}

func (r *run) matchSources(dest string) ([]*source, error) {
	matches, err := r.reader.Match(r.Mailbox)
	if err != nil {
		return nil, err
	}
	var sources []*source
	for _, name := range matches {
		switch {
		case name != r.backups.root && slices.Contains(r.backups.marked, name):
			r.Notice(name + " is a backup, so it is left out")
		case r.backups.include(name):
		case dest != "" && r.backups.names.IsWithin(name, dest):
		default:
			sources = append(sources, newSource(name))
		}
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("no mailbox matches %q", r.Mailbox)
	}
	if r.Mode == Undo {
		return r.replacedFirst(sources), nil
	}
	return sources, nil
}

// replacedFirst gives mailboxes that are known to have been replaced the first pick of a backup that several share.
func (r *run) replacedFirst(sources []*source) []*source {
	var replaced, others []*source
	for _, s := range sources {
		if hasJournal(r.db, journalName(r.Source, s.name, replaceTarget)) {
			replaced = append(replaced, s)
		} else {
			others = append(others, s)
		}
	}
	return append(replaced, others...)
}

// paths returns the levels of the source's name. Release 0.1.0 took the prefix of the personal
// namespace for a level, and what it began goes on under that former path.
func (p *pass) paths() (path, former []string, err error) {
	if p.name == session.Inbox {
		return []string{p.name}, []string{p.name}, nil
	}
	names, err := p.reader.Names()
	if err != nil {
		return nil, nil, err
	}
	return names.Path(p.name), strings.Split(p.name, names.Delimiter), nil
}
