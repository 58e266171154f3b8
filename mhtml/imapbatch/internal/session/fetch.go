package session

import (
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// Message is what a fetch gives of a message, or what an append stores.
type Message struct {
	UID     imap.UID
	Date    time.Time // the internal date
	Size    int64
	Flags   []imap.Flag
	Content []byte
}

// Items says what to fetch.
type Items struct {
	DateAndSize bool
	Flags       bool
	Content     bool     // the whole message, which is not marked as read
	Headers     []string // only these, as the content
}

func (items Items) options() *imap.FetchOptions {
	options := &imap.FetchOptions{UID: true, InternalDate: items.DateAndSize, RFC822Size: items.DateAndSize, Flags: items.Flags}
	switch {
	case items.Content:
		options.BodySection = []*imap.FetchItemBodySection{{Peek: true}}
	case items.Headers != nil:
		options.BodySection = []*imap.FetchItemBodySection{{Specifier: imap.PartSpecifierHeader, HeaderFields: items.Headers, Peek: true}}
	}
	return options
}

// Fetch calls visit for each of the messages that the server sends, and returns its
// reasons for those that it refuses. An error from visit ends the session.
func (b *Mailbox) Fetch(uids []imap.UID, items Items, visit func(*Message) error) (refused map[imap.UID]error, err error) {
	f := &fetcher{box: b, items: items, visit: visit, refused: map[imap.UID]error{}}
	for _, group := range b.session.split(uids) {
		if err := f.fetchAll(group); err != nil {
			return f.refused, err
		}
	}
	return f.refused, nil
}

// Flags returns the flags of those of the messages that are in the mailbox now.
func (b *Mailbox) Flags(uids []imap.UID) (map[imap.UID][]imap.Flag, error) {
	if err := b.refresh(); err != nil {
		return nil, err
	}
	flags := make(map[imap.UID][]imap.Flag, len(uids))
	refused, err := b.Fetch(uids, Items{Flags: true}, func(m *Message) error {
		flags[m.UID] = m.Flags
		return nil
	})
	if err == nil && len(refused) > 0 { // They must not pass for messages that are gone.
		err = refused[slices.Min(slices.Collect(maps.Keys(refused)))]
	}
	return flags, err
}

type fetcher struct {
	box     *Mailbox
	items   Items
	visit   func(*Message) error
	refused map[imap.UID]error
}

// fetchAll asks again for what an answer lacks, and narrows a refusal down to the messages that cause it.
func (f *fetcher) fetchAll(uids []imap.UID) error {
	missing, err := f.fetchOnce(uids)
	if HasCode(err, "EXPUNGEISSUED") {
		err = nil // The server has sent those that still exist.
	}
	if temporary, ok := errors.AsType[*TemporaryError](err); ok && len(missing) > 0 {
		return &TemporaryError{temporary.Err, temporary.Throttled, temporary.Pause, f.box.ID(missing[0])}
	}
	switch {
	case err != nil && (IsTemporary(err) || !isRefusal(err)):
		return err
	case len(missing) == 0:
		return nil
	case err == nil && len(missing) < len(uids):
		return f.fetchAll(missing)
	case err == nil:
		return nil
	case len(uids) == 1:
		f.refused[uids[0]] = err
		return nil
	}
	for half := range slices.Chunk(missing, (len(missing)+1)/2) {
		if err := f.fetchAll(half); err != nil {
			return err
		}
	}
	return nil
}

func (f *fetcher) fetchOnce(uids []imap.UID) (missing []imap.UID, err error) {
	if err := f.box.use(); err != nil {
		return nil, err
	}
	s := f.box.session
	s.turn.Lock()
	defer s.turn.Unlock()
	received := make(map[imap.UID]bool, len(uids))
	command := s.client.Fetch(imap.UIDSetNum(uids...), f.items.options())
	for {
		// The clock stands still during visit, which may wait for other work.
		stopClock := s.raw.expectAnswer()
		data := command.Next()
		m, complete := f.read(data)
		stopClock()
		if data == nil {
			break
		}
		if !complete {
			continue
		}
		received[m.UID] = true
		if err := f.visit(m); err != nil {
			s.Abort()
			_ = command.Close() // It fails now that the connection is gone.
			return nil, err
		}
	}
	missing = slices.DeleteFunc(slices.Clone(uids), func(uid imap.UID) bool { return received[uid] })
	return missing, s.await(command.Close)
}

// read reports whether a response has all that was asked for. One that only brings news of flags has not.
func (f *fetcher) read(data *imapclient.FetchMessageData) (m *Message, complete bool) {
	if data == nil {
		return nil, false
	}
	m = &Message{}
	var hasDate, hasSize, hasFlags, hasContent bool
	for item := data.Next(); item != nil; item = data.Next() {
		switch item := item.(type) {
		case imapclient.FetchItemDataUID:
			m.UID = item.UID
		case imapclient.FetchItemDataInternalDate:
			m.Date, hasDate = item.Time, true
		case imapclient.FetchItemDataRFC822Size:
			m.Size, hasSize = item.Size, true
		case imapclient.FetchItemDataFlags:
			m.Flags, hasFlags = readFlags(item.Flags), true
		case imapclient.FetchItemDataBodySection:
			m.Content, hasContent = readLiteral(item.Literal)
		}
	}
	lacksSomething := f.items.DateAndSize && (!hasDate || !hasSize) || f.items.Flags && !hasFlags || f.items.Content && !hasContent
	return m, !lacksSomething
}

func readLiteral(literal imap.LiteralReader) (content []byte, ok bool) {
	if literal == nil {
		return nil, false
	}
	content = make([]byte, literal.Size())
	_, err := io.ReadFull(literal, content)
	return content, err == nil
}
