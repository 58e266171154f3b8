package mhtml_test

import (
	"bytes"
	"crypto/md5" //nolint:gosec // Content-MD5 is under test.
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func always(url string) mhtml.Policy { return func(*mhtml.Link) (string, bool) { return url, true } }

func TestOnlyTheLinkAndItsIDChange(t *testing.T) {
	const message = "Subject:  odd\n\tfold\r\nContent-Type: multipart/related; boundary=b\n\npreamble\n--b \n" +
		"Content-Transfer-Encoding: Quoted-Printable\nContent-Type: text/html\n\n=41 kept=\n as =4a is  \n=42<img src=3D\"%s\">=43\n--b\n" +
		"X: y\n%sContent-Location: a\n\nGIF\n--b--\nepilogue"
	out := rewritten(t, fmt.Sprintf(message, "a", ""), mhtml.ToCID)
	id := leaves(parse(t, out, nil))[1].ContentID
	want := fmt.Sprintf(message, "cid:"+id, "Content-ID: <"+id+">\n")
	if string(out) != want || id == "" {
		t.Errorf("got\n%s\nwant\n%s", out, want)
	}
}

func TestGeneratedIDsDifferWithContent(t *testing.T) {
	seen := map[string]bool{}
	for _, images := range [][]string{{Image("a", 1)}, {Image("a", 2)}, {Image("b", 1), Image("a", 1)}} {
		seen[values(t, rewritten(t, Multipart("related", append([]string{At("", "text/html", "<img src=a>")}, images...)...), mhtml.ToCID))] = true
	}
	if len(seen) != 3 {
		t.Errorf("got ids %v", seen)
	}
}

func TestLabelsMustLeadBack(t *testing.T) {
	frames := Multipart("related", At("", "text/html", "<iframe src=cid:f></iframe>"), At("", "text/html", "<a href=./#top>", "Content-ID: <f>"))
	got := values(t, rewritten(t, frames, mhtml.ToAbsolute))
	if got != "cid:f http://example.org/#top" {
		t.Errorf("a frame with its page's location: got %s", got)
	}
	shadowed := Multipart("related", At("", "text/html", "<img src=a><img src=b>"), Image("a", 1, "Content-ID: <x>"), Image("b", 1, "Content-ID: <x>"))
	got = values(t, rewritten(t, shadowed, mhtml.ToCID))
	if got != "cid:x http://example.org/b" {
		t.Errorf("a repeated id: got %s", got)
	}
	script := Multipart("related", page("<a href=cid:x>"), gif("Content-ID: <x>", "Content-Location: javascript://%0aalert(1)"))
	got = values(t, rewritten(t, script, mhtml.ToAbsolute))
	if got != "cid:x" {
		t.Errorf("a location that is a script: got %s", got)
	}
	aggregate := Multipart("related", page("<a href=http://h/n>"), "Content-Location: http://h/n\r\n"+Multipart("related", page("")))
	got = targets(t, parse(t, rewritten(t, aggregate, mhtml.ToCID), nil))
	if got != "2.1:exact" {
		t.Errorf("a nested aggregate: got %s", got)
	}
}

func TestReencodedOnlyWhereNeeded(t *testing.T) {
	long := "http://h/" + strings.Repeat("x", 1000)
	for _, c := range []struct{ encoding, body, url, want string }{
		{"7bit", "<a href=x>", "http://h/", "7bit"},
		{"7bit", "<a href=x>", "http://h/é", "quoted-printable"},
		{"8bit", "<a href=x>", "http://h/é", "8bit"},
		{"8bit", "a \r\n<a href=x>\nb", long, "quoted-printable"},
		{"binary", "<a href=x>", long, "binary"},
		{"8bit", long + long + "\r\n<a href=x>", long, "8bit"},
		{"binary", "<a href=\"\r\nx\r\n\">", "--b--", "quoted-printable"},
		{"8bit", "<a href=\"\r\nx\r\n\">", "--b", "quoted-printable"},
	} {
		message := Part("multipart/mixed; boundary=b", "--b\r\n"+page(c.body, "Content-Transfer-Encoding: "+c.encoding)+"\r\n--b--")
		after := leaves(parse(t, rewritten(t, message, always(c.url)), nil))
		want := strings.Replace(strings.Replace(c.body, "=x", "="+c.url, 1), "\nx", "\n"+c.url, 1)
		got := after[0].Header("Content-Transfer-Encoding")
		if len(after) != 1 || got != c.want || string(after[0].Body()) != want {
			t.Errorf("%s with %.20s: got %s, %.60q", c.encoding, c.url, got, after[0].Body())
		}
	}
}

func TestBase64KeepsItsFooter(t *testing.T) {
	const footer = "\r\n-- \r\nSent by the list\r\n"
	out := rewritten(t, Base64("text/html", []byte("<a href=x>"))+footer, always("y"))
	want := Base64("text/html", []byte("<a href=y>")) + footer
	if string(out) != want {
		t.Errorf("got %q", out)
	}
}

func TestLengthsAndSumsFollowTheBody(t *testing.T) {
	message := "Content-Length: 1\r\n" + Multipart("related", At("", "text/html", "<img src=a>\r\n", "Content-MD5: x", "Content-Length: 1"), Image("a", 1))
	m := parse(t, rewritten(t, message, mhtml.ToCID), nil)
	for _, p := range m.Parts()[:2] {
		got := p.Header("Content-Length")
		if got != strconv.Itoa(len(p.RawBody())) {
			t.Errorf("part %s: Content-Length %s for %d bytes", p.Section(), got, len(p.RawBody()))
		}
	}
	sum := md5.Sum(m.Parts()[1].Body()) //nolint:gosec // See the import.
	got := m.Parts()[1].Header("Content-MD5")
	if got != base64.StdEncoding.EncodeToString(sum[:]) {
		t.Errorf("got Content-MD5 %s", got)
	}
}

func TestReferencedAttachmentIsEdited(t *testing.T) {
	attached := func(name string) string {
		return At(name, "text/html", "<a href=x>", "Content-Disposition: attachment")
	}
	out := rewritten(t, Multipart("related", At("", "text/html", "<iframe src=a></iframe>"), attached("a"), attached("b")), mhtml.ToAbsolute)
	if bytes.Count(out, []byte("href=x")) != 1 || !bytes.Contains(leaves(parse(t, out, nil))[1].Body(), []byte("example.org/x")) {
		t.Errorf("got\n%s", out)
	}
}

func TestMap(t *testing.T) {
	policy, err := mhtml.Map(mhtml.Mapping{Old: "old.example", New: "new.example"},
		mhtml.Mapping{Old: "https://old.example/docs/", New: "https://docs.example/v2"}, mhtml.Mapping{Old: "a.example", New: "a.example/sub"})
	Must(t, err)
	for url, want := range map[string]string{
		"http://OLD.example:80/a?b#c": "http://new.example/a?b#c", "//old.example": "//new.example",
		"https://old.example/docs?x": "https://docs.example/v2?x", "https://old.example/docs/a": "https://docs.example/v2/a",
		"https://old.example/docsy": "https://new.example/docsy", "http://a.example/x": "http://a.example/sub/x",
		"http://a.example/sub/x": "", "http://old.example.evil/": "", "http://www.old.example/": "", "http://old.example:8080/": "",
		"http://old.example@evil/": "", "ftp://old.example/": "", "http://x/old.example": "", "old.example": "",
	} {
		got := values(t, rewritten(t, page(`<a href="`+url+`">`), policy))
		if got != want && (want != "" || got != url) {
			t.Errorf("%s became %s", url, got)
		}
	}
	_, err = mhtml.Map(mhtml.Mapping{Old: "", New: "a"})
	if err == nil {
		t.Error("an empty prefix is accepted")
	}
}

func TestCompose(t *testing.T) {
	moved, err := mhtml.Map(mhtml.Mapping{Old: "example.org", New: "new.example"})
	Must(t, err)
	const wrapper = "https://www.google.com/url?q=http://example.org/"
	message := Multipart("related", At("", "text/html", `<a href="`+wrapper+`x"><a href="`+wrapper+`a"><img src="`+wrapper+`x"><img src=a><a href=y>`), Image("a", 1, "Content-ID: <a>"))
	got := values(t, rewritten(t, message, mhtml.Compose(mhtml.Unwrap, mhtml.ToCID, moved)))
	if got != "http://new.example/x cid:a http://new.example/x cid:a http://new.example/y" {
		t.Errorf("got %s", got)
	}
}
