package imapbatch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strings"
)

// Account says how to reach and log in to a server.
type Account struct {
	Address string // host:port
	User    string
	// ImplicitTLS starts with TLS. Otherwise STARTTLS is required, unless the
	// host is loopback and does not offer it.
	ImplicitTLS bool
	// TLS, if set, can name a private CA.
	TLS *tls.Config

	// Password is used unless there is an OAuth Token.
	Password, Token string
	// NewToken, if set, is asked for the OAuth token at the start, and again whenever the server refuses the last one.
	NewToken func(context.Context) (string, error)
}

// ParseURL reads imaps://user@host/Mailbox or imap://user@host/Mailbox. The
// mailbox may be empty, or a pattern. No error repeats the URL.
func ParseURL(rawURL string) (account Account, mailbox string, err error) {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	authority, mailbox, _ := strings.Cut(rest, "/")
	u, err := url.Parse(scheme + "://" + authority)
	if err != nil || u.Scheme != "imap" && u.Scheme != "imaps" || u.Hostname() == "" || u.User.Username() == "" {
		return Account{}, "", errors.New("the URL is not of the form imaps://user@host/Mailbox")
	}
	if _, has := u.User.Password(); has {
		return Account{}, "", errors.New("the URL holds a password, which other users of this machine could see")
	}
	account = Account{User: u.User.Username(), ImplicitTLS: u.Scheme == "imaps"}
	port := "143"
	if account.ImplicitTLS {
		port = "993"
	}
	account.Address = net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
	decoded, err := url.PathUnescape(mailbox)
	if err == nil { // Otherwise its "%" is a wildcard.
		mailbox = decoded
	}
	return account, strings.TrimSuffix(mailbox, "/"), nil
}

// String returns user@host:port.
func (a Account) String() string { return a.User + "@" + a.Address }

// GoString keeps the secrets out of %#v.
func (a Account) GoString() string { return a.String() }
