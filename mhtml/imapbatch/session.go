package imapbatch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// rangesPerCommand keeps a command's line short, however scattered the UIDs.
const rangesPerCommand = 300

// session is one logged-in connection.
type session struct {
	*imapclient.Client
	watched *watchedConn
	conn    *eagerConn
}

// connectionError is a failure that a new connection may cure.
type connectionError struct{ error }

func (e connectionError) Unwrap() error { return e.error }

// classify marks an error from a session as worth a retry, unless the server meant it.
func classify(err error) error {
	refusal, isRefusal := errors.AsType[*imap.Error](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	switch {
	case err == nil || badCertificate || notTLS || isLookup && lookup.IsNotFound || errors.Is(err, ErrLogin) || errors.Is(err, errNoTLS):
		return err
	case !isRefusal || refusal.Type == imap.StatusResponseTypeBye || refusal.Code == imap.ResponseCodeUnavailable || refusal.Code == imap.ResponseCodeInUse:
		return connectionError{err}
	case refusal.Code == imap.ResponseCodeOverQuota:
		return fmt.Errorf("%w: %s", ErrQuota, refusal.Text)
	}
	return err
}

func connect(ctx context.Context, account *Account, timeout time.Duration) (*session, error) {
	s, err := dial(ctx, account, timeout)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", account, classify(err))
	}
	return s, nil
}

func dial(ctx context.Context, account *Account, timeout time.Duration) (*session, error) {
	raw, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", account.Address)
	if err != nil {
		return nil, err
	}
	s := &session{watched: &watchedConn{Conn: raw, timeout: timeout}}
	defer context.AfterFunc(ctx, s.abort)()
	defer s.watched.expect()()
	conn, responses, err := secure(ctx, s.watched, account)
	if err == nil {
		s.conn = newEagerConn(conn, responses)
		s.Client = imapclient.New(s.conn, nil)
		if err = s.login(account); err == nil && s.Caps() == nil {
			err = io.ErrUnexpectedEOF
		}
	}
	if err != nil {
		s.abort()
		return nil, s.watched.explain(err)
	}
	return s, nil
}

// abort drops the connection, which fails whatever waits on it.
func (s *session) abort() { _ = s.watched.Close() }

// end says goodbye, and waits only briefly for the answer.
func (s *session) end() {
	if s != nil {
		defer time.AfterFunc(time.Second, s.abort).Stop()
		_ = s.Logout().Wait() // Everything that mattered was confirmed before.
		_ = s.Close()
	}
}

// wait is a command's Wait under the timeout.
func wait[T any](s *session, result func() (T, error)) (T, error) {
	defer s.watched.expect()()
	value, err := result()
	return value, classify(s.watched.explain(err))
}

func (s *session) wait(result func() error) error {
	_, err := wait(s, func() (struct{}, error) { return struct{}{}, result() })
	return err
}

func (s *session) open(name string, readOnly bool) (*imap.SelectData, error) {
	data, err := wait(s, s.Select(name, &imap.SelectOptions{ReadOnly: readOnly}).Wait)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", name, err)
	}
	return data, nil
}

// ensure creates a mailbox unless it exists.
func (s *session) ensure(name string) error {
	exists := func() error {
		_, err := wait(s, s.Status(name, &imap.StatusOptions{UIDValidity: true}).Wait)
		return err
	}
	if err := exists(); err == nil || errors.As(err, new(connectionError)) {
		return err
	}
	if err := s.wait(s.Create(name, nil).Wait); err != nil {
		if exists() != nil { // Another shard may have been quicker.
			return fmt.Errorf("create %s: %w", name, err)
		}
	}
	_ = s.wait(s.Subscribe(name).Wait) // It only helps mail programs to show the mailbox.
	return nil
}

// refresh learns what other sessions have added to the selected mailbox or taken from it.
func (s *session) refresh() error { return s.wait(s.Noop().Wait) }

// search returns, in order, the UIDs that match in the mailbox as it is now.
func (s *session) search(criteria *imap.SearchCriteria) ([]imap.UID, error) {
	if err := s.refresh(); err != nil {
		return nil, err
	}
	found, err := wait(s, s.UIDSearch(criteria, nil).Wait)
	if err != nil {
		return nil, err
	}
	uids := found.AllUIDs()
	slices.Sort(uids)
	return uids, nil
}

var wholeBody = []*imap.FetchItemBodySection{{Peek: true}}

// fetch calls visit for each of the messages that still exists. An error from visit ends the session.
func (s *session) fetch(uids []imap.UID, items imap.FetchOptions, visit func(*imapclient.FetchMessageBuffer) error) error {
	items.UID = true
	for _, set := range uidSets(uids) {
		command := s.Fetch(set, &items)
		for {
			message, err := wait(s, func() (*imapclient.FetchMessageBuffer, error) {
				if next := command.Next(); next != nil {
					return next.Collect()
				}
				return nil, nil
			})
			if err == nil && message == nil {
				break
			}
			if err == nil {
				err = visit(message)
			}
			if err != nil {
				s.abort()
				_ = command.Close() // It fails now that the connection is gone.
				return err
			}
		}
		// A server may say NO where some of the messages were expunged, and still send the others.
		if err := s.wait(command.Close); err != nil && !isCode(err, "EXPUNGEISSUED") {
			return err
		}
	}
	return nil
}

// list is fetch for a visit that cannot fail.
func (s *session) list(uids []imap.UID, items imap.FetchOptions, visit func(*imapclient.FetchMessageBuffer)) error {
	return s.fetch(uids, items, func(m *imapclient.FetchMessageBuffer) error {
		visit(m)
		return nil
	})
}

// uidSets splits rising UIDs into sets that each fit a command's line.
func uidSets(uids []imap.UID) (sets []imap.UIDSet) {
	for _, uid := range uids {
		if len(sets) == 0 || len(sets[len(sets)-1]) >= rangesPerCommand {
			sets = append(sets, nil)
		}
		sets[len(sets)-1].AddNum(uid)
	}
	return sets
}

func isCode(err error, codes ...imap.ResponseCode) bool {
	refusal, ok := errors.AsType[*imap.Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

func bodyOf(message *imapclient.FetchMessageBuffer) []byte {
	if len(message.BodySection) == 0 {
		return nil
	}
	return message.BodySection[0].Bytes
}

// startAppend sends a message. Any failure shows in the command's Wait.
func (s *session) startAppend(name string, content []byte, options *imap.AppendOptions) *imapclient.AppendCommand {
	defer s.watched.expect()()
	s.conn.eager.Store(s.Caps().Has(imap.CapLiteralPlus))
	command := s.Append(name, int64(len(content)), options)
	s.conn.eager.Store(false)
	_, _ = command.Write(content)
	_ = command.Close()
	return command
}

// remove expunges the given messages and no others (RFC 4315 section 2.1).
func (s *session) remove(uids []imap.UID) error {
	if len(uids) == 0 || !s.Caps().Has(imap.CapUIDPlus) {
		return nil
	}
	set := imap.UIDSetNum(uids...)
	mark := &imap.StoreFlags{Op: imap.StoreFlagsAdd, Silent: true, Flags: []imap.Flag{imap.FlagDeleted}}
	if err := s.wait(s.Store(set, mark, nil).Close); err != nil {
		return err
	}
	return s.wait(s.UIDExpunge(set).Close)
}

// storable returns flags without \Recent, which only a server may set, in a fixed order.
func storable(flags []imap.Flag) []imap.Flag {
	flags = slices.DeleteFunc(slices.Clone(flags), func(f imap.Flag) bool { return strings.EqualFold(string(f), `\Recent`) })
	slices.Sort(flags)
	return flags
}
