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

// viaProxy loads whatever is not hidden, from /p/.
var viaProxy = &Options{
	Scan: rewrite.Options{Charset: "utf-8"},
	Load: func(ref rewrite.Ref, hidden bool) (string, bool) { return "/p/" + ref.Value, !hidden },
}

func TestBody(t *testing.T) {
	for src, want := range map[string]string{
		`<TABLE BgColor=#fff cellpadding='2' data-x=1><td background=a nowrap>x`:                                                              `<table bgcolor="#fff" cellpadding="2"><td nowrap="" background="/p/a">x</table>`,
		`a < b &amp; &copy; <o:p>c</o:p><![if !mso]>d<![endif]><!--[if mso]>no<![endif]-->`:                                                   `a &lt; b &amp; &copy; cd`,
		`<title>no</title><textarea>no</textarea><select><option>no</select><template>no</template><iframe>no</iframe><noscript>a</noscript>`: `a`,
		`<xmp><b>&amp;</xmp>`: `<pre>&lt;b&gt;&amp;amp;</pre>`,
		`<svg><text>no</text><foreignObject><b>a</b></foreignObject></svg><math><mi>x</mi></math>`:                                       `<b>a</b>x`,
		`<form action=https://h/><input name=a><button formaction=x>Go</button></form>`:                                                  `Go`,
		`<a href="#top" name=a target=_top>`:                                                                                             `<a name="a" href="#top"></a>`,
		`<a href=page></a><a href=/x></a><a href=https:x></a><a href="java&#10;script:1"></a><a href=data:,x></a><a href=file:///x></a>`: strings.Repeat("<a></a>", 6),
		`<a href=//h/x ping=//t></a>`:                        `<a target="_blank" href="https://h/x" rel="noopener noreferrer"></a>`,
		`<base href=http://h/d/><a href=x></a>`:              `<a target="_blank" href="http://h/d/x" rel="noopener noreferrer"></a>`,
		`<img srcset="a 1x, b 2x, c (x)" usemap=#m>`:         `<img srcset="/p/a 1x, /p/b 2x" usemap="#m">`,
		`<img src=a width=1 height=1 alt=t>`:                 `<img width="1" height="1" alt="t">`,
		`<img src=a style="DISPLAY: none !important" alt=t>`: `<img style="DISPLAY:none !important;" alt="t">`,
		`<img src=a width=1 height=20>`:                      `<img width="1" height="20" src="/p/a">`,
		`</div></b><div><a>x`:                                `<div><a>x</a></div>`,
		"\xff\x00<p title='\"><'>":                           "\ufffd<p title=\"&quot;&gt;&lt;\">",
	} {
		page, err := HTML([]byte(src), viaProxy)
		if err != nil || string(page.Body) != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", src, page.Body, err, want)
		}
	}
}

func TestSheet(t *testing.T) {
	for src, want := range map[string]string{
		`<!-- a > b, #c[d="e"]:not(.f\:g) { color : RGB(1,2,3) !important; mso-x: 1 } -->`: `a > b, #c[d="e"]:not(.f\3a g) {color:RGB(1,2,3) !important;}`,
		`@media screen and (max-width:600px){a{width:100%}}`:                               `@media  screen and  (max-width:600px){a{width:100%;}}`,
		`a{background:u\72l(x) red;color:expression(1);width:1px}`:                         `a{background: url("/p/x") red;width:1px;}`,
		`a{background:image-set("x" 1x);--u:"y";mask:image-set(var(--u) 1x)}`:              `a{background:image-set( url("/p/x") 1x);--u:"y";}`,
		`a{content:"</style>";background:url/**/(x);content:attr(title)}`:                  `a{content:"\3c /style\3e ";background:url  (x);}`,
		`@import url(x) print;@namespace a "b";@document url(x){a{color:red}}b{color:red`:  `@import url("/p/x") print;b{color:red;}`,
		`@import "data:text/css,a{}";@font-face{font-family:x;src:url(f)}`:                 `@font-face {font-family:x;src: url("/p/f");}`,
		`a{color:red)}}} b{width:(1px} c{\6d argin:0}`:                                     `a{}b{}c{margin:0;}`,
	} {
		got, err := CSS([]byte(src), viaProxy)
		if flat := strings.ReplaceAll(string(got), "\n", ""); err != nil || flat != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", src, flat, err, want)
		}
	}
}

func TestLayoutModeIsKept(t *testing.T) {
	for doctype, want := range map[string]string{
		"": "", "<!doctype HTML>": "<!DOCTYPE html>", "x<!doctype html>": "",
		`<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.0 Transitional//EN">`:          "",
		`<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "x.dtd">`: `<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "">`,
	} {
		if page, _ := HTML([]byte(doctype+"<p>"), nil); page.Doctype != want {
			t.Errorf("%s: got %q", doctype, page.Doctype)
		}
	}
}

func TestCallerCannotPassOnAScript(t *testing.T) {
	page, _ := HTML([]byte(`<a href=javascript:1><img src=javascript:1 alt=a>`), &Options{
		Load:      func(ref rewrite.Ref, _ bool) (string, bool) { return ref.URL, true },
		Hyperlink: func(ref rewrite.Ref) (Target, bool) { return Target{URL: ref.URL}, true },
	})
	if want := `<a><img alt="a"></a>`; string(page.Body) != want {
		t.Errorf("got %s", page.Body)
	}
}

func TestOutputLimit(t *testing.T) {
	opts := &Options{Scan: rewrite.Options{MaxOutput: 1000}, Load: func(rewrite.Ref, bool) (string, bool) { return strings.Repeat("x", 100), true }}
	for _, src := range []string{strings.Repeat("<img src=a>", 20), "<style>" + strings.Repeat("a{background:url(a)}", 20)} {
		if _, err := HTML([]byte(src), opts); !errors.Is(err, rewrite.ErrOutputSize) {
			t.Errorf("%.30s: got %v", src, err)
		}
	}
}
