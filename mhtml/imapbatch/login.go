package imapbatch

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-sasl"
)

// xoauth2 is the mechanism of Gmail and Microsoft 365, which go-sasl lacks.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next acknowledges an error report, so that the server goes on to refuse.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

func (s *session) login(a *Account) error {
	caps := s.Caps()
	var mechanism sasl.Client
	switch {
	case caps == nil:
		return errors.New("the server closed the connection before the login")
	case a.Token != "" && caps.Has(imap.AuthCap(sasl.OAuthBearer)):
		mechanism = sasl.NewOAuthBearerClient(&sasl.OAuthBearerOptions{Username: a.User, Token: a.Token})
	case a.Token != "" && caps.Has(imap.AuthCap("XOAUTH2")):
		mechanism = xoauth2{a.User, a.Token}
	case a.Token != "":
		return fmt.Errorf("%w: it offers neither OAUTHBEARER nor XOAUTH2", ErrLogin)
	case caps.Has(imap.AuthCap(sasl.Plain)):
		mechanism = sasl.NewPlainClient("", a.User, a.Password)
	default:
		return loginError(s.Login(a.User, a.Password).Wait(), a.Password)
	}
	_, sent, _ := mechanism.Start() // These mechanisms cannot fail here.
	return loginError(s.Authenticate(mechanism), base64.StdEncoding.EncodeToString(sent), a.Token, a.Password)
}

// loginError keeps out of the error any secret that the server repeats.
func loginError(err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	refusal, isRefusal := errors.AsType[*imap.Error](err)
	if isRefusal {
		text = refusal.Text
	}
	for _, secret := range secrets {
		if quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(secret); secret != "" {
			text = strings.ReplaceAll(strings.ReplaceAll(text, quoted, "***"), secret, "***")
		}
	}
	if _, badToken := errors.AsType[*sasl.OAuthBearerError](err); badToken || isRefusal && refusal.Code != imap.ResponseCodeUnavailable {
		return fmt.Errorf("%w: %s", ErrLogin, text)
	}
	return errors.New(text)
}
