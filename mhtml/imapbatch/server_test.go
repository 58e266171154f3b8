package imapbatch

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

// certificate returns the configuration for a certificate for 127.0.0.1, and a pool that trusts it.
func certificate(t *testing.T) (config string, trusted *x509.CertPool) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	Must(t, err)
	path := Write(t, filepath.Join(t.TempDir(), "server.pem"), string(slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))))
	trusted = x509.NewCertPool()
	trusted.AddCert(donor.Certificate())
	return fmt.Sprintf("ssl = yes\nssl_cert = <%s\nssl_key = <%[1]s", path), trusted
}

func TestTLS(t *testing.T) {
	config, trusted := certificate(t)
	server := NewDovecot(t, config)
	for address, implicit := range map[string]bool{server.Address: false, server.TLSAddress: true} {
		u := newUser(t, server, samples...)
		job := u.job(Copy)
		job.Source.Address, job.Source.ImplicitTLS, job.Retries = address, implicit, 3
		if _, err := Run(t.Context(), job); !errors.As(err, new(*tls.CertificateVerificationError)) {
			t.Errorf("an unknown CA: got %v", err)
		}
		job.Source.TLS = &tls.Config{RootCAs: trusted, ServerName: "other.test", MinVersion: tls.VersionTLS12}
		if _, err := Run(t.Context(), job); !errors.As(err, new(x509.HostnameError)) {
			t.Errorf("another host's certificate: got %v", err)
		}
		job.Source.TLS.ServerName = ""
		u.run(job)
		u.expectDone(Copy)
	}
}

func TestNoPlainTextBeyondLoopback(t *testing.T) {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", NewDovecot(t, "").Address)
	Must(t, err)
	defer conn.Close() //nolint:errcheck // It is a test.
	if _, _, err := secure(t.Context(), conn, &Account{Address: "mail.example.org:143"}); !errors.Is(err, errNoTLS) {
		t.Errorf("got %v", err)
	}
}

func TestLogin(t *testing.T) {
	for _, mechanism := range []string{"plain", "xoauth2", "oauthbearer"} {
		u := newUser(t, NewDovecot(t, "auth_mechanisms = plain "+mechanism+"\npassdb {\n driver = static\n args = password=token\n mechanisms = xoauth2 oauthbearer\n}"), samples[0])
		job := u.job(Copy)
		secret := &job.Source.Password
		if mechanism != "plain" {
			job.Source.Password, job.Source.Token, secret = "", "token", &job.Source.Token
		}
		if got := u.run(job); got.Changed != 1 || bytes.Contains(Read(t, u.state), []byte(*secret)) {
			t.Errorf("%s: got %+v, or the secret is in the state file", mechanism, got)
		}
		*secret, job.Retries = "wrong-one", 3
		job.Notice = func(text string) { t.Errorf("%s: a bad login was tried again: %s", mechanism, text) }
		if _, err := Run(t.Context(), job); !errors.Is(err, ErrLogin) {
			t.Errorf("%s: got %v", mechanism, err)
		}
	}
}

func TestEchoedSecretIsHidden(t *testing.T) {
	err := loginError(&imap.Error{Type: imap.StatusResponseTypeBad, Text: `bad LOGIN "a\"b" or a"b`}, `a"b`)
	if got := fmt.Sprintf("%v %#v %+v", err, Account{Password: `a"b`}, Account{Token: `a"b`}); strings.Contains(got, `"b`) {
		t.Errorf("got %s", got)
	}
}

func TestQuota(t *testing.T) {
	server := NewDovecot(t, "mail_plugins = quota\nplugin {\n quota = count\n quota_vsizes = yes\n quota_rule = *:storage=13K\n quota_grace = 0\n}")
	for _, mode := range []Mode{Copy, Replace} {
		u := newUser(t, server, samples...)
		if _, err := Run(t.Context(), u.job(mode)); !errors.Is(err, ErrQuota) {
			t.Fatalf("mode %d: got %v", mode, err)
		}
		if inbox := u.list("INBOX"); len(inbox) != len(samples) || !slices.ContainsFunc(inbox, func(m mail) bool { return m.content == samples[2].content }) {
			t.Errorf("mode %d: INBOX holds %v", mode, inbox)
		}
	}
}

func TestMessageTooLarge(t *testing.T) {
	u := newUser(t, NewDovecot(t, ""), samples...)
	// Without LITERAL+ the client waits for a go-ahead, and the refusal costs it the connection.
	for _, capabilities := range []string{"", "imap_capability = IMAP4rev1 UIDPLUS"} {
		other := newUser(t, NewDovecot(t, "mail_plugins = quota\nplugin {\n quota = count\n quota_vsizes = yes\n quota_max_mail_size = 5K\n}\n"+capabilities))
		var failure error
		job := u.job(Copy)
		job.DestAccount, job.Retries, job.Done = &other.account, 1, func(m *mailbox.Message) { failure = errors.Join(failure, m.Err) }
		if got := u.run(job); got.Failed != 1 || !errors.Is(failure, ErrTooLarge) {
			t.Errorf("%q: got %+v, %v", capabilities, got, failure)
		}
		other.expect("Out", fixed(t, samples[0], samples[1], samples[3])...)
	}
}

func TestServersThatCannotReplace(t *testing.T) {
	for _, capabilities := range []string{"IMAP4rev1 MOVE", "IMAP4rev1 UIDPLUS", "+X-GM-EXT-1"} {
		u := newUser(t, NewDovecot(t, "imap_capability = "+capabilities), samples...)
		if _, err := Run(t.Context(), u.job(Replace)); !errors.Is(err, ErrUnsafeReplace) || !strings.Contains(err.Error(), "--dest") {
			t.Errorf("%s: got %v", capabilities, err)
		}
		u.run(u.job(Copy))
		u.expectDone(Copy)
	}
}

func TestTwinsWhereAppendGivesNoUID(t *testing.T) {
	server := NewDovecot(t, "")
	u := newUser(t, server, samples[:3]...)
	u.account.Address = NewProxy(t, server.Address, byCommand(func(to io.Writer, text []byte, _ bool) bool {
		return forward(to, bytes.Replace(text, []byte("[APPENDUID"), []byte("[X"), 1))
	}))
	u.run(u.job(Copy))
	u.add("INBOX", samples[3])
	u.run(u.job(Copy))
	u.expectDone(Copy)
}
