package render_test

import (
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/render"
)

// mutations are the known ways to make markup mean something else when it is parsed again. HIT requests the spy.
var mutations = []string{
	`<svg></p><style><a id="</style>HIT">`,
	`<svg><style><![CDATA[</style>HIT]]></style></svg><svg><desc><style>/*</desc>HIT*/</style>`,
	`<math><mtext><table><mglyph><style><!--</style><img title="--&gt;&lt;img src=SPY&gt;">`,
	`<form><math><mtext></form><form><mglyph><style></math>HIT`,
	`<noscript><p title="</noscript>HIT">`,
	`<noscript><style></noscript>HIT</style></noscript>`,
	`<select><style></select>HIT</style>`,
	`<!--><p>HIT--><!--!>HIT--!>HIT<![if x]>HIT<![endif]>`,
	`<textarea><p title="</textarea>HIT"></textarea><title><p title="</title>HIT">`,
	`<style>a{content:"\3c /style>HIT"}\3c \2f style\3e HIT{color:red} @media (a</**//style>HIT){}</style>`,
	`<style>body{background:\75 \72 \6c (SPY)}p{background:ur/**/l(SPY)}@\69 mport "SPY";html{background:url("SPY" x)}</style><p>x`,
	`<style>body{--a:"SPY";background:image-set(var(--a) 1x)}p{background:-webkit-image-set("SPY" 1x)}html{background:cross-fade(url(SPY),url(SPY))}</style><p>x`,
	"<p style=\"content:'\\\n;background:url(SPY)';color:'\n;background:url(SPY)\">x<p style=\"background:url(data:,a&quot;),url(SPY)\">x",
	`<style>@font-face{font-family:f;src:url(SPY)}body{font-family:f;cursor:url(SPY),auto;list-style:url(SPY)}</style>x`,
	`<img srcset="data:, 1x,SPY 1.01x"><img srcset="data:,,, SPY"><picture><source srcset=SPY><img></picture><video poster=SPY><track src=SPY default></video>`,
	`<template shadowrootmode=open>HIT</template><input type=image src=SPY><meta http-equiv=refresh content="0;SPY"><link rel=preconnect href=SPY>`,
	`<img src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><image href='SPY'/></svg>"><details open ontoggle="fetch('SPY')">`,
}

func TestMarkupAloneIsInert(t *testing.T) {
	browser, spy, path := NewBrowser(t), NewSpy(t), filepath.Join(t.TempDir(), "page.html")
	policy := regexp.MustCompile(`<meta http-equiv="Content-Security-Policy"[^>]*>`)
	fill := func(s string) string {
		return strings.ReplaceAll(strings.ReplaceAll(s, "HIT", "<img src=SPY onerror=fetch(this.src)>"), "SPY", spy.URL)
	}
	if browser.Open("file://" + Write(t, path, fill(mutations[4]))); spy.Take() == 0 {
		t.Fatal("the spy does not notice a page that was not sanitized")
	}
	for _, mutation := range mutations {
		spy.Take()
		browser.Open("file://" + Write(t, path, policy.ReplaceAllString(string(rendered(t, html(fill(mutation)), nil).Bytes()), "")))
		// Serializing and parsing again is what mutation attacks count on.
		browser.Eval("document.documentElement.innerHTML += ''")
		active := browser.Eval(`[...document.querySelectorAll("*")].filter(e => e.matches("script,math,noscript,link,[onerror],[ontoggle]")).length`)
		if spy.Take() > 0 || active != "0" {
			t.Errorf("%s is active", mutation)
		}
	}
}

func TestNewsletterKeepsItsLook(t *testing.T) {
	message := Multipart("related", At("", "text/html", `<html dir=rtl><style><!-- @media (min-width:1px){.a{color:#010203}} --></style>
		<body bgcolor=#040506><table id=t width=300 cellpadding=7><td id=c class=a><![if !mso]><img id=i src=a><![endif]><img id=s src=s></table>`),
		Image("a", 5), At("s", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="6" height="6"/>`))
	server := httptest.NewServer(render.Handler(parse(t, message), nil))
	defer server.Close()
	browser := NewBrowser(t)
	for _, url := range []string{server.URL, "file://" + Write(t, filepath.Join(t.TempDir(), "page.html"), string(rendered(t, message, nil).Bytes()))} {
		browser.Open(url)
		browser.Expect(url, map[string]string{
			"getComputedStyle(c).color + getComputedStyle(c).padding": "rgb(1, 2, 3)7px", "getComputedStyle(document.body).backgroundColor": "rgb(4, 5, 6)",
			"[t.offsetWidth, i.naturalWidth, s.naturalWidth, document.dir, document.compatMode, document.characterSet]": "300,5,6,rtl,BackCompat,UTF-8",
		})
	}
}

func TestLayoutModeIsTheBrowsersOwn(t *testing.T) {
	const w3c = `<!DOCTYPE HTML PUBLIC "-//W3C//DTD `
	browser := NewBrowser(t)
	browser.Open("about:blank")
	modeOf := func(page string) string {
		return browser.Eval(`new DOMParser().parseFromString(` + quoted(t, page) + `, "text/html").compatMode`)
	}
	for _, doctype := range []string{
		"<!DOCTYPE HTML >", "<!doctype>", "<!DOCTYPE svg>", "<!DOCTYPE html PUBLIC>", `<!DOCTYPE html SYSTEM "about:legacy-compat">`,
		w3c + `HTML 4.01//EN">`, w3c + `HTML 4.01//EN" "strict.dtd" >`, w3c + `HTML 4.01//EN>`, w3c + `HTML 3.2//EN">`,
		w3c + `HTML 4.0 Transitional//EN">`, w3c + `HTML 4.0 Transitional//EN" "loose.dtd">`, w3c + `HTML 4.01 Frameset//EN">`,
		w3c + `HTML 4.01 Transitional//EN">`, w3c + "HTML 4.01 Transitional//EN\"\r\n 'loose.dtd'>", w3c + `XHTML 1.0 Transitional //EN">`,
	} {
		got := modeOf(string(rendered(t, html(doctype+"a"), nil).Bytes()))
		if want := modeOf(doctype + "a"); got != want {
			t.Errorf("%s: the page is in %s, want %s", doctype, got, want)
		}
	}
}
