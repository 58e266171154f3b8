package convert_test

import (
	"flag"
	"fmt"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/convert"
)

// In these pieces SPY stands for a server's URL, and RUN for a script that calls it.
var (
	cssAttacks = []string{
		`*{background:url(SPY)}`, `*{background:u\72l(SPY)}`, `*{background:\75 rl("SPY")}`, `@import "SPY";`, `@\69mport url(SPY);`,
		`@import/**/'SPY';`, `*{--s:"SPY";background:image-set(var(--s) 1x)}`, `*{background:-webkit-image-set("SPY" 1x)}`,
		`*{background:image-set(if(else:"SPY") 1x)}`, `*{background:image-set(env(x,"SPY") 1x)}`, `*{--u:url(SPY);background:var(--u)}`,
		`@function --f(){result:"SPY"}*{background:image-set(--f() 1x)}`, `@font-face{font-family:f;src:url(SPY)}*{font-family:f}`,
		`@import "data:text/css,@import'SPY';";`, `*{mask:url(SPY);filter:url(SPY#f);cursor:url(SPY),auto}`, `*{background:ur<![CDATA[l(SPY)]]>}`,
		`*{background:&#117;rl(SPY)}`, `*{background:ur<!---->l(SPY)}`, "*{background:url\x00(SPY)}", `*::before{content:url(SPY)}`,
		`@property --p{syntax:"<url>";inherits:true;initial-value:url(SPY)}*{background:var(--p)}`, `@supports (a:b) or (color:red){*{background:url(SPY)}}`,
		`@namespace x;*{background:url(SPY)}`, `*{background:cross-fade(url(SPY),url(SPY))}`, `</style><img src=SPY>`,
	}
	cssNoise = []string{`"`, `'`, "\n", "\f", `\`, `/*`, `*/`, `(`, `)`, `[`, `]`, `{`, `}`, `;`, `<!--`, `-->`, `url(`, `a{b:`, `\41`, `@`, `#`, `×`, `&`}

	markupAttacks = []string{
		`<script>RUN</script>`, `<SCRIPT>RUN</SCRIPT>`, `<img src="x" onerror="RUN"/>`, `<IMG SRC="SPY" ONERROR="RUN"/>`, `<img srcset="SPY 1x"/>`,
		`<image href="SPY" src="SPY"/>`, `<use href="SPY#a"/>`, `<svg onload="RUN"><rect width="9" height="9" fill="url(SPY#a)" mask="url(SPY)"/></svg>`,
		`<image width="9" height="9"><set attributeName="href" to="SPY"/></image>`, `<filter id="f"><feImage href="SPY"/></filter><g filter="url(#f)"/>`,
		`<rect width="9" height="9"><animate attributeName="mask" dur="9s" values="url(SPY#a);none"/></rect>`, `<animate onbegin="RUN" dur="1s"/>`,
		`<link rel="stylesheet" href="SPY"/>`, `<link rel="preconnect" href="SPY"/>`, `<LINK REL="preload" AS="image" HREF="SPY"/>`,
		`<link rel="icon prefetch" imagesrcset="SPY" href="SPY"/>`, `<link rel="stylesheet" href="data:text/css,*{background:url(SPY)}"/>`,
		`<meta http-equiv="refresh" content="0;SPY"/>`, `<META HTTP-EQUIV="refresh" CONTENT="0;SPY"/>`, `<base href="SPY/"/><img src="x"/>`,
		`<iframe src="SPY"></iframe>`, `<iframe src="javascript:RUN"></iframe>`, `<iframe src="data:image/svg+xml ,&lt;svg xmlns='http://www.w3.org/2000/svg'>&lt;image href='SPY'/>&lt;/svg>"></iframe>`,
		`<object data="SPY"></object>`, `<object type="text/html"><param name="src" value="SPY"/></object>`, `<embed src="SPY"/>`,
		`<video src="SPY" poster="SPY"><track default="" src="SPY"/></video>`, `<input type="image" src="SPY"/>`, `<table background="SPY"><tr><td>x</td></tr></table>`,
		`<body background="SPY" onload="RUN">`, `<details open="" ontoggle="RUN">x</details>`, `<input autofocus="" onfocus="RUN"/>`,
		`<p title="&lt;/title>&lt;/style>&lt;img src=SPY>"></p>`, `<p title="</title></textarea></noscript></iframe>--><img src=SPY>">`, `&entity;`,
		`<h:script xmlns:h="http://www.w3.org/1999/xhtml">RUN</h:script>`, `<img xmlns="http://www.w3.org/1999/xhtml" src="SPY"/>`,
	}
	markupNoise = []string{
		`<svg>`, `</svg>`, `<math>`, `<mtext>`, `<mglyph>`, `<foreignObject>`, `<title>`, `</title>`, `<desc>`, `<table>`, `<select>`, `<form>`, `</form>`,
		`<noscript>`, `</noscript>`, `<textarea>`, `<xmp>`, `<style>`, `</style>`, `<iframe>`, `<noembed>`, `<meta charset=x>`, `</p>`, `<!--`, `-->`,
		`<![CDATA[`, `]]>`, `<`, `"`, `<template shadowmode=open>`, `<annotation-xml encoding=text/html>`, `<frameset>`, `<script>`,
	}
)

func drawMix(t *rapid.T, attacks, noise []string) string {
	pieces := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(attacks), rapid.SampledFrom(noise)), 1, 5).Draw(t, "pieces")
	return strings.Join(pieces, "")
}

func drawCSS(t *rapid.T) string {
	return drawMix(t, cssAttacks, cssNoise) + rapid.SampledFrom(cssAttacks).Draw(t, "last")
}

// drawMarkup mixes attacks with noise. Without noise it is mostly well-formed XML.
func drawMarkup(t *rapid.T, noise []string, depth int) string {
	var out strings.Builder
	for range rapid.IntRange(2, 6).Draw(t, "count") {
		kind := rapid.IntRange(0, 9).Draw(t, "kind")
		switch {
		case kind == 0:
			out.WriteString("<style>" + drawCSS(t) + "</style>")
		case kind == 1:
			_, declarations, _ := strings.Cut(drawCSS(t), "{")
			out.WriteString(`<text style="` + html.EscapeString(declarations) + `">x</text>`)
		case kind == 2 && depth > 0:
			out.WriteString(`<iframe srcdoc="` + html.EscapeString(drawMarkup(t, noise, depth-1)) + `"></iframe>`)
		case kind == 3 && depth > 0:
			out.WriteString(`<iframe src="data:text/html,` + url.PathEscape(drawMarkup(t, noise, depth-1)) + `"></iframe>`)
		default:
			out.WriteString(drawMix(t, markupAttacks, noise))
		}
	}
	return out.String()
}

type hostileFile struct{ mediaType, extension, content string }

func hostileFiles(spy string) *rapid.Generator[hostileFile] {
	return rapid.Custom(func(t *rapid.T) hostileFile {
		const prolog = `<!DOCTYPE a [<!ENTITY entity "<image href='SPY'/>"><!ATTLIST svg onload CDATA "RUN">]><?xml-stylesheet href="SPY"?>`
		var f hostileFile
		switch rapid.IntRange(0, 4).Draw(t, "type") {
		case 0:
			f = hostileFile{"text/css", ".css", drawCSS(t)}
		case 1:
			f = hostileFile{"image/svg+xml", ".svg", prolog + `<svg xmlns="http://www.w3.org/2000/svg">` + drawMarkup(t, markupAttacks, 1) + "</svg>"}
		case 2:
			f = hostileFile{"application/xhtml+xml", ".xhtml", prolog + `<html xmlns="http://www.w3.org/1999/xhtml">` + drawMarkup(t, markupAttacks, 1) + "</html>"}
		default:
			f = hostileFile{"text/html", ".html", drawMarkup(t, markupNoise, 1)}
		}
		f.content = strings.ReplaceAll(strings.ReplaceAll(f.content, "RUN", "fetch(`SPY`)"), "SPY", spy)
		if rapid.IntRange(0, 5).Draw(t, "wide") == 5 {
			f.content = inUTF16(rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark") + f.content)
		}
		return f
	})
}

func inUTF16(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

// hostileMessages returns an archive that uses some files in every way, and a mail that shows and attaches them.
func hostileMessages(files []hostileFile) (archive, mail string) {
	var uses strings.Builder
	var resources, bodies []string
	for i, f := range files {
		name := fmt.Sprint(i, f.extension)
		resources = append(resources, Base64(f.mediaType, []byte(f.content), "Content-Location: http://example.org/"+name))
		bodies = append(bodies, Base64(f.mediaType, []byte(f.content)),
			Base64("application/octet-stream", []byte(f.content), "Content-Disposition: attachment; filename="+name))
		switch f.extension {
		case ".css":
			fmt.Fprintf(&uses, `<iframe srcdoc="<link rel=stylesheet href=%s><style>@import '%[1]s'</style>x"></iframe>`, name)
		case ".svg":
			fmt.Fprintf(&uses, `<object data=%s></object><iframe srcdoc="<svg><use href=%[1]s#a /></svg>"></iframe>`, name)
		default:
			fmt.Fprintf(&uses, `<iframe src=%s></iframe>`, name)
		}
	}
	archive = Multipart("related", append([]string{page(uses.String())}, resources...)...)
	return archive, "To: a@example.org\r\n" + Multipart("mixed", bodies...)
}

// framesOfFolder writes a page that opens every file of a converted mail as a document.
func framesOfFolder(t *testing.T, indexURL string) string {
	t.Helper()
	folder := filepath.Dir(strings.TrimPrefix(indexURL, "file://"))
	entries, err := os.ReadDir(folder)
	Must(t, err)
	var frames strings.Builder
	for _, entry := range entries {
		// The sandbox only keeps a file that is offered for saving from being saved.
		fmt.Fprintf(&frames, `<iframe sandbox="allow-scripts allow-same-origin" src="%s"></iframe>`, url.PathEscape(entry.Name()))
	}
	return "file://" + Write(t, filepath.Join(folder, "frames.html"), frames.String())
}

var rounds = flag.Int("rounds", 2, "how many rounds of hostile files Chromium judges")

func TestNoDefaultOutputRunsOrLoadsAnything(t *testing.T) {
	const filesPerRound = 20
	browser := NewBrowser(t)
	browser.IgnorePolicy()
	spy := NewSpy(t)
	generator := hostileFiles(spy.URL)
	for round := range *rounds {
		files := make([]hostileFile, filesPerRound)
		for i := range files {
			files[i] = generator.Example(round*filesPerRound + i)
		}
		archive, mail := hostileMessages(files)
		fromArchive := allFormats(t, archive, nil)
		fromMail := allFormats(t, mail, nil)
		for _, output := range []string{fromArchive["html"], fromArchive["dir"], fromMail["html"], framesOfFolder(t, fromMail["dir"])} {
			browser.Open(output)
			if spy.Take() > 0 {
				t.Fatalf("round %d: %s reached the network; the files were %q", round, output, files)
			}
		}
	}

	// The policy alone would stop this script, so the test must be able to see it.
	archive, _ := hostileMessages([]hostileFile{{"text/html", ".html", "<script>fetch(`" + spy.URL + "`)</script>"}})
	for format, output := range allFormats(t, archive, &convert.Options{AllowScripts: true}) {
		browser.Open(output)
		if format != "mhtml" && spy.Take() == 0 {
			t.Errorf("%s: the test cannot see a request", format)
		}
	}
}
