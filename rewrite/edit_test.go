package rewrite_test

import (
	"bytes"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/rewrite"
)

func always(url string) rewrite.Func { return func(rewrite.Ref) (string, bool) { return url, true } }

func TestEscaping(t *testing.T) {
	for _, c := range []struct{ src, url, want string }{
		{`<a href="x">`, `a"b'&<`, `<a href="a&quot;b'&amp;&lt;">`},
		{`<a href='x'>`, `a"b'`, `<a href='a"b&#39;'>`},
		{`<a href=x id=y>`, "a b>\n", `<a href=a&#32;b&gt;%0A id=y>`},
		{`<a href=x id=y>`, "", `<a href="" id=y>`},
		{`<p style="a:url(&quot-&quot)">`, "b", `<p style="a:url(&quot;b&quot)">`},
		{`<img srcset="x 2x">`, ",a b,", `<img srcset="%2Ca%20b%2C 2x">`},
		{`<p style="a:url(x)">`, "a (1)", `<p style="a:url('a (1)')">`},
		{`<p style='a:url(x)'>`, "a (1)", `<p style='a:url("a (1)")'>`},
		{`<style>a{b:url("x")}</style>`, `</style>"\`, `<style>a{b:url("%3C/style%3E%22\\")}</style>`},
		{`<iframe srcdoc="<a href=&quot;x&quot;>">`, `a&"`, `<iframe srcdoc="<a href=&quot;a&amp;amp;&amp;quot;&quot;>">`},
	} {
		got := scan(t, c.src, rewrite.SyntaxHTML).Rewrite(always(c.url))
		if string(got) != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

var places = []string{
	`<a href="x" id=a>`, `<a href='x'id=a>`, `<a href=x id=a>`, `<img srcset="x 1x, x">`, `<img srcset=x id=a>`, `<a ping="x x"></a>`,
	`<applet archive="x,x"></applet>`, `<meta http-equiv=refresh content="0;url='x'">`, `<p style="a:url(x);b:url('x')">`, `<p style=a:url(x)>`,
	`<style>@import "x";a{b:url(x)}</style>`, `<svg><style>a{b:url(x)}<![CDATA[a{b:url('x')}]]></style></svg>`,
	`<iframe srcdoc="<p style='a:url(x)'><a href=x>"></iframe>`, `<!--[if mso]><v:fill src=x /><v:fill src="x"/><![endif]-->`,
}

// shape lists what an independent parser makes of a document, without the values.
func shape(t fataler, src []byte) string {
	root, err := html.Parse(bytes.NewReader(src))
	if err != nil {
		t.Fatalf("parse: %v", err)
	}
	var out strings.Builder
	for n := range root.Descendants() {
		out.WriteByte('0' + byte(n.Type))
		if n.Type == html.ElementNode {
			out.WriteString(n.Data)
		}
		for _, a := range n.Attr {
			out.WriteString(" " + a.Key)
		}
	}
	return out.String()
}

func TestNoValueLeavesItsPlace(t *testing.T) {
	pieces := []string{`"`, "'", "<", ">", "&", "&quot;", " ", "\n", `\`, "(", ")", ",", "-->", "]]>", "</style>", "=", "`", "\x00", "é", ";", "/*", "--"}
	rapid.Check(t, func(t *rapid.T) {
		src := rapid.SampledFrom(places).Draw(t, "place") + "<img src=x>"
		value := "u" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "value"), "")
		before := scan(t, src, rewrite.SyntaxHTML)
		out := before.Rewrite(always(value))
		after := scan(t, string(out), rewrite.SyntaxHTML)
		if len(after.Refs) != len(before.Refs) || shape(t, out) != shape(t, []byte(src)) {
			t.Fatalf("the structure changed: %s", out)
		}
		for _, ref := range after.Refs {
			got, _ := url.PathUnescape(ref.Value)
			if strings.TrimRight(got, " ") != strings.TrimRight(value, " ") {
				t.Fatalf("%s reads back as %q", out, got)
			}
		}
	})
}

func encode(t fataler, label, text string) []byte {
	encoded, ok := charset.Lookup(label).Encode(text)
	if !ok {
		t.Fatalf("%s cannot hold %q", label, text)
	}
	return []byte(encoded)
}

// Each source has a shifted run that a URL starts or ends in, or that stands beside one.
func TestCharsetsWithShifts(t *testing.T) {
	for _, c := range []struct{ label, src, want string }{
		{"utf-7", "+ADw-a href+AD0AIg-x+ACIAPgD2-", "+ADw-a href+AD0AIg-a+-b+AH4-+ACIAPgD2-"},
		{"utf-7", "<a href=+ACIAXw-x+AF8AIgA+-+APY-", `<a href="a+-b+AH4">+APY-`},
		{"utf-7", "<a ping=+ACIAXwAgAF8AIg->", `<a ping="a+-b+AH4 a+-b+AH4">`},
		{"hz-gb-2312", "~{;(~}<a href=~{;(~}>~{;(~}", "~{;(~}<a href=a+b~~>~{;(~}"},
		{"iso-2022-jp-2", "\x1b$(CA$\x1b(B\x1b.A\x1bNi<a href=x>\x1bNi", "\x1b$(CA$\x1b(B\x1b.A\x1bNi<a href=a+b~>\x1bNi"},
		{"iso-2022-kr", "\x1b$)C\x0eA$\x0f<a href=\x0eA$\x0f>", "\x1b$)C\x0eA$\x0f<a href=a+b~>"},
	} {
		doc, err := rewrite.Scan([]byte(c.src), rewrite.SyntaxHTML, &rewrite.Options{Charset: c.label})
		if err != nil {
			t.Fatal(err)
		}
		got := string(doc.Rewrite(always("a+b~")))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.label, got, c.want)
		}
	}
}

func TestCharsetsAreKept(t *testing.T) {
	words := map[string]string{
		"utf-8": "日本é", "unicode": "日本😀", "utf-16be": "日本", "iso-2022-jp": "七あ次実", "shift_jis": "表ソ能", "euc-jp": "日本",
		"gbk": "乗中文", "big5": "許功蓋", "ks_c_5601-1987": "한글똠", "windows-1251": "фото", "windows-1253": "Ωα",
		"cp932": "表ソ能", "ibm850": "üß", "ibm037": "üß", "utf-32": "日😀", "hz": "中文",
	}
	for charset, word := range words {
		rapid.Check(t, func(t *rapid.T) {
			w := string(rapid.SliceOfN(rapid.SampledFrom([]rune(word+"x")), 1, 4).Draw(t, "word"))
			filler := strings.Repeat(w, rapid.SampledFrom([]int{0, 1, 1500}).Draw(t, "filler"))
			page := func(a, b, c string) []byte {
				return encode(t, charset, filler+`<a title="`+w+`" href="`+a+`">`+w+`<img src=`+b+`><p style="content:'`+w+`';x:url(`+c+`)">`+w)
			}
			doc, err := rewrite.Scan(page(w, "../"+w+"/y", w), rewrite.SyntaxHTML, &rewrite.Options{Base: "http://h/d/", Charset: charset})
			if err != nil {
				t.Fatal(err)
			}
			got := doc.Rewrite(rewrite.Absolute)
			want := page("http://h/d/"+w, "http://h/"+w+"/y", "http://h/d/"+w)
			if !bytes.Equal(got, want) {
				t.Fatalf("%s: got %q, want %q", charset, got, want)
			}
			got = doc.Rewrite(always("cid:1"))
			want = page("cid:1", "cid:1", "cid:1")
			if !bytes.Equal(got, want) {
				t.Fatalf("%s: got %q, want %q", charset, got, want)
			}
		})
	}
}

func TestCharsetChoice(t *testing.T) {
	const html, xml, css = rewrite.SyntaxHTML, rewrite.SyntaxXML, rewrite.SyntaxCSS
	for _, c := range []struct {
		syntax                 rewrite.Syntax
		src, label, page, want string
	}{
		{html, `<meta charset=koi8-r>`, "gb2312", "", "gbk"},
		{html, `<meta charset=koi8-r>`, "US-ASCII", "", "koi8-r"},
		{html, "\xef\xbb\xbf<meta charset=koi8-r>", "gbk", "", "utf-8"},
		{html, `<meta http-equiv=content-type content="text/html; charset=CP932">`, "", "", "shift_jis"},
		{html, `<meta charset=utf-7>`, "", "", "windows-1252"},
		{html, `<meta charset=utf-16>`, "", "", "utf-8"},
		{html, `<p>` + strings.Repeat("x", 2000) + `<meta charset=koi8-r>é`, "", "", "utf-8"},
		{html, "é<p>\xff", "", "", "utf-8"},
		{rewrite.SyntaxText, `<meta charset=koi8-r>é`, "", "", "utf-8"},
		{html, `<p>`, `no"such`, "", "windows-1252"},
		{html, `<html class="` + strings.Repeat("x", 2000) + `"><head><meta http-equiv="Content-Type" content="text/html; charset=UTF-8">`, "", "", "utf-8"},
		{css, `@charset "koi8-r";`, "", "gbk", "koi8-r"},
		{css, `@charset "koi8-r";`, "big5", "gbk", "big5"},
		{css, `a{}`, "", "gbk", "gbk"},
		{css, `a{}`, "", "utf-16le", "utf-8"},
		{css, "\xff\xfea\x00", "gbk", "", "utf-16le"},
		{xml, `<?xml version="1.0" encoding='ISO-8859-2'?>`, "", "", "iso-8859-2"},
		{xml, `<r/>`, "", "", "utf-8"},
	} {
		_, got := rewrite.Decode([]byte(c.src), c.syntax, &rewrite.Options{Charset: c.label, PageCharset: c.page})
		if got != c.want {
			t.Errorf("%.40q labelled %q: got %s, want %s", c.src, c.label, got, c.want)
		}
	}
}

func TestBytesThatDoNotDecodeOrEncode(t *testing.T) {
	for _, c := range []struct{ charset, base, src, want string }{
		{"utf-8", "http://h/d/", "\xff<a href=../\xe9>\xfe", "\xff<a href=http://h/\xe9>\xfe"},
		{"shift_jis", "http://h/d/", "\x81 <a href=a\xff>\xfc", "\x81 <a href=http://h/d/a\xff>\xfc"},
		{"iso-2022-jp", "http://h/d/", "\x1b[1m<a href=a>", "\x1b[1m<a href=http://h/d/a>"},
		{"iso-2022-jp-2", "http://h/d/", "\x1b[1m<a href=a>", "\x1b[1m<a href=http://h/d/a>"},
		{"koi8-r", "http://h/é/", "<a href=a>", "<a href=http://h/%C3%A9/a>"},
		{"latin1", "http://h/é/", "<a href=a>", "<a href=http://h/\xe9/a>"},
		{"us-ascii", "http://h/é/", "<a href=a>", "<a href=http://h/%C3%A9/a>"},
	} {
		doc, err := rewrite.Scan([]byte(c.src), rewrite.SyntaxHTML, &rewrite.Options{Base: c.base, Charset: c.charset})
		if err != nil {
			t.Fatal(err)
		}
		got := doc.Rewrite(rewrite.Absolute)
		if string(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.charset, got, c.want)
		}
	}
}

func fuzzScan(f *testing.F, syntax rewrite.Syntax, seeds ...string) {
	for i, seed := range seeds {
		f.Add([]byte(seed), uint8(i))
	}
	charsets := []string{"utf-8", "windows-1251", "shift_jis", "iso-2022-jp", "utf-16le", "gbk", "utf-7", "hz", "iso-2022-jp-2", "ibm037"}
	f.Fuzz(func(t *testing.T, src []byte, charset uint8) {
		opts := &rewrite.Options{Base: "http://h/d/", Charset: charsets[int(charset)%len(charsets)]}
		doc, err := rewrite.Scan(src, syntax, opts)
		if err != nil {
			return
		}
		same := doc.Rewrite(func(r rewrite.Ref) (string, bool) { return r.Value, true })
		if !bytes.Equal(same, src) {
			t.Fatalf("no change gave %q", same)
		}
		out := doc.Rewrite(always("x:new"))
		after, err := rewrite.Scan(out, syntax, opts)
		if err != nil || len(after.Refs) != len(doc.Refs) {
			t.Fatalf("%d references became %q (%v)", len(doc.Refs), out, err)
		}
		for _, ref := range after.Refs {
			if ref.Value != "x:new" {
				t.Fatalf("%q holds %q", out, ref.Value)
			}
		}
	})
}

func FuzzHTML(f *testing.F) {
	fuzzScan(f, rewrite.SyntaxHTML, append(places, "<table><td><b><svg><desc></b><select><template><math><mi><frameset><base href=a>")...)
}

func FuzzXML(f *testing.F) {
	fuzzScan(f, rewrite.SyntaxXML, `<?xml-stylesheet href="a"?><svg xmlns="http://www.w3.org/2000/svg"><use href="a"/><style><![CDATA[a{b:url(c)}]]></style></svg>`)
}

func FuzzCSS(f *testing.F) {
	fuzzScan(f, rewrite.SyntaxCSS, `@import "a";@font-face{src:url(b)}c{d:image-set("e" 1x),u\72l(f\29 )/* g */}`)
}
