package site_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/site"
)

// letter returns message number n, which is sent n days into 2020. Headers that are given come first, and so win.
func letter(n int, subject, entity string, headers ...string) string {
	date := time.Date(2020, 1, 1+n, 12, 0, 0, 0, time.UTC).Format(time.RFC1123Z)
	if !slices.ContainsFunc(headers, func(h string) bool { return strings.HasPrefix(h, "From:") }) {
		headers = append(headers, fmt.Sprintf("From: Sender %d <sender%d@example.org>", n, n))
	}
	headers = append(headers, "To: reader@example.org", "Subject: "+subject, "Date: "+date, fmt.Sprintf("Message-ID: <%d@example.org>", n))
	return strings.Join(headers, "\r\n") + "\r\n" + entity
}

func text(body string) string { return Part("text/plain; charset=utf-8", body) }

func attachment(name, mediaType, body string) string {
	return Part(mediaType, body, `Content-Disposition: attachment; filename="`+name+`"`)
}

// notes returns count plain messages.
func notes(count int) []string {
	messages := make([]string, count)
	for n := range messages {
		messages[n] = letter(n, fmt.Sprint("Note ", n), text(fmt.Sprintf("Common words and only%dx.", n)))
	}
	return messages
}

func mboxOf(messages ...string) string {
	var mbox strings.Builder
	for _, message := range messages {
		mbox.WriteString("From a@example.org Wed Jan  1 12:00:00 2020\n" + strings.ReplaceAll(message, "\r\n", "\n") + "\n\n")
	}
	return mbox.String()
}

func writeMbox(tb testing.TB, messages ...string) string {
	return Write(tb, filepath.Join(tb.TempDir(), "in.mbox"), mboxOf(messages...))
}

func run(tb testing.TB, in *mailbox.Input, work mailbox.Func, sink mailbox.Sink) mailbox.Summary {
	tb.Helper()
	report := func(o *mailbox.Outcome) {
		if o.Err != nil && !errors.Is(o.Err, mhtml.ErrNotMIME) { // The corpus has a file that is no mail.
			tb.Errorf("%s: %v", o.Name, o.Err)
		}
	}
	summary, err := mailbox.Run(tb.Context(), in.Messages(), work, sink, &mailbox.Options{Report: report})
	Must(tb, err)
	return summary
}

// writeSite writes the site of an input into a folder, and returns that.
func writeSite(tb testing.TB, input, folder string, opts *site.Options) string {
	tb.Helper()
	in := mailbox.Open([]string{input}, nil)
	writer, err := site.NewWriter(in, folder, opts)
	Must(tb, err)
	defer writer.Discard()
	summary := run(tb, in, writer.Work, writer)
	_, err = writer.Commit(tb.Context(), summary.Failed == 0)
	Must(tb, err)
	return folder
}

func siteOf(tb testing.TB, messages ...string) string {
	tb.Helper()
	return writeSite(tb, writeMbox(tb, messages...), filepath.Join(tb.TempDir(), "site"), nil)
}

// serveSite returns the address of an input's site, which ends in a slash.
func serveSite(tb testing.TB, in *mailbox.Input) string {
	tb.Helper()
	server := site.NewServer(nil)
	tb.Cleanup(server.Discard)
	run(tb, in, server.Work, server)
	handler, err := server.Handler()
	Must(tb, err)
	listening := httptest.NewServer(http.StripPrefix("/mail", handler))
	tb.Cleanup(listening.Close)
	return listening.URL + "/mail/"
}

type answer struct {
	status int
	header http.Header
	body   string
}

func get(tb testing.TB, url, host string) answer {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), http.MethodGet, url, nil)
	Must(tb, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	Must(tb, err)
	defer response.Body.Close() //nolint:errcheck // It is only read.
	body, err := io.ReadAll(response.Body)
	Must(tb, err)
	return answer{status: response.StatusCode, header: response.Header, body: string(body)}
}

// filesOf returns the content of each file in a folder, by its slash-separated name.
func filesOf(tb testing.TB, folder string) map[string]string {
	tb.Helper()
	files := map[string]string{}
	Must(tb, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(Read(tb, filepath.Join(folder, name)))
		}
		return err
	}))
	return files
}

// page is a parsed page of a site.
type page struct {
	tb   testing.TB
	read func(name string) string
	name string
	root *html.Node
}

func openPage(tb testing.TB, read func(string) string, name string) *page {
	tb.Helper()
	root, err := html.Parse(strings.NewReader(read(name)))
	Must(tb, err)
	return &page{tb: tb, read: read, name: name, root: root}
}

func indexOf(tb testing.TB, folder string) *page {
	return openPage(tb, func(name string) string { return string(Read(tb, filepath.Join(folder, name))) }, "index.html")
}

func servedIndex(tb testing.TB, url string) *page {
	return openPage(tb, func(name string) string { return get(tb, url+name, "").body }, "index.html")
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(n *html.Node) string {
	var all strings.Builder
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			all.WriteString(inner.Data)
		}
	}
	return all.String()
}

// texts returns the text of each element that has a name or a class, with "|" between them.
func (p *page) texts(nameOrClass string) string {
	var found []string
	for n := range p.root.Descendants() {
		if n.Type == html.ElementNode && (n.Data == nameOrClass || slices.Contains(strings.Fields(attribute(n, "class")), nameOrClass)) {
			found = append(found, strings.TrimSpace(textOf(n)))
		}
	}
	return strings.Join(found, "|")
}

func (p *page) expect(nameOrClass, want string) {
	p.tb.Helper()
	if got := p.texts(nameOrClass); got != want {
		p.tb.Errorf("%s: %s is %.300q, want %q", p.name, nameOrClass, got, want)
	}
}

func (p *page) resolve(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return path.Join(path.Dir(p.name), url)
}

// target returns where the first link that holds a text leads.
func (p *page) target(text string) string {
	p.tb.Helper()
	for n := range p.root.Descendants() {
		if attribute(n, "href") != "" && strings.Contains(textOf(n), text) {
			return p.resolve(attribute(n, "href"))
		}
	}
	p.tb.Fatalf("%s has no link with %q", p.name, text)
	return ""
}

func (p *page) follow(text string) *page {
	p.tb.Helper()
	return openPage(p.tb, p.read, p.target(text))
}
