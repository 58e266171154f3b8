package convert_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/emersion/go-message/mail"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/convert"
)

func pack(t testing.TB, page string, opts *convert.PackOptions) (*mhtml.Message, []string) {
	t.Helper()
	packed, err := convert.Pack(page, opts)
	Must(t, err)
	return parse(t, text(t, packed)), packed.Skipped
}

func TestPackThenConvertReturnsTheResources(t *testing.T) {
	m, skipped := pack(t, SamplePath("site/index.html"), nil)
	if len(skipped)+len(m.Defects()) > 0 || m.Top().Header("Subject") != "Field Notes" || bytes.Contains(m.Top().Raw(), []byte("testdata")) {
		t.Errorf("skipped %q, defects %v in\n%.600s", skipped, m.Defects(), m.Top().Raw())
	}
	for _, p := range m.Top().Children {
		path := strings.TrimPrefix(p.Location(), "http://archive.invalid/")
		if !bytes.Equal(p.Body(), Sample(t, "site/"+path)) {
			t.Errorf("%s changed", path)
		}
	}
	folder, err := convert.Dir(m, nil)
	Must(t, err)
	images := 0
	for name, content := range folder.Files() {
		if strings.HasSuffix(name, ".png") && text(t, content) == string(Sample(t, "site/images/"+name)) {
			images++
		}
	}
	if images != 3 || len(folder.Missing) > 0 {
		t.Errorf("%d images came back, missing %q", images, folder.Missing)
	}
}

func TestPackFollowsEverySpelling(t *testing.T) {
	root := filepath.Join(t.TempDir(), "my site #1")
	Write(t, filepath.Join(root, "i", "é 100%.png"), string(PNG(1, 1)))
	Write(t, filepath.Join(root, "a.css"), `@import "a.css";@import "/a.css?v=1";`)
	page := Write(t, filepath.Join(root, "sub", "page.htm"), "<meta charset=windows-1252><link rel=stylesheet href=../a.css>"+
		"<img src='../i/\xe9 100%25.png'><img src='/i/%C3%A9%20100%25.png?x#y'><img src='..\\i\\\xe9 100%25.png'><base href=../i/><img src='\xe9 100%25.png'>")
	for _, asMail := range []bool{false, true} {
		m, skipped := pack(t, page, &convert.PackOptions{Root: root, Mail: asMail})
		links, err := m.Links()
		Must(t, err)
		for _, l := range links {
			if l.Element != "base" && l.Target == nil || len(skipped) > 0 || len(m.Parts()) != map[bool]int{false: 4, true: 5}[asMail] {
				t.Errorf("mail %v: %s names nothing, or skipped %q", asMail, l.Value, skipped)
			}
		}
	}
}

func TestPackReadsNothingOutsideItsRoot(t *testing.T) {
	top := t.TempDir()
	secret := Write(t, filepath.Join(top, "secret.png"), "SECRET")
	page := Write(t, filepath.Join(top, "site", "p.html"), `<img src=../secret.png><img src=%2e%2e/secret.png><img src="file://`+secret+`"><img src="`+secret+`">`+
		`<img src=/../secret.png><img src=link.png><img src=up/secret.png><img src=.><img src=http://h/a>`)
	Must(t, os.Symlink("../secret.png", filepath.Join(top, "site", "link.png")))
	Must(t, os.Symlink("..", filepath.Join(top, "site", "up")))
	m, skipped := pack(t, page, nil)
	if len(m.Top().Children) != 1 || len(skipped) < 6 {
		t.Errorf("%d parts, skipped %q", len(m.Top().Children), skipped)
	}
	m, _ = pack(t, page, &convert.PackOptions{Root: top})
	if string(m.Top().Children[1].Body()) != "SECRET" {
		t.Error("a wider root is not read")
	}
	_, err := convert.Pack(page, &convert.PackOptions{MaxSize: 10})
	if !errors.As(err, new(*mhtml.LimitError)) {
		t.Errorf("past the size limit: got %v", err)
	}
}

func TestPackMail(t *testing.T) {
	image := `<img src="data:image/png;base64,` + base64.StdEncoding.EncodeToString(PNG(2, 2)) + `">`
	from := &mail.Address{Name: "Büro", Address: "news@example.org"}
	m, _ := pack(t, Write(t, filepath.Join(t.TempDir(), "p.html"), image+image),
		&convert.PackOptions{Mail: true, From: from, To: []*mail.Address{from}, Subject: "é\r\nBcc: x"})
	links, err := m.Links()
	Must(t, err)
	if len(m.Parts()) != 5 || links[1].Match != mhtml.Exact || !bytes.Equal(links[1].Target.Body(), PNG(2, 2)) {
		t.Errorf("got\n%s", m.Top().Raw())
	}
	reader, err := mail.CreateReader(bytes.NewReader(m.Top().Raw()))
	Must(t, err)
	senders, _ := reader.Header.AddressList("From")
	id, _ := reader.Header.MessageID()
	if len(senders) != 1 || *senders[0] != *from || id == "" || !reader.Header.Has("Date") || reader.Header.Has("Bcc") {
		t.Errorf("got\n%.500s", m.Top().Raw())
	}
}

func TestPackMailFromFS(t *testing.T) {
	files := fstest.MapFS{
		"mail/page.html": {Data: []byte("<meta charset=windows-1252><link rel=stylesheet href=/a.css media=screen>" +
			"<style>@import 'gone.css';</style><h1>Caf\xe9</h1><a href=https://example.org/>shop</a><img src=../../up.png>")},
		"a.css":       {Data: []byte(`@charset "utf-8";@import "css/b.css" layer(l) supports(a:f(b)) print;@import "https://h/f.css";a{content:"é</style>"}`)},
		"css/b.css":   {Data: []byte(`@import "../a.css";b{background:url(dot.png)}`)},
		"css/dot.png": {Data: PNG(1, 1)},
	}
	packed, err := convert.PackFS(files, "mail/page.html", &convert.PackOptions{Mail: true})
	Must(t, err)
	m := parse(t, text(t, packed))
	expectIn(t, string(m.Top().Children[0].Body()), "Café", "https://example.org/", "!<h1>", "!background")
	expectIn(t, string(m.Top().Root().Body()), "Café", "charset=utf-8", "!1252", "!<link", "!@charset",
		`<style media="screen">@import "https://h/f.css";@layer l{@supports (a:f(b)){@media print{b{background:url(cid:`, `a{content:"é<\/style>"}</style>`)
	if len(m.Parts()) != 5 || len(packed.Skipped) != 2 || len(packed.Sources) > 0 {
		t.Errorf("%d parts, skipped %q, sources %q", len(m.Parts()), packed.Skipped, packed.Sources)
	}
}

func TestPackHTMLReadsOnlyResourcesUnlessARootIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	Write(t, "a.png", string(PNG(1, 1)))
	Write(t, ".netrc", "secret")
	for root, wantSources := range map[string]int{"": 1, ".": 2} {
		packed, err := convert.PackHTML(strings.NewReader("<img src=a.png><img src=.netrc>"), &convert.PackOptions{Mail: true, Root: root})
		Must(t, err)
		if len(packed.Sources) != wantSources {
			t.Errorf("root %q: read %q", root, packed.Sources)
		}
	}
}

func BenchmarkPack(b *testing.B) {
	for _, size := range []int{2_000, 10_000_000} {
		folder := b.TempDir()
		Write(b, filepath.Join(folder, "a.png"), string(make([]byte, size*3/4)))
		const row = "<p>A paragraph with a few words and <a href=one.html>a link</a>.</p>\n"
		page := Write(b, filepath.Join(folder, "p.html"), "<img src=a.png>"+strings.Repeat(row, size/4/len(row)))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				packed, err := convert.Pack(page, nil)
				Must(b, err)
				_, err = packed.WriteTo(io.Discard)
				Must(b, err)
			}
		})
	}
}
