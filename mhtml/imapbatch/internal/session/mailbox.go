package session

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/emersion/go-imap/v2"
)

// Mailbox is a mailbox that a session has opened. Each method selects it again if
// another has been selected since. One goroutine at a time may use a session's mailboxes.
type Mailbox struct {
	Name        string
	UIDValidity uint32
	UIDNext     imap.UID // when it was last selected
	ReadOnly    bool

	session        *Session
	knownFlags     []imap.Flag
	permanentFlags []imap.Flag
}

// MessageID names a message from one session to the next.
type MessageID struct {
	Mailbox     string
	UIDValidity uint32
	UID         imap.UID
}

// ID returns the MessageID for one of the mailbox's UIDs.
func (b *Mailbox) ID(uid imap.UID) MessageID { return MessageID{b.Name, b.UIDValidity, uid} }

// ErrRenumbered says that a mailbox's UIDs have lost their meaning.
var ErrRenumbered error = &TemporaryError{Err: errors.New("UIDVALIDITY changed during the run")}

// Examine opens a mailbox for reading, so that nothing in it can change.
func (s *Session) Examine(name string) (*Mailbox, error) {
	box := &Mailbox{Name: name, ReadOnly: true, session: s}
	return box, box.use()
}

// Select opens a mailbox for changes.
func (s *Session) Select(name string) (*Mailbox, error) {
	box := &Mailbox{Name: name, session: s}
	return box, box.use()
}

// use makes this the session's selected mailbox.
func (b *Mailbox) use() error {
	s := b.session
	if s.selected == b {
		return nil
	}
	s.selected = nil
	options := &imap.SelectOptions{ReadOnly: b.ReadOnly}
	data, err := ask(s, func() (*imap.SelectData, error) { return s.client.Select(b.Name, options).Wait() })
	if err != nil {
		return fmt.Errorf("open %s: %w", b.Name, err)
	}
	if b.UIDValidity != 0 && b.UIDValidity != data.UIDValidity {
		return ErrRenumbered
	}
	b.UIDValidity = data.UIDValidity
	b.UIDNext = data.UIDNext
	b.ReadOnly = b.ReadOnly || data.ReadOnly
	b.knownFlags = readFlags(data.Flags)
	b.permanentFlags = readFlags(data.PermanentFlags)
	s.selected = b
	return nil
}

// CanStore reports whether the mailbox keeps a flag. One outside the standard is sent only to a mailbox that lists it.
func (b *Mailbox) CanStore(flag imap.Flag) bool {
	if !IsStandardFlag(flag) && !hasFlag(b.knownFlags, flag) {
		return false
	}
	return len(b.permanentFlags) == 0 || hasFlag(b.permanentFlags, imap.FlagWildcard) || hasFlag(b.permanentFlags, flag)
}

// rangesPerCommand keeps a command's line short, however scattered the UIDs.
const rangesPerCommand = 300

// split sorts UIDs into groups that one command each can cover.
func (s *Session) split(uids []imap.UID) (groups [][]imap.UID) {
	uids = slices.Compact(slices.Sorted(slices.Values(uids)))
	start, ranges := 0, 0
	for i, uid := range uids {
		if i == start || uid != uids[i-1]+1 {
			ranges++
		}
		if ranges == rangesPerCommand || i+1-start == s.messageLimit || i+1 == len(uids) {
			groups = append(groups, uids[start:i+1])
			start, ranges = i+1, 0
		}
	}
	return groups
}

// forEachSet runs a command on some of the mailbox's messages, as often as it takes to cover them.
func (b *Mailbox) forEachSet(uids []imap.UID, command func(imap.UIDSet) error) error {
	for _, group := range b.session.split(uids) {
		if err := b.use(); err != nil {
			return err
		}
		if err := b.session.do(func() error { return command(imap.UIDSetNum(group...)) }); err != nil {
			return err
		}
	}
	return nil
}

// Move moves messages to another mailbox. The server must have MOVE: in its place go-imap would expunge other clients' deleted mail.
func (b *Mailbox) Move(uids []imap.UID, to string) error {
	if !b.session.Has(imap.CapMove) {
		return errors.New("the server lacks MOVE")
	}
	return b.forEachSet(uids, func(set imap.UIDSet) error {
		_, err := b.session.client.Move(set, to).Wait()
		return err
	})
}

// Remove expunges the given messages and no others (RFC 4315 section 2.1). Without UIDPLUS they stay.
func (b *Mailbox) Remove(uids []imap.UID) error {
	if !b.session.Has(imap.CapUIDPlus) {
		return nil
	}
	if err := b.store(uids, imap.StoreFlagsAdd, imap.FlagDeleted); err != nil {
		return err
	}
	return b.forEachSet(uids, func(set imap.UIDSet) error { return b.session.client.UIDExpunge(set).Close() })
}

func (b *Mailbox) store(uids []imap.UID, op imap.StoreFlagsOp, flag imap.Flag) error {
	change := &imap.StoreFlags{Op: op, Silent: true, Flags: []imap.Flag{flag}}
	return b.forEachSet(uids, func(set imap.UIDSet) error { return b.session.client.Store(set, change, nil).Close() })
}

// ChangeFlags turns the flags that messages have into those that they should have, with two commands at most for each flag.
func (b *Mailbox) ChangeFlags(current, wanted map[imap.UID][]imap.Flag) error {
	additions := map[imap.Flag][]imap.UID{}
	removals := map[imap.Flag][]imap.UID{}
	for uid, flags := range wanted {
		for _, flag := range flags {
			if !hasFlag(current[uid], flag) {
				additions[flag] = append(additions[flag], uid)
			}
		}
		for _, flag := range current[uid] {
			if !hasFlag(flags, flag) {
				removals[flag] = append(removals[flag], uid)
			}
		}
	}
	if err := b.storeEach(additions, imap.StoreFlagsAdd); err != nil {
		return err
	}
	return b.storeEach(removals, imap.StoreFlagsDel)
}

func (b *Mailbox) storeEach(changes map[imap.Flag][]imap.UID, op imap.StoreFlagsOp) error {
	for _, flag := range slices.Sorted(maps.Keys(changes)) {
		if !IsStandardFlag(flag) || !b.CanStore(flag) {
			continue
		}
		if err := b.store(changes[flag], op, flag); err != nil {
			return err
		}
	}
	return nil
}
