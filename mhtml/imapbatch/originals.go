package imapbatch

import (
	"slices"

	"github.com/emersion/go-imap/v2"
)

// backup is a mailbox of originals.
type backup struct {
	*mailboxCatalog
	// shared says that its name points to INBOX, though it can hold the originals of any mailbox:
	// release 0.1.0 put them all there unless the job had a pattern.
	shared bool
}

// backedUp is a message in a backup.
type backedUp struct {
	*stored
	backup *backup
}

// pair is a replacement and its original.
type pair struct {
	date        int64
	replacement *stored
	original    backedUp
	// intermediates are the versions between the two, of a message that was replaced more than once.
	intermediates []backedUp
}

// matcher finds the originals of a mailbox's replacements: by the journal of
// Replace where that names them, and otherwise by what a rewrite leaves as it is.
type matcher struct {
	candidates *mailboxCatalog // the messages that may be replacements
	backups    []*backup
	listInbox  func() (*mailboxCatalog, error) // nil when the mailbox is INBOX
	inbox      *mailboxCatalog

	swaps      *journal
	originalOf map[imap.UID]imap.UID // by the replacement's UID
	written    map[string]bool       // the sums of replacements
	replaced   map[string]bool       // the sums of originals
}

func newMatcher(swaps *journal) *matcher {
	m := &matcher{swaps: swaps, originalOf: map[imap.UID]imap.UID{}, written: map[string]bool{}, replaced: map[string]bool{}}
	for uid, r := range swaps.records {
		if r.Copy != 0 {
			m.originalOf[r.Copy] = uid
			m.written[r.Sum] = true
			m.replaced[r.Original] = true
		}
	}
	return m
}

func (m *matcher) isKnownReplacement(uid imap.UID) bool { return m.originalOf[uid] != 0 }

func (m *matcher) hasOriginalsOn(date int64) bool {
	return slices.ContainsFunc(m.backups, func(b *backup) bool { return len(b.on(date)) > 0 })
}

// match returns the pairs among the messages of some dates, and then forgets those messages.
func (m *matcher) match(dates []int64) ([]*pair, error) {
	if err := m.candidates.read(dates, nil); err != nil {
		return nil, err
	}
	for _, b := range m.backups {
		if err := b.read(dates, nil); err != nil {
			return nil, err
		}
	}
	var pairs []*pair
	var unknownDates []int64
	for _, date := range dates {
		pairs = append(pairs, m.matchKnown(date)...)
		if m.needsInbox(date) {
			unknownDates = append(unknownDates, date)
		}
	}
	if err := m.reserveForInbox(unknownDates); err != nil {
		return nil, err
	}
	for _, date := range dates {
		pairs = append(pairs, m.matchUnknown(date, m.candidates.on(date), m.backups)...)
	}
	for _, p := range pairs {
		m.claimOtherVersions(p)
	}
	for _, date := range dates {
		delete(m.candidates.catalog, date)
		for _, b := range m.backups {
			delete(b.catalog, date)
		}
	}
	return pairs, nil
}

// matchKnown pairs the replacements that the journal knows. Format 1 has no sum of their originals.
func (m *matcher) matchKnown(date int64) (pairs []*pair) {
	var withoutSum []*stored
	for _, replacement := range m.candidates.on(date) {
		if replacement.print == nil || !m.isKnownReplacement(replacement.uid) {
			continue
		}
		if p := m.followJournal(date, replacement); p != nil {
			pairs = append(pairs, p)
		} else {
			withoutSum = append(withoutSum, replacement)
		}
	}
	return append(pairs, m.matchByWords(date, withoutSum, m.backups)...)
}

// followJournal goes back from a replacement through every version that the journal names and a backup holds.
func (m *matcher) followJournal(date int64, replacement *stored) *pair {
	var versions []backedUp
	for uid := m.originalOf[replacement.uid]; uid != 0; uid = m.originalOf[uid] {
		sum := m.swaps.records[uid].Original
		version, ok := claimBackedUp(m.backups, date, mark{likeness: sameBytes, id: sum}, nil)
		if !ok {
			break
		}
		versions = append(versions, version)
	}
	if len(versions) == 0 {
		return nil
	}
	replacement.claimed = true
	last := len(versions) - 1
	return &pair{date: date, replacement: replacement, original: versions[last], intermediates: versions[:last]}
}

// matchUnknown pairs messages of which no journal tells. One that is itself in a backup is an original, or a twin of one.
func (m *matcher) matchUnknown(date int64, messages []*stored, backups []*backup) []*pair {
	var candidates []*stored
	for _, message := range messages {
		if message.claimed || message.print == nil {
			continue
		}
		isOriginal := slices.ContainsFunc(backups, func(b *backup) bool { return len(b.withSum(date, message.print.sum)) > 0 })
		if !isOriginal {
			candidates = append(candidates, message)
		}
	}
	return m.matchByWords(date, candidates, backups)
}

// matchByWords pairs messages with the earliest originals that differ from them as a rewrite does.
func (m *matcher) matchByWords(date int64, replacements []*stored, backups []*backup) (pairs []*pair) {
	for _, by := range []likeness{sameHeadersAndWords, sameWords} {
		// Other headers alone do not make a message a rewrite.
		difference := sameBytes
		if by == sameWords {
			difference = sameParts
		}
		for _, replacement := range replacements {
			if replacement.claimed {
				continue
			}
			differs := func(original *stored) bool {
				return original.print.mark(difference) != replacement.print.mark(difference)
			}
			original, ok := claimBackedUp(backups, date, replacement.print.mark(by), differs)
			if !ok && by == sameWords { // The server may have given the replacement its Message-ID.
				original, ok = claimBackedUp(backups, date, replacement.print.markWithoutID(by), func(original *stored) bool {
					return original.print.key == "" && original.print.content[sameParts] != replacement.print.content[sameParts]
				})
			}
			if ok {
				replacement.claimed = true
				pairs = append(pairs, &pair{date: date, replacement: replacement, original: original})
			}
		}
	}
	return pairs
}

// needsInbox reports whether a message that no journal knows could take an original of INBOX's.
func (m *matcher) needsInbox(date int64) bool {
	isFree := func(message *stored) bool { return !message.claimed }
	return slices.ContainsFunc(m.candidates.on(date), isFree) &&
		slices.ContainsFunc(m.backups, func(b *backup) bool { return b.shared && slices.ContainsFunc(b.on(date), isFree) })
}

// reserveForInbox claims, in the shared backups, the originals of INBOX's messages.
func (m *matcher) reserveForInbox(dates []int64) (err error) {
	if len(dates) == 0 {
		return nil
	}
	if m.inbox == nil {
		m.inbox, err = m.listInbox()
		if err != nil {
			return err
		}
	}
	if err := m.inbox.read(dates, nil); err != nil {
		return err
	}
	shared := slices.DeleteFunc(slices.Clone(m.backups), func(b *backup) bool { return !b.shared })
	for _, date := range dates {
		m.matchUnknown(date, m.inbox.on(date), shared)
	}
	return nil
}

// claimOtherVersions adds the versions of a message that the journal does not name. The earliest is the original.
func (m *matcher) claimOtherVersions(p *pair) {
	isOtherVersion := func(version *stored) bool {
		return version.print.sum != p.original.print.sum && !m.replaced[version.print.sum]
	}
	for {
		version, ok := claimBackedUp(m.backups, p.date, p.original.print.mark(sameHeadersAndWords), isOtherVersion)
		if !ok {
			return
		}
		if version.backup == p.original.backup && version.uid < p.original.uid {
			version, p.original = p.original, version
		}
		p.intermediates = append(p.intermediates, version)
	}
}

// claimBackedUp is claimFirst over several backups. It prefers those that are the mailbox's own.
func claimBackedUp(backups []*backup, date int64, wanted mark, test func(*stored) bool) (backedUp, bool) {
	for _, shared := range []bool{false, true} {
		for _, b := range backups {
			if b.shared != shared {
				continue
			}
			if found := claimFirst(b.find(date, wanted), test); found != nil {
				return backedUp{found, b}, true
			}
		}
	}
	return backedUp{}, false
}
