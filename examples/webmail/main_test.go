package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/render"
)

func get(t *testing.T, server http.Handler, method, path string) string {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader("text=Thanks+%3C3"))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response := httptest.NewRecorder()
	server.ServeHTTP(response, request)
	if response.Code != http.StatusOK {
		t.Fatalf("%s: status %d", path, response.Code)
	}
	return response.Body.String()
}

func TestListThreadAndReply(t *testing.T) {
	folder := t.TempDir()
	first := Write(t, filepath.Join(folder, "1.eml"), "From: Ann <ann@h.example>\r\nSubject: Roses\r\nMessage-ID: <1@h.example>\r\n"+
		Multipart("related", Part("text/html", "<p>They are out.<img src=cid:a>"), Base64("image/png", PNG(2, 2), "Content-ID: <a>")))
	server, err := newServer([]string{first})
	Must(t, err)
	reply := get(t, server, http.MethodPost, "/reply/1")

	message, err := mhtml.Parse([]byte(reply), nil)
	Must(t, err)
	page, err := render.HTML(message, nil)
	Must(t, err)
	if len(page.Inline) != 1 || string(page.Inline[0].Part.Body()) != string(PNG(2, 2)) || message.Top().Header("To") != `"Ann" <ann@h.example>` {
		t.Errorf("the reply is %s", reply)
	}

	server, err = newServer([]string{first, Write(t, filepath.Join(folder, "2.eml"), reply)})
	Must(t, err)
	for path, wanted := range map[string][]string{
		"/":                        {"They are out.", "Re: Roses", "<br>Thanks &lt;3\n"},
		"/thread?id=1%40h.example": {`src="/mail/1/parts/2"`, `src="/mail/2/parts/2.2"`, "<details"},
		"/mail/2/parts/2.2":        {"PNG"},
	} {
		got := get(t, server, http.MethodGet, path) + "\n"
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q: %s", path, want, got)
			}
		}
	}
}
