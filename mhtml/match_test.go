package mhtml_test

import (
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func page(html string, headers ...string) string {
	return Part("text/html; charset=utf-8", html, headers...)
}

func gif(headers ...string) string { return Base64("IMAGE/GIF", []byte("GIF89a\x00"), headers...) }

// The messages have the structure and the labels of the examples in RFC 2557 section 9.
func TestRFC2557Examples(t *testing.T) {
	const site = "http://www.ietf.cnri.reston.va.us/"
	nested := func(name, logo, html string) string {
		return "Content-Location:\r\n " + site + name + "\r\n" + Multipart("related", page(html), gif("Content-Location: images/"+logo))
	}
	for section, c := range map[string]struct{ message, want string }{
		"9.1": {page(`<a href="` + site + `">`), "-"},
		"9.2": {Multipart(`related; start="<foo3@foo1@bar.net>"`, page(`<IMG SRC="`+site+`images/ietflogo.gif">`, "Content-ID: <foo3@foo1@bar.net>"),
			gif("Content-Location:\r\n "+site+"images/ietflogo.gif")), "2:exact"},
		"9.3": {"Content-Location: " + site + "\r\n" + Multipart("related",
			page(`<IMG SRC="images/ietflogo1.gif"><IMG SRC="images/ietflogo2.gif"><IMG SRC="images/ietflogo3.gif">`),
			gif("Content-Location:\r\n "+site+"images/ietflogo1.gif\r\n ; Note - absolute"), gif("Content-Location: images/ietflogo2.gif\r\n ; Note - relative"),
			gif("Content-Location:\r\n "+site+"images/ietflogo3.gif")), "2:exact 3:exact 4:exact"},
		"9.4": {Multipart("related", page(`<IMG SRC="ietflogo.gif">`), gif("Content-Location: ietflogo.gif")), "2:exact"},
		"9.5": {Multipart("related", page(`<IMG SRC="cid:foo4@foo1@bar.net"><IMG SRC="cid:something@else">`),
			gif("Content-Location: CID:something@else ; disregarded", "Content-ID: <foo4@foo1@bar.net>")), "2:exact -"},
		"9.6": {Multipart("related",
			page(`<IMG SRC="`+site+`images/ietflogo.gif"><IMG SRC="`+site+`images/ietflogo2e.gif"><A HREF="`+site+`more-info"><A HREF="`+site+`even-more-info">`),
			gif("Content-Location: "+site+"images/ietflogo.gif"),
			nested("more-info", "ietflogo2e.gif", `<IMG SRC="images/ietflogo.gif"><IMG SRC="images/ietflogo2e.gif">`),
			nested("even-more-info", "ietflogo2d.gif", `<IMG SRC="images/ietflogo2d.gif"><IMG SRC="images/ietflogo2e.gif">`),
		), "2:exact - 3.1:exact 4.1:exact 2:exact 3.2:exact 4.2:exact -"},
	} {
		got := targets(t, parse(t, c.message, &mhtml.Options{Strict: true}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", section, got, c.want)
		}
	}
}

func TestTiers(t *testing.T) {
	for _, c := range []struct{ ref, label, want string }{
		{"HTTPS://H:443", "Content-Location: https://h/", "normalized"},
		{"http://h/100%.gif", "Content-Location: http://h/100%25.gif", "normalized"},
		{"http://h/a%2Fb", "Content-Location: http://h/a/b", ""},
		{"http://h/?a%26b", "Content-Location: http://h/?a&b", ""},
		{"http://h/A", "Content-Location: http://h/a", ""},
		{`c:\Pics\A.gif`, "Content-Location: file:///C:/pics/a.gif", "normalized"},
		{"file:///C:/a%20b.gif", `Content-Location: file://C:\A B.gif`, "normalized"},
		{"cid:50%41#1", "Content-ID: <50%41#1>", "normalized"},
		{"cid:é", "Content-ID: =?utf-8?Q?=3C=C3=A9=3E?=", "normalized"},
		{"cid:A", "Content-ID: <a>", "lenient"},
		{"a@b", "Content-ID: <a@b>", "lenient"},
		{"files/Logo%201.gif", `Content-Disposition: inline; filename="logo 1.gif"`, "lenient"},
		{"mhtml:{A}mid://1/!cid:a", "Content-ID: <a>", "lenient"},
	} {
		message := Multipart("related", page(`<img src="`+c.ref+`">`), gif(c.label))
		got := targets(t, parse(t, message, nil))
		if strings.TrimPrefix(strings.Trim(got, "-"), "2:") != c.want {
			t.Errorf("%s beside %s: got %s", c.ref, c.label, got)
		}
		got = targets(t, parse(t, message, &mhtml.Options{Strict: true}))
		if got != "-" {
			t.Errorf("%s beside %s: strictly, got %s", c.ref, c.label, got)
		}
	}
}

func TestLenientOnlyForOneLoad(t *testing.T) {
	named := gif(`Content-Disposition: inline; filename=a.gif`)
	for name, message := range map[string]string{
		"a hyperlink":    Multipart("related", page(`<a href=x/a.gif>`), named),
		"two candidates": Multipart("related", page(`<img src=x/a.gif>`), named, named),
		"a real base":    Multipart("related", page(`<img src=x/a.gif>`, "Content-Base: http://h/"), named),
		"a parallel one": Multipart("mixed", page(`<img src=cid:a>`), Multipart("related", page(""), gif("Content-ID: <a>"))),
		"two siblings":   Multipart("mixed", page(`<img src=cid:a>`), gif("Content-ID: <a>"), gif("Content-ID: <a>")),
	} {
		got := targets(t, parse(t, message, nil))
		if got != "-" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestBaseSources(t *testing.T) {
	message := Multipart("mixed", page(`<a href=x>`), page(`<a href=x>`, "Content-Base: http://b/"),
		"Content-Base: http://e/\r\n"+Multipart("mixed", page(`<a href=x>`)),
		Multipart("related", page(`<base href=/b/><link rel=stylesheet href=cid:s><object codebase=c/ data=x>`, "Content-Location: http://l/"),
			Part("text/css", "a{b:url(x)}", "Content-Location: cid:s")))
	for base, first := range map[string]string{"": "none x", "http://c/": "caller http://c/x"} {
		var got []string
		for _, l := range links(t, parse(t, message, &mhtml.Options{Base: base})) {
			got = append(got, l.BaseFrom.String()+" "+l.URL)
		}
		want := first + ", content-base http://b/x, enclosing-content-base http://e/x, content-location http://l/b/, base-element cid:s, " +
			"base-element http://l/b/c/, codebase http://l/b/c/x, linking-page http://l/b/x"
		if strings.Join(got, ", ") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
		}
	}
}

func TestSheetTakesPageCharset(t *testing.T) {
	message := Multipart("related", At("", "text/html; charset=windows-1251", "<link rel=stylesheet href=s>"),
		At("s", "text/css", "a{b:url(\xf4.png)}"), Image("%F4.png", 1))
	got := targets(t, parse(t, message, nil))
	if got != "2:exact 3:normalized" {
		t.Errorf("got %s", got)
	}
}

func TestRootAndSections(t *testing.T) {
	m := parse(t, Multipart("mixed", Multipart("related", gif(), Multipart("alternative", page("a"), Part("text/plain", "b"), page(" "))),
		Part("message/rfc822", Multipart("mixed", gif())), Part("message/rfc822", gif())), nil)
	var sections []string
	for _, p := range m.Parts() {
		sections = append(sections, p.Section())
	}
	got := strings.Join(sections, " ")
	want := "TEXT 1 1.1 1.2 1.2.1 1.2.2 1.2.3 2 2.TEXT 2.1 3 3.1"
	if got != want {
		t.Errorf("got sections %s", got)
	}
	got = m.Top().Root().Section()
	if got != "1.2.1" {
		t.Errorf("got root %s", got)
	}
}

func TestUnused(t *testing.T) {
	unused, err := parse(t, Multipart("related", At("", "text/html", "<img src=a>"), Image("a", 1), Image("b", 1)), nil).Unused()
	if err != nil || len(unused) != 1 || unused[0].Section() != "3" {
		t.Errorf("got %v, %v", unused, err)
	}
}
