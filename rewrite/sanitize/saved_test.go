package sanitize_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// savedWithMarks returns the inert text, with each gap's value behind "GAP:".
func savedWithMarks(t *testing.T, src string, syntax rewrite.Syntax, opts sanitize.SavedOptions) string {
	t.Helper()
	opts.Scan.Charset = "utf-8"
	inert, err := sanitize.Saved([]byte(src), syntax, &opts)
	testenv.Must(t, err)
	return string(inert.Fill(func(gap *sanitize.Gap) (string, bool) { return "GAP:" + gap.Ref.Value, true }))
}

func TestSavedCSS(t *testing.T) {
	for src, want := range map[string]string{
		`a{b:URL( x );c:url("y'")}`:                  `a{b:url('GAP:x');c:url('GAP:y%27')}`,
		`@charset "koi8-r";@import/**/"a" print;`:    `@import  url('GAP:a') print;`,
		`a{b:image-set("x" type("t"),var(--s) 1x)}`:  `a{b:image-set( url('GAP:x') type("t"),var-unknown-(--s) 1x)}`,
		`a{b:src("x");c:u\72l(x);d:ur\6c (x)}`:       `a{b:src-unknown-("x");c:u\72l-unknown-(x);d:ur\6c -unknown-(x)}`,
		`@\69mport "x";@import var(--x);`:            `@-unknown-\69mport "x";@-unknown-import var(--x);`,
		`a{b:×url(x)}<!--url(y)`:                     `a{b:×url-unknown-(x)} url('GAP:y')`,
		"a{b:url\x00(x)}":                            "a{b:url\ufffd-unknown-(x)}",
		`a{content:"</style>&#117;"}/*<b>*/&#i,.\<a`: `a{content:"\3c /style>\26 #117;"}/**/&/**/#i,.\3c a`,
		"a{b:\"x\nurl(y)}":                           "a{b:\"x\"-unknown-()\nurl('GAP:y')}",
		"a{b:\"\\41\nurl(y)\"}":                      "a{b:\"\\41\nurl(y)\"}",
		`@namespace s url(n);@supports (a:url(x)){}`: `@namespace s 'n';@supports (a:url('data:,')){}`,
		`[tip]{content:attr(tip);grid:[main] 1fr}`:   `[_tip]{content:attr(_tip);grid:[main] 1fr}`,
		`[href],[data-a],x:not(:defined){f:url(#f)}`: `[href],[data-a],x:not(:nth-child(n)){f:url('#f')}`,
		`@media(width<=1px){a{b:calc((1px)*2)}}`:     `@media(width<=1px){a{b:calc((1px)*2)}}`,
	} {
		got := savedWithMarks(t, src, rewrite.SyntaxCSS, sanitize.SavedOptions{})
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", src, got, want)
		}
	}
}

func TestDefinedIsFoundAtEveryOffset(t *testing.T) {
	for offset := range 16 {
		name := strings.Repeat("a", offset)
		got := savedWithMarks(t, name+":defined", rewrite.SyntaxCSS, sanitize.SavedOptions{})
		if got != name+":nth-child(n)" {
			t.Errorf("got %s", got)
		}
	}
}

func TestSavedHTML(t *testing.T) {
	for src, want := range map[string]string{
		`<p onclick=x title='"<' tip=1 data-a=b>a < b<!--c-->`:                                    `<p title="&quot;&lt;" _tip="1" data-a="b">a &lt; b`,
		`<img alt=a src=x src=y lowsrc=z><script>s</script>`:                                      `<img src="GAP:x" alt="a">`,
		`<a href="" href=x>a</a>`:                                                                 `<a href="">a</a>`,
		`<my-el>a</my-el><o:p></o:p><portal src=x></portal>`:                                      `<my-el>a</my-el><o:p></o:p><relink-portal></relink-portal>`,
		`<base href=x target=t><meta charset=x><meta name=n content>`:                             `<base target="t"><meta name="n" content="">`,
		`<link rel="preconnect" href=x><link rel="dns-prefetch icon" href=y>`:                     `<link rel="icon" href="GAP:y">`,
		`<meta http-equiv=refresh content="5; url=x">`:                                            `<meta http-equiv="refresh" content="5;url=GAP:x">`,
		`<svg><style>a{b:ur<![CDATA[l(x)]]>}<g>c</g>d</style>`:                                    `<svg><style>a{b:url('GAP:x')}</style><g>c</g></svg>`,
		`<svg><set attributeName=href to=x /><set attributeName=fill values="red;url(x)"/></svg>`: `<svg><set to="x"/><set attributeName="fill"/></svg>`,
		`<template shadowmode=open><textarea></p>`:                                                `<template shadowrootmode="open"><textarea>&lt;/p&gt;</textarea></template>`,
		`<p style="a:url&#40;x);b:'<'">`:                                                          `<p style="a:url('GAP:x');b:'\3c '">`,
		`<xmp><b>&amp;</xmp><noframes><b></noframes>`:                                             `<pre>&lt;b&gt;&amp;amp;</pre>`,
	} {
		got := savedWithMarks(t, src, rewrite.SyntaxHTML, sanitize.SavedOptions{})
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", src, got, want)
		}
	}
}

// A space before its ">" keeps a tag from being copied with its neighbours, and changes nothing else.
func TestSavedRunsAreCopiedAsTheirTokensWouldBe(t *testing.T) {
	names := rapid.SampledFrom(strings.Fields("a a a span span p h1 img br picture source summary td table svg style title x-y xmp b\x00 B"))
	attributes := rapid.SampledFrom([]string{
		` class="a b"`, ` class="<"`, ` id="i"`, ` title="a long title > &amp; more"`, ` data-x="1"`, ` tabindex="0"`, ` hidden`,
		` style="color:red"`, ` style="b:url(x)"`, ` style="b:url&#40;x)"`, ` onclick="x"`, ` tip="1"`, ` shadowmode="open"`, `  alt='"'`,
		` href="https://h/a/../b?c&amp;d"`, ` href="http://own/#top"`, ` href="https://gap/"`, ` href="httpx"`, ` href="#a"`, ` src="x"`,
	})
	opts := sanitize.SavedOptions{Hyperlink: func(ref *rewrite.Ref) (string, bool) {
		return strings.TrimPrefix(ref.URL, "http://own/"), !strings.Contains(ref.URL, "gap")
	}}
	opts.Scan.Base = "https://base/"
	rapid.Check(t, func(rt *rapid.T) {
		page := "start"
		for range rapid.IntRange(1, 12).Draw(rt, "tags") {
			page += rapid.SampledFrom([]string{"<", "<", "</"}).Draw(rt, "opening") + names.Draw(rt, "name")
			page += strings.Join(rapid.SliceOfN(attributes, 0, 3).Draw(rt, "attributes"), "") + "\x01>"
			page += rapid.SampledFrom([]string{"", "text", "a < b", "longer text &amp; more"}).Draw(rt, "text")
		}
		copied := savedWithMarks(t, strings.ReplaceAll(page, "\x01", ""), rewrite.SyntaxHTML, opts)
		scanned := savedWithMarks(t, strings.ReplaceAll(page, "\x01", "\t"), rewrite.SyntaxHTML, opts)
		if copied != strings.ReplaceAll(scanned, "\t", "") { // Raw text keeps the spaces.
			rt.Fatalf("%q\n copied %q\nscanned %q", page, copied, scanned)
		}
	})
}

func TestSavedXMLAsHTML(t *testing.T) {
	const src = `<?xml-stylesheet href="s"?><html xmlns="http://www.w3.org/1999/xhtml"><b/><br></br><SCRIPT>x</SCRIPT>` +
		`<IMG SRC="x" ONERROR="y"/><STYLE>a{b:url(z)}</STYLE><![CDATA[<i>]]></html>`
	const want = `<link rel="stylesheet" href="GAP:s"><html><b></b><br><img><style>a{b:url('GAP:z')}</style>&lt;i&gt;</html>`
	got := savedWithMarks(t, src, rewrite.SyntaxXML, sanitize.SavedOptions{AsHTML: true})
	if got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

const svgStart = `<svg xmlns="http://www.w3.org/2000/svg">`

func TestSVG(t *testing.T) {
	utf16 := strings.Join(strings.Split(svgStart+"<script>x</script><g/></svg>", ""), "\x00") + "\x00"
	for src, want := range map[string]string{
		utf16: "<g/>",
		`<!DOCTYPE svg [<!-- ]> --><!ENTITY a "fill:&b;"><!ENTITY b 'rgb(1,"2")'>]>` + svgStart + `<g style="&a;"/></svg>`: `<g style="fill:rgb(1,&quot;2&quot;)"/>`,
		`<!DOCTYPE svg [<!ENTITY e "<script>x</script><g/>"><!ATTLIST g onload CDATA "x">]>` + svgStart + `&e;</svg>`:      "<g/>",
		`<!DOCTYPE svg [<!ENTITY e SYSTEM "file:///etc/passwd">]>` + svgStart + `&e;&nbsp;</svg>`:                          "&amp;e;\u00a0",
		svgStart + `<image href="http://h/"/><image href="data:image/png,x"/><use href="data:,x#y"/><use href="#a"/>`:      `<image/><image href="data:image/png,x"/><use/><use href="#a"/>`,
		svgStart + `<a href="javascript:x"/><a href="https://h/?a&amp;b"/></svg><g/>`:                                      `<a/><a href="https://h/?a&amp;b"/>`,
		svgStart + `<x:transform xmlns:x="http://www.w3.org/1999/XSL/Transform" x:a="b"/><g x="1" X="2"/>`:                 `<transform xmlns=""/><g x="1"/>`,
	} {
		got, err := sanitize.SVG([]byte(src), "")
		testenv.Must(t, err)
		want = `<svg xmlns:xlink="http://www.w3.org/1999/xlink" xmlns="http://www.w3.org/2000/svg">` + want + "</svg>"
		if string(got) != want {
			t.Errorf("%q\n got %s\nwant %s", src, got, want)
		}
	}
}

func TestSVGKeepsNamesInMixedCase(t *testing.T) {
	const picture = `<linearGradient gradientUnits="userSpaceOnUse"/><radialGradient/><clipPath clipPathUnits="objectBoundingBox"/>` +
		`<filter><feGaussianBlur stdDeviation="2"/><feColorMatrix/></filter><text><textPath>a</textPath></text>` +
		`<animateTransform attributeName="transform" to="1"/><foreignObject/>`
	got, err := sanitize.SVG([]byte(svgStart+picture+`<CLIPPATH/><ScRiPt/></svg>`), "")
	testenv.Must(t, err)
	if !strings.HasSuffix(string(got), picture+"<relink-CLIPPATH/><relink-ScRiPt/></svg>") {
		t.Errorf("got %s", got)
	}
}

func TestEntitiesAreBounded(t *testing.T) {
	declarations := `<!ENTITY e0 "laugh">`
	for i := range 12 {
		declarations += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	got, err := sanitize.SVG([]byte("<!DOCTYPE svg ["+declarations+`<!ENTITY loop "&loop;&loop;">]>`+svgStart+"&loop;&e12;<rect/></svg>"), "")
	testenv.Must(t, err)
	if len(got) > 4<<20 || !bytes.Contains(got, []byte("<rect/>")) {
		t.Errorf("got %d bytes: %.200s", len(got), got)
	}
}

var (
	savedTag     = regexp.MustCompile(`<[^\s<>]+( [^\s"'<>=]+="[^"<]*")*/?>|<!DOCTYPE[^<>]*>`)
	savedLiveTag = regexp.MustCompile(`(?i)^<(script|link|!--)[ />]|" on[^ ]*="|^<[^ ]* on[^ ]*="| (src|srcdoc|srcset|data|http-equiv)="`)
	savedValue   = regexp.MustCompile(`="[^"]*"`)
)

func FuzzSaved(f *testing.F) {
	keep := func(ref *rewrite.Ref) (string, bool) { return ref.URL, true }
	f.Add(`<svg><style>a{b:image-set("x" 1x)}</style><a href=x onclick=y style="b:url('<')"><title></p>`)
	f.Add(`<!DOCTYPE svg [<!ENTITY a "<g/>">]>` + svgStart + `&a;<style><![CDATA[@import "x";]]></style><use href="#a"/></svg>`)
	f.Add(`a<p class="b"><a id="c" href="https://h/" title="d">e</a></p><span style="f:g">and the margin</span>`)
	f.Fuzz(func(t *testing.T, src string) {
		for _, syntax := range []rewrite.Syntax{rewrite.SyntaxHTML, rewrite.SyntaxXML, rewrite.SyntaxCSS} {
			inert, err := sanitize.Saved([]byte(src), syntax, &sanitize.SavedOptions{AsHTML: true, Hyperlink: keep})
			if err != nil {
				return
			}
			if !utf8.Valid(inert.Text) {
				t.Fatalf("not UTF-8: %q", inert.Text)
			}
			rest := savedTag.ReplaceAllStringFunc(string(inert.Text), func(tag string) string {
				if savedLiveTag.MatchString(savedValue.ReplaceAllString(tag, `=""`)) {
					t.Fatalf("live tag %q", tag)
				}
				return "."
			})
			if strings.Contains(strings.NewReplacer("< ", "", "<=", "").Replace(rest), "<") {
				t.Fatalf("a stray < in %q", inert.Text)
			}
		}
		svg, err := sanitize.SVG([]byte(svgStart+src), "")
		if err == nil && !strings.ContainsAny(string(svg), "\ufffe\uffff") {
			expectWellFormed(t, svg)
		}
	})
}

func expectWellFormed(t *testing.T, document []byte) {
	t.Helper()
	decoder := xml.NewDecoder(bytes.NewReader(document))
	for {
		_, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			t.Fatalf("%v in %q", err, document)
		}
	}
}

func ExampleSVG() {
	picture, err := sanitize.SVG([]byte(`<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><rect width="9"/></svg>`), "")
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s\n", picture)
	// Output: <svg xmlns:xlink="http://www.w3.org/1999/xlink" xmlns="http://www.w3.org/2000/svg"><rect width="9"/></svg>
}

func ExampleSaved() {
	inert, err := sanitize.Saved([]byte(`<img src=logo.png onerror=alert(1)><img src=//ads.example/x>`), rewrite.SyntaxHTML, nil)
	if err != nil {
		panic(err)
	}
	page := inert.Fill(func(gap *sanitize.Gap) (string, bool) {
		return "files/logo.png", gap.Ref.Value == "logo.png"
	})
	fmt.Printf("%s\n", page)
	// Output: <img src="files/logo.png"><img>
}
