package site_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

func TestServerChecksTheHost(t *testing.T) {
	url := serveSite(t, mailbox.Open([]string{writeMbox(t, garden()...)}, nil))
	for host, isAllowed := range map[string]bool{
		"": true, "localhost:8025": true, "LOCALHOST": true, "[::1]:80": true,
		"other.example": false, "127.0.0.1.other.example:80": false, "localhost.other.example": false,
	} {
		got := get(t, url, host)
		if (got.status == http.StatusOK) != isAllowed || strings.Contains(got.body, "Rakes") != isAllowed {
			t.Errorf("%q: got %d", host, got.status)
		}
	}
}

func TestServerKeepsWhatCannotBeReadAgain(t *testing.T) {
	stdin := strings.NewReader(mboxOf(notes(3000)...))
	index := servedIndex(t, serveSite(t, mailbox.Open([]string{"-"}, &mailbox.InputOptions{Stdin: stdin})))
	index.follow("Note 2999").expect("relink-text", "Common words and only2999x.")
	index.follow("Oldest").follow("Note 0").expect("relink-text", "Common words and only0x.")
}

func TestServerOpensALoneMessage(t *testing.T) {
	url := serveSite(t, mailbox.Open([]string{SamplePath("message.eml")}, nil))
	p := openPage(t, func(name string) string { return get(t, url+name, "").body }, "")
	p.expect("h1", "Field Notes for January")
	p.expect("strong", "1 broken|Broken")
}

func TestServerExplainsFailures(t *testing.T) {
	input := writeMbox(t, garden()...)
	url := serveSite(t, mailbox.Open([]string{input}, nil))
	index := servedIndex(t, url)
	for _, name := range []string{"none.html", "messages/2020/", strings.TrimSuffix(index.target("Prices"), ".html") + "/files/none"} {
		if got := get(t, url+name, ""); got.status != http.StatusNotFound || !strings.Contains(got.body, "Not found") {
			t.Errorf("%s: got %d", name, got.status)
		}
	}
	Write(t, input, strings.ReplaceAll(string(Read(t, input)), "It works", "It fails"))
	index.follow("Thanks").expect("sentence", mailbox.ErrChanged.Error()+".")
}

func TestServedFilesAreNoScriptsOrPages(t *testing.T) {
	files := Multipart("mixed", text("x"), attachment("a.js", "text/javascript", "run()"), attachment("b.html", "text/html", "<script>run()</script>"))
	url := serveSite(t, mailbox.Open([]string{writeMbox(t, letter(1, "Files", files))}, nil))
	p := servedIndex(t, url).follow("Files")
	for _, name := range []string{"a.js", "b.html"} {
		header := get(t, url+p.target(name), "").header
		isOpaque := header.Get("Content-Type") == "application/octet-stream" && header.Get("X-Content-Type-Options") == "nosniff"
		if !isOpaque || !strings.Contains(header.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("%s: got %v", name, header)
		}
	}
}
