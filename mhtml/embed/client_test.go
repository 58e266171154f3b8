package embed

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
)

// The rule is a pure function of the address, so nothing is dialled here.
func TestAddressRule(t *testing.T) {
	for addresses, want := range map[string]error{
		"127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1":    ErrPrivateAddress,
		"[::1] [::] [fe80::1] [fd00::1] [::ffff:127.0.0.1] [64:ff9b::a01:203] [2002:a01:203::]": ErrPrivateAddress,
		"93.184.215.14 [2606:2800:21f:cb07::1]":                                                 nil,
	} {
		for address := range strings.FieldsSeq(addresses) {
			network := "tcp4"
			if address[0] == '[' {
				network = "tcp6"
			}
			if got := refusePrivate(network, address+":8443", nil); !errors.Is(got, want) {
				t.Errorf("%s: got %v", address, got)
			}
		}
	}
}

// publicHost answers for one host without a connection, and leaves the others to the real transport.
type publicHost struct {
	http.Handler
	others http.RoundTripper
}

func (h publicHost) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host != "public.invalid" {
		return h.others.RoundTrip(request)
	}
	recorder := httptest.NewRecorder()
	h.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func TestRedirectToPrivateAddressIsRefused(t *testing.T) {
	spy := NewSpy(t)
	options := new(Options).withDefaults()
	redirect := publicHost{http.RedirectHandler(spy.URL, http.StatusFound), newTransport(&options)}
	f := NewFetcher(&Options{Client: &http.Client{Transport: redirect}})
	a, err := f.get(t.Context(), "http://public.invalid/a.png")
	Must(t, err)
	if !errors.Is(a.err, ErrPrivateAddress) || spy.Take() > 0 {
		t.Errorf("got %v", a.err)
	}
}

func TestAnswerWithNoLengthIsCutOff(t *testing.T) {
	f := NewFetcher(&Options{MaxFile: 100})
	defer func() { Must(t, f.Close()) }()
	content := strings.NewReader(strings.Repeat("x", 10_000))
	err := f.save(io.NopCloser(content), &answer{})
	if err == nil || content.Len() < 9000 {
		t.Errorf("got %v with %d bytes unread", err, content.Len())
	}
}
