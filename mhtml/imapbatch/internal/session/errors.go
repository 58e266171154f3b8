package session

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
)

// Errors that a session's errors can wrap.
var (
	ErrLogin    = errors.New("the server refused the login")
	ErrQuota    = errors.New("the account's quota is full")
	ErrTooLarge = errors.New("the message is too large for the server")
)

var errLostConnection = errors.New("the connection was lost")

// maxPause bounds the pause that a server can ask for.
const maxPause = 15 * time.Minute

// TemporaryError is a failure that a pause and a new connection may cure.
type TemporaryError struct {
	Err error
	// Throttled says that the server wants fewer commands, and Pause how long it asked for, if it did.
	Throttled bool
	Pause     time.Duration
	// Fetching is the message that a fetch was waiting for. Its UID is 0 if there was none.
	Fetching MessageID
}

func (e *TemporaryError) Error() string { return e.Err.Error() }

func (e *TemporaryError) Unwrap() error { return e.Err }

// IsTemporary reports whether an error wraps a [TemporaryError].
func IsTemporary(err error) bool { return errors.As(err, new(*TemporaryError)) }

// IsUnanswered reports whether a command that failed so may have taken effect all the same.
func IsUnanswered(err error) bool { return IsTemporary(err) && !isRefusal(err) }

// HasCode reports whether an error is a refusal with one of some response codes.
func HasCode(err error, codes ...imap.ResponseCode) bool {
	refusal, ok := errors.AsType[*imap.Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

func isRefusal(err error) bool { return errors.As(err, new(*imap.Error)) }

func isLostConnection(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed)
}

// classify marks an error as temporary, unless trying again would end the same way.
func classify(err error) error {
	if err == nil || IsTemporary(err) || isLasting(err) {
		return err
	}
	if refusal, ok := errors.AsType[*imap.Error](err); ok {
		return classifyRefusal(refusal)
	}
	return &TemporaryError{Err: err}
}

func isLasting(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.IsNotFound
	}
	return errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(tls.RecordHeaderError)) ||
		errors.Is(err, ErrLogin) || errors.Is(err, errNoTLS)
}

// classifyRefusal also reads the text, as many servers give no response code (RFC 5530).
func classifyRefusal(refusal *imap.Error) error {
	text := refusal.Text
	switch {
	case refusal.Code == imap.ResponseCodeOverQuota:
		return fmt.Errorf("%w: %s", ErrQuota, text)
	case refusal.Code == imap.ResponseCodeTooBig:
		return fmt.Errorf("%w: %s", ErrTooLarge, text)
	case speaksOfThrottling(text) || refusal.Code == "THROTTLED":
		return &TemporaryError{Err: refusal, Throttled: true, Pause: suggestedPause(text)}
	case refusal.Code == imap.ResponseCodeLimit:
		return classifyLimit(refusal)
	case refusal.Type == imap.StatusResponseTypeBye, HasCode(refusal, imap.ResponseCodeUnavailable, imap.ResponseCodeInUse):
		return &TemporaryError{Err: refusal}
	case HasCode(refusal, imap.ResponseCodeExpired, imap.ResponseCodeAuthenticationFailed),
		mentions(text, "tokenexpired", "token expired", "token has expired"):
		return &TemporaryError{Err: refusal} // The next login asks for a new token.
	case refusal.Code == "" || refusal.Code == imap.ResponseCodeAlert:
		if mentions(text, "over quota", "overquota", "quota exceeded", "quotaexceeded", "mail quota", "storage quota", "mailbox is full", "mailbox full") {
			return fmt.Errorf("%w: %s", ErrQuota, text)
		}
	}
	return refusal
}

// classifyLimit tells a limit on one message or name from one on the rate of commands.
func classifyLimit(refusal *imap.Error) error {
	switch {
	case mentions(refusal.Text, "size", "large", "too big"):
		return fmt.Errorf("%w: %s", ErrTooLarge, refusal.Text)
	case mentions(refusal.Text, "keyword", "flag", "too long"):
		return refusal
	}
	return &TemporaryError{Err: refusal, Throttled: true}
}

// byeError is the failure of a command that the server answered by closing the connection.
func byeError(text string) error {
	return &TemporaryError{
		Err:       fmt.Errorf("the server closed the connection: %s", text),
		Throttled: speaksOfThrottling(text) || mentions(text, "[limit]"),
		Pause:     suggestedPause(text),
	}
}

func speaksOfThrottling(text string) bool {
	return mentions(text, "throttl", "backoff time", "rate limit", "bandwidth limit", "authenticated but not connected")
}

// suggestedPause reads Exchange's "Suggested Backoff Time: 2000 milliseconds".
func suggestedPause(text string) time.Duration {
	_, rest, _ := strings.Cut(strings.ToLower(text), "backoff time:")
	var milliseconds int64
	_, _ = fmt.Sscan(rest, &milliseconds) // Without a number there is no suggestion.
	return time.Duration(min(max(milliseconds, 0), maxPause.Milliseconds())) * time.Millisecond
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
