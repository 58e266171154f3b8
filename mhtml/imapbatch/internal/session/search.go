package session

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/emersion/go-imap/v2"
)

// UnreachableError says that a server counts more messages in a mailbox than it will list.
type UnreachableError struct {
	Mailbox       string
	Count, Listed int
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("%s holds %d messages, but the server gives access to only %d", e.Mailbox, e.Count, e.Listed)
}

// UIDs returns, in order, the messages that are in the mailbox now.
// With an [UnreachableError] it returns those that it could reach.
func (b *Mailbox) UIDs() ([]imap.UID, error) {
	if err := b.use(); err != nil {
		return nil, err
	}
	s := b.session
	if s.messageLimit == 0 {
		// One round trip is enough where the first answer agrees with the count.
		found, err := ask(s, func() (*imap.SearchData, error) {
			refresh := s.client.Noop()
			found, err := s.client.UIDSearch(&imap.SearchCriteria{}, nil).Wait()
			return found, cmp.Or(refresh.Wait(), err)
		})
		if err != nil {
			return nil, err
		}
		if uids := found.AllUIDs(); len(uids) >= b.announcedCount() {
			return uids, nil
		}
	}
	// Other clients can upset one comparison, so only the same shortfall twice is an error.
	var previous UnreachableError
	var uids []imap.UID
	for range 10 {
		count, err := b.count()
		if err != nil {
			return nil, err
		}
		uids, err = b.searchByPages(count)
		if err != nil || len(uids) >= count {
			return uids, err
		}
		shortfall := UnreachableError{b.Name, count, len(uids)}
		if shortfall == previous {
			return uids, &shortfall
		}
		previous = shortfall
	}
	return uids, nil
}

// refresh learns what other sessions have added to the mailbox or taken from it.
func (b *Mailbox) refresh() error {
	if err := b.use(); err != nil {
		return err
	}
	return b.session.do(func() error { return b.session.client.Noop().Wait() })
}

// announcedCount follows the server's EXISTS and EXPUNGE responses.
func (b *Mailbox) announcedCount() int {
	if selected := b.session.client.Mailbox(); selected != nil {
		return int(selected.NumMessages)
	}
	return 0
}

// count returns the mailbox's own count. A server with a limit may give the full one only to STATUS.
func (b *Mailbox) count() (int, error) {
	if err := b.refresh(); err != nil {
		return 0, err
	}
	count := b.announcedCount()
	if b.session.messageLimit == 0 {
		return count, nil
	}
	status, err := b.session.Status(b.Name)
	if IsTemporary(err) {
		return 0, err
	}
	if err == nil && status.NumMessages != nil {
		count = max(count, int(*status.NumMessages))
	}
	return count, nil
}

// searchByPages works down from the newest message, as a server with a limit searches only the highest UIDs (RFC 9738).
func (b *Mailbox) searchByPages(count int) ([]imap.UID, error) {
	s := b.session
	var pages [][]imap.UID
	criteria := &imap.SearchCriteria{}
	for found := 0; found < count; {
		result, err := ask(s, func() (*imap.SearchData, error) { return s.client.UIDSearch(criteria, nil).Wait() })
		if err != nil {
			return nil, err
		}
		page := result.AllUIDs()
		if len(page) == 0 || len(pages) > 0 && page[len(page)-1] >= pages[len(pages)-1][0] {
			break
		}
		pages = append(pages, page)
		found += len(page)
		if page[0] <= 1 {
			break
		}
		criteria.UID = []imap.UIDSet{{{Start: 1, Stop: page[0] - 1}}}
	}
	if len(pages) > 1 && s.messageLimit == 0 {
		s.messageLimit = len(pages[0]) // The server has a limit that it did not announce.
	}
	slices.Reverse(pages)
	return slices.Concat(pages...), nil
}

// Filter returns those of some messages, given in order, that meet the criteria.
func (b *Mailbox) Filter(uids []imap.UID, criteria imap.SearchCriteria) ([]imap.UID, error) {
	var matches []imap.UID
	err := b.forEachSet(uids, func(set imap.UIDSet) error {
		criteria.UID = []imap.UIDSet{set}
		found, err := b.session.client.UIDSearch(&criteria, nil).Wait()
		matches = append(matches, found.AllUIDs()...)
		return err
	})
	return matches, err
}
