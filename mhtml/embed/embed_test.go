package embed_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-message"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/embed"
)

// server is a web site on loopback that counts its requests.
type server struct {
	URL string

	lock     sync.Mutex
	requests map[string]int
	leaks    []string // headers that say something about the reader
}

func newServer(tb testing.TB) *server {
	s := &server{requests: map[string]int{}}
	site := httptest.NewServer(s)
	tb.Cleanup(site.Close)
	s.URL = site.URL
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.lock.Lock()
	s.requests[r.URL.Path]++
	for _, name := range []string{"Cookie", "Referer", "Authorization"} {
		s.leaks = append(s.leaks, r.Header.Values(name)...)
	}
	s.lock.Unlock()
	w.Header().Set("Set-Cookie", "reader=1")
	sheet := func(text string) {
		w.Header().Set("Content-Type", "text/css; charset=iso-8859-1")
		_, _ = io.WriteString(w, text)
	}
	switch path := r.URL.Path; {
	case path == "/moved.css":
		http.Redirect(w, r, "/css/main.css", http.StatusFound)
	case path == "/css/main.css":
		sheet("@import 'more.css'; p { content: '\xe9'; background: url(paper.png) }")
	case path == "/css/more.css":
		sheet("@import '/moved.css'; @font-face { src: url(a.woff2#x) }")
	case strings.HasPrefix(path, "/deep/"):
		sheet("@import 'x/a.css';")
	case path == "/css/a.woff2":
		_, _ = io.WriteString(w, "wOF2 font")
	case path == "/gone.png":
		http.NotFound(w, r)
	case strings.HasPrefix(path, "/page."):
		w.Header().Set("Content-Type", "text/css")
		_, _ = io.WriteString(w, "<html>Not found")
	case path == "/stalled.png":
		<-r.Context().Done()
	case path == "/large.png":
		_, _ = w.Write(PNG(100, 100))
	default:
		_, _ = w.Write(PNG(2, 2))
	}
}

func (s *server) paths() string {
	s.lock.Lock()
	defer s.lock.Unlock()
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(s.requests)) {
		paths = append(paths, slices.Repeat([]string{path}, s.requests[path])...)
	}
	return strings.Join(paths, " ")
}

// page returns an HTML part in which "@/" stands for the server.
func (s *server) page(html string) string {
	return Part("text/html; charset=utf-8", strings.ReplaceAll(html, "@/", s.URL+"/"))
}

func newFetcher(tb testing.TB, opts embed.Options) *embed.Fetcher {
	opts.AllowPrivate = true
	f := embed.NewFetcher(&opts)
	tb.Cleanup(func() { Must(tb, f.Close()) })
	return f
}

func parse[Text string | []byte](tb testing.TB, data Text) *mhtml.Message {
	tb.Helper()
	m, err := mhtml.Parse([]byte(data), &mhtml.Options{Strict: true})
	Must(tb, err)
	return m
}

func embedded[Text string | []byte](tb testing.TB, f *embed.Fetcher, data Text) *embed.Result {
	tb.Helper()
	result, err := f.Embed(tb.Context(), parse(tb, data))
	Must(tb, err)
	return result
}

// targets lists the media type of the part that each link names, or "-".
func targets(tb testing.TB, m *mhtml.Message) string {
	links, err := m.Links()
	Must(tb, err)
	var all []string
	for _, l := range links {
		if l.Target == nil {
			all = append(all, "-")
		} else {
			all = append(all, l.Target.MediaType)
		}
	}
	return strings.Join(all, " ")
}

func TestRemoteURLsFetchesNothing(t *testing.T) {
	s := newServer(t)
	page := s.page(`<link rel=stylesheet href=@/a.css><img src=@/a.png><img src=@/a.png#f><img width=1 height=1 src=@/pixel.png><a href=@/b>`)
	urls, err := embed.RemoteURLs(parse(t, page))
	Must(t, err)
	if !slices.Equal(urls, []string{s.URL + "/a.css", s.URL + "/a.png"}) || s.paths() != "" {
		t.Errorf("got %q, and the server saw %q", urls, s.paths())
	}
}

func TestURLsInTextAreNotFetched(t *testing.T) {
	const picture = `<img src="https://example.org/a.png">`
	message := Multipart("related",
		Part("text/html", "<!--[if mso]>"+picture+"<![endif]-->"), Part("text/calendar", "X-ALT-DESC;FMTTYPE=text/html:"+picture))
	m, err := mhtml.Parse([]byte(message), &mhtml.Options{TextLinks: true})
	Must(t, err)
	urls, err := embed.RemoteURLs(m)
	if err != nil || len(urls) > 0 || targets(t, m) != "- -" {
		t.Errorf("got %q, %v", urls, err)
	}
}

const newsletter = `<link rel=stylesheet href=@/moved.css><link rel=icon href=@/icon.png><img src=@/a.png><img src="@/é b.png#f"><td background=@/a.png>
<img src=@/gone.png><img src=@/page.png><link rel=stylesheet href=@/page.css><img width=1 height=1 src=@/pixel.png><a href=@/unsubscribe>x</a>
<iframe srcdoc="<img src=@/framed.png>"></iframe><script src=@/a.js></script>`

func TestEmbed(t *testing.T) {
	s := newServer(t)
	jar, err := cookiejar.New(nil)
	Must(t, err)
	f := newFetcher(t, embed.Options{Client: &http.Client{Jar: jar}})
	plain := Part("text/plain", "The same as text.")
	data := "Subject: s\r\n" + Multipart("alternative", plain, s.page("<table><tr>"+newsletter))
	result := embedded(t, f, data)

	const want = "text/css - image/png image/png image/png - - - - - - - text/css image/png text/css font/woff2"
	out := parse(t, result.Bytes())
	if got := targets(t, out); got != want || result.Parts != 6 || len(out.Defects()) > 0 {
		t.Errorf("the links name %s in\n%s", got, result.Bytes())
	}
	if !bytes.Contains(result.Bytes(), []byte(plain)) || out.Part("2").MediaType != "multipart/related" {
		t.Errorf("the alternatives are changed in\n%s", result.Bytes())
	}
	if text, _ := out.Part("2.2").Text(); !strings.Contains(text, "'é'") {
		t.Errorf("the sheet reads %q", text)
	}
	failures := fmt.Sprint(result.Failures)
	for _, reason := range []string{"404 Not Found", "text/html, not a picture", "text/html, not a style sheet"} {
		if !strings.Contains(failures, reason) || len(result.Failures) != 3 {
			t.Errorf("the failures are %s", failures)
		}
	}

	again := embedded(t, f, result.Bytes())
	other := embedded(t, f, data)
	if again.Changed() || !bytes.Equal(other.Bytes(), result.Bytes()) {
		t.Errorf("a second run gives\n%s", again.Bytes())
	}
	const asked = "/a.png /css/a.woff2 /css/main.css /css/more.css /css/paper.png /gone.png /moved.css /page.css /page.png /é b.png"
	if got := s.paths(); got != asked || len(s.leaks) > 0 {
		t.Errorf("the server was asked for %s, and told %q", got, s.leaks)
	}
}

func TestEachPageGetsItsOwnParts(t *testing.T) {
	s := newServer(t)
	page := s.page("<img src=@/a.png>")
	forwarded := Part("message/rfc822", "Subject: inner\r\n"+page)
	result := embedded(t, newFetcher(t, embed.Options{}), Multipart("mixed", Multipart("related", page), forwarded))
	out := parse(t, result.Bytes())
	if got := targets(t, out); got != "image/png image/png" || out.Part("1.2") == nil || out.Part("2.2") == nil || s.paths() != "/a.png" {
		t.Errorf("after asking for %s the links name %s in\n%s", s.paths(), got, result.Bytes())
	}
}

func TestSignedMailIsOnlyEmbeddedForReading(t *testing.T) {
	s := newServer(t)
	f := newFetcher(t, embed.Options{})
	data := Multipart("signed", s.page("<img src=@/a.png>"), Part("application/pgp-signature", "x"))
	result := embedded(t, f, data)
	if result.Changed() || !errors.Is(result.Failures[0].Err, mhtml.ErrSigned) || s.paths() != "" {
		t.Errorf("got %+v after asking for %q", result, s.paths())
	}
	m, _, err := f.EmbedForReading(t.Context(), parse(t, data), nil)
	Must(t, err)
	if got := targets(t, m); got != "image/png" {
		t.Errorf("the link names %s", got)
	}
}

func TestPrivateAddressIsRefused(t *testing.T) {
	spy := NewSpy(t)
	for _, opts := range []*embed.Options{nil, {Client: &http.Client{}}} {
		f := embed.NewFetcher(opts)
		byName := strings.Replace(spy.URL, "127.0.0.1", "localhost", 1)
		result := embedded(t, f, Part("text/html", "<img src="+spy.URL+"/a.png><img src="+byName+"/a.png>"))
		Must(t, f.Close())
		if len(result.Failures) != 2 || result.Changed() || spy.Take() > 0 {
			t.Fatalf("got %+v", result)
		}
		for _, failure := range result.Failures {
			if !errors.Is(failure.Err, embed.ErrPrivateAddress) {
				t.Errorf("got %v", failure)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	s := newServer(t)
	withPassword := strings.Replace(s.URL, "//", "//user:secret@", 1)
	for _, c := range []struct {
		opts        embed.Options
		html, cause string
		parts       int
	}{
		{embed.Options{MaxFile: 1000}, "<img src=@/large.png><img src=@/a.png>", "--embed-max-file", 1},
		{embed.Options{MaxTotal: 1000}, "<img src=@/a.png><img src=@/large.png>", "--embed-max-total", 1},
		{embed.Options{MaxCount: 2}, "<img src=@/a.png><img src=@/b.png><img src=@/c.png>", "--embed-max-count", 2},
		{embed.Options{Timeout: 50 * time.Millisecond}, "<img src=@/stalled.png>", "within 50ms", 0},
		{embed.Options{}, "<link rel=stylesheet href=@/deep/a.css>", "--max-nesting", mhtml.DefaultMaxNesting},
		{embed.Options{}, "<img src=" + withPassword + "/a.png>", "password", 0},
	} {
		result := embedded(t, newFetcher(t, c.opts), s.page(c.html))
		if len(result.Failures) != 1 || !strings.Contains(result.Failures[0].Err.Error(), c.cause) || result.Parts != c.parts {
			t.Errorf("%s: got %d parts and %v", c.cause, result.Parts, result.Failures)
		}
		_, err := parse(t, result.Bytes()).Links()
		Must(t, err)
	}
}

func TestRequestsRunTogetherUpToTheLimitPerHost(t *testing.T) {
	const perHost = 5
	var lock sync.Mutex
	underWay, most := 0, 0
	full := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lock.Lock()
		underWay++
		if underWay == perHost && most < perHost {
			close(full)
		}
		most = max(most, underWay)
		lock.Unlock()
		select { // One request at a time would never get past this.
		case <-full:
		case <-r.Context().Done():
		}
		lock.Lock()
		underWay--
		lock.Unlock()
		_, _ = w.Write(PNG(1, 1))
	}))
	defer site.Close()
	// This transport has no limit of its own.
	f := newFetcher(t, embed.Options{MaxPerHost: perHost, Client: site.Client()})
	result := embedded(t, f, pictures(site.URL, 0, 40))
	if result.Parts != 40 || most != perHost {
		t.Errorf("embedded %d with up to %d requests at once", result.Parts, most)
	}
}

func pictures(url string, message, count int) string {
	var html strings.Builder
	for i := range count {
		fmt.Fprintf(&html, "<img src=%s/%d/%d.png>\r\n", url, message, i)
	}
	return Part("text/html", html.String())
}

func TestCancellingOneMessageSpoilsNoOther(t *testing.T) {
	s := newServer(t)
	f := newFetcher(t, embed.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Embed(ctx, parse(t, s.page("<img src=@/a.png>"))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if result := embedded(t, f, s.page("<img src=@/a.png>")); result.Parts != 1 {
		t.Errorf("got %v", result.Failures)
	}
}

func TestCloseLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	f := newFetcher(t, embed.Options{})
	embedded(t, f, newServer(t).page("<img src=@/a.png>"))
	before, _ := os.ReadDir(folder)
	Must(t, f.Close())
	if after, _ := os.ReadDir(folder); len(before) != 1 || len(after) != 0 {
		t.Errorf("the folder held %v, and then %v", before, after)
	}
}

const listParts = `import email, json, sys
from email.policy import default
parts = list(email.message_from_binary_file(sys.stdin.buffer, policy=default).walk())
bodies = [p.get_payload(decode=True) for p in parts]  # Decoding adds its own defects.
defects = [repr(d) for p in parts for d in [*p.defects, *(d for v in p.values() for d in v.defects)]]
json.dump(defects or [p.get_content_type() for p in parts], sys.stdout)`

func TestOtherReadersFindNoDefect(t *testing.T) {
	python := Program(t, "python3")
	s := newServer(t)
	f := newFetcher(t, embed.Options{})
	page := s.page(newsletter + "<img src=@/" + strings.Repeat("long", 300) + ".png>")
	for _, crlf := range []string{"Subject: s\r\n" + page, Multipart("related", page), Multipart("mixed", Multipart("alternative", page))} {
		for _, data := range []string{crlf, strings.ReplaceAll(crlf, "\r\n", "\n")} {
			out := embedded(t, f, data).Bytes()
			var want []string
			for _, p := range parse(t, out).Parts() {
				want = append(want, p.MediaType)
			}

			var fromGoMessage []string
			entity, err := message.Read(bytes.NewReader(out))
			Must(t, err)
			Must(t, entity.Walk(func(_ []int, e *message.Entity, err error) error {
				if !message.IsUnknownCharset(err) {
					Must(t, err)
				}
				mediaType, _, err := e.Header.ContentType()
				fromGoMessage = append(fromGoMessage, mediaType)
				if err == nil && e.MultipartReader() == nil {
					_, err = io.Copy(io.Discard, e.Body)
				}
				return err
			}))

			command := exec.CommandContext(t.Context(), python, "-c", listParts)
			command.Stdin = bytes.NewReader(out)
			listed, err := command.Output()
			Must(t, err)
			var fromPython []string
			Must(t, json.Unmarshal(listed, &fromPython))
			if !slices.Equal(fromGoMessage, want) || !slices.Equal(fromPython, want) {
				t.Errorf("go-message reads %s, and Python %s, for %s", fromGoMessage, fromPython, want)
			}
		}
	}
}
