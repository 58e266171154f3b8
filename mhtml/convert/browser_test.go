package convert_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/convert"
)

func richArchive() string {
	return Multipart("related",
		page(`<!DOCTYPE html><base href=d/><link rel=stylesheet href=a.css integrity=sha256-x crossorigin><p id=imported>x</p>
			<img id=set src=no.png srcset="no2.png 1x, 3.png 1.01x"><picture><source srcset=no.png><source media=print srcset=3.png><img id=picture src=no.png></picture>
			<div id=host><template shadowmode=open><img src=3.png></template></div><svg><use id=use href="s.svg#box"/></svg>
			<p id=mask style="mask-image:url(3.png)"></p><a id=next href=next.html>next</a>`),
		At("d/a.css", "application/octet-stream", `@import "c/b.css";`), At("d/c/b.css", "text/css", `@import url(c.css);`),
		At("d/c/c.css", "text/css", `#imported{color:#010203}#imported::after{content:"é\"%"}`), Image("d/3.png", 3),
		At("d/s.svg", "image/svg+xml", `<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><rect id="box" width="7" height="7"/></svg>`),
		At("d/next.html", "text/html", "<title>next</title>"))
}

func TestLooksAsItDid(t *testing.T) {
	browser := NewBrowser(t)
	for format, url := range allFormats(t, richArchive(), nil) {
		browser.Open(url)
		browser.Expect(format, map[string]string{
			`getComputedStyle(imported).color`: "rgb(1, 2, 3)", `getComputedStyle(imported, "::after").content`: `"é\"%"`,
			`set.naturalWidth > 0`: "true", `picture.naturalWidth`: "3", `host.shadowRoot.firstChild.naturalWidth`: "3", `document.compatMode`: "CSS1Compat",
		})
		if format != "mhtml" { // There Chromium decides what <use> may load.
			browser.Expect(format, map[string]string{`use.getBBox().width`: "7", `mask.style.maskImage.slice(0, 10)`: `url("data:`})
		}
		if format == "dir" {
			browser.Open(browser.Eval("next.href"))
			browser.Expect(format, map[string]string{"document.title": "next"})
		}
	}
}

func TestSharedImageIsShown(t *testing.T) {
	browser := NewBrowser(t)
	for _, width := range []int{100, 900} { // The larger is too much for a custom property.
		browser.Open(allFormats(t, Multipart("related", page(`<img src=a><img src=a><img src=a>`), Image("a", width)), nil)["html"])
		browser.Expect("shared", map[string]string{"document.images[2].offsetWidth": fmt.Sprint(width), "document.images[2].src.length < 200": "true"})
	}
}

func TestPagesWithNoWebAddressAreReachable(t *testing.T) {
	local := func(name, html string) string { return Part("text/html", html, "Content-Location: file:///C:/"+name) }
	browser := NewBrowser(t)
	browser.Open(allFormats(t, Multipart("related", local("1", "<a href=2 target=x>2</a>"), local("2", "<a href=3>3</a>"), local("3", "three")), nil)["html"])
	const shown = `document.querySelector(":target").contentDocument`
	browser.Eval("document.links[0].click()")
	browser.Eval(shown + ".links[0].click()")
	browser.Open(browser.Eval("location.href"))
	browser.Expect("linked", map[string]string{shown + ".body.textContent": "three"})
}

func TestAFramesetOffersItsFiles(t *testing.T) {
	archive := Multipart("related", page(`<frameset><frame src=a></frameset>`), At("a", "text/html", "framed"),
		Part("application/pdf", "%PDF-1.4", "Content-Disposition: attachment; filename=report.pdf"))
	browser := NewBrowser(t)
	urls := allFormats(t, archive, nil)
	for _, format := range []string{"html", "dir"} {
		browser.Open(urls[format])
		browser.Expect(format, map[string]string{"document.links[0].download": "report.pdf", "frames[0].frames.length": "1"})
	}
}

func TestWorkbook(t *testing.T) {
	local := func(name, html string) string { return Part("text/html", html, "Content-Location: file:///C:/"+name) }
	const sheets = `<x:Name>A &amp; B</x:Name><x:WorksheetSource HRef="a"/><x:Name>C</x:Name><x:WorksheetSource HRef="c"/><x:ActiveSheet>1</x:ActiveSheet>`
	workbook := Multipart("related", local("book", `<html xmlns:x="urn:schemas-microsoft-com:office:excel"><!--[if gte mso 9]>`+sheets+`<![endif]--><frameset>`),
		local("a", `<table><tr><td><div><a href="c#RANGE!A1">first</a>`), local("c", "<body><p>second</body></html>"))
	const shown = `[...document.querySelectorAll("section")].filter(s => s.checkVisibility()).map(s => s.innerText.trim().replace(/\s+/g, " "))`
	browser := NewBrowser(t)
	for format, url := range allFormats(t, workbook, nil) {
		browser.EmulateMedia("screen")
		browser.Open(url)
		browser.Expect(format, map[string]string{shown: "second"})
		browser.Press("\t\r")
		browser.Expect(format+" after Enter", map[string]string{shown: "first"})
		browser.Press("\r\r\r")
		browser.Expect(format+" after Enter on the open tab", map[string]string{shown: "first"})
		if format != "mhtml" {
			browser.Eval(`document.querySelector("details").open = false, document.querySelector("summary").focus()`)
			browser.Expect(format+" with no tab open", map[string]string{shown: "first"})
			browser.Eval("document.links[0].click()")
			browser.Expect(format+" after a link", map[string]string{shown: "second"})
		}
		browser.EmulateMedia("print")
		browser.Expect(format+" in print", map[string]string{shown: "A & B first,C second"})
	}
}

func TestUnknownNamesKeepTheirLook(t *testing.T) {
	browser := NewBrowser(t)
	message := page(`<style>my-el:not(:defined){display:none}[tip]::after{content:attr(tip)}</style><my-el id=e tip=t>x</my-el>`)
	for format, url := range allFormats(t, message, nil) {
		browser.Open(url)
		browser.Expect(format, map[string]string{"e.checkVisibility()": "true", `getComputedStyle(e, "::after").content`: `"t"`})
	}
}

func TestScriptsInMailCannotSwallowLaterParts(t *testing.T) {
	browser := NewBrowser(t)
	message := "To: a@example.org\r\n" + Multipart("mixed",
		Part("text/html", `<p style="height:900px">one<script>top.document.title = "ran"; document.write("<!--")</script><textarea>`),
		Part("text/html", "two"), Part("application/pdf", "%PDF", "Content-Disposition: attachment; filename=a.pdf"))
	urls := allFormats(t, message, &convert.Options{AllowScripts: true})
	for _, format := range []string{"html", "dir"} {
		browser.Open(urls[format])
		browser.Expect(format, map[string]string{
			"document.title":                                 "ran",
			"frames[0].innerHeight >= 900":                   "true",
			"frames[1].document.body.innerText":              "two",
			`document.querySelector("a[download]").download`: "a.pdf",
		})
	}
}

func TestXHTMLBecomesHTML(t *testing.T) {
	browser := NewBrowser(t)
	message := Multipart("related", At("", "application/xml", `<?xml version="1.0"?><?xml-stylesheet href="s"?>
		<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="j"/></head><body><b/><p id="p"><![CDATA[<i>]]></p></body></html>`), At("s", "text/css", "p{color:#010203}"))
	for format, url := range allFormats(t, message, nil) {
		browser.Open(url)
		browser.Expect(format, map[string]string{"p.parentNode.tagName + p.textContent + getComputedStyle(p).color": "BODY<i>rgb(1, 2, 3)"})
	}
}

// hostileArchive tries each way to reach the network, directly or by script.
func hostileArchive(spy string) string {
	const fetch = `fetch("SPY")`
	return strings.ReplaceAll(Multipart("related",
		page(`<base href=SPY/><meta http-equiv=refresh content="0;url=SPY"><link rel=preconnect href=SPY><link rel=prefetch href=SPY><link rel=stylesheet href=x>
			<link rel=icon href=x><style>@import "x";@font-face{font-family:f;src:url(x)}body{font-family:f;background:image-set("x" 1x)}</style>
			<script>`+fetch+`</script><script src=cid:j></script><body onload='`+fetch+`' background=x>text<img src=x srcset="x 2x" src=SPY><video src=x poster=x></video>
			<object data=x></object><embed src=x><iframe src=x></iframe><iframe src='javascript:`+fetch+`'></iframe><svg><image href=x /><script>`+fetch+`</script></svg>
			<iframe srcdoc="<img src=x><meta http-equiv=refresh content=0;SPY>"></iframe><iframe src="data:text/html,<img src=SPY><link rel=preconnect href=SPY>"></iframe>
			<noscript><p title="</noscript><img src=SPY><link rel=preconnect href=SPY>"></noscript><link rel=stylesheet href="data:text/css,@import 'SPY';">
			<iframe src=cid:h></iframe><iframe src=cid:s></iframe><object data=cid:e></object><iframe src=cid:t></iframe>`),
		Part("text/javascript", fetch, "Content-ID: <j>"), Part("text/html", `<img src=SPY><script>`+fetch+`</script>`, "Content-ID: <h>"),
		Part("image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" onload='`+fetch+`'><image href="SPY"/><image><set attributeName="href" to="SPY"/></image>
			<script>`+fetch+`</script><style>@import "data:text/css,@import 'SPY';";</style></svg>`, "Content-ID: <s>"),
		Part("image/svg+xml", `<!DOCTYPE svg [<!ENTITY e "&#60;image href='SPY'/>">]><svg xmlns="http://www.w3.org/2000/svg">&e;</svg>`, "Content-ID: <e>"),
		Part("text/x-other", `<img src=SPY>`, "Content-ID: <t>", "Content-Location: t.html")), "SPY", spy)
}

func TestNoRequestAndNoScript(t *testing.T) {
	browser := NewBrowser(t)
	browser.IgnorePolicy()
	spy := NewSpy(t)
	for format, url := range allFormats(t, hostileArchive(spy.URL), nil) {
		browser.Open(url)
		if spy.Take() > 0 || !strings.Contains(browser.Eval("document.body.textContent"), "text") {
			t.Errorf("%s: the network was reached", format)
		}
	}
}

func TestFlagsAllowScriptsAndRemote(t *testing.T) {
	browser := NewBrowser(t)
	spy := NewSpy(t)
	message := Multipart("related", page(`<title>no</title><script src=j></script><img src=`+spy.URL+`>`), At("j", "text/plain", `document.title = "ran"`))
	for _, opts := range []convert.Options{{}, {AllowScripts: true}, {AllowRemote: true}, {AllowScripts: true, AllowRemote: true}} {
		urls := allFormats(t, message, &opts)
		for _, format := range []string{"html", "dir"} {
			browser.Open(urls[format])
			ran := browser.Eval("document.title") == "ran"
			fetched := spy.Take() > 0
			if ran != opts.AllowScripts || fetched != opts.AllowRemote {
				t.Errorf("%s with %+v: ran %v, fetched %v", format, opts, ran, fetched)
			}
		}
	}
}
