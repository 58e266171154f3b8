package testenv

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// Browser is a tab of a headless Chromium that can reach only this machine.
type Browser struct {
	tb  testing.TB
	ctx context.Context
}

// NewBrowser starts Chromium for the length of a test.
func NewBrowser(tb testing.TB) *Browser {
	tb.Helper()
	options := slices.Clone(chromedp.DefaultExecAllocatorOptions[:])
	options = append(options,
		chromedp.ExecPath(Program(tb, "chromium", "chromium-browser", "google-chrome")),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-component-update", true),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopClock := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	tb.Cleanup(func() {
		stopTab()
		stopBrowser()
		stopClock()
	})
	return &Browser{tb, ctx}
}

// Open loads a URL, and leaves time for what a page does after loading.
func (b *Browser) Open(url string) {
	b.tb.Helper()
	Must(b.tb, chromedp.Do(b.ctx, chromedp.Navigate(url), chromedp.Sleep(250*time.Millisecond)))
}

// Eval returns the value of a JavaScript expression as text.
func (b *Browser) Eval(expression string) string {
	b.tb.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	Must(b.tb, err)
	return value
}

// IgnorePolicy makes the pages that are opened from now on behave as if they had no content security policy.
func (b *Browser) IgnorePolicy() {
	b.tb.Helper()
	_, err := chromedp.Call(b.ctx, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true})
	Must(b.tb, err)
}

// EmulateMedia lays pages out for a medium such as "print" or "screen".
func (b *Browser) EmulateMedia(medium string) {
	b.tb.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: medium})
	Must(b.tb, err)
}

// Press types keys, such as "\t" and "\r".
func (b *Browser) Press(keys string) {
	b.tb.Helper()
	Must(b.tb, chromedp.Do(b.ctx, chromedp.KeyEvent(keys)))
}

// Expect checks the values of JavaScript expressions.
func (b *Browser) Expect(label string, want map[string]string) {
	b.tb.Helper()
	for expression, value := range want {
		got := b.Eval(expression)
		if got != value {
			b.tb.Errorf("%s: %s is %.200q, want %q", label, expression, got, value)
		}
	}
}

// Spy is a web server that stands for the network, and counts the connections to it.
type Spy struct {
	URL         string
	connections atomic.Int64
}

// NewSpy starts a Spy on loopback.
func NewSpy(tb testing.TB) *Spy {
	spy := &Spy{}
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.SetKeepAlivesEnabled(false)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			spy.connections.Add(1)
		}
	}
	server.Start()
	tb.Cleanup(server.Close)
	spy.URL = server.URL
	return spy
}

// Take returns the number of connections since it was last called.
func (s *Spy) Take() int64 { return s.connections.Swap(0) }
