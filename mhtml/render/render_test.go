package render_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/image/tiff"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/render"
)

func parse(t testing.TB, message string) *mhtml.Message {
	t.Helper()
	m, err := mhtml.Parse([]byte(message), nil)
	Must(t, err)
	return m
}

func rendered(t testing.TB, message string, opts *render.Options) *render.Page {
	t.Helper()
	page, err := render.HTML(parse(t, message), opts)
	Must(t, err)
	return page
}

func html(body string, headers ...string) string {
	return Part("text/html; charset=utf-8", body, headers...)
}

func png(headers ...string) string { return Base64("image/png", PNG(2, 2), headers...) }

var (
	imageTag = regexp.MustCompile(`<img[^>]* src="([^"]*)"[^>]*>`)
	otherTag = regexp.MustCompile(`(?s)<head>.*</head>|<style>.*?</style>|<[^>]*>`)
	byPath   = &render.Options{PartURL: render.PartPath}
)

// visible returns a page's words, with each image as its URL in brackets.
func visible(page *render.Page) string {
	return strings.Join(strings.Fields(otherTag.ReplaceAllString(imageTag.ReplaceAllString(string(page.Bytes()), " [$1] "), " ")), " ")
}

func attachments(page *render.Page) string {
	var names []string
	for _, a := range page.Attachments {
		names = append(names, a.Filename)
	}
	return strings.Join(names, ", ")
}

func TestBodyAndAttachments(t *testing.T) {
	const attached = "Content-Disposition: attachment"
	plain := Part("text/plain", "plain")
	for name, c := range map[string]struct{ message, body, attachments string }{
		"best alternative": {Multipart("alternative", plain, html("rich"), Part("text/calendar", "x")), "rich", "invite.ics"},
		"empty HTML":       {Multipart("alternative", plain, html("")), "plain", ""},
		"start":            {Multipart(`related; start="<r>"`, html("other", "Content-ID: <o>"), html("root", "Content-ID: <r>")), "root", "part-1.html"},
		"Apple Mail": {Multipart("alternative", plain, Multipart("mixed", Part("text/html; charset=koi8-r", "\xc6<table><a href=http://h/>"), png("Content-Disposition: inline"),
			Part("application/pdf; name=a.pdf", "%PDF", "Content-Disposition: inline"), Part("text/html; charset=shift_jis", "\x93\xfa"))), "ф [parts/2.2] 日", "a.pdf"},
		"forwarded": {
			Multipart("mixed", plain, Part("message/rfc822", html("inner", "Subject: <b>")), Part("message/rfc822", html("no"), attached)),
			"plain Forwarded message Subject: &lt;b&gt; inner", "part-3.eml",
		},
		"other text":  {Multipart("mixed", Part("text/x-diff", "<a>"), Part("message/delivery-status", "Status: 5"), Part("text/plain", "no", attached)), "&lt;a&gt; Status: 5", "part-3.txt"},
		"no body":     {"Subject: x\r\n", "This message has no text.", ""},
		"only a file": {Part("application/zip", "PK", "Content-Disposition: attachment; filename*=utf-8''..%2F%E2%80%AE%C3%A9.zip"), "This message has no text. Attached: é.zip", "é.zip"},
		"shown and marked as an attachment": {
			Multipart("mixed", html("<img src=cid:a>"), png("Content-ID: <a>", attached), png("Content-ID: <b>", attached+`; filename="=?utf-8?Q?=C3=A9?=.png"`)),
			"[parts/2]", "part-2.png, é.png",
		},
		"listed, whatever it says": {Multipart("related", html("a<!--<img src=cid:a>--><iframe src=cid:a></iframe><img alt=x src=cid:t>"),
			png("Content-ID: <a>", "Content-Disposition: inline"), Part("image/tiff", "II*", "Content-ID: <t>")), "a", "part-2.png, part-3.tif"},
		"shown once": {Multipart("mixed", png("Content-ID: <a>"), html("<img src=cid:a>")), "[parts/1]", ""},
		"sheets":     {Multipart("related", html("<link rel=stylesheet href=cid:s>a"), Part("text/css", `@import "cid:s";a{background:url(cid:a)}`, "Content-ID: <s>"), png("Content-ID: <a>")), "a", ""},
		"named by a rule that matches nothing": {
			Multipart("mixed", html("<style>.unused{background:url(cid:a)}</style>a"), png("Content-ID: <a>")), "a [parts/2]", "",
		},
		"HTML that shows nothing": {Multipart("alternative", plain, html("<style>pre{display:none}</style><p hidden>preheader")), "preheader plain", ""},
		"encrypted": {
			Multipart("encrypted", Part("application/pgp-encrypted", "Version: 1"), Part("application/octet-stream; name=m.asc", "x")),
			"This message is encrypted. Open it in a mail program that has the key.", "part-1, m.asc",
		},
		"invitation": {
			Part("text/calendar; method=REQUEST", "BEGIN:VCALENDAR\nMETHOD:REQUEST\nBEGIN:VEVENT\nSUMMARY:<b>\nDTSTART:20270105T100000Z\nLOCATION:Shed\nEND:VEVENT\nEND:VCALENDAR\n"),
			"Invitation &lt;b&gt; When: Tue, 5 Jan 2027, 10:00 (UTC) Where: Shed", "invite.ics",
		},
		"frames in order, once each": {
			Multipart("related", At("", "text/html", "<frameset><frame src=b><frame src=a><frame src=b></frameset>"),
				At("a", "text/html", "<frameset><frame src=/><frame src=c></frameset>"), At("b", "text/html", "B"), At("c", "text/plain", "C")),
			"B C", "",
		},
		"XHTML": {Part("application/xhtml+xml", `<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/>text</html>`), "text", ""},
	} {
		page := rendered(t, c.message, byPath)
		if visible(page) != c.body || attachments(page) != c.attachments {
			t.Errorf("%s: shows %q and lists %q", name, visible(page), attachments(page))
		}
	}
}

func TestPlainText(t *testing.T) {
	const quote = `<blockquote type="cite" dir="auto">`
	const link = `<a href="%s" target="_blank" rel="noopener noreferrer">%s</a>`
	for _, c := range []struct{ params, text, want string }{
		{
			"", `(see http://h/a_(b)?c&d). "www.h.example", javascript:1`,
			"(see " + fmt.Sprintf(link, "http://h/a_(b)?c&amp;d", "http://h/a_(b)?c&amp;d") + "). &quot;" + fmt.Sprintf(link, "https://www.h.example", "www.h.example") + "&quot;, javascript:1",
		},
		{"; format=flowed", "a \r\nb\r\n> c \r\n> d \r\n>> e\r\n From\r\n-- \r\nf", "a b\n</pre>" + quote + "<pre>\nc d \n</pre>" + quote + "<pre>\ne\n</pre></blockquote></blockquote><pre>\nFrom\n-- \nf"},
		{"; format=Flowed; DelSp=Yes", "a \r\nb", "ab"},
		{"", "<meta charset=koi8-r>é", "&lt;meta charset=koi8-r&gt;é"},
	} {
		got := string(rendered(t, Part("text/plain"+c.params, c.text), nil).Bytes())
		if !strings.Contains(got, "\n"+c.want+"\n</pre>") {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}
}

func TestAURLIsBlockedOnceWhateverItsUses(t *testing.T) {
	const pixel, picture = `<img src=http://h/a width=1 height=1>`, `<img src=http://h/a>`
	for _, body := range []string{pixel + picture, picture + pixel} {
		got := rendered(t, html(body), nil).Blocked
		if !slices.Equal(got, []render.Blocked{{URL: "http://h/a"}}) {
			t.Errorf("%s: blocked %v", body, got)
		}
	}
}

func TestRemoteContent(t *testing.T) {
	message := html(`<style>@import "http://h/s";@font-face{src:url(//h/f)}</style><body background=http://h/b><img src=http://h/i srcset="http://h/2 2x">` +
		`<img src=http://h/i><video src=http://h/v></video><img src=http://h/t width=1 height=1><img src="data:image/gif;base64,AA"><img src=relative><img src=file:///c>`)
	tracker := render.Blocked{URL: "http://h/t", Tracker: true}
	page := rendered(t, message, nil)
	want := []render.Blocked{{URL: "http://h/s"}, {URL: "https://h/f"}, {URL: "http://h/b"}, {URL: "http://h/i"}, {URL: "http://h/2"}, {URL: "http://h/v"}, tracker}
	got := string(page.Bytes())
	if !slices.Equal(page.Blocked, want) || strings.Contains(got, "//h/") || !strings.Contains(got, "base64,AA") {
		t.Errorf("blocked %v in %s", page.Blocked, got)
	}
	page = rendered(t, message, &render.Options{Remote: func(url string) (string, bool) { return "/proxy/" + url[len(url)-1:], true }})
	got = string(page.Bytes())
	if !slices.Equal(page.Blocked, []render.Blocked{tracker}) || strings.Count(got, "/proxy/") != 7 || !strings.Contains(page.Policy, "img-src data: 'self';") {
		t.Errorf("through a proxy: blocked %v in %s", page.Blocked, got)
	}
}

func TestLinks(t *testing.T) {
	const wrapped = "https://www.google.com/url?q=http://h/"
	page := rendered(t, Multipart("mixed", html(`<a href=`+wrapped+`1></a><a href=../admin></a><a href=cid:a>a</a>`), Part("text/plain", wrapped+"2"),
		Part("text/html; name=a.html", "<script>", "Content-ID: <a>", "Content-Disposition: attachment")), &render.Options{Links: mhtml.Unwrap})
	var hrefs []string
	for _, found := range regexp.MustCompile(`href="([^"]*)"`).FindAllStringSubmatch(string(page.Bytes()), -1) {
		hrefs = append(hrefs, found[1])
	}
	want := []string{"http://h/1", "data:application/octet-stream;base64,PHNjcmlwdD4=", "http://h/2"}
	if !slices.Equal(hrefs, want) || attachments(page) != "a.html" {
		t.Errorf("got %q, attachments %s", hrefs, attachments(page))
	}
}

func TestPolicyChangesVisibleLinks(t *testing.T) {
	const wrapped = "https://www.google.com/url?q=http://h/"
	for _, message := range []string{html("<a href=" + wrapped + ">" + wrapped + "</a>"), Part("text/plain", wrapped)} {
		page := rendered(t, message, &render.Options{Links: mhtml.Unwrap})
		if visible(page) != "http://h/" || strings.Contains(string(page.Bytes()), "google") {
			t.Errorf("got %s", page.Bytes())
		}
	}
}

func TestRemoteHookLearnsTheKind(t *testing.T) {
	message := html(`<link rel=stylesheet href=http://h/s><style>@font-face{src:url(http://h/f)}</style><img src=http://h/i><audio src=http://h/a></audio>`)
	for fragment, want := range map[bool]string{false: "stylesheet font image media", true: "font image media"} {
		var kinds []string
		page := rendered(t, message, &render.Options{Fragment: fragment, RemoteByKind: func(url string, kind render.Kind) (string, bool) {
			kinds = append(kinds, string(kind))
			return url, true
		}})
		if strings.Join(kinds, " ") != want || strings.Contains(string(page.Bytes()), "h/s") == fragment {
			t.Errorf("fragment %v: asked about %s in %s", fragment, kinds, page.Bytes())
		}
	}
}

func TestUnshownPictures(t *testing.T) {
	body := `<img alt=1 src=cid:gone><img alt=2 src=a.png><img alt=3 src=file:///a><img alt=4 src=http://h/i>` +
		`<img alt=5 src=http://h/t width=1 height=1><img alt=6 src=cid:bad><img alt=7 src=cid:emf><img alt=8 src=cid:good>`
	page := rendered(t, Multipart("related", html(body), Base64("image/png", PNG(2, 2)[:20], "Content-ID: <bad>"),
		Part("image/x-emf; name=a.emf", "x", "Content-ID: <emf>"), png("Content-ID: <good>")), &render.Options{PartURL: render.PartPath, CheckPictures: true})
	var got []string
	for _, picture := range page.Unshown {
		got = append(got, picture.Alt+" "+string(picture.Reason))
	}
	const want = "1 missing-part, 2 no-base, 3 local-file, 4 blocked, 5 tracker, 6 corrupt, 7 unsupported"
	if strings.Join(got, ", ") != want || attachments(page) != "part-2.png, a.emf" {
		t.Errorf("got %q, attachments %s", got, attachments(page))
	}
}

func TestTIFF(t *testing.T) {
	var scan bytes.Buffer
	Must(t, tiff.Encode(&scan, image.NewGray(image.Rect(0, 0, 3, 3)), nil))
	message := func(picture []byte) string {
		return Multipart("related", html("<img src=cid:a>"), Base64("image/tiff; name=scan.tiff", picture, "Content-ID: <a>"))
	}
	page := rendered(t, message(scan.Bytes()), byPath)
	if !strings.HasPrefix(visible(page), "[data:image/png;base64,iVBOR") || attachments(page) != "scan.tiff" {
		t.Errorf("shows %s and lists %s", visible(page), attachments(page))
	}

	// Its width and height are the only fields with a 16-bit value of 3.
	huge := bytes.ReplaceAll(scan.Bytes(), []byte("\x01\x00\x00\x00\x03\x00"), []byte("\x01\x00\x00\x00\xff\x7f"))
	unshown := rendered(t, message(huge), nil).Unshown
	if len(unshown) != 1 || unshown[0].Reason != render.Unsupported {
		t.Errorf("a TIFF that claims a gigabyte: got %v", unshown)
	}
}

func TestDanglingIsWhatLinksFinds(t *testing.T) {
	message := parse(t, Multipart("related",
		html(`<link rel=stylesheet href=cid:s><img src=http://h/a><iframe src=cid:gone></iframe><a href=b>b</a><p style="behavior:url(c)">`),
		Part("text/css", "a{background:url(cid:gone)}", "Content-ID: <s>"), html("<img src=d>", "Content-ID: <unused>")))
	links, err := message.Links()
	Must(t, err)
	want := len(slices.DeleteFunc(links, func(l *mhtml.Link) bool { return !l.Dangling() }))
	page, err := render.HTML(message, nil)
	Must(t, err)
	if page.Dangling != want || want != 5 || len(page.DanglingURLs) != 4 {
		t.Errorf("got %d, %q; the message has %d", page.Dangling, page.DanglingURLs, want)
	}
}

func TestFoldQuotes(t *testing.T) {
	for _, message := range []string{
		Part("text/plain", "Yes.\n\nOn Mon, 4 Jan 2027, Ann <a@h.example> wrote:\n> Lunch?\n"),
		html(`<div>Yes.</div><div class="gmail_quote">On Mon, 4 Jan 2027, Ann wrote:<blockquote class="gmail_quote">Lunch?</blockquote></div>`),
	} {
		before, folded, _ := strings.Cut(string(rendered(t, message, &render.Options{FoldQuotes: true}).Bytes()), "<details")
		folded, _, _ = strings.Cut(folded, "</details>")
		if !strings.Contains(before, "Yes.") || !strings.Contains(folded, "Lunch?") {
			t.Errorf("folded %q", folded)
		}
	}
}

func TestStoredFiles(t *testing.T) {
	const svg = `<svg xmlns="http://www.w3.org/2000/svg"><script>x</script></svg>`
	stored := map[string]string{}
	page := rendered(t, Multipart("mixed", html("<img src=cid:a><img src=cid:a>"),
		Part("image/svg+xml; name=a.svg", svg, "Content-ID: <a>", "Content-Disposition: attachment")),
		&render.Options{Downloads: true, FileURL: func(f render.File) string {
			var content strings.Builder
			_, err := f.Content.WriteTo(&content)
			Must(t, err)
			name := fmt.Sprintf("%d-%s", len(stored), f.Filename)
			stored[name] = content.String()
			return name
		}})
	if len(stored) != 2 || strings.Contains(stored["0-a.svg"], "script") || stored["1-a.svg"] != svg ||
		!strings.Contains(string(page.Bytes()), `<a download="a.svg" href="1-a.svg">`) {
		t.Errorf("stored %q for %s", stored, page.Bytes())
	}
}

func TestShownFilesAreNeverLiveDocuments(t *testing.T) {
	const live = `<svg xmlns="http://www.w3.org/2000/svg"><script>x</script></svg>`
	for _, use := range []string{"<video src=cid:a></video>", "<style>@font-face{src:url(cid:a)}</style>"} {
		for _, label := range []string{"image/svg+xml", "application/xhtml+xml", "application/octet-stream"} {
			var files []render.File
			rendered(t, Multipart("related", html(use+"a<img src=cid:a>"), Part(label, live, "Content-ID: <a>")),
				&render.Options{FileURL: func(f render.File) string {
					files = append(files, f)
					return "file"
				}})
			if len(files) != 1 {
				t.Fatalf("%s as %s: asked about %v", label, use, files)
			}
			var stored strings.Builder
			_, err := files[0].Content.WriteTo(&stored)
			Must(t, err)
			if files[0].MediaType != "application/octet-stream" && strings.Contains(stored.String(), "script") {
				t.Errorf("%s as %s is stored as %s", label, use, files[0].MediaType)
			}
		}
	}
}

func TestFragmentsDifferInScope(t *testing.T) {
	withSheet := func(css string) string {
		message := Multipart("related", html("<link rel=stylesheet href=cid:s>a"), Part("text/css", css, "Content-ID: <s>"))
		start, _, _ := strings.Cut(rendered(t, message, &render.Options{Fragment: true}).Body.String(), ">")
		return start
	}
	first := withSheet("a{}")
	if first != withSheet("a{}") || first == withSheet("b{}") {
		t.Errorf("the scope in %s does not follow from the message", first)
	}
}

func TestRepeatedPicturesAreWrittenOnce(t *testing.T) {
	for _, use := range []string{`<p style="background:url(a)">x`, `<table><td background=a>x</table>`, `<style>p{background:url(a)}</style>x`} {
		message := Multipart("related", At("", "text/html", strings.Repeat(use, 2000)), Image("a", 100))
		copies := bytes.Count(rendered(t, message, nil).Bytes(), []byte("data:image/png"))
		if copies != 1 {
			t.Errorf("%s: %d copies", use, copies)
		}
	}
	message := Multipart("related", At("", "text/html", strings.Repeat("<img src=a>", 500)), Image("a", 190))
	size := len(rendered(t, message, nil).Bytes())
	if size > 5*len(message) {
		t.Errorf("%d bytes became %d", len(message), size)
	}
}

func TestDocumentsThatMultiplyCostLittle(t *testing.T) {
	chain := func(first, mediaType, format string) *mhtml.Message {
		parts := []string{At("", "text/html", first)}
		for i := range 30 {
			parts = append(parts, At(fmt.Sprint(i), mediaType, fmt.Sprintf(format, i+1)))
		}
		return parse(t, Multipart("related", parts...))
	}
	const linked = "<link rel=stylesheet href=0>a"
	for name, c := range map[string]struct {
		message *mhtml.Message
		refused bool
	}{
		"sheets":       {chain(linked, "text/css", `@import "%d";@import "%[1]d";a{color:red}`), true},
		"empty sheets": {chain(linked, "text/css", `@import "cid:gone";@import "%d";@import "%[1]d";`), false},
		"frames":       {chain("<frameset><frame src=0>", "text/html", "<frameset><frame src=%d><frame src=%[1]d>"), false},
	} {
		var err error
		cost := Allocated(func() {
			var page *render.Page
			page, err = render.HTML(c.message, nil)
			if err == nil {
				_, err = page.WriteTo(io.Discard)
			}
		})
		if errors.As(err, new(*mhtml.LimitError)) != c.refused || cost > 5<<20 {
			t.Errorf("%s: %d bytes allocated, then %v", name, cost, err)
		}
	}
}

func TestPicturesAreNotHeld(t *testing.T) {
	const size = 20 << 20
	message := parse(t, Multipart("related", html("<img src=cid:a>"), Base64("image/png", append(PNG(1, 1), make([]byte, size)...), "Content-ID: <a>")))
	var written int64
	cost := Allocated(func() {
		page, err := render.HTML(message, nil)
		Must(t, err)
		written, err = page.WriteTo(io.Discard)
		Must(t, err)
	})
	if cost > size/4 || written < size {
		t.Errorf("%d bytes allocated to write %d", cost, written)
	}
}

func FuzzRender(f *testing.F) {
	f.Add(Sample(f, "message.eml"))
	f.Add([]byte(Multipart("mixed", Part("text/plain; format=flowed", "> http://h/ \r\n> www.a"), html("<body bgcolor=red><style>a{}</style>"), Part("message/rfc822", png("Subject: a")))))
	tag := regexp.MustCompile(`(?i)<(script|iframe|object|embed|form|base|link)|<[^>"]*\son\w+=`)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := mhtml.Parse(data, nil)
		if err != nil {
			return
		}
		page, err := render.HTML(m, nil)
		if err == nil && (!utf8.Valid(page.Bytes()) || tag.Match(page.Bytes())) {
			t.Fatalf("got %q", page.Bytes())
		}
	})
}

func BenchmarkHTML(b *testing.B) {
	for _, size := range []int{2_000, 100_000, 10_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			data := []byte(Newsletter(size, 1))
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				m, err := mhtml.Parse(data, nil)
				Must(b, err)
				page, err := render.HTML(m, nil)
				Must(b, err)
				_, err = page.WriteTo(io.Discard)
				Must(b, err)
			}
		})
	}
}
