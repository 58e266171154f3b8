package sanitize

import (
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/relink/relink/rewrite"
)

func ExampleHTML() {
	page, err := HTML([]byte(`<p onclick="steal()" style="color:red;behavior:url(x.htc)">Hello <a href="https://example.org/">there<script>steal()</script>`), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", page.Body)
	// Output: <p style="color:red;">Hello <a target="_blank" href="https://example.org/" rel="noopener noreferrer">there</a>
}

func ExampleCSS_scope() {
	sheet, err := CSS([]byte(`body > p, #top { animation: blink 1s }`), &Options{Scope: "m1"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", sheet)
	// Output: .m1 relink-body > p,.m1 #m1-top{animation:m1-blink 1s;}
}

// viaProxy loads whatever is no tracker, from /p/.
func viaProxy() *Options {
	return &Options{
		Scan: rewrite.Options{Charset: "utf-8"},
		Load: func(ref rewrite.Ref, tracker bool) (string, bool) { return "/p/" + ref.Value, !tracker },
	}
}

func asFragment() *Options {
	opts := viaProxy()
	opts.Scope = "s"
	opts.Fragment = true
	return opts
}

func sanitized(t *testing.T, src string, opts *Options) *Page {
	t.Helper()
	page, err := HTML([]byte(src), opts)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

type change struct{ src, want string }

func expectBodies(t *testing.T, opts *Options, changes []change) {
	t.Helper()
	for _, c := range changes {
		got := string(sanitized(t, c.src, opts).Body)
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.src, got, c.want)
		}
	}
}

func expectSheets(t *testing.T, opts *Options, changes []change) {
	t.Helper()
	for _, c := range changes {
		sheet, err := CSS([]byte(c.src), opts)
		got := strings.ReplaceAll(string(sheet), "\n", "")
		if err != nil || got != c.want {
			t.Errorf("%s\n got %s (%v)\nwant %s", c.src, got, err, c.want)
		}
	}
}

func linkTo(url string) string {
	return `<a target="_blank" href="` + url + `" rel="noopener noreferrer"></a>`
}

func TestBody(t *testing.T) {
	expectBodies(t, viaProxy(), []change{
		{
			`<TABLE BgColor=#fff cellpadding='2' data-x=1 data-relink-width=1><td background=a nowrap>x`,
			`<table bgcolor="#fff" cellpadding="2" data-x="1"><td nowrap="" background="/p/a">x</td></table>`,
		},
		{`a < b &amp; &copy; <o:p>c</o:p><![if !mso]>d<![endif]><!--[if mso]>no<![endif]-->`, `a &lt; b &amp; &copy; cd`},
		{`<title>no</title><template>no</template><iframe>no</iframe><noscript>a</noscript>`, `a`},
		{`<xmp><b>&amp;</xmp>`, `<pre>&lt;b&gt;&amp;amp;</pre>`},
		{
			`<svg onload=x><text style="fill:url(#g)">a</text><script>no</script><foreignObject><b>b</b></foreignObject></svg><math><mi>x</mi></math>`,
			`<svg><text style="fill: url(&quot;#g&quot;);">a</text></svg><b>b</b>x`,
		},
		{`<img srcset="a 1x, b 2x, c (x)" usemap=#m>`, `<img srcset="/p/a 1x, /p/b 2x" usemap="#m">`},
		{"\xff\x00<p title='\"><'>", "\ufffd<p title=\"&quot;&gt;&lt;\">"},
		{`<table width=1400></table><div style="width:100%;max-width:600px"></div>`, `<table width="1400" data-relink-width="1400"></table><div style="width:100%;max-width:600px;"></div>`},
	})
}

func TestHyperlinks(t *testing.T) {
	expectBodies(t, nil, []change{
		{`<a href="#top" name=a target=_top>`, `<a name="a" href="#top"></a>`},
		{`<a href=page></a><a href=/x></a><a href=https:x></a>`, strings.Repeat("<a></a>", 3)},
		{`<a href="java&#10;script:1"></a><a href=data:,x></a><a href=file:///x></a><a href=ms-msdt:x></a>`, strings.Repeat("<a></a>", 4)},
		{`<a href=//h/x ping=//t></a>`, linkTo("https://h/x")},
		{`<base href=http://h/d/><a href=x></a>`, linkTo("http://h/d/x")},
		{`<a href=WWW.h.example/x></a>`, linkTo("https://WWW.h.example/x")},
	})
	for _, url := range []string{"webcal://h/c", "sip:a@h", "geo:1,2", "callto:1", "zoommtg://h/j", "msteams:/l/x"} {
		expectBodies(t, nil, []change{{`<a href=` + url + `></a>`, linkTo(url)}})
	}
}

func TestControlsAreDisabled(t *testing.T) {
	expectBodies(t, viaProxy(), []change{
		{
			`<form action=https://h/><input value=a autofocus form=f><button formaction=x style=color:red>Go</button></form>`,
			`<input disabled="" value="a"><button disabled="" style="color:red;">Go</button>`,
		},
		{`<input type=hidden value=a><input type=image src=a>`, `<img type="image" src="/p/a">`},
		{`<input type=password value=a>`, `<input type="text" value="" disabled="" type="password" value="a">`},
		{`<textarea><b>&amp;`, `<textarea disabled="">&lt;b&gt;&amp;</textarea>`},
		{`<select><option selected><b>a</b></select>b`, `<select disabled=""><option selected="">a</select>b`},
		{`<table><td><select><option>a<td>b`, `<table><td><select disabled=""><option>a</select></td><td>b</td></table>`},
	})
}

func TestTagsStayWithinTheBox(t *testing.T) {
	expectBodies(t, nil, []change{
		{`</div></b></li><td><tr>x</table></section>`, `x`},
		{`<div><a>x`, `<div><a>x</a></div>`},
		{`<table><td><div></td></table></div>`, `<table><td><div></div></td></table>`},
		{`<div><b>x</div>y`, `<div><b>x</div>y</b>`},
		{`<b><table></b></table>`, `<b><table></table></b>`},
		{`<li><div><li></div>`, `<li><div></div></li><li></li>`},
		{`<li><ruby>a<rt>b</ruby></li>`, `<li><ruby>a<rt>b</ruby></li>`},
		{`<h1><h2></h1></h2>`, `<h1></h1><h2></h2>`},
	})
}

func TestTrackers(t *testing.T) {
	for tag, want := range map[string]bool{
		`<img src=a width=1 height=1 alt=t>`:                 true,
		`<img src=a style="width:0;height:0">`:               true,
		`<img src=a width=600 style="height:1px;WIDTH:1px">`: true,
		`<img src=a height=1>`:                               true,
		`<img src=a style="DISPLAY: none !important">`:       true,
		`<img src=a width=1 height=20>`:                      false,
		`<img src=a class=phone style=display:none>`:         false,
		`<img src=a width=340 height=400 hidden>`:            false,
		`<img src=a width=340 style="width:0;max-height:0">`: false,
	} {
		got := !strings.Contains(string(sanitized(t, tag, viaProxy()).Body), "/p/a")
		if got != want {
			t.Errorf("%s: a tracker is %v", tag, got)
		}
	}
}

func TestOnlyPicturesLeaveMarks(t *testing.T) {
	for tag, want := range map[string]bool{
		`<img src=a>`: true, `<img src=a alt=b>`: true, `<img src=a width=1 height=1>`: false, `<img src=a width=600 height=2>`: false,
	} {
		got := strings.Contains(string(sanitized(t, tag, nil).Body), "data-relink-missing")
		if got != want {
			t.Errorf("%s: a mark is %v", tag, got)
		}
	}
}

func TestBlank(t *testing.T) {
	for src, want := range map[string]bool{
		`<title>a</title><p>&nbsp;&zwnj; <br>`:                     true,
		`<div style="display:none"><div>a</div>preheader</div><p>`: true,
		`<img src=a width=1 height=1>`:                             true,
		`<span hidden>a</span>b`:                                   false,
		`<img src=a>`:                                              false,
		`<style>#i, span.a{DISPLAY:none!important}</style><span class="b a">a</span><p id=i>b`:  true,
		`<style>.a{display:none}</style><p class=a style="display:block">a`:                     false,
		`<style>.a{display:none}.a{display:block}</style><p class=a>a`:                          false,
		`<style>.b .a,.a:hover{display:none}@media print{.a{display:none}}</style><p class=a>a`: false,
		`<style media=print>.a{display:none}</style><p class=a>a`:                               false,
		`<svg><rect/></svg>`: false,
	} {
		got := sanitized(t, src, viaProxy()).Blank
		if got != want {
			t.Errorf("%s: blank is %v", src, got)
		}
	}
}

func TestColorScheme(t *testing.T) {
	const dark = `<style>@media (prefers-color-scheme:dark){p{%s}}</style>`
	for src, want := range map[string]string{
		`<p>`: "",
		`<meta name=Color-Scheme content='Light dark "><b'>`: `<meta name="color-scheme" content="light dark">`,
		fmt.Sprintf(dark, "color:#fff"):                      `<meta name="color-scheme" content="light dark">`,
		fmt.Sprintf(dark, "color:#fff;background:#000"):      "",
	} {
		got := sanitized(t, src, nil).ColorSchemeTag()
		if got != want {
			t.Errorf("%s: got %s", src, got)
		}
	}
}

func TestXHTML(t *testing.T) {
	const start = `<html xmlns="http://www.w3.org/1999/xhtml">`
	opts := &Options{XHTML: true}
	expectBodies(t, opts, []change{
		{start + `<script src="a"/><title/><textarea/><div/><a name="x"/>a<br></br><![CDATA[<b>]]>`, `<textarea disabled=""></textarea><div></div><a name="x"></a>a<br>&lt;b&gt;`},
		{start + `<script>no</script><textarea><b>a</b></textarea>`, `<textarea disabled="">a</textarea>`},
	})
	page := sanitized(t, start+`<style>/*<![CDATA[*/ a > b{color:red} /*]]>*/ i &gt; u{color:blue}</style>`, opts)
	styles := string(page.Styles)
	if !strings.Contains(styles, "a > b{color:red;}\ni > u{color:blue;}") {
		t.Errorf("got %s", styles)
	}
}

func TestFold(t *testing.T) {
	const src = `<div>a<blockquote>b</blockquote>c</div>`
	quote := rewrite.Span{Start: strings.Index(src, "<blockquote"), End: strings.Index(src, "c</div>")}
	expectBodies(t, &Options{Fold: []rewrite.Span{quote}}, []change{{src, `<div>a` + FoldStart + `<blockquote>b</blockquote></details>c</div>`}})
}

func TestSheet(t *testing.T) {
	expectSheets(t, viaProxy(), []change{
		{`<!-- a > b, #c[d="e"]:not(.f\:g) { color : RGB(1,2,3) !important; mso-x: 1 } -->`, `a > b, #c[d="e"]:not(.f\3a g){color:RGB(1,2,3) !important;}`},
		{`@media screen and (max-width:600px){a{width:100%}}`, `@media screen and  (max-width:600px){a{width:100%;}}`},
		{`a{background:u\72l(x) red;color:expression(1);width:1px}`, `a{background: url("/p/x") red;width:1px;}`},
		{`a{background:image-set("x" 1x);--u:"y";mask:image-set(var(--u) 1x)}`, `a{background:image-set( url("/p/x") 1x);--u:"y";}`},
		{`a{content:"</style>";background:url/**/(x);content:attr(title)}`, `a{content:"\3c /style\3e ";background:url  (x);}`},
		{`@import url(x) print;@namespace a "b";@document url(x){a{color:red}}b{color:red`, `@import url("/p/x") print;b{color:red;}`},
		{`@import "data:text/css,a{}";@font-face{font-family:x;src:url(f)}`, `@font-face {font-family:x;src: url("/p/f");}`},
		{`a{color:red)}}} b{width:(1px} c{\6d argin:0}`, `a{}b{}c{margin:0;}`},
	})
}

func TestScopedSheet(t *testing.T) {
	expectSheets(t, asFragment(), []change{
		{`html,:root,BODY.a #b,*{}`, `.s relink-html,.s :is(relink-html),.s relink-body.s-a #s-b,.s *{}`},
		{`+ p{} ~ p{} a,{} a,,b{} @page{margin:0} @import "x"; @media all{color:red;}`, `@media all{}`},
		{`a{& + b{} :not(&){} > c{} d{}}`, `.s a{.s & + b{}.s :not(:where(.s) &){}> c{}d{}}`},
		{`a:is(b c,d):has(> e):nth-child(2 of f){}`, `.s a:is(:where(.s) b c,:where(.s) d):has(> e):nth-child(2 of :where(.s)  f){}`},
		{`[class="a b"],[class*=a],[id^=a],[data-a=b],[href]{}`, `.s [class="s-a s-b"],.s [class*="a"],.s [id^="s-a"],.s [data-mail-a="b"],.s [href]{}`},
		{`@keyframes k{from{top:0}}@layer l{a{animation:1s ease k}}`, `@keyframes s-k{from{top:0;}}@layer s-l{.s a{animation:1s ease s-k;}}`},
		{`@font-face{font-family:Open Sans;src:url(f)}`, `@font-face {font-family:"s-Open Sans";src: url("/p/f");}`},
		{`a{font:bold 1px/normal Open Sans,"B" !important}`, `.s a{font:bold 1px/normal "s-Open Sans",Open Sans,"s-B","B"!important;}`},
		{`a{font:inherit;font-family:inherit;font:menu}`, `.s a{font:inherit;font-family:inherit;font:menu;}`},
	})
}

func TestScopedAttributes(t *testing.T) {
	expectBodies(t, asFragment(), []change{
		{`<a id=a name=b class=" c  d" data-toggle=e href=#a>`, `<a id="s-a" name="s-b" class=" s-c  s-d" data-mail-toggle="e" href="#s-a"></a>`},
		{`<p style="background-color:000000;color:fff;margin:0 8;line-height:2">`, `<p style="background-color:#000000;color:#fff;margin:0px 8px;line-height:2;">`},
		{`<!doctype html><p style="color:fff;width:8">`, `<p style="color:fff;width:8;">`},
		{`<svg id=a><use href=#a fill=url(#a) /></svg>`, `<svg id="s-a"><use fill="url(#s-a)" href="#s-a"/></svg>`},
	})
	_, err := HTML(nil, &Options{Scope: "a{}"})
	if !errors.Is(err, ErrScope) {
		t.Errorf("got %v", err)
	}
}

func TestLayoutModeIsKept(t *testing.T) {
	for _, c := range []change{
		{"", ""},
		{"<!doctype HTML>", "<!DOCTYPE html>"},
		{"x<!doctype html>", ""},
		{`<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01//EN">`, "<!DOCTYPE html>"},
		{`<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN" "x.dtd">`, `<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "">`},
		{`<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.0 Transitional//EN">`, ""},
		{`<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "x.dtd">`, `<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "">`},
	} {
		got := sanitized(t, c.src+"<p>", nil).Doctype
		if got != c.want {
			t.Errorf("%s: got %q", c.src, got)
		}
	}
}

func TestCallerCannotPassOnAScript(t *testing.T) {
	expectBodies(t, &Options{
		Load:      func(ref rewrite.Ref, _ bool) (string, bool) { return ref.URL, true },
		Hyperlink: func(ref rewrite.Ref) (Target, bool) { return Target{URL: ref.URL}, true },
	}, []change{{`<a href=javascript:1><img src=javascript:1 alt=a>`, `<a><img alt="a" data-relink-missing="blocked"></a>`}})
}

func TestOutputLimit(t *testing.T) {
	opts := &Options{
		Scan: rewrite.Options{MaxOutput: 1000},
		Load: func(rewrite.Ref, bool) (string, bool) { return strings.Repeat("x", 100), true },
	}
	for _, src := range []string{strings.Repeat("<img src=a>", 20), "<style>" + strings.Repeat("a{background:url(a)}", 20)} {
		_, err := HTML([]byte(src), opts)
		if !errors.Is(err, rewrite.ErrOutputSize) {
			t.Errorf("%.30s: got %v", src, err)
		}
	}
}
