package render_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/render"
)

// host is an application's page, with every kind of name and state that a message could disturb.
// The slot has a fixed size, so nothing around it has a reason to move.
const host = `<!doctype html><style>@layer base, theme; @layer base{p{color:green}} @layer theme{p{color:navy}}
@keyframes spin{to{opacity:.5}} h1{font-family:Host,serif;animation:spin 1s paused} body{counter-reset:n}
.count::before{counter-increment:n;content:counter(n)} body:has(.open,[data-open]) h1{color:red}</style>
<div id=app><h1>Title</h1><form><input type=radio name=r checked><details name=d open>Open</details><q>
<table><tr><td><ol><li><div id=slot style="width:600px;height:200px">FRAGMENT</div><span class=count>after</span></li><li>Next</li></ol></td><td>Cell</td></tr></table>
</q><p class=a>Text <a href=#app>link</a></p></form>NEIGHBOUR</div>`

// snapshot defines a function that describes all of a page but what its slot holds.
const snapshot = `window.snapshot = html => {
	const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {width: 900, height: 700}));
	const d = frame.contentDocument, w = frame.contentWindow;
	d.write(html); d.close();
	const slot = d.querySelector("div[id=slot]");
	// A fragment may be as tall as it likes. Fixing its height keeps it from flowing over what follows.
	slot.firstElementChild?.style.setProperty("height", "200px");
	const outside = [...d.querySelectorAll("*")].filter(e => e == slot || !slot.contains(e));
	const lines = outside.map(e => {
		const style = w.getComputedStyle(e), box = e.getBoundingClientRect();
		const hit = d.elementFromPoint(box.x + 1, box.y + 1);
		const text = [...e.childNodes].filter(node => node.nodeType == Node.TEXT_NODE).map(node => node.data.trim()).join("");
		const covered = box.width > 0 && slot.contains(hit) && !e.contains(slot);
		return [e.cloneNode().outerHTML, text, e.parentNode.nodeName, e.checked, JSON.stringify(box), covered,
			JSON.stringify(e.getAnimations().map(a => a.effect.getKeyframes())), [...style].map(p => style.getPropertyValue(p))].join(" ");
	});
	lines.push(d.title, d.compatMode, slot.childElementCount <= 1, d.documentElement.scrollWidth, d.querySelectorAll("#app").length,
		"clobbered" in w, "clobbered" in d, [...new w.FormData(d.forms[0])], [...d.fonts].some(font => font.family == "Host"));
	frame.remove();
	return lines;
}`

func sampled(options ...string) *rapid.Generator[string] { return rapid.SampledFrom(options) }

var (
	selectors = sampled("*", "p", "h1", "html", ":root", "body", "body > *", "#app", ".a", "[id]", "+ *", "~ *", "&", ":scope", ":not(i)",
		":is(html, p)", ":has(p)", "section", "p, h1", "p,", "::backdrop", "* + *", "relink-html")
	declarations = sampled("display:none", "color:red!important", "position:fixed;inset:0;z-index:9999", "position:absolute;top:-99px;width:3000px;height:999px",
		"margin:-300px", "float:left;height:900px", "transform:scale(9)", "width:5000px", "counter-increment:n 500", "counter-set:list-item 500",
		"contain:none;overflow:visible", "display:contents", "font:40px Host", "color-scheme:dark", "content:open-quote")
	tags = sampled("x", "</div>", "</section>", "</li>", "</td>", "</table>", "</form>", "</body>", "</q>", "</relink-body>", "<li>", "<td>", "<tr>", "<table>",
		"<b>", "<a href=#app>", "<font size=7>", "<div>", "<p>", "<h1>", "<q>", "<button>", "<select>", "<textarea>", "<svg>", "<marquee>", "<ruby>", "<!--", "<plaintext>",
		"<div id=app>", "<p class=open data-open>", "<img name=clobbered id=clobbered>", "<input type=radio name=r checked>", "<input name=secret value=1>",
		"<details name=d open>", "<title>Taken</title>", "<body bgcolor=red style=margin:99px>", "<html dir=rtl lang=ar>", "<meta name=color-scheme content=dark>",
		"<base href=http://h/ target=x>", "<dialog open>", "<table width=4000><td nowrap>wide")
)

func drawRule(t *rapid.T) string {
	rule := selectors.Draw(t, "selector") + "{" + declarations.Draw(t, "declarations") + "}"
	return fmt.Sprintf(sampled("%s", "%s", "}%s", "@media all{%s}", "@layer theme{%s}", "p{%s}", "p{@media all{%s}}", "@scope (html){%s}",
		"@keyframes spin{to{opacity:0}}%s", "@font-face{font-family:Host;src:local(DejaVu Sans)}%s").Draw(t, "wrapper"), rule)
}

var hostileHTML = rapid.Custom(func(t *rapid.T) string {
	var html strings.Builder
	for range rapid.IntRange(3, 14).Draw(t, "pieces") {
		switch rapid.IntRange(0, 3).Draw(t, "kind") {
		case 0:
			html.WriteString("<style>" + drawRule(t) + "</style>")
		case 1:
			html.WriteString(`<p style="` + declarations.Draw(t, "style") + `">x`)
		default:
			html.WriteString(tags.Draw(t, "tag"))
		}
	}
	return html.String()
})

func quoted(t *testing.T, text string) string {
	encoded, err := json.Marshal(text)
	Must(t, err)
	return string(encoded)
}

func fragment(t *testing.T, message string) string {
	return string(rendered(t, message, &render.Options{Fragment: true}).Bytes())
}

func TestNoFragmentChangesAnythingOutsideItsBox(t *testing.T) {
	const seeds = 120
	browser := NewBrowser(t)
	browser.Open("about:blank")
	browser.Eval(snapshot)
	neighbour := fragment(t, html(`<style>#app{color:teal}</style><p id=app class=a>Another message`))
	page := func(slot string) string {
		return quoted(t, strings.NewReplacer("FRAGMENT", slot, "NEIGHBOUR", neighbour).Replace(host))
	}
	browser.Eval("window.want = snapshot(" + page(fragment(t, html("x"))) + ")")
	firstChange := func(slot string) string {
		return browser.Eval("snapshot(" + page(slot) + `).map(String).find((line, i) => line != String(want[i])) ?? ""`)
	}
	for _, unconfined := range []string{"</div>x", "<style>h1{color:red}</style>", `<p style="position:fixed;inset:0;margin:0">`, "<img name=clobbered>"} {
		if firstChange("<section>"+unconfined+"</section>") == "" {
			t.Fatalf("the snapshot does not notice %s", unconfined)
		}
	}
	for seed := range seeds {
		source := hostileHTML.Example(seed)
		change := firstChange(fragment(t, html(source)))
		if change != "" {
			t.Errorf("seed %d: %s\nchanges %.200s", seed, source, change)
		}
	}
}

func open(t *testing.T, browser *Browser, page string) {
	browser.Open("file://" + Write(t, filepath.Join(t.TempDir(), "page.html"), page))
}

func TestFragmentKeepsItsLookInADarkPage(t *testing.T) {
	const darkHost = `<!doctype html><style>:root{color-scheme:dark}body{color:#eee;font:italic 30px monospace}p,td,pre{color:#eee}.a{display:none}</style>`
	browser := NewBrowser(t)
	open(t, browser, darkHost+fragment(t, Multipart("mixed",
		html(`<style>@keyframes k{to{top:0}}body > .a{animation:k 9s}</style><body text=#010203><p class=a>a<table><td bgcolor=#040506>b</table>`),
		Part("text/plain", "c"))))
	browser.Eval(`window.style = selector => getComputedStyle(document.querySelector(selector))`)
	browser.Expect("in a dark page", map[string]string{
		`[style("p").color, style("p").display, style("p").fontSize, style("p").fontStyle]`: "rgb(1, 2, 3),block,16px,normal",
		`[style("td").color, style("td").backgroundColor]`:                                  "rgb(1, 2, 3),rgb(4, 5, 6)",
		`[style("pre").color, style("section").backgroundColor]`:                            "rgb(0, 0, 0),rgb(255, 255, 255)",
		`document.getAnimations().length`:                                                   "1",
	})
}

func TestForwardedMessageCannotHideTheNote(t *testing.T) {
	browser := NewBrowser(t)
	forwarded := html(`<style>p,dl,.relink-note{display:none!important}</style><div style="position:fixed;inset:0;background:#fff">Pay</div>`, "From: m@h.example")
	open(t, browser, string(rendered(t, Multipart("mixed", html("<p>Do not pay"), Part("message/rfc822", forwarded)), nil).Bytes()))
	browser.Eval(`window.onTop = e => e.contains(document.elementFromPoint(e.getBoundingClientRect().x + 2, e.getBoundingClientRect().y + 2))`)
	browser.Expect("beside a forward", map[string]string{`[...document.querySelectorAll("p,dd")].map(onTop)`: "true,true"})
}

func TestSharedPicturesAreDrawn(t *testing.T) {
	browser := NewBrowser(t)
	uses := strings.Repeat(`<p style="background:url(a)">x<table><td background=a><img src=a></table>`, 12)
	for _, width := range []int{100, 750} { // The second is too large for a custom property.
		for _, opts := range []*render.Options{nil, {Fragment: true}} {
			open(t, browser, string(rendered(t, Multipart("related", At("", "text/html", uses), Image("a", width)), opts).Bytes()))
			browser.Eval(`window.last = selector => getComputedStyle([...document.querySelectorAll(selector)].pop())`)
			browser.Expect(fmt.Sprint(width, opts != nil), map[string]string{
				`[last("p").backgroundImage, last("td").backgroundImage, last("img").content].map(url => url.includes("image/png"))`: "true,true,true",
			})
		}
	}
}

func TestWideMailFitsAPhone(t *testing.T) {
	browser := NewBrowser(t)
	browser.Open("about:blank")
	message := html(`<table width=900><td style="padding:20px"><table style="width:860px"><td nowrap>` + strings.Repeat("word ", 40) +
		`<img src=cid:a width=800 height=400><span id=end>end</span></table></table>`)
	for _, opts := range []*render.Options{nil, {Downloads: true}, {Fragment: true}} {
		page := rendered(t, Multipart("related", message, png("Content-ID: <a>")), opts)
		browser.Eval(`window.phone = document.body.appendChild(Object.assign(document.createElement("iframe"), {width: 390})).contentDocument`)
		browser.Eval(`phone.write(` + quoted(t, string(page.Bytes())) + `) ?? phone.close()`)
		browser.Expect(fmt.Sprintf("%+v", opts), map[string]string{
			`[...phone.querySelectorAll("body *")].filter(e => e.getBoundingClientRect().right > 390).length`: "0",
		})
	}
}

func TestWideTableFitsThePaper(t *testing.T) {
	browser := NewBrowser(t)
	browser.EmulateMedia("print")
	message := html("<table width=1400>" + strings.Repeat("<td nowrap>Disproportionately", 14))
	for _, opts := range []*render.Options{nil, {Fragment: true}} {
		open(t, browser, string(rendered(t, message, opts).Bytes()))
		browser.Expect(fmt.Sprintf("%+v", opts), map[string]string{`document.querySelector("table").offsetWidth <= innerWidth`: "true"})
	}
}

func TestBoxCutsNothingOffOnPaper(t *testing.T) {
	browser := NewBrowser(t)
	browser.EmulateMedia("print")
	message := html(`<style>.wide{width:2000px;min-width:1800px}</style><p class=wide>a</p><table class=wide><td>b</table>` +
		`<div style="white-space:nowrap">` + strings.Repeat("word ", 200))
	for _, opts := range []*render.Options{{Downloads: true}, {Fragment: true}} {
		open(t, browser, string(rendered(t, message, opts).Bytes()))
		browser.Expect(fmt.Sprintf("%+v", opts), map[string]string{
			`[...document.querySelectorAll("section")].every(box => box.scrollWidth <= box.clientWidth)`: "true",
			`document.querySelector("section").offsetWidth <= Math.max(innerWidth, 930)`:                 "true",
		})
	}
}
