package site_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

const subjects = `[...document.querySelectorAll(".what")].map(e => e.textContent).join("|")`

// waitFor evaluates a condition until it holds. The browser's own time limit ends a wait that is in vain.
func waitFor(browser *Browser, condition string) {
	for browser.Eval(condition) != "true" {
		time.Sleep(20 * time.Millisecond)
	}
}

// bothWays returns the addresses of a mailbox's site as files and as served.
func bothWays(t *testing.T, messages ...string) (addresses []string, index *page) {
	folder := siteOf(t, messages...)
	return []string{"file://" + folder + "/", serveSite(t, mailbox.Open([]string{writeMbox(t, messages...)}, nil))}, indexOf(t, folder)
}

func TestListAndThreadByKeyboard(t *testing.T) {
	browser := NewBrowser(t)
	addresses, index := bothWays(t, garden()...)
	for _, address := range addresses {
		browser.Open(address + "index.html")
		browser.Expect("the list", map[string]string{
			subjects:                  "Thanks|Re: Rakes|Prices|Rakes|Compost",
			`document.scripts.length`: "0",
			`getComputedStyle(document.querySelector(".rows a")).display`: "grid",
			`document.querySelector(".clip").ariaLabel`:                   "1 attachment",
		})
		browser.Press("\t\r\t\t") // past the navigation, to the second message
		browser.Expect("the focus", map[string]string{`document.activeElement.querySelector(".what").textContent`: "Re: Rakes"})

		browser.Open(address + index.target("Re: Rakes"))
		browser.Expect("the thread", map[string]string{
			`document.querySelector(".tree [aria-current] .who").textContent`:                                  "Sender 3",
			`new Set([...document.querySelectorAll(".tree .who")].map(e => e.getBoundingClientRect().x)).size`: "3",
		})

		browser.Open(address + index.target("Compost"))
		browser.Expect("the saved page", map[string]string{`document.querySelector("iframe").clientHeight > innerHeight / 2`: "true"})
		browser.Open(address + index.follow("Compost").target("Open at full size"))
		browser.Expect("its picture", map[string]string{`document.images[0].naturalWidth`: "7"})
	}
}

func TestSearch(t *testing.T) {
	browser := NewBrowser(t)
	messages := append(garden(),
		letter(6, "World", text("Die Größe der CAFÉS, ΟΔΌΣ, 東京都の庭, 한국어, co\u00adoperate, Donaudampfschifffahrtsgesellschaftskapitän")),
		letter(7, `</script><img src=x onerror="run()">`, Part("text/html", `<p>visible<p hidden>secret`), "From: Mallory <m@other.example>"),
	)
	addresses, _ := bothWays(t, append(messages, notes(1300)[10:]...)...)
	search := func(address, query string) {
		browser.Open(address + "search.html?" + query)
		waitFor(browser, `/result|Nothing|failed/.test(document.getElementById("status").textContent)`)
	}
	for query, want := range map[string]string{
		"RAK":                         "Re: Rakes|Rakes",
		"rake who":                    "Rakes",
		"ra":                          "",
		"fro":                         "",
		"subject:rakes from:sender3":  "Re: Rakes",
		"subject:mine":                "",
		"plan.pdf":                    "Rakes",
		"weekly":                      "Compost",
		"only1234x":                   "Note 1234",
		"GRÖSSE cafes οδος cooperate": "World",
		"京都 庭 한국":                     "World",
		"都京":                          "",
		"Donaudampfschifffahrtsgesellschaftskapitän": "World",
		"m@other.example visible":                    `</script><img src=x onerror="run()">`,
		"secret":                                     "",
	} {
		search(addresses[0], "q="+url.QueryEscape(query))
		browser.Expect(query, map[string]string{subjects: want, "document.images.length": "0"})
	}
	for _, address := range addresses {
		search(address, "q=rakes")
		browser.Expect("Spam", map[string]string{`document.getElementById("apart").textContent`: "Show 1 result from Spam and Trash too"})
		search(address, "q=rakes&apart=1")
		browser.Expect("with Spam", map[string]string{subjects: "Re: Rakes|Rakes|Cheap rakes"})

		search(address, "q="+url.QueryEscape(`"who rake"`))
		browser.Expect("a phrase", map[string]string{
			`document.getElementById("status").textContent`: `1 result for “who rake”. Quotes make no phrase: the words may stand apart.`,
		})

		search(address, "q=common")
		browser.Expect("many", map[string]string{`document.getElementById("status").textContent`: "1,290 results for “common”"})
		browser.Eval(`document.getElementById("more").click()`)
		waitFor(browser, `document.activeElement.matches(".rows a")`)
		browser.Expect("more", map[string]string{`document.activeElement.querySelector(".what").textContent`: "Note 1269"})
	}
}

func TestPrintingShowsEverything(t *testing.T) {
	browser := NewBrowser(t)
	long := `<table><tr><td style="white-space: nowrap">` + strings.Repeat("wide ", 50) + "</table>" + strings.Repeat("<p>line", 400) + "<p>LAST"
	var recipients []string
	for n := range 50 {
		recipients = append(recipients, fmt.Sprintf("r%d@example.org", n))
	}
	addresses, index := bothWays(t, letter(1, "Long", Part("text/html", long), "Cc: "+strings.Join(recipients, ", ")), savedPage("<title>Saved</title>"+long))
	browser.EmulateMedia("print")
	const last = `[...document.querySelectorAll(".body p")].at(-1)`
	for _, title := range []string{"Saved", "Long"} {
		browser.Open(addresses[0] + index.target(title))
		browser.Expect(title, map[string]string{
			`document.querySelector(".body td").getBoundingClientRect().right <= document.documentElement.scrollWidth`: "true",
			last + `.innerText`: "LAST",
			last + `.getBoundingClientRect().bottom > 400 * 16`:                               "true",
			last + `.getBoundingClientRect().bottom <= document.documentElement.scrollHeight`: "true",
			`[...document.querySelectorAll(".top, iframe")].some(e => e.checkVisibility())`:   "false",
		})
	}
	browser.Expect("recipients", map[string]string{`document.querySelector(".fields details bdi").checkVisibility()`: "true"})
}

func TestMessageStaysInItsPlace(t *testing.T) {
	browser := NewBrowser(t)
	spy := NewSpy(t)
	body := strings.ReplaceAll(`<link rel=stylesheet href=SPY/a.css><meta http-equiv=refresh content="0;url=SPY/b">
<style>h1, .fields, header { display: none !important } * { background-image: url(SPY/c.png) }</style>
<script>document.title = "ran"; fetch("SPY/d")</script><img src=SPY/e.png onerror="document.title = 'ran'"><iframe src=SPY/f></iframe>
<a href=SPY/g>link</a></section></div></article></main>
<div class=top style="position: fixed; inset: -500px; z-index: 99999; background: red">cover</div>`, "SPY", spy.URL)
	addresses, index := bothWays(t, letter(1, "Mail", Part("text/html", body)), savedPage("<title>Saved</title>"+body))
	browser.IgnorePolicy()
	for _, address := range addresses {
		for _, title := range []string{"Saved", "Sender 1"} {
			browser.Open(address + index.target(title))
			browser.Expect(title, map[string]string{
				`document.scripts.length + document.title.replace(/.* – /, "")`: "0Mail",
				`["h1", ".fields dd", ".name", "footer summary"].every(selector => {
					const element = document.querySelector(selector), box = element.getBoundingClientRect();
					element.scrollIntoView();
					const { x, y } = element.getBoundingClientRect();
					return box.height > 0 && element.contains(document.elementFromPoint(x + 5, y + 5));
				})`: "true",
			})
		}
		browser.Expect("the site's rules", map[string]string{`getComputedStyle(document.querySelector(".body a")).textDecorationLine`: "underline"})
	}
	if count := spy.Take(); count > 0 {
		t.Errorf("%d connections", count)
	}

	browser.Open(addresses[1] + index.target("Sender 1") + "?remote=allow")
	if spy.Take() == 0 {
		t.Error("remote pictures were not loaded on request")
	}
}
