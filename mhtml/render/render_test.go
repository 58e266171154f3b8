package render_test

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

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
	otherTag = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`)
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
		"best alternative": {Multipart("alternative", plain, html("rich"), Part("text/calendar", "x")), "rich", "part-3.ics"},
		"empty HTML":       {Multipart("alternative", plain, html("")), "plain", ""},
		"start":            {Multipart(`related; start="<r>"`, html("other", "Content-ID: <o>"), html("root", "Content-ID: <r>")), "root", "part-1.html"},
		"Apple Mail": {Multipart("alternative", plain, Multipart("mixed", Part("text/html; charset=koi8-r", "\xc6<table><a href=http://h/>"), png("Content-Disposition: inline"),
			Part("application/pdf; name=a.pdf", "%PDF", "Content-Disposition: inline"), Part("text/html; charset=shift_jis", "\x93\xfa"))), "ф [parts/2.2] 日", "a.pdf"},
		"forwarded": {
			Multipart("mixed", plain, Part("message/rfc822", html("inner", "Subject: <b>")), Part("message/rfc822", html("no"), attached)),
			"plain Subject: &lt;b&gt; inner", "part-3.eml",
		},
		"other text":  {Multipart("mixed", Part("text/x-diff", "<a>"), Part("message/delivery-status", "Status: 5"), Part("text/plain", "no", attached)), "&lt;a&gt; Status: 5", "part-3.txt"},
		"no body":     {"Subject: x\r\n", "", ""},
		"only a file": {Part("application/zip", "PK", "Content-Disposition: attachment; filename*=utf-8''..%2F%E2%80%AE%C3%A9.zip"), "", "é.zip"},
		"shown, whatever it says": {
			Multipart("mixed", html("<img src=cid:a>"), png("Content-ID: <a>", attached), png("Content-ID: <b>", attached+`; filename="=?utf-8?Q?=C3=A9?=.png"`)),
			"[parts/2]", "é.png",
		},
		"listed, whatever it says": {Multipart("related", html("<!--<img src=cid:a>--><iframe src=cid:a></iframe><img alt=x src=cid:t>"),
			png("Content-ID: <a>", "Content-Disposition: inline"), Part("image/tiff", "II*", "Content-ID: <t>")), "", "part-2.png, part-3.tif"},
		"shown once": {Multipart("mixed", png("Content-ID: <a>"), html("<img src=cid:a>")), "[parts/1]", ""},
		"sheets":     {Multipart("related", html("<link rel=stylesheet href=cid:s>"), Part("text/css", `@import "cid:s";a{background:url(cid:a)}`, "Content-ID: <s>"), png("Content-ID: <a>")), "", ""},
	} {
		if page := rendered(t, c.message, byPath); visible(page) != c.body || attachments(page) != c.attachments {
			t.Errorf("%s: shows %q and lists %q", name, visible(page), attachments(page))
		}
	}
}

func TestPlainText(t *testing.T) {
	const link = `<a href="%s" target="_blank" rel="noopener noreferrer">%s</a>`
	for _, c := range []struct{ params, text, want string }{
		{
			"", `(see http://h/a_(b)?c&d). "www.h.example", javascript:1`,
			"(see " + fmt.Sprintf(link, "http://h/a_(b)?c&amp;d", "http://h/a_(b)?c&amp;d") + "). &quot;" + fmt.Sprintf(link, "https://www.h.example", "www.h.example") + "&quot;, javascript:1",
		},
		{"; format=flowed", "a \r\nb\r\n> c \r\n> d \r\n>> e\r\n From\r\n-- \r\nf", "a b\n&gt; c d \n&gt;&gt; e\nFrom\n-- \nf\n"},
		{"; format=Flowed; DelSp=Yes", "a \r\nb", "ab\n"},
	} {
		if got := string(rendered(t, Part("text/plain"+c.params, c.text), nil).Bytes()); !strings.Contains(got, "\n"+c.want+"</pre>") {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}
}

func TestRemoteContent(t *testing.T) {
	message := html(`<style>@import "http://h/s";@font-face{src:url(//h/f)}</style><body background=http://h/b><img src=http://h/i srcset="http://h/2 2x">` +
		`<img src=http://h/i><video src=http://h/v></video><img src=http://h/t width=1 height=1><img src="data:image/gif;base64,AA"><img src=relative><img src=file:///c>`)
	tracker := render.Blocked{URL: "http://h/t", Tracker: true}
	page := rendered(t, message, nil)
	want := []render.Blocked{{URL: "http://h/s"}, {URL: "https://h/f"}, {URL: "http://h/b"}, {URL: "http://h/i"}, {URL: "http://h/2"}, {URL: "http://h/v"}, tracker}
	if got := string(page.Bytes()); !slices.Equal(page.Blocked, want) || strings.Contains(got, "//h/") || !strings.Contains(got, "base64,AA") {
		t.Errorf("blocked %v in %s", page.Blocked, got)
	}
	page = rendered(t, message, &render.Options{Remote: func(url string) (string, bool) { return "/proxy/" + url[len(url)-1:], true }})
	if got := string(page.Bytes()); !slices.Equal(page.Blocked, []render.Blocked{tracker}) || strings.Count(got, "/proxy/") != 7 || !strings.Contains(page.Policy, "img-src data: 'self';") {
		t.Errorf("through a proxy: blocked %v in %s", page.Blocked, got)
	}
}

func TestLinks(t *testing.T) {
	const wrapped = "https://www.google.com/url?q=http://h/"
	page := rendered(t, Multipart("mixed", html(`<a href=`+wrapped+`1></a><a href=../admin></a><a href=cid:a></a>`), Part("text/plain", wrapped+"2"),
		Part("text/html; name=a.html", "<script>", "Content-ID: <a>", "Content-Disposition: attachment")), &render.Options{Links: mhtml.Unwrap})
	var hrefs []string
	for _, found := range regexp.MustCompile(`href="([^"]*)"`).FindAllStringSubmatch(string(page.Bytes()), -1) {
		hrefs = append(hrefs, found[1])
	}
	if want := []string{"http://h/1", "data:application/octet-stream;base64,PHNjcmlwdD4=", "http://h/2"}; !slices.Equal(hrefs, want) || attachments(page) != "a.html" {
		t.Errorf("got %q, attachments %s", hrefs, attachments(page))
	}
}

func TestSizeStaysBounded(t *testing.T) {
	message := Multipart("related", At("", "text/html", strings.Repeat("<img src=a>", 500)), Image("a", 190))
	if size := len(rendered(t, message, nil).Bytes()); size > 5*len(message) {
		t.Errorf("%d bytes became %d", len(message), size)
	}
	sheets := []string{At("", "text/html", "<link rel=stylesheet href=0>")}
	for i := range 30 {
		sheets = append(sheets, At(fmt.Sprint(i), "text/css", strings.Repeat(fmt.Sprintf(`@import "%d";`, i+1), 4)+"a{color:red}"))
	}
	if _, err := render.HTML(parse(t, Multipart("related", sheets...)), nil); !errors.As(err, new(*mhtml.LimitError)) {
		t.Errorf("imports that multiply: got %v", err)
	}
}

func FuzzRender(f *testing.F) {
	f.Add(Sample(f, "message.eml"))
	f.Add([]byte(Multipart("mixed", Part("text/plain; format=flowed", "> http://h/ \r\n> www.a"), html("<body bgcolor=red><style>a{}</style>"), Part("message/rfc822", png("Subject: a")))))
	tag := regexp.MustCompile(`(?i)<(script|iframe|svg|object|embed|form|base|link)|<[^>"]*\son\w+=`)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := mhtml.Parse(data, nil)
		if err != nil {
			return
		}
		if page, err := render.HTML(m, nil); err == nil && (!utf8.Valid(page.Bytes()) || tag.Match(page.Bytes())) {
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
