package site_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/embed"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/site"
)

func savedPage(body string, parts ...string) string {
	parts = slices.Insert(parts, 0, At("docs/page.html", "text/html", body))
	return "Snapshot-Content-Location: http://example.org/docs/page.html\r\n" + Multipart("related", parts...)
}

// garden is a mailbox with one of each thing that a site shows.
func garden() []string {
	plan := attachment("plan.pdf", "application/pdf", "%PDF-1.4 plan")
	forwarded := attachment("old.eml", "message/rfc822", letter(0, "Old prices", Multipart("mixed", text("Hoes were cheap."), plan)))
	return []string{
		letter(3, "Re: Rakes", text("Take mine."), "References: <1@example.org>", "X-Gmail-Labels: Inbox,Opened"),
		letter(1, "Rakes", Multipart("mixed", text("Who has a rake?"), plan), `X-Gmail-Labels: Inbox,"Tools, old"`),
		letter(2, "Prices", Multipart("mixed", text("See the old list."), forwarded)),
		letter(4, "Cheap rakes", text("Buy now."), "X-Gmail-Labels: Spam,Inbox"),
		letter(5, "Thanks", text("It works."), "References: <1@example.org> <3@example.org>"),
		savedPage(`<title>Compost</title><p>Turn it weekly.<img src="../a.png">`, Image("a.png", 7)),
	}
}

func TestListsAndNeighbours(t *testing.T) {
	input := writeMbox(t, garden()...)
	for name, index := range map[string]*page{
		"written": indexOf(t, writeSite(t, input, filepath.Join(t.TempDir(), "site"), nil)),
		"served":  servedIndex(t, serveSite(t, mailbox.Open([]string{input}, nil))),
	} {
		t.Log(name)
		index.expect("what", "Thanks|Re: Rakes|Prices|Rakes|Compost")
		index.expect("who", "Sender 5|Sender 3|Sender 2|Sender 1|example.org")
		index.expect("snippet", "It works.|Take mine.|See the old list.|Who has a rake?|http://example.org/docs/page.html")
		index.expect("month", "January 2020|No date")
		index.expect("clip", "|")

		threads := index.follow("Threads")
		threads.expect("h2", "Prices|Rakes 3 messages")
		threads.expect("d2", "Sender 5 6 Jan 2020 It works.")

		folders := index.follow("Folders")
		folders.expect("li", "Inbox 2 messages|Tools, old 1 message|Spam 1 message")
		folders.follow("Inbox").expect("what", "Re: Rakes|Rakes")
		folders.follow("Spam").follow("Cheap rakes").follow("Back to list").expect("h1", "Spam")

		reply := index.follow("Re: Rakes")
		reply.expect("small", "Message 2 of 3")
		reply.follow("Previous").expect("h1", "Prices")
		reply.follow("Next").expect("h1", "Thanks")
		reply.follow("Who has a rake?").expect("label", "Inbox|Tools, old")

		attached := index.follow("Prices").follow("Old prices")
		attached.expect("relink-text", "Hoes were cheap.")
		attached.follow("Prices").expect("h1", "Prices")
		if got := attached.read(attached.target("plan.pdf")); got != "%PDF-1.4 plan" {
			t.Errorf("the attachment is %q", got)
		}
	}
}

// checkLinks follows every link of the site's own pages, and checks that each page has ids for the fragments.
func checkLinks(t *testing.T, folder string) {
	files := filesOf(t, folder)
	for name := range files {
		isOwn := strings.HasSuffix(name, ".html") && strings.Count(name, "/") <= 2
		if !isOwn {
			continue
		}
		p := openPage(t, func(name string) string { return files[name] }, name)
		for n := range p.root.Descendants() {
			url := attribute(n, "href") + attribute(n, "src") + attribute(n, "action")
			if url == "" || strings.Contains(url, ":") || url[0] == '#' {
				continue
			}
			target, exists := files[p.resolve(url)]
			_, fragment, _ := strings.Cut(url, "#")
			if !exists || fragment != "" && strings.HasSuffix(p.resolve(url), ".html") && !strings.Contains(target, `id="`+fragment+`"`) {
				t.Errorf("%s: %s leads nowhere", name, url)
			}
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	messages := garden()
	for n := 10; n < 800; n++ {
		reference := fmt.Sprintf("References: <%d@example.org>", max(n-1, 300))
		messages = append(messages, letter(n, fmt.Sprint("Long ", n), text("x"), reference, "X-Gmail-Labels: Größe/../<a>"))
	}
	checkLinks(t, siteOf(t, messages...))
}

func TestCorpus(t *testing.T) {
	for _, name := range []string{"mail", "mhtml"} {
		input := filepath.Dir(Corpus(t, name)[0])
		checkLinks(t, writeSite(t, input, filepath.Join(t.TempDir(), "site"), nil))
	}
}

func TestPagingReachesEachMessageOnce(t *testing.T) {
	for count, wantPages := range map[int]int{1: 1, 199: 1, 200: 2, 350: 3} {
		p := indexOf(t, siteOf(t, notes(count)...))
		subjects := strings.Split(p.texts("what"), "|")
		for range wantPages - 1 {
			p = p.follow("Older")
			subjects = append(subjects, strings.Split(p.texts("what"), "|")...)
		}
		var want []string
		for n := count - 1; n >= 0; n-- {
			want = append(want, fmt.Sprint("Note ", n))
		}
		if !slices.Equal(subjects, want) {
			t.Errorf("%d messages: got %d rows", count, len(subjects))
		}
	}
}

func TestNamesAreStable(t *testing.T) {
	messages := append(notes(320), garden()...)
	folder := siteOf(t, messages...)
	before := filesOf(t, folder)
	if again := filesOf(t, siteOf(t, messages...)); !maps.Equal(before, again) {
		t.Error("the same input gave other files")
	}
	oldest := indexOf(t, folder).follow("Oldest")

	// New mail comes first in the input, and a mail program has marked the old as read.
	later := notes(500)[320:]
	for _, message := range messages {
		later = append(later, "Status: RO\r\n"+message)
	}
	after := filesOf(t, siteOf(t, later...))
	for name := range before {
		if _, stays := after[name]; !stays {
			t.Errorf("%s is gone", name)
		}
	}
	writeSite(t, writeMbox(t, later...), folder, nil)
	if !maps.Equal(filesOf(t, folder), after) {
		t.Error("a run over the old site differs from a fresh one")
	}
	openPage(t, oldest.read, oldest.name).expect("what", oldest.texts("what"))
}

// Bookmarks hold these names, so they must not change between releases.
func TestNamesOfTheSample(t *testing.T) {
	entity := "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Disposition: attachment; filename=plan.pdf\n\n%PDF-1.4 plan\n--b--"
	index := indexOf(t, siteOf(t, letter(1, "Rakes", entity, "X-Gmail-Labels: Inbox")))
	got := index.target("Rakes") + " " + index.follow("Rakes").target("plan.pdf") + " " + index.follow("Folders").target("Inbox")
	want := "messages/2020/8d2de1f0286ec39e3f93.html files/ff306942528c22fec24a3515d4fa3554.pdf lists/folder-inbox-94835ea2fcf775cd.html"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestRepeatedMessages(t *testing.T) {
	input := t.TempDir()
	message := letter(1, "Rakes", text("One line.\r\nAnother."))
	Write(t, input+"/Inbox/a.eml", message)
	Write(t, input+"/Trash", mboxOf(message, letter(1, "Rakes", text("The same id with other words."))))
	index := indexOf(t, writeSite(t, input, filepath.Join(t.TempDir(), "site"), nil))
	index.expect("snippet", "One line. Another.")
	index.follow("Rakes").expect("label", "Inbox|Trash")
	index.follow("Folders").follow("Trash").expect("snippet", "The same id with other words.|One line. Another.")
}

func TestIdenticalFilesAreStoredOnce(t *testing.T) {
	picture := Base64("image/png", PNG(7, 1), `Content-Disposition: attachment; filename="Other.PNG"`)
	messages := append(garden(),
		letter(7, "Copy", Multipart("mixed", text("x"), attachment("copy.PDF", "application/octet-stream", "%PDF-1.4 plan"), picture)),
		savedPage(`<img src="../b.png">`, Base64("image/png", PNG(7, 1), "Content-Location: http://example.org/b.png")),
		savedPage(`<img src="../c.png">`, Base64("image/png", PNG(7, 1), "Content-Location: http://example.org/c.png")),
	)
	copies := map[string]int{}
	for _, content := range filesOf(t, siteOf(t, messages...)) {
		copies[content]++
	}
	if copies["%PDF-1.4 plan"] != 1 || copies[string(PNG(7, 1))] != 1 {
		t.Errorf("%d copies of the plan, %d of the picture", copies["%PDF-1.4 plan"], copies[string(PNG(7, 1))])
	}
}

func TestAttachmentsAreNoLiveDocuments(t *testing.T) {
	const live = `<svg xmlns="http://www.w3.org/2000/svg"><script>run()</script></svg>`
	parts := []string{Part("text/html", `<img src="cid:s"><a href="cid:s">open</a>`), Part("image/svg+xml", live, "Content-ID: <s>")}
	for _, name := range []string{"a.html", "b.SVG", "c.xsd", "d.mht", "e", "f.h#t", "g.html."} {
		parts = append(parts, attachment(name, "text/html", live))
	}
	for name, content := range filesOf(t, siteOf(t, letter(1, "Files", Multipart("related", parts...)))) {
		if strings.Contains(content, "<script>run") && !strings.HasSuffix(name, ".bin") {
			t.Errorf("%s holds the script", name)
		}
	}
}

func TestHeadersAreWholeAndStayText(t *testing.T) {
	var recipients []string
	for n := range 50 {
		recipients = append(recipients, fmt.Sprintf("r%d@example.org", n))
	}
	const subject = `</h1></title><b>"{}`
	message := letter(1, subject, text("x"), `From: "<i>" <a@example.org>`, "Cc: "+strings.Join(recipients, ", "), "Bcc: hidden@example.org")
	p := indexOf(t, siteOf(t, message)).follow(subject)
	p.expect("h1", subject)
	p.expect("dt", "From|To|Cc|Bcc|Date")
	p.expect("summary", "and 45 more, 50 in all|All headers")
	p.expect("b", "")
	p.expect("i", "")
	for _, address := range append(recipients, "hidden@example.org") {
		if !strings.Contains(p.texts("dd"), address) {
			t.Errorf("%s is not shown", address)
		}
	}
}

func TestEachPictureHasItsReason(t *testing.T) {
	body := `<img alt=Map src="cid:gone"><img alt=Logo src="logo.png"><img alt=River src="https://example.org/r.png">` +
		`<img width=1 height=1 src="https://example.org/t.gif"><img alt=Chart src="cid:c">`
	broken := Base64("image/png", PNG(9, 9)[:20], "Content-ID: <c>")
	p := indexOf(t, siteOf(t, letter(1, "Pictures", Multipart("related", Part("text/html", body), broken)))).follow("Pictures")
	for _, want := range []string{
		"5 pictures not shown: 1 missing, 1 on an unknown site, 1 on the web, 1 for tracking, 1 damaged",
		"“Map” The message does not include", "“Logo” The message does not say which site", "“River” This picture is on the web",
		"No description This is a tracking pixel", "“Chart” This picture is damaged",
	} {
		if !strings.Contains(p.texts("pictures"), want) {
			t.Errorf("no %q in %q", want, p.texts("pictures"))
		}
	}
}

func TestDateFallsBackOnReceived(t *testing.T) {
	message := "Received: from a by b; Tue, 2 Mar 2021 10:00:00 +0000\r\nDate: soon\r\n" + text("x")
	index := indexOf(t, siteOf(t, message))
	index.expect("when", "2 Mar 2021")
	index.follow("(no subject)").expect("dd", "soon")
}

func TestEmptyStates(t *testing.T) {
	indexOf(t, writeSite(t, t.TempDir(), filepath.Join(t.TempDir(), "site"), nil)).expect("h2", "No messages")
	indexOf(t, siteOf(t, letter(1, "Buy", text("x"), "X-Gmail-Labels: Trash"))).expect("h2", "Only Spam and Trash")
}

func TestNestedAttachedMessagesAreBounded(t *testing.T) {
	message := letter(0, "Level 0", text("x"))
	for n := 1; n < 40; n++ {
		message = letter(n, fmt.Sprint("Level ", n), attachment("m.eml", "message/rfc822", message))
	}
	if pages := Glob(t, siteOf(t, message)+"/messages/*/*.html"); len(pages) != 9 {
		t.Errorf("got %d pages", len(pages))
	}
}

func TestLinksArePassedThroughThePolicy(t *testing.T) {
	moved, err := mhtml.Map(mhtml.Mapping{Old: "old.example", New: "new.example"})
	Must(t, err)
	const link = `<a href="https://old.example/a">here</a>`
	input := writeMbox(t, letter(1, "Text", text("See https://old.example/a")), letter(2, "HTML", Part("text/html", link)), savedPage(link))
	for name, content := range filesOf(t, writeSite(t, input, filepath.Join(t.TempDir(), "site"), &site.Options{Links: moved})) {
		if strings.Contains(content, "old.example") || strings.HasPrefix(name, "messages/") && !strings.Contains(content, `"https://new.example/a"`) {
			t.Errorf("%s has not moved its link", name)
		}
	}
}

func TestEmbeddingAppliesThePolicyOnce(t *testing.T) {
	moved, err := mhtml.Map(mhtml.Mapping{Old: "a.example", New: "b.example"}, mhtml.Mapping{Old: "b.example", New: "c.example"})
	Must(t, err)
	fetcher := embed.NewFetcher(nil)
	defer fetcher.Close() //nolint:errcheck // It has fetched nothing.
	opts := &site.Options{Links: moved}
	opts.Embed = func(msg *mhtml.Message, links mhtml.Policy, _ *mailbox.Result) (*mhtml.Message, error) {
		whole, _, err := fetcher.EmbedForReading(t.Context(), msg, links)
		return whole, err
	}
	link := Part("text/html", `<a href="https://a.example/x">here</a>`)
	input := writeMbox(t, letter(1, "Outer", Multipart("mixed", link, attachment("in.eml", "message/rfc822", letter(2, "Inner", link)))))
	outer := indexOf(t, writeSite(t, input, filepath.Join(t.TempDir(), "site"), opts)).follow("Outer")
	for name, want := range map[string]string{outer.name: "b.example", outer.target("Inner"): "b.example", outer.target("Save"): "a.example"} {
		if !strings.Contains(outer.read(name), "https://"+want) {
			t.Errorf("%s has no link to %s", name, want)
		}
	}
}

func TestPrivateMailGivesAPrivateSite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes.")
	}
	input := writeMbox(t, garden()...)
	Must(t, os.Chmod(input, 0o600))
	folder := writeSite(t, input, filepath.Join(t.TempDir(), "site"), nil)
	for name := range filesOf(t, folder) {
		info, err := os.Stat(filepath.Join(folder, name))
		Must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestCancelledCommitLeavesNothing(t *testing.T) {
	in := mailbox.Open([]string{writeMbox(t, notes(900)...)}, nil)
	parent := t.TempDir()
	writer, err := site.NewWriter(in, filepath.Join(parent, "site"), nil)
	Must(t, err)
	summary := run(t, in, writer.Work, writer)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = writer.Commit(ctx, summary.Failed == 0)
	if left := filesOf(t, parent); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v and %d files", err, len(left))
	}
}

func BenchmarkWriter(b *testing.B) {
	const count = 2000
	input := writeMbox(b, notes(count)...)
	b.ReportAllocs()
	for b.Loop() {
		writeSite(b, input, filepath.Join(b.TempDir(), "site"), nil)
	}
	b.ReportMetric(float64(b.N*count)/b.Elapsed().Seconds(), "messages/s")
}
