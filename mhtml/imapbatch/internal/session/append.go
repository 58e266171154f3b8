package session

import (
	"errors"
	"fmt"

	"github.com/emersion/go-imap/v2"
)

// ErrNotSent is the result of a message that was held back, and so is not on the server.
var ErrNotSent = errors.New("it was not sent")

// Appended is the result of appending a message.
type Appended struct {
	UID imap.UID // 0 if the server did not say
	Err error
}

// CheckSize returns an error for a message that the server has said it will not take (RFC 7889).
func (s *Session) CheckSize(size int) error {
	if limit := s.capNumber("APPENDLIMIT"); limit > 0 && size > limit {
		return fmt.Errorf("%w, which takes %d bytes", ErrTooLarge, limit)
	}
	return nil
}

// AppendLimit returns how many of some messages one call of [Session.AppendAll] can take.
func (s *Session) AppendLimit(wanted int) int {
	if !s.Has(imap.CapMultiAppend) {
		return 1
	}
	for _, name := range []string{"MESSAGELIMIT", "SAVELIMIT"} {
		if limit := s.capNumber(name); limit > 0 {
			wanted = min(wanted, limit)
		}
	}
	return wanted
}

// AppendAll adds messages in one command, which stores all or none (RFC 3502). Once the
// server has the messages, proceed decides whether they are stored. If not, the error is [ErrNotSent].
// There is a UID for each message, which is 0 if the server did not say.
func (s *Session) AppendAll(mailbox string, messages []*Message, proceed func() bool) ([]imap.UID, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	command := s.beginAppend(mailbox)
	for _, m := range messages {
		command.add(m)
	}
	command.flush()
	cancelled := !proceed()
	if cancelled {
		command.add(&Message{}) // An empty message cancels the command.
	}
	command.end()
	uids, err := command.wait(len(messages))
	if cancelled && err != nil && !IsUnanswered(err) {
		return nil, ErrNotSent
	}
	return uids, err
}

// AppendEach adds messages with a command for each, of which up to window await their
// answers at a time. After a failure that would hit every message, the rest are [ErrNotSent].
func (s *Session) AppendEach(mailbox string, messages []*Message, window int) []Appended {
	s.turn.Lock()
	defer s.turn.Unlock()
	if !s.Has(imap.CapLiteralPlus) && !s.Has(imap.CapLiteralMinus) {
		// Each command must wait for a go-ahead. Behind the answer to the one before,
		// Courier's is held back until that is acknowledged, which takes TCP 40 ms.
		window = 1
	}
	results := make([]Appended, len(messages))
	var commands []*appendCommand
	stopped := false
	for i := range messages {
		for !stopped && len(commands) < min(i+window, len(messages)) {
			command := s.beginAppend(mailbox)
			command.add(messages[len(commands)])
			command.end()
			commands = append(commands, command)
		}
		if i >= len(commands) {
			results[i].Err = ErrNotSent
			continue
		}
		uids, err := commands[i].wait(1)
		if err != nil {
			results[i].Err = err
			stopped = stopped || HitsEveryMessage(err)
			continue
		}
		results[i].UID = uids[0]
	}
	return results
}

// HitsEveryMessage reports whether an APPEND failed for a reason that is not in its messages.
func HitsEveryMessage(err error) bool {
	return IsTemporary(err) || errors.Is(err, ErrQuota) || HasCode(err, imap.ResponseCodeNoPerm, imap.ResponseCodeTryCreate)
}
