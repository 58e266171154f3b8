package imapbatch

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
)

// certificate returns the configuration for a certificate for 127.0.0.1, and a pool that trusts it.
func certificate(t *testing.T) (config string, trusted *x509.CertPool) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	Must(t, err)
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	path := Write(t, filepath.Join(t.TempDir(), "server.pem"), string(certificatePEM)+string(keyPEM))
	trusted = x509.NewCertPool()
	trusted.AddCert(donor.Certificate())
	return fmt.Sprintf("ssl = yes\nssl_cert = <%s\nssl_key = <%[1]s", path), trusted
}

func TestTLS(t *testing.T) {
	t.Parallel()
	config, trusted := certificate(t)
	server := NewDovecot(t, config)
	for address, implicit := range map[string]bool{server.Address: false, server.TLSAddress: true} {
		u := newUser(t, server, samples...)
		job := u.job(Copy)
		job.Source.Address = address
		job.Source.ImplicitTLS = implicit
		job.Retries = 3
		if got := u.try(job); !errors.As(got.err, new(*tls.CertificateVerificationError)) || got.text != "" {
			t.Errorf("an unknown CA: got %+v", got)
		}
		job.Source.TLS = &tls.Config{RootCAs: trusted, ServerName: "other.test", MinVersion: tls.VersionTLS12}
		if err := u.try(job).err; !errors.As(err, new(x509.HostnameError)) {
			t.Errorf("another host's certificate: got %v", err)
		}
		job.Source.TLS.ServerName = ""
		u.run(job)
		u.expectDone(Copy)
	}
}

func dovecotWith(t *testing.T, mechanism string) *IMAPServer {
	return NewDovecot(t, "auth_mechanisms = plain "+mechanism+`
passdb {
  driver = static
  args = password=token
  mechanisms = xoauth2 oauthbearer
}`)
}

func TestLogin(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"plain", "xoauth2", "oauthbearer"} {
		u := newUser(t, dovecotWith(t, mechanism), samples[0])
		job := u.job(Copy)
		secret := &job.Source.Password
		if mechanism != "plain" {
			job.Source.Password = ""
			job.Source.Token = "token"
			secret = &job.Source.Token
		}
		if got := u.run(job); got.Changed != 1 || bytes.Contains(Read(t, u.state), []byte(*secret)) {
			t.Errorf("%s: got %+v, or the secret is in the state file", mechanism, got)
		}
		*secret = "wrong-one"
		job.Retries = 3
		if got := u.try(job); !errors.Is(got.err, ErrLogin) || got.text != "" {
			t.Errorf("%s: got %+v, want a refusal that is not tried again", mechanism, got)
		}
	}
}

// The first token expires at the first APPEND. The relay stands in for the server that would know.
func TestExpiredToken(t *testing.T) {
	t.Parallel()
	first := base64.StdEncoding.EncodeToString([]byte("user=expiry\x01auth=Bearer token\x01\x01"))
	for _, answer := range []string{"* BYE Session invalidated - AccessTokenExpired\r\n" + hangUp, "TAG NO [EXPIRED] Log in again\r\n"} {
		u := logIn(t, dovecotWith(t, "xoauth2"), "expiry")
		u.add("INBOX", samples...)
		expired := false
		u.through(answering(func(command string) string {
			switch {
			case isCommand(command, "APPEND") && !expired:
				expired = true
				return answer
			case isCommand(command, first) && expired:
				return "TAG NO AUTHENTICATE failed.\r\n"
			}
			return ""
		}))
		tokens := []string{"token", "token\x01renewed=1"}
		job := u.job(Copy)
		job.Retries = 2
		job.Source.NewToken = func(context.Context) (string, error) {
			if len(tokens) == 0 {
				return "", errors.New("asked too often")
			}
			token := tokens[0]
			tokens = tokens[1:]
			return token, nil
		}
		u.run(job)
		u.expectDone(Copy)
		if len(tokens) > 0 {
			t.Error("the token was not renewed")
		}
	}
}

func TestEchoedSecretIsHidden(t *testing.T) {
	t.Parallel()
	server := NewDovecot(t, "")
	for _, status := range []string{"TAG BAD", "TAG NO [UNAVAILABLE]", "* BYE"} {
		u := newUser(t, server)
		sent := ""
		u.through(answering(func(command string) string {
			if !isCommand(command, "AUTHENTICATE") {
				return ""
			}
			sent = strings.Fields(command)[3]
			return status + " not " + sent + " or " + Password + "\r\n" + hangUp
		}))
		job := u.job(Report)
		got := fmt.Sprintf("%v %#v %+v", u.try(job).err, job.Source, job.Source)
		if strings.Contains(got, Password) || strings.Contains(got, sent) || !strings.Contains(got, "not *** or ***") {
			t.Errorf("got %s", got)
		}
	}
}
