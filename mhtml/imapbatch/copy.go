package imapbatch

import (
	"github.com/emersion/go-imap/v2"
)

// copier is the target of [Copy].
type copier struct {
	*appender
	free *holdings // what the destination holds that the journal does not know
	// unplaced counts, by sum, the copies for which a server without UIDPLUS gave no UID.
	unplaced map[string]int
}

func newCopier(p *pass) (*copier, error) {
	name, err := p.targetName(p.Dest, p.folder)
	if err == nil {
		err = p.writer.ensure(name)
	}
	if err != nil {
		return nil, err
	}
	a, err := newAppender(p, name)
	if err != nil {
		return nil, err
	}
	return &copier{appender: a}, p.openJournal(p.DestAccount.String()+"/"+name, a.mailbox.UIDValidity)
}

func (c *copier) recover() error {
	if len(c.journal.at(sending)) > 0 {
		if err := c.waitForQuiet(); err != nil {
			return err
		}
	}
	found, err := c.findSent(finished)
	for _, uid := range found {
		c.settle(&c.recovered(uid).Message)
	}
	if h := &c.journal.header; h.Settings != c.Settings {
		h.Settings = c.Settings
		c.Notice(c.name + ": the options have changed; messages that were copied before stay as they are")
	}
	return err
}

// adopt returns the messages that the destination does not hold yet.
func (c *copier) adopt(batch []*item) (missing []*item, err error) {
	if c.free == nil {
		if c.free, err = survey(c.writer, c.owned()); err != nil {
			return nil, err
		}
		c.free.identify, c.unplaced = true, map[string]int{}
		for _, r := range c.journal.records {
			if r.Stage == finished && r.Copy == 0 {
				c.unplaced[r.Sum]++
			}
		}
	}
	if err := c.free.load(datesOf(batch), nil); err != nil {
		return nil, err
	}
	for _, it := range batch {
		if uid := c.findCopy(it); uid != 0 {
			it.Rewritten, it.Warnings = 0, nil
			c.done(it, uid)
		} else {
			missing = append(missing, it)
		}
	}
	return missing, nil
}

func (c *copier) findCopy(it *item) imap.UID {
	date := it.date.Unix()
	if len(c.free.byDate[date]) == 0 {
		return 0
	}
	for _, m := range c.free.byDate[date] {
		if !m.taken && c.unplaced[m.sum] > 0 {
			m.taken = true
			c.unplaced[m.sum]--
		}
	}
	sum := sumOf(it.content)
	if uid := c.free.take(date, func(m *held) bool { return m.sum == sum }); uid != 0 {
		return uid
	}
	identity := fingerprintOf(it.original).mark(sameWords)
	return c.free.take(date, func(m *held) bool { return m.identity == identity })
}

func (c *copier) deliver(batch []*item) error {
	if len(batch) > 0 {
		var err error
		if batch, err = c.adopt(batch); err != nil {
			return err
		}
	}
	confirmed, err := c.send(batch, finished)
	for _, it := range confirmed {
		c.settle(&it.Message)
	}
	return err
}

func (c *copier) finish() error {
	if err := c.deliver(nil); err != nil {
		return err
	}
	return c.removeStrays()
}
