package content_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

func checkPrintable(t *testing.T, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		t.Fatalf("%q holds a control character or is not UTF-8", text)
	}
}

func TestTextOfStructure(t *testing.T) {
	for _, c := range []struct{ markup, want string }{
		{"<h1>Rakes</h1><p>One  two\n<b>th</b>ree<p>four<br>five<br><br><br>six", "Rakes\n\nOne two three\n\nfour\nfive\n\nsix"},
		{"<div>a</div><div>b</div><div><br></div><div>c</div>", "a\nb\n\nc"},
		{"<p class=MsoNormal>a<p class=MsoNormal>b<p class=MsoNormal>&nbsp;<p class=MsoNormal>c", "a\nb\n\nc"},
		{"<title>t</title><script>s</script><style>p{}</style><template>t</template>&lt;a&gt; &copy 1\x1b[0m", "<a> © 1[0m"},
		{"<ul><li>a<br>b<ol start=9><li>c<li>d</ol><li>e</ul>f", "- a\n  b\n  9. c\n  10. d\n- e\n\nf"},
		{
			`<p class=MsoListParagraph style="mso-list:l0 level1"><span style="mso-list:Ignore">1.<span>&nbsp;</span></span>a` +
				`<p class=MsoListParagraph style="mso-list:l0 level2"><span style="mso-list:Ignore">o</span>b<p class=MsoNormal>c`,
			"1. a\n   - b\nc",
		},
		{"a<blockquote>b<p>c<blockquote>d</blockquote></blockquote>", "a\n\n> b\n>\n> c\n>\n> > d"},
		{"<pre>\nif a {\n\t<b>b</b>  c\n\n}</pre>", "if a {\n\tb  c\n\n}"},
		{`See <a href="https://example.org/a b">the <b>list</b></a>.`, "See the list <https://example.org/a%20b>."},
		{`<a href="https://example.org/">example.org</a> <a href="mailto:a@example.org">a@example.org</a>`, "example.org a@example.org"},
		{`<a href="https://evil.example/">https://bank.example/</a>`, "https://bank.example/ <https://evil.example/>"},
		{`<a href="javascript:x()">a</a><a href="#top">b</a>`, "a b"},
		{`<a href="https://example.org/"><p>a</a> b</p>`, "a <https://example.org/> b"},
		{`a<img alt="A rake" src="https://example.org/r.png"><img src="https://example.org/s.png">b`, "a [A rake] b"},
		{"<table><tr><th>Tool<th>Price<tr><td>熊手<td>5<tr><td>Long hoe<td>12</table>", "Tool      Price\n熊手      5\nLong hoe  12"},
		{"<table border=1><tr><td rowspan=2>a<td>b<td>c<tr><td colspan=2>d<tr><td>e<td><td>f</table>", "a  b  c\n   d\ne     f"},
		{"<table><tr><td><h1>a</h1>b<td>c<tr><td><table><tr><td>Total<td>5</table></table>", "a\n\nb\n\nc\n\nTotal 5"},
		{`<select><option>a<option selected>b</select><input value=c><input type=hidden value=d><textarea>e</textarea>`, "b c\ne"},
		{`<x-a><template shadowmode=open>a</template></x-a><iframe srcdoc="<p>b">c</iframe>`, "a\n\nb"},
		{"می\u200cخواهم \u200c\u00a0\u034f\u200c a\u00adb", "می\u200cخواهم ab"},
	} {
		expect(t, proseOf(t, html(c.markup)).Text(), c.want)
	}
}

func TestHiddenText(t *testing.T) {
	for _, markup := range []string{
		`<div style="DISPLAY: None !important">x<p style="display:block">x</div>a`,
		`<div hidden>x</div><dialog>x</dialog><p hidden style="display:block">a`,
		`<div style="max-height:0;overflow:hidden">x</div><div style="height:0">a</div>`,
		`<div style="opacity:0">x</div><div style="opacity:0.9">a</div>`,
		`<div style="position:absolute;left:-9999px">x</div>a`,
		`<div style="font-size:1px;color:#fff">x<b>x</b></div><div style="font-size:0"><span style="font-size:14px">a</span></div>`,
		`<div style="font-size:0"><p class="text">a</p></div>`,
		`<div style="visibility:hidden">x<b style="visibility:visible">a</b></div>`,
		`<p style="display:none">x<p>a`,
		`<p style="mso-hide:all">a`,
		`<style>.p, #q, span[class=r] {display:none}</style><b class="o p">x</b><b id=q>x</b><span class=r>x</span><b class=r>a</b>`,
		`<style>body .m .p {display:none}</style><div class=m><i><b class=p>x</b></i></div><b class=p>a</b>`,
		`<style>.tab {display:none} .tab.on {display:block}</style><p class=tab>x<p class="tab on">a`,
		`<style>.tab {display:none} .tabs > .tab:first-child {display:block}</style><div class=tabs><p class=tab>a</div>`,
		`<style>.sub {display:none} .menu:hover .sub {display:block}</style><div class=menu>a<p class=sub>x</div>`,
		`<style>.phone {display:none} @media (max-width:600px) {.phone {display:block} .desk {display:none}}</style><p class=phone>x<p class=desk>a`,
		`<style>@media screen and (min-width:40em) {.d {display:block !important}}</style><p class=d style="display:none">a`,
		`<style media=print>p {display:none}</style><style>body {display:none} p::after {display:none}</style><body><p>a`,
	} {
		if got := proseOf(t, html(markup)).Text(); got != "a" {
			t.Errorf("the text of %s is %q", markup, got)
		}
	}
	archive := Multipart("related", At("", "text/html", `<link rel=stylesheet href=s.css><p class=p>x<p>a`), At("s.css", "text/css", ".p{display:none}"))
	expect(t, proseOf(t, archive).Text(), "a")
}

func TestTextOfBodies(t *testing.T) {
	for _, c := range []struct{ message, want string }{
		{plain("  a\tb \r\n\r\n\r\n>> c\r\n> > d\x07\r\n-- \r\ne\r\n"), "  a\tb\n\n\n> > c\n> > d\n-- \ne"},
		{Part("text/plain; format=flowed; delsp=yes", "a \r\nb\r\n> c  \r\n> d\r\n e"), "ab\n> c d\ne"},
		{Part("text/enriched", "<bold>a</bold>\nb\n\n<color><param>red</param><<c</color>"), "a b\n<c"},
		{Part("application/xhtml+xml", `<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script/></head><body><p>a</p>b</body></html>`), "a\n\nb"},
		{Multipart("alternative", plain("a"), html(`<img src="https://example.org/card.png" alt="Card">`)), "a"},
		{Multipart("mixed", html("a<!--"), plain("b")), "a\n\nb"},
		{Multipart("mixed", plain("a"), Part("message/rfc822", plain("b", "Subject: s"))), "a\n\nForwarded message\nSubject: s\n\nb"},
		{Multipart("encrypted", Part("application/pgp-encrypted", "Version: 1"), Part("application/octet-stream", "x")), "This message is encrypted."},
		{Multipart("related", At("", "text/html", "a<iframe src=b></iframe><iframe src=b></iframe>c"), At("b", "text/html", "b<iframe src=/></iframe>")), "a\n\nb\n\nc"},
	} {
		expect(t, proseOf(t, c.message).Text(), c.want)
	}
}

func TestSnippet(t *testing.T) {
	for _, c := range []struct{ message, want string }{
		{html(`<div style="display:none">Preview</div><img alt=Logo><h1>Hello</h1><hr><a href="https://example.org/">Bob</a>`), "Hello Bob"},
		{plain("=========\nYes\n\nAnn wrote:\n> OLD\nNo\n-- \nBob"), "Yes No"},
		{plain("> Only a quote"), "Only a quote"},
		{plain(":-)"), ":-)"},
		{plain(strings.Repeat("rakes ", 100)), strings.Repeat("rakes ", 32) + "rakes…"},
		{plain(strings.Repeat("庭", 300)), strings.Repeat("庭", content.SnippetLength-1) + "…"},
	} {
		expect(t, proseOf(t, c.message).Snippet(), c.want)
	}
}

func TestTitleAndLines(t *testing.T) {
	page := At("a", "text/html", `<title>R&amp;D</title><ul><li><a href="b">One</a><li><img alt="A">Two</ul>`)
	prose := proseOf(t, page)
	expect(t, prose.Title(), "R&D")
	expect(t, strings.Join(slices.Collect(prose.Lines()), "|"), "One| Two")
	expect(t, proseOf(t, "Subject: Saved\r\n"+page).Title(), "Saved")
	expect(t, content.Of(parse(t, page)).URL(), "http://example.org/a")
	expect(t, content.Of(parse(t, mailHeader+page)).URL(), "")
}

func TestTextOfHTML(t *testing.T) {
	text, err := content.TextOfHTML([]byte(`<p>Grüße <a href="https://example.org/">here</a><img src="cid:a" alt="Rake">`))
	Must(t, err)
	expect(t, text, "Grüße here <https://example.org/> [Rake]")
}

func TestNestedFramesAreBounded(t *testing.T) {
	message := Multipart("related", At("a", "text/html", "<iframe src=b>"), At("b", "text/html", "<iframe src=c>"), At("c", "text/html", "c"))
	m, err := mhtml.Parse([]byte(message), &mhtml.Options{MaxNesting: 1})
	Must(t, err)
	_, err = content.Of(m).Prose(nil)
	if limit, ok := errors.AsType[*mhtml.LimitError](err); !ok || limit.Limit != mhtml.NestingLimit {
		t.Errorf("the error is %v", err)
	}
}

// TestWorkIsLinear counts bytes allocated, which grow with any step that copies what it has copied before.
func TestWorkIsLinear(t *testing.T) {
	allocated := func(message string) uint64 {
		return Allocated(func() {
			proseOf(t, message).Reply()
			exportOf(t, message, content.Markdown, nil)
		})
	}
	repeat := strings.Repeat
	for name, markup := range map[string]func(n int) string{
		"quotes": func(n int) string { return repeat("<blockquote>a", n) },
		"lists":  func(n int) string { return repeat("<ol><li>a", n) },
		"tables": func(n int) string { return repeat("<table><tr><td>a<td>b<tr><td>c<td>", n) },
		"sparse table": func(n int) string {
			return "<table border=1><tr>" + repeat("<td rowspan=9999>a", n) + repeat("<tr><td>b", n)
		},
		"wide table":   func(n int) string { return "<table border=1><tr>" + repeat("<td>a", n) + repeat("<tr><td>b", n) },
		"long link":    func(n int) string { return `<a href="http://example.org/` + repeat("a", n) + `">` + repeat("a<br>", n) },
		"attributions": func(n int) string { return repeat("Ann wrote:<br>From: a<br>", n) },
		"tags":         func(n int) string { return "Yes<br>----Original Message----<br>" + repeat("[a][", n) },
		"rules":        func(n int) string { return "<style>" + repeat("p{display:block}", n) + "</style>" + repeat("<p>a", n) },
	} {
		small := allocated(html(markup(1000)))
		large := allocated(html(markup(8000)))
		if large > 16*small {
			t.Errorf("%s: 8 times the input takes %d bytes in place of %d", name, large, small)
		}
	}
}

func TestCorpus(t *testing.T) {
	for _, path := range Corpus(t, "mail", "mhtml") {
		m, err := mhtml.Parse(Read(t, path), nil)
		if err != nil {
			continue
		}
		t.Run(path, func(t *testing.T) {
			c := content.Of(m)
			prose, err := c.Prose(nil)
			Must(t, err)
			checkPrintable(t, prose.Text())
			checkNoPartIsLost(t, c)
			markdown, err := c.Export(content.Markdown, nil)
			Must(t, err)
			checkMarkdownIsInert(t, markdown.Text)
		})
	}
}

func FuzzStyleSheet(f *testing.F) {
	f.Add(`@media screen and (min-width:1px){.a\:b>p:not([c]),td[class="d"] #e{*display:none!important;f{top:-1px}}}@-x-y;`)
	f.Fuzz(func(t *testing.T, sheet string) {
		// No rule can outrank this element's own style.
		const shown = "display:block!important;visibility:visible!important;opacity:1!important;font-size:9px!important;" +
			"overflow:visible!important;position:static!important"
		markup := "<style>p{display:none}" + strings.ReplaceAll(sheet, "<", "") + `</style><p class="a d" id=e style="` + shown + `">a`
		expect(t, proseOf(t, html(markup)).Text(), "a")
	})
}
