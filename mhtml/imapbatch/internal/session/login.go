package session

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-sasl"
)

// xoauth2 is the mechanism of Gmail and Microsoft 365, which go-sasl lacks.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next acknowledges an error report, so that the server goes on to refuse.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

func login(client *imapclient.Client, config Config) error {
	caps := client.Caps()
	var mechanism sasl.Client
	switch {
	case caps == nil:
		return io.ErrUnexpectedEOF
	case config.Token != "" && caps.Has(imap.AuthCap(sasl.OAuthBearer)):
		mechanism = sasl.NewOAuthBearerClient(&sasl.OAuthBearerOptions{Username: config.User, Token: config.Token})
	case config.Token != "" && caps.Has(imap.AuthCap("XOAUTH2")):
		mechanism = xoauth2{config.User, config.Token}
	case config.Token != "":
		return fmt.Errorf("%w: it offers neither OAUTHBEARER nor XOAUTH2", ErrLogin)
	case caps.Has(imap.AuthCap(sasl.Plain)):
		mechanism = sasl.NewPlainClient("", config.User, config.Password)
	default:
		return loginError(client.Login(config.User, config.Password).Wait())
	}
	return loginError(client.Authenticate(mechanism))
}

// loginError tells a wrong secret from a server that is busy.
func loginError(err error) error {
	if errors.As(err, new(*sasl.OAuthBearerError)) {
		return fmt.Errorf("%w: %w", ErrLogin, err)
	}
	refusal, ok := errors.AsType[*imap.Error](err)
	if !ok || speaksOfThrottling(refusal.Text) || HasCode(err, imap.ResponseCodeUnavailable, imap.ResponseCodeInUse, imap.ResponseCodeLimit) {
		return err
	}
	return fmt.Errorf("%w: %s", ErrLogin, refusal.Text)
}

// redactedError is an error whose text holds no secret, even where the server repeated one.
type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }

func (e *redactedError) Unwrap() error { return e.cause }

func redact(err error, config Config) error {
	var secrets []string
	mechanisms := []sasl.Client{
		sasl.NewOAuthBearerClient(&sasl.OAuthBearerOptions{Username: config.User, Token: config.Token}),
		xoauth2{config.User, config.Token},
		sasl.NewPlainClient("", config.User, config.Password),
	}
	for _, mechanism := range mechanisms {
		_, sent, _ := mechanism.Start() // These mechanisms cannot fail here.
		secrets = append(secrets, base64.StdEncoding.EncodeToString(sent))
	}
	secrets = append(secrets, config.Token, escapeQuoted(config.Password), config.Password)

	text := err.Error()
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return &redactedError{text, err}
}
