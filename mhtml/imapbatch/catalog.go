package imapbatch

import (
	"slices"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

// stored is a message that a mailbox or a Maildir holds.
type stored struct {
	uid   imap.UID
	path  string
	print *fingerprint // nil until it is read
	// claimed says that it has been matched with another message. Twins need a match each.
	claimed bool
}

// catalog finds stored messages by their internal date, which every copy keeps, and then by likeness.
type catalog map[int64]*sameDate

// sameDate is the stored messages of one second, in the order of their arrival.
type sameDate struct {
	messages []*stored
	index    [likenessCount]map[mark][]*stored // each built when it is first needed
}

func (c catalog) add(date int64, m *stored) {
	if c[date] == nil {
		c[date] = &sameDate{}
	}
	c[date].messages = append(c[date].messages, m)
}

// on returns the messages of a date.
func (c catalog) on(date int64) []*stored {
	if c[date] == nil {
		return nil
	}
	return c[date].messages
}

// setPrint notes that a message has been read.
func (c catalog) setPrint(date int64, m *stored, content []byte) {
	m.print = fingerprintOf(content)
	clear(c[date].index[:])
}

// find returns, in order, the messages with a date and a mark among those that have been read.
func (c catalog) find(date int64, wanted mark) []*stored {
	day := c[date]
	if day == nil {
		return nil
	}
	l := wanted.likeness
	if day.index[l] == nil {
		day.index[l] = map[mark][]*stored{}
		for _, m := range day.messages {
			if m.print == nil {
				continue
			}
			for _, found := range m.print.marks(l) {
				day.index[l][found] = append(day.index[l][found], m)
			}
		}
	}
	return day.index[l][wanted]
}

// withSum is find for a message of which only the sum is known.
func (c catalog) withSum(date int64, sum string) []*stored {
	return c.find(date, mark{likeness: sameBytes, id: sum})
}

// claimFirst claims the first message that is free and, if there is a test, passes it. It returns nil if there is none.
func claimFirst(messages []*stored, test func(*stored) bool) *stored {
	for _, m := range messages {
		if !m.claimed && (test == nil || test(m)) {
			m.claimed = true
			return m
		}
	}
	return nil
}

// mailboxCatalog is the catalog of a mailbox on the server. Only messages of the dates in question are downloaded.
type mailboxCatalog struct {
	catalog
	box    *session.Mailbox
	unread map[int64][]*stored
}

// listMailbox lists the messages of a mailbox that pass a test, if there is one.
func (r *run) listMailbox(box *session.Mailbox, test func(imap.UID) bool) (*mailboxCatalog, error) {
	uids, err := box.UIDs()
	if err != nil {
		return nil, err
	}
	uids = slices.DeleteFunc(uids, func(uid imap.UID) bool { return test != nil && !test(uid) || r.losses.isHopeless(box.ID(uid)) })
	dates := make(map[imap.UID]int64, len(uids))
	_, err = box.Fetch(uids, session.Items{DateAndSize: true}, func(m *session.Message) error {
		dates[m.UID] = m.Date.Unix()
		return nil
	})
	c := newMailboxCatalog(box)
	for _, uid := range uids {
		if date, ok := dates[uid]; ok {
			c.addUnread(date, uid)
		}
	}
	return c, err
}

func newMailboxCatalog(box *session.Mailbox) *mailboxCatalog {
	return &mailboxCatalog{catalog: catalog{}, box: box, unread: map[int64][]*stored{}}
}

func (c *mailboxCatalog) addUnread(date int64, uid imap.UID) {
	m := &stored{uid: uid}
	c.add(date, m)
	c.unread[date] = append(c.unread[date], m)
}

// read downloads in one go the messages of some dates, except those to skip. One that the server cannot read matches nothing.
func (c *mailboxCatalog) read(dates []int64, skip map[imap.UID]bool) error {
	type entry struct {
		date    int64
		message *stored
	}
	entries := map[imap.UID]entry{}
	var uids []imap.UID
	for _, date := range dates {
		for _, m := range c.unread[date] {
			if !skip[m.uid] {
				entries[m.uid] = entry{date, m}
				uids = append(uids, m.uid)
			}
		}
		delete(c.unread, date)
	}
	_, err := c.box.Fetch(uids, session.Items{Content: true}, func(m *session.Message) error {
		c.setPrint(entries[m.UID].date, entries[m.UID].message, m.Content)
		return nil
	})
	return err
}

func datesOf(batch []*item) []int64 {
	dates := make([]int64, len(batch))
	for i, it := range batch {
		dates[i] = it.date.Unix()
	}
	return dates
}

// lookup is the search for a stored copy of an item.
type lookup struct {
	*item
	before, after *fingerprint // of the original and of the content
	found         *stored
}

// lookups starts one for each item that shares its date with a message that has been read.
func (c catalog) lookups(batch []*item) (lookups []*lookup) {
	for _, it := range batch {
		if !slices.ContainsFunc(c.on(it.date.Unix()), func(m *stored) bool { return m.print != nil }) {
			continue
		}
		l := &lookup{item: it, after: fingerprintOf(it.content)}
		l.before = l.after
		if it.changed {
			l.before = fingerprintOf(it.original)
		}
		lookups = append(lookups, l)
	}
	return lookups
}

// copyLikenesses are those between what was appended and what a server makes of it, from the strictest.
var copyLikenesses = []likeness{sameBytes, sameParts, sameRichParts}

// copies returns the messages that are like the item's content. There are none by a likeness that cannot tell it from the original.
func (l *lookup) copies(c catalog, by likeness) []*stored {
	if l.changed && l.after.mark(by) == l.before.mark(by) {
		return nil
	}
	return c.find(l.date.Unix(), l.after.mark(by))
}

// claimCopies gives each lookup a copy if there is one. Closer likenesses come first, so that no message takes another's.
// Last come copies with other links, which count only if isEarlierCopy holds for them.
func (c catalog) claimCopies(lookups []*lookup, isEarlierCopy func(*stored) bool) {
	for _, by := range copyLikenesses {
		for _, l := range lookups {
			if l.found == nil {
				l.found = claimFirst(l.copies(c, by), nil)
			}
		}
	}
	for _, l := range lookups {
		if l.found == nil {
			l.found = claimFirst(c.find(l.date.Unix(), l.after.mark(sameWords)), isEarlierCopy)
		}
	}
}

// withoutFound returns the items of a batch for which no lookup has found a message.
func withoutFound(batch []*item, lookups []*lookup) []*item {
	found := map[*item]bool{}
	for _, l := range lookups {
		found[l.item] = l.found != nil
	}
	return slices.DeleteFunc(slices.Clone(batch), func(it *item) bool { return found[it] })
}
