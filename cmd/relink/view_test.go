package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/relink/relink/internal/testenv"
)

// startView serves a message from standard input, and returns its address.
func startView(t *testing.T, message string, flags ...string) string {
	view := exec.CommandContext(t.Context(), "relink", append([]string{"view", "-"}, flags...)...)
	view.Stdin = strings.NewReader(message)
	out, err := view.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, view.Start())
	t.Cleanup(func() { _ = view.Wait() })
	url, err := bufio.NewReader(out).ReadString('\n')
	testenv.Must(t, err)
	return strings.TrimSpace(url)
}

func get(t *testing.T, url string) (status int, body string) {
	response, err := http.Get(url) //nolint:gosec,noctx // The server is the test's own.
	testenv.Must(t, err)
	defer response.Body.Close() //nolint:errcheck // It is only read.
	content, err := io.ReadAll(response.Body)
	testenv.Must(t, err)
	return response.StatusCode, string(content)
}

func sample(t testing.TB) string { return string(testenv.Sample(t, "message.eml")) }

func TestViewNeedsItsPath(t *testing.T) {
	url := startView(t, sample(t))
	other := startView(t, sample(t))
	port, secret, _ := strings.Cut(strings.TrimPrefix(url, "http://127.0.0.1:"), "/")
	if len(secret) < 26 || strings.HasSuffix(other, secret) {
		t.Errorf("got %s and %s", url, other)
	}
	for _, path := range []string{"/", "/index.html", "/search/catalog.js"} {
		if status, _ := get(t, "http://127.0.0.1:"+port+path); status != http.StatusNotFound {
			t.Errorf("%s: got %d", path, status)
		}
	}
	if _, page := get(t, strings.TrimSuffix(url, "/")); !strings.Contains(page, "the wettest of the year") {
		t.Errorf("without the last slash: got %.200q", page)
	}
}

func TestViewListsAMailbox(t *testing.T) {
	mbox := string(testenv.Sample(t, "archive.mbox"))
	_, page := get(t, startView(t, mbox))
	if rows := strings.Count(page, `class="what"`); rows != strings.Count("\n"+mbox, "\nFrom ") {
		t.Errorf("got %d rows", rows)
	}
}

func TestViewLoadsRemotePicturesOnlyOnRequest(t *testing.T) {
	browser := testenv.NewBrowser(t)
	var requested sync.Map
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requested.Store(r.URL.Path, true)
		_, _ = w.Write(testenv.PNG(33, 5))
	}))
	defer remote.Close()
	message := strings.NewReplacer("https://cdn.example.org", remote.URL, "https://t.example.org", remote.URL).Replace(sample(t))
	expect := func(label string, wantPicture bool) {
		t.Helper()
		_, picture := requested.LoadAndDelete("/river.jpg")
		_, pixel := requested.Load("/open.gif")
		shown := browser.Eval(`document.querySelector("[alt^='The river']").naturalWidth`) == "33"
		if picture != wantPicture || shown != wantPicture || pixel {
			t.Errorf("%s: the picture was requested: %v, and shown: %v; the tracking pixel was requested: %v", label, picture, shown, pixel)
		}
		browser.Expect(label, map[string]string{
			`document.images[0].naturalWidth`:                   "480",
			`document.querySelector(".files a").download`:       "rainfall.csv",
			`document.querySelector(".links code").textContent`: "cid:map@example.org",
		})
	}
	browser.Open(startView(t, message))
	expect("at first", false)
	browser.Open(browser.Eval(`document.querySelector("p.notice a").href`))
	expect("on request", true)
	browser.Open(startView(t, message, "--embed", "--embed-private"))
	expect("embedded", true)
}
