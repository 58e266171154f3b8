package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func startView(t *testing.T, message string) (url string) {
	view := exec.CommandContext(t.Context(), "relink", "view", "-")
	view.Stdin = strings.NewReader(message)
	out, err := view.StdoutPipe()
	must(t, err)
	must(t, view.Start())
	t.Cleanup(func() { _ = view.Wait() })
	url, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(url)
}

func get(t *testing.T, url string) (status int, body string) {
	response, err := http.Get(url) //nolint:gosec,noctx // The server is the test's own.
	must(t, err)
	defer response.Body.Close() //nolint:errcheck // It is only read.
	content, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(content)
}

func sample(t testing.TB) string {
	message, err := os.ReadFile(projectRoot + "/testdata/message.eml")
	must(t, err)
	return string(message)
}

func TestViewNeedsItsPath(t *testing.T) {
	url, other := startView(t, sample(t)), startView(t, sample(t))
	origin, secret, _ := strings.Cut(strings.TrimPrefix(url, "http://127.0.0.1:"), "/")
	if len(secret) < 26 || strings.HasSuffix(other, secret) {
		t.Errorf("got %s and %s", url, other)
	}
	for _, path := range []string{"/", "/body/", "/body/parts/2"} {
		if status, _ := get(t, "http://127.0.0.1:"+origin+path); status != http.StatusNotFound {
			t.Errorf("%s: got %d", path, status)
		}
	}
	if _, file := get(t, url+"body/parts/2"); !strings.HasPrefix(file, "quarter,mm") {
		t.Errorf("the attachment is %q", file)
	}
	if status, _ := get(t, strings.TrimSuffix(url, "/")); status != http.StatusOK {
		t.Errorf("without the last slash: got %d", status)
	}
}

func TestViewInChromium(t *testing.T) {
	chromium := needProgram(t, "chromium")
	ctx, stopClock := context.WithTimeout(t.Context(), time.Minute)
	defer stopClock()
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	defer stopBrowser()
	ctx, stopTab := chromedp.NewContext(ctx)
	defer stopTab()

	var requested sync.Map
	remote := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { requested.Store(r.URL.Path, true) }))
	defer remote.Close()
	message := strings.NewReplacer("https://cdn.example.org", remote.URL, "https://t.example.org", remote.URL, "Field Notes for", "<b>Notes</b> for").Replace(sample(t))
	expect := func(want string, wantImage bool) {
		t.Helper()
		got, err := chromedp.Run(ctx, chromedp.Evaluate[string](`[document.querySelector("h1").textContent, document.querySelector("button").textContent,
			document.querySelector(".broken .url").textContent, document.querySelector(".files a").download, frames[0].document.images[0].naturalWidth].join("|")`))
		must(t, err)
		_, image := requested.Load("/river.jpg")
		if _, pixel := requested.Load("/open.gif"); got != want || image != wantImage || pixel {
			t.Errorf("got %q; requested the image: %v, the tracking pixel: %v", got, image, pixel)
		}
	}
	must(t, chromedp.Do(ctx, chromedp.Navigate(startView(t, message))))
	expect("<b>Notes</b> for January|Load remote images|cid:map@example.org|rainfall.csv|480", false)
	_, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS("button")))
	must(t, err)
	expect("<b>Notes</b> for January|Block remote images|cid:map@example.org|rainfall.csv|480", true)
}
