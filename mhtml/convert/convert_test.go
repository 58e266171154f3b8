package convert_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/convert"
)

func parse(t testing.TB, message string) *mhtml.Message {
	t.Helper()
	m, err := mhtml.Parse([]byte(message), nil)
	Must(t, err)
	return m
}

func text(t testing.TB, content io.WriterTo) string {
	t.Helper()
	var out strings.Builder
	_, err := content.WriteTo(&out)
	Must(t, err)
	return out.String()
}

func toHTML(t testing.TB, message string) (string, []string) {
	t.Helper()
	file, err := convert.HTML(parse(t, message), nil)
	Must(t, err)
	return text(t, file), file.Missing
}

// allFormats converts a message each way, and returns the URL of each result.
func allFormats(t testing.TB, message string, opts *convert.Options) map[string]string {
	t.Helper()
	m := parse(t, message)
	folder := t.TempDir()
	single, err := convert.HTML(m, opts)
	Must(t, err)
	archive, err := convert.MHTML(m, opts)
	Must(t, err)
	files, err := convert.Dir(m, opts)
	Must(t, err)
	Must(t, files.WriteFolder(filepath.Join(folder, "dir"), 0o666))
	return map[string]string{
		"html":  "file://" + Write(t, filepath.Join(folder, "page.html"), text(t, single)),
		"mhtml": "file://" + Write(t, filepath.Join(folder, "page.mhtml"), text(t, archive)),
		"dir":   "file://" + filepath.Join(folder, "dir", "index.html"),
	}
}

func page(markup string) string { return At("", "text/html; charset=utf-8", markup) }

func expectIn(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, piece := range want {
		absent, mustLack := strings.CutPrefix(piece, "!")
		if strings.Contains(got, absent) == mustLack {
			t.Errorf("want %q in\n%.2000s", piece, got)
		}
	}
}

func TestLinksAndMissingResources(t *testing.T) {
	got, missing := toHTML(t, Multipart("related", page(`<base href=/d/><a href=x>x</a><a href="/#top">t</a><img src=a><img src=a><p style="x:url(cid:b)">`)))
	expectIn(t, got, `href="http://example.org/d/x"`, `href="#top"`, "!href=/d/", "!example.org/d/a")
	if !slices.Equal(missing, []string{"http://example.org/d/a", "cid:b"}) {
		t.Errorf("got missing %q", missing)
	}
}

func TestCharsetIsDeclaredAsWritten(t *testing.T) {
	got, _ := toHTML(t, Multipart("related", At("", "text/html", "<!DOCTYPE html><meta charset=windows-1251><link rel=stylesheet href=s>\xf4"),
		At("s", "text/css", "@charset \"koi8-r\";a{content:'\xc6</STYLE>'}")))
	expectIn(t, got, `<!DOCTYPE html><meta charset="utf-8">`, `<style>a{content:'ф\3c /STYLE>'}</style>ф`, "!1251", "!koi8")
	got, _ = toHTML(t, page("<!--"+strings.Repeat(" ", 1000)+`--><html class="`+strings.Repeat("c", 1000)+`"><head>é`))
	expectIn(t, got[:1024], `<meta charset="utf-8">`)
}

func TestMailKeepsItsPartsInOrder(t *testing.T) {
	got, _ := toHTML(t, Multipart("mixed", Part("text/plain", "1 <b> http://h/"), Base64("image/png", PNG(1, 1)), page("<p>3"),
		Part("application/pdf", "%PDF", "Content-Disposition: attachment; filename=\"a<b.pdf\"")))
	rest := got
	for _, piece := range []string{"1 &lt;b&gt; <a ", "data:image/png", "<p>3", `download="a&lt;b.pdf"`, ";base64,JVBERg=="} {
		var found bool
		_, rest, found = strings.Cut(rest, piece)
		if !found {
			t.Fatalf("want %q next in\n%s", piece, got)
		}
	}
}

func TestRepeatedImageIsHeldOnce(t *testing.T) {
	message := Multipart("related", page(strings.Repeat(`<img src=a><p style="background:url(a)"><table background=a></table>`, 500)), Image("a", 190))
	got, _ := toHTML(t, message)
	if len(got) > 3*len(message)/2 {
		t.Errorf("%d bytes became %d", len(message), len(got))
	}
}

func TestCyclesEnd(t *testing.T) {
	message := Multipart("related", page(`<link rel=stylesheet href=a><iframe src=f></iframe><iframe src=""></iframe><svg><use href=s#a /></svg>`),
		At("a", "text/css", `@import "b";a{}`), At("b", "text/css", `@import "a";@import "b";b{}`),
		At("f", "text/html", `<iframe src=./></iframe><iframe src=f></iframe>inner`),
		At("s", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"><use id="a" href="s#a"/></svg>`))
	got, _ := toHTML(t, message)
	if strings.Count(got, "inner") != 1 || strings.Count(got, "a{}") != 1 || strings.Count(got, "data:text/css") != 1 {
		t.Errorf("got %s", got)
	}
	allFormats(t, message, nil)
}

func TestLimits(t *testing.T) {
	chain := func(length, fanOut int) string {
		parts := []string{page("<iframe src=1></iframe>")}
		for i := 1; i <= length; i++ {
			parts = append(parts, At(fmt.Sprint(i), "text/html", strings.Repeat(fmt.Sprintf("<iframe src=%d></iframe>", i+1), fanOut)))
		}
		return Multipart("related", parts...)
	}
	for message, want := range map[string]mhtml.Limit{chain(30, 4): mhtml.OutputLimit, chain(33, 1): mhtml.NestingLimit} {
		_, err := convert.HTML(parse(t, message), nil)
		limit, ok := errors.AsType[*mhtml.LimitError](err)
		if !ok || limit.Limit != want {
			t.Errorf("got %v", err)
		}
	}
	_, err := convert.Dir(parse(t, chain(33, 1)), nil)
	if !errors.As(err, new(*mhtml.LimitError)) {
		t.Errorf("as a folder: got %v", err)
	}
	allFormats(t, chain(32, 1), nil)
}

func TestFileNames(t *testing.T) {
	named := func(mediaType, name string) string { return Part(mediaType, "x", "Content-Location: "+name) }
	folder, err := convert.Dir(parse(t, Multipart("related", page(""),
		named("image/png", "http://h/a/Logo.PNG?v=1"), named("image/png", "http://h/b/logo.png"), named("image/jpeg", "http://h/photo.php"),
		named("text/css", "file:///C:/..%2F..%5CCON.css"), named("text/html", "index.html"), named("text/plain", "run.html"),
		named("x/y", "run.svg"), named("image/gif", "http://h/%E6%97%A5%20a:b*"), named("image/gif", "../.."), named("font/woff2", strings.Repeat("é", 120)))), nil)
	Must(t, err)
	var names []string
	for name := range folder.Files() {
		names = append(names, name)
	}
	want := []string{
		"index.html", "Logo.PNG", "logo-2.png", "photo.php.jpg", "_CON.css", "index-2.html", "run.txt", "run.svg.bin",
		"日 a_b_.gif", "part-10.gif", strings.Repeat("é", 100) + ".woff2",
	}
	if !slices.Equal(names, want) {
		t.Errorf("got  %q\nwant %q", names, want)
	}
}

func TestFolderReplacesLinksAndDoesNotFollowThem(t *testing.T) {
	root := t.TempDir()
	outside := Write(t, filepath.Join(root, "outside"), "mine")
	kept := Write(t, filepath.Join(root, "out", "notes"), "mine")
	Must(t, os.Symlink(outside, filepath.Join(root, "out", "index.html")))
	folder, err := convert.Dir(parse(t, page("new")), nil)
	Must(t, err)
	Must(t, folder.WriteFolder(filepath.Join(root, "out"), 0o666))
	if string(Read(t, outside))+string(Read(t, kept)) != "minemine" || len(Glob(t, filepath.Join(root, "out", "*"))) != 2 {
		t.Error("a file that is not the folder's was touched")
	}
}

func TestRepairedArchiveIsClean(t *testing.T) {
	for _, path := range append(Glob(t, SamplePath("damaged/*.eml")), SamplePath("page.mht"), SamplePath("message.eml")) {
		file, err := convert.MHTML(parse(t, "Subject: =?utf-8?Q?a=0D=0AX:_=C3=A9?=\n"+strings.TrimLeft(string(Read(t, path)), "\ufeff\n")), nil)
		Must(t, err)
		m := parse(t, text(t, file))
		defects := m.Defects()
		if len(defects) > 0 || m.Top().Root() != m.Parts()[1] || m.Top().Header("X") != "" {
			t.Errorf("%s: defects %v in\n%s", path, defects, m.Top().Raw())
		}
	}
}

func TestCorpus(t *testing.T) {
	for _, path := range Corpus(t, "mhtml", "mail") {
		m, err := mhtml.Parse(Read(t, path), nil)
		if err == nil {
			_, htmlErr := convert.HTML(m, nil)
			_, dirErr := convert.Dir(m, nil)
			_, archiveErr := convert.MHTML(m, nil)
			if err := errors.Join(htmlErr, dirErr, archiveErr); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(Sample(f, "page.mht"))
	f.Add([]byte(hostileArchive("http://h")))
	f.Add([]byte(richArchive()))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := mhtml.Parse(data, &mhtml.Options{MaxOutput: fuzzLimit})
		if err != nil {
			return
		}
		file, err := convert.HTML(m, nil)
		if err == nil {
			expectInertPage(t, text(t, file))
		}
		folder, err := convert.Dir(m, nil)
		if err == nil {
			expectSoundFolder(t, folder)
		}
		archive, err := convert.MHTML(m, nil)
		if err == nil {
			expectSoundArchive(t, text(t, archive))
		}
	})
}

const fuzzLimit = 1 << 20

// expectInertPage has another parser look for scripts and remote loads.
func expectInertPage(t *testing.T, page string) {
	t.Helper()
	if len(page) > fuzzLimit || !utf8.ValidString(page) || !strings.Contains(page, "Content-Security-Policy") {
		t.Fatalf("%d bytes, not UTF-8, or no policy: %.300q", len(page), page)
	}
	expectInertMarkup(t, page)
}

func expectInertMarkup(t *testing.T, page string) {
	t.Helper()
	tree, err := html.Parse(strings.NewReader(page))
	if err != nil { // It refuses very deep nesting.
		return
	}
	for node := range tree.Descendants() {
		if node.Type == html.ElementNode && node.Data == "script" {
			t.Fatalf("a script in %q", page)
		}
		for _, a := range node.Attr {
			isLoad := a.Key == "src" || a.Key == "data" || a.Key == "poster" || a.Key == "background"
			if strings.HasPrefix(a.Key, "on") || isLoad && strings.Contains(a.Val, "//") && !strings.HasPrefix(strings.ToLower(a.Val), "data:") {
				t.Fatalf("%s=%q in %q", a.Key, a.Val, page)
			}
			if a.Key == "srcdoc" {
				expectInertMarkup(t, a.Val)
			}
		}
	}
}

func expectSoundFolder(t *testing.T, folder *convert.Folder) {
	t.Helper()
	names := map[string]bool{}
	for name, content := range folder.Files() {
		if names[strings.ToLower(name)] || !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
			t.Fatalf("the name %q is taken or unsafe", name)
		}
		names[strings.ToLower(name)] = true
		if filepath.Ext(name) == ".html" {
			expectInertPage(t, text(t, content))
		}
	}
	if !names["index.html"] {
		t.Fatal("no index.html")
	}
}

// expectSoundArchive checks what Chromium needs: CRLF, one level, the page first, and nothing missing.
func expectSoundArchive(t *testing.T, archive string) {
	t.Helper()
	m := parse(t, archive)
	parts := m.Top().Children
	isFlat := len(m.Parts()) == len(parts)+1
	if m.CutOff() || !isFlat || m.Top().Root() != parts[0] || strings.Count(archive, "\n") != strings.Count(archive, "\r\n") {
		t.Fatalf("Chromium would not open %q", archive)
	}
	for _, p := range parts {
		if !strings.HasPrefix(strings.ToLower(p.Location()), "http") {
			t.Fatalf("a part at %q in %q", p.Location(), archive)
		}
	}
}

func BenchmarkConvert(b *testing.B) {
	for _, size := range []int{2_000, 100_000, 10_000_000} {
		data := []byte(Newsletter(size, 1))
		for format, run := range map[string]func(*mhtml.Message) (io.WriterTo, error){
			"html":  func(m *mhtml.Message) (io.WriterTo, error) { return convert.HTML(m, nil) },
			"mhtml": func(m *mhtml.Message) (io.WriterTo, error) { return convert.MHTML(m, nil) },
			"dir":   func(m *mhtml.Message) (io.WriterTo, error) { return convert.Dir(m, nil) },
		} {
			b.Run(fmt.Sprint(format, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					m, err := mhtml.Parse(data, nil)
					Must(b, err)
					out, err := run(m)
					Must(b, err)
					if folder, ok := out.(*convert.Folder); ok {
						for _, content := range folder.Files() {
							_, err = content.WriteTo(io.Discard)
						}
					} else {
						_, err = out.WriteTo(io.Discard)
					}
					Must(b, err)
				}
			})
		}
	}
}
