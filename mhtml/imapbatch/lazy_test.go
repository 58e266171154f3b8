package imapbatch

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-sasl"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/render"
)

func TestFetchMessage(t *testing.T) {
	t.Parallel()
	scenarios{
		"cost":       testPageCostsLittle,
		"commands":   testPageTakesTwoCommands,
		"failure":    testFailedFetchIsAnError,
		"uid last":   testLazyFetchWithUIDLast,
		"broken":     testLazyFetchOfBrokenMultipart,
		"many parts": testLazyFetchOfManyParts,
	}.runOnDovecotAndCyrus(t)
}

var byPartURL = &render.Options{PartURL: render.PartPath, Headers: true, Downloads: true}

func pageOf(msg *mhtml.Message, opts *render.Options) (string, error) {
	page, err := render.HTML(msg, opts)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	_, err = page.WriteTo(&out)
	return out.String(), err
}

// expectSamePage compares the page of a lazy message with that of the whole one.
func expectSamePage(t *testing.T, lazy *mhtml.Message, content string) {
	t.Helper()
	whole, err := mhtml.Parse([]byte(content), nil)
	Must(t, err)
	want, err := pageOf(whole, byPartURL)
	Must(t, err)
	got, err := pageOf(lazy, byPartURL)
	Must(t, err)
	if got != want {
		t.Errorf("the lazy message's page %s", firstDifference(got, want))
	}
}

func firstDifference(got, want string) string {
	i := 0
	for i < len(got) && i < len(want) && got[i] == want[i] {
		i++
	}
	start := max(0, i-40)
	return fmt.Sprintf("has %.120q, want %.120q", got[start:], want[start:])
}

// mailClient returns a client that reaches the user's INBOX through a relay.
func (u *user) mailClient(relay Relay) *imapclient.Client {
	client, err := imapclient.DialInsecure(NewProxy(u, u.server.Address, relay), nil)
	Must(u, err)
	u.Cleanup(func() { _ = client.Close() })
	Must(u, client.Authenticate(sasl.NewPlainClient("", u.account.User, Password)))
	_, err = client.Select("INBOX", nil).Wait()
	Must(u, err)
	return client
}

var (
	photo   = PNG(400, 400)
	archive = bytes.Repeat([]byte("0123456789"), 160_000)
)

func mailWithAttachments() sample {
	page := Part("text/html", strings.Repeat("<p>Here are the files.</p>\r\n", 300)+`<img src="cid:photo@example.org">`)
	body := Multipart("alternative",
		Part("text/plain", strings.Repeat("Here are the files.\r\n", 300)),
		Multipart("related", page, Base64("image/png", photo, "Content-ID: <photo@example.org>")))
	return sample{"From: a@example.org\r\nSubject: Files\r\n" + Multipart("mixed", body,
		Base64("application/pdf", archive, `Content-Disposition: attachment; filename="a.pdf"`),
		Base64("application/octet-stream", archive, `Content-Disposition: attachment; filename="b.bin"`),
		Base64("image/png", photo, `Content-Disposition: attachment; filename="c.png"`),
	), 1, nil}
}

func testPageCostsLittle(t *testing.T, server *IMAPServer) {
	message := mailWithAttachments()
	u := newUser(t, server, message)
	var received atomic.Int64
	client := u.mailClient(habits(nil, func(response string) string {
		received.Add(int64(len(response)))
		return response
	}))
	expectCheap := func(what string) {
		cost := received.Swap(0)
		t.Logf("%s cost %d of %d bytes", what, cost, len(message.content))
		if len(message.content) < 5e6 || cost*50 > int64(len(message.content)) {
			t.Errorf("%s cost 2%% or more", what)
		}
	}
	msg, err := FetchMessage(client, 1, nil)
	Must(t, err)
	expectSamePage(t, msg, message.content)
	expectCheap("HTML")

	msg, err = FetchMessage(client, 1, nil)
	Must(t, err)
	links, err := msg.Links()
	if err != nil || len(links) != 1 || links[0].Target == nil {
		t.Fatalf("got links %v, %v", links, err)
	}
	handler := render.Handler(msg, nil)
	if got := get(t, handler, ""); !strings.Contains(got.Body.String(), "Here are the files") {
		t.Errorf("got status %d", got.Code)
	}
	expectCheap("Links and Handler")
	if got := get(t, handler, render.PartPath(links[0].Target)); !bytes.Equal(got.Body.Bytes(), photo) {
		t.Errorf("the picture has status %d and %d bytes", got.Code, got.Body.Len())
	}
	u.expect("INBOX", message) // It is still unread.
}

func testPageTakesTwoCommands(t *testing.T, server *IMAPServer) {
	for _, message := range []sample{samples[1], samples[2], mailWithAttachments()} {
		var fetches atomic.Int64
		client := newUser(t, server, message).mailClient(habits(func(command string) string {
			if isCommand(command, "FETCH") {
				fetches.Add(1)
			}
			return command
		}, nil))
		msg, err := FetchMessage(client, 1, nil)
		Must(t, err)
		expectSamePage(t, msg, message.content)
		if fetches.Load() != 2 {
			t.Errorf("%.30q took %d commands", message.content, fetches.Load())
		}
	}
}

func get(t *testing.T, handler http.Handler, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/"+path, nil))
	return response
}

func testFailedFetchIsAnError(t *testing.T, server *IMAPServer) {
	for name, upset := range map[string]func(*user, *imapclient.Client){
		"removed": func(u *user, client *imapclient.Client) {
			u.remove(1)
			Must(t, client.Noop().Wait())
		},
		"closed": func(_ *user, client *imapclient.Client) { Must(t, client.Close()) },
		"another mailbox": func(u *user, client *imapclient.Client) {
			u.add("Other", samples[2])
			_, err := client.Select("Other", nil).Wait()
			Must(t, err)
		},
	} {
		u := newUser(t, server, sample{Newsletter(5*maxPrefetch, 1), 1, nil}) // Its text is fetched later.
		client := u.mailClient(habits(nil, nil))
		var messages [3]*mhtml.Message
		for i := range messages {
			var err error
			messages[i], err = FetchMessage(client, 1, nil)
			Must(t, err)
		}
		if _, err := FetchMessage(client, 2, nil); !errors.Is(err, ErrNoMessage) {
			t.Errorf("an unused UID gave %v", err)
		}
		upset(u, client)
		if page, err := pageOf(messages[0], byPartURL); err == nil {
			t.Errorf("%s: got a page of %d bytes", name, len(page))
		}
		if got := get(t, render.Handler(messages[1], nil), ""); got.Code < 500 {
			t.Errorf("%s: the page has status %d", name, got.Code)
		}
		if got := get(t, render.Handler(messages[2], nil), render.PartPath(messages[2].Part("2"))); got.Code < 500 {
			t.Errorf("%s: the picture has status %d", name, got.Code)
		}
	}
}

func testLazyFetchWithUIDLast(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples...)
	msg, err := FetchMessage(u.mailClient(habits(nil, putUIDLast)), 3, nil)
	Must(t, err)
	expectSamePage(t, msg, samples[2].content)
}

func testLazyFetchOfManyParts(t *testing.T, server *IMAPServer) {
	parts := []string{Part("message/rfc822", linked("forwarded"))}
	for i := range 2 * sectionsPerCommand {
		parts = append(parts, Part("text/plain", fmt.Sprint("Part ", i)))
	}
	message := sample{"Subject: Many\r\n" + Multipart("mixed", parts...), 1, nil}
	u := newUser(t, server, message)
	msg, err := FetchMessage(u.mailClient(habits(nil, nil)), 1, nil)
	Must(t, err)
	expectSamePage(t, msg, message.content)
}

func testLazyFetchOfBrokenMultipart(t *testing.T, server *IMAPServer) {
	message := sample{"Subject: Broken\r\n" + Part("multipart/mixed; boundary=missing", "The only text.\r\n"), 1, nil}
	u := newUser(t, server, message)
	msg, err := FetchMessage(u.mailClient(habits(nil, nil)), 1, nil)
	Must(t, err)
	expectSamePage(t, msg, message.content)
}

// A server splits damaged MIME in its own way, so only there may the pages differ.
func TestLazyPagesMatchOnCorpus(t *testing.T) {
	paths := Corpus(t, "mail", "mhtml")
	t.Parallel()
	u := newUser(t, NewDovecot(t, ""))
	for _, path := range paths {
		u.add("INBOX", sample{string(Read(t, path)), 1, nil})
	}
	compared, same := 0, 0
	for i, stored := range u.list("INBOX") {
		whole, err := mhtml.Parse([]byte(stored.content), nil)
		if err != nil {
			continue
		}
		want, err := pageOf(whole, byPartURL)
		Must(t, err)
		lazy, err := FetchMessage(u.client, imap.UID(i+1), nil)
		Must(t, err)
		got, err := pageOf(lazy, byPartURL)
		Must(t, err)
		compared++
		switch {
		case got == want:
			same++
		case len(whole.Defects()) > 0:
			t.Logf("%s is damaged, and its page %s", filepath.Base(paths[i]), firstDifference(got, want))
		default:
			t.Errorf("%s: the page %s", filepath.Base(paths[i]), firstDifference(got, want))
		}
	}
	t.Logf("%d of %d pages are the same", same, compared)
	if same*100 < compared*95 {
		t.Error("too many pages differ")
	}
}
