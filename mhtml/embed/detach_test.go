package embed_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/embed"
)

func detached(t *testing.T, data string) (out *mhtml.Message, files map[string][]byte) {
	t.Helper()
	files = map[string][]byte{}
	store := func(name string, content []byte) (string, error) {
		files["https://files.example/"+name] = content
		return "https://files.example/" + name, nil
	}
	result, err := embed.Detach(t.Context(), parse(t, data), store)
	Must(t, err)
	out = parse(t, result.Bytes())
	again, err := embed.Detach(t.Context(), out, store)
	Must(t, err)
	if again.Changed() {
		t.Errorf("a second run gives\n%s", again.Bytes())
	}
	return out, files
}

func TestDetach(t *testing.T) {
	page := At("", "text/html", `<link rel=stylesheet href=a.css><a href=a.png><img src="a.png#f"></a>`)
	sheet := At("a.css", "text/css; charset=iso-8859-1", "p { content: '\xe9'; background: url(b.png), url(remote.png) }")
	out, files := detached(t, Multipart("related", page, sheet, Image("a.png", 1), Image("b.png", 2), Image("unused.png", 3)))

	links, err := out.Links()
	Must(t, err)
	if len(out.Parts()) != 3 || len(files) != 3 || len(links) != 3 || links[2].URL != links[1].URL+"#f" {
		t.Fatalf("got %d files and\n%s", len(files), out.Top().Raw())
	}
	if !bytes.Equal(files[links[1].URL], PNG(1, 1)) || !regexp.MustCompile(`/[0-9a-f]{64}\.png$`).MatchString(links[1].URL) {
		t.Errorf("the picture is not at %s", links[1].URL)
	}
	inSheet := regexp.MustCompile(`^\x{feff}p \{ content: 'é'; background: url\((\S+)\), url\(http://example.org/remote.png\) }$`)
	if found := inSheet.FindSubmatch(files[links[0].URL]); found == nil || !bytes.Equal(files[string(found[1])], PNG(2, 2)) {
		t.Errorf("the sheet is %q", files[links[0].URL])
	}
}

func TestPartsThatAreStillNeededStay(t *testing.T) {
	page := At("", "text/html", "<img src=a.png>")
	picture := Image("a.png", 1, "Content-ID: <picture@example.org>")
	svg := `<svg xmlns="http://www.w3.org/2000/svg"><image href="a.png"/></svg>`
	for name, c := range map[string]struct {
		parts  []string
		stored int
	}{
		"attachment":    {[]string{page, Image("a.png", 1, "Content-Disposition: attachment")}, 1},
		"calendar":      {[]string{page, picture, Part("text/calendar", "ATTACH:CID:pict\r\n ure@example.org\r\n")}, 1},
		"attached page": {[]string{page, picture, Part("text/html", "<img src=cid:picture@example.org>", "Content-Disposition: attachment")}, 1},
		"signed page":   {[]string{page, picture, Multipart("signed", Part("text/html", "<img src=cid:picture@example.org>"))}, 1},
		"alternative":   {[]string{page, Multipart("alternative", picture, Part("text/plain", "x"))}, 1},
		"only part":     {[]string{page, Multipart("mixed", picture)}, 1},
		"SVG":           {[]string{At("", "text/html", "<img src=b.svg>"), At("b.svg", "image/svg+xml", svg), picture}, 0},
		"frame":         {[]string{At("", "text/html", "<iframe src=b></iframe><script src=c></script>"), At("b", "text/html", "x"), At("c", "image/png", "x")}, 0},
		"cycle":         {[]string{At("", "text/html", "<link rel=stylesheet href=a.css>"), At("a.css", "text/css", "@import 'a.css';")}, 0},
	} {
		data := Multipart("related", c.parts...)
		out, files := detached(t, data)
		if len(out.Parts()) != len(parse(t, data).Parts()) || len(files) != c.stored {
			t.Errorf("%s: got %d files and\n%s", name, len(files), out.Top().Raw())
		}
	}
}

func TestFailedStoreGivesNoMessage(t *testing.T) {
	errFull := errors.New("the disk is full")
	m := parse(t, Multipart("related", At("", "text/html", "<img src=a.png>"), Image("a.png", 1)))
	result, err := embed.Detach(t.Context(), m, func(string, []byte) (string, error) { return "", errFull })
	if result != nil || !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}

func TestFolderStoreRepairsADamagedFile(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "store")
	store := embed.FolderStore(folder, "https://files.example/mail", 0o600)
	for range 2 {
		url, err := store("a.png", []byte("whole"))
		Must(t, err)
		if got := Read(t, filepath.Join(folder, "a.png")); string(got) != "whole" || !strings.HasSuffix(url, "/mail/a.png") {
			t.Errorf("got %q at %s", got, url)
		}
		Must(t, os.Truncate(filepath.Join(folder, "a.png"), 2))
	}
}
