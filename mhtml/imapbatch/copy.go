package imapbatch

import (
	"github.com/emersion/go-imap/v2"
)

// copier is the target of [Copy].
type copier struct {
	*appender
	// unknown is what the destination holds apart from the copies of messages that are still in the source.
	unknown *mailboxCatalog
	// earlierCopies are those whose messages have left the source, as an original does under Replace.
	earlierCopies map[imap.UID]bool
	// unplaced counts, by sum, the copies for which a server without UIDPLUS gave no UID.
	unplaced map[string]int
}

func newCopier(p *pass) (*copier, error) {
	name, err := p.destName()
	if err != nil {
		return nil, err
	}
	if err := p.writer.Ensure(name, true); err != nil {
		return nil, err
	}
	a, err := newAppender(p, name)
	if err != nil {
		return nil, err
	}
	return &copier{appender: a}, p.openJournal(p.copyTarget(name), a.dest.UIDValidity)
}

func (p *pass) copyTarget(dest string) string { return p.DestAccount.String() + "/" + dest }

// destName returns the mailbox that takes the source's messages.
func (p *pass) destName() (string, error) {
	parent := p.Dest
	if parent != "" {
		resolved, err := p.writer.Resolve(parent)
		if err != nil || !p.hasPattern() {
			return resolved, err
		}
		parent = resolved
	}
	path, formerPath, err := p.paths()
	if err != nil {
		return "", err
	}
	names, err := p.writer.Names()
	if err != nil {
		return "", err
	}
	name := names.Join(parent, path)
	if parent == "" {
		name = names.Qualify(name)
	}

	former := names.Join(parent, formerPath)
	if !p.hasPattern() {
		former = p.name
	}
	if former == name || hasJournal(p.db, journalName(p.Source, p.name, p.copyTarget(former))) {
		return former, nil
	}
	if parent != "" {
		exists, err := p.writer.Exists(former)
		if exists || err != nil {
			return former, err
		}
	}
	return name, nil
}

func (c *copier) recover() error {
	if c.journal.header.Settings != c.Settings {
		c.journal.setSettings(c.Settings)
		c.Notice(c.name + ": the options have changed; messages that were copied before stay as they are")
	}
	if len(c.journal.at(sending)) == 0 {
		return nil
	}
	if err := c.waitForQuiet(); err != nil {
		return err
	}
	found, err := c.recoverSent(finished)
	for _, uid := range found {
		c.settleCopied(c.recovered(uid))
	}
	return err
}

func (c *copier) deliver(batch []*item) error {
	missing, err := c.withoutCopies(batch)
	if err != nil {
		return err
	}
	confirmed, err := c.send(missing, finished)
	c.settleCopied(confirmed...)
	return err
}

func (c *copier) finish() error {
	confirmed, err := c.confirm(0, finished)
	c.settleCopied(confirmed...)
	if err != nil {
		return err
	}
	return c.removeStrays()
}

func (p *pass) settleCopied(items ...*item) {
	for _, it := range items {
		it.Counts.Add(Copied, 1)
		p.settle(it)
	}
}

// withoutCopies settles the messages that the destination holds already, and returns the others.
func (c *copier) withoutCopies(batch []*item) ([]*item, error) {
	if c.unknown == nil {
		if err := c.listDest(); err != nil {
			return nil, err
		}
	}
	if err := c.unknown.read(datesOf(batch), nil); err != nil {
		return nil, err
	}
	lookups := c.unknown.lookups(batch)
	for _, l := range lookups {
		c.claimUnplaced(l)
	}
	c.unknown.claimCopies(lookups, func(m *stored) bool { return c.earlierCopies[m.uid] })
	for _, l := range lookups {
		if l.found != nil {
			c.journal.forgetStrays(l.uid)
			c.alreadyThere(l.item, l.found.uid)
		}
	}
	return withoutFound(batch, lookups), nil
}

func (c *copier) listDest() (err error) {
	c.earlierCopies = map[imap.UID]bool{}
	c.unplaced = map[string]int{}
	known := map[imap.UID]bool{}
	for uid, r := range c.journal.records {
		switch {
		case r.Stage != finished:
		case !c.isPresent(uid):
			c.earlierCopies[r.Copy] = true
		case r.Copy == 0:
			c.unplaced[r.Sum]++
		default:
			known[r.Copy] = true
		}
	}
	c.unknown, err = c.listMailbox(c.dest, func(uid imap.UID) bool { return !known[uid] })
	return err
}

// claimUnplaced keeps a message from taking the copies of its twins for its own.
func (c *copier) claimUnplaced(l *lookup) {
	for ; c.unplaced[l.after.sum] > 0; c.unplaced[l.after.sum]-- {
		c.unknown.claimCopies([]*lookup{{item: l.item, before: l.before, after: l.after}}, func(*stored) bool { return false })
	}
}
