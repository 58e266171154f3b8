package rewrite_test

import (
	"errors"
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/relink/relink/rewrite"
)

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func scan(t fataler, src string, syntax rewrite.Syntax) *rewrite.Document {
	t.Helper()
	doc, err := rewrite.Scan([]byte(src), syntax, &rewrite.Options{Base: "http://h/d/p?q", Charset: "utf-8"})
	if err != nil {
		t.Fatalf("scan %q: %v", src, err)
	}
	return doc
}

func describe(doc *rewrite.Document, each func(rewrite.Ref) string) string {
	var all []string
	for _, ref := range doc.Refs {
		all = append(all, each(ref))
	}
	return strings.Join(all, " ")
}

func value(ref rewrite.Ref) string { return ref.Value }

func checkRefs(t *testing.T, syntax rewrite.Syntax, each func(rewrite.Ref) string, want map[string]string) {
	t.Helper()
	for src, refs := range want {
		got := describe(scan(t, src, syntax), each)
		if got != refs {
			t.Errorf("%s\n got %s\nwant %s", src, got, refs)
		}
	}
}

func TestHTMLReferences(t *testing.T) {
	checkRefs(t, rewrite.SyntaxHTML, value, map[string]string{
		`<IMG SRC = a LowSrc='b' dynsrc="c" alt=x src=repeat><image src=d>`:                                               "a b c d",
		"<a href=' \ta\nb\r\n '><a href=''><a href><a href=?q=1>":                                                         "ab ?q=1",
		`<a href="?a=1&amp;b&copy=2&copy;&notit;&#x41&#66;&fjlig;&semi;">`:                                                "?a=1&b&copy=2©&notit;ABfj;",
		`<img srcset=" a 1x,b,, c,d 2x , e (f, g) 3x,h">`:                                                                 "a b c,d e h",
		`<head profile="a  b"></head><a ping="c d"><object archive="e f"><applet archive="g, h">`:                         "a b c d e f g h",
		`<meta content="0;URL='a' x" http-equiv=Refresh><meta http-equiv=refresh content="1, b">`:                         "a b",
		`<meta http-equiv=refresh content=5><meta name=x content="0;url=no"><meta http-equiv=refresh content="x;url=no">`: "",
		`<p style="background:url&#40;a&#41;;content:'url(no)'"><style><!-- b{x:url(b)} --></style>`:                      "a b",
		`<iframe srcdoc="<iframe srcdoc='<img src=&amp;quot;a&amp;quot;>'></iframe>"><img src=no></iframe>`:               "a",
		`<svg><use href=a xlink:href=b fill="url(c)"/><style>x{y:url(d&amp;e)}<![CDATA[x{y:url(f&amp;)}]]></style></svg>`: "a b c d&e f&amp;",
		`<!--[if gte vml 1]><v:fill src=a o:href=b /><img src=no><![endif]--><!-- <v:fill src=no> --><v:image src=c>`:     "a b c",
		`<script><!-- if (a < b) w("<script></script><img src=no>") --></script><img src=a>`:                              "a",
		`<noscript><img src=a></noscript><xmp><img src=no></xmp><noembed><img src=no></noembed><plaintext><img src=no>`:   "a",
		`<img src=a><img src="cut off`: "a",
	})
}

func TestTreeContext(t *testing.T) {
	const probe = "<title><img src=x></title>" // Only in foreign content is that <img> markup.
	for before, foreign := range map[string]bool{
		"<svg>": true, "<math>": true, "<svg/>": false, "<svg></svg>": false, "<svg><p>": false, "<svg><font>": true,
		"<svg><font size=1>": false, "<svg><foreignObject>": false, "<svg><desc><svg>": true, "<math><mi>": false,
		"<math><annotation-xml>": true, "<math><annotation-xml encoding=TEXT/HTML>": false, "<div><svg></div>": false,
		"<div><table><svg></div>": true, "<svg></span>": true, "<span><div><svg></span>": true, "<b><div><svg></b>": false,
		"<p><b></p><svg></b>": false, "<table><td><svg></tr>": false, "<li><li></li><svg></li>": true,
		"<template><svg></template>": false, "<select><svg></select>": false, "<span><form><svg></form></span>": false,
		"<p><span><table></table><svg></span>": false, "<!doctype html><p><span><table></table><svg></span>": true,
		"<b>" + strings.Repeat("<div>", 9) + "<svg></b>": true, "<b>" + strings.Repeat("<div>", 9) + "<svg></b></b>": false,
		strings.Repeat("<div>", 5000) + "<svg>": true,
	} {
		got := len(scan(t, before+probe, rewrite.SyntaxHTML).Refs) == 1
		if got != foreign {
			t.Errorf("after %.80s: foreign = %v", before, got)
		}
	}
	checkRefs(t, rewrite.SyntaxHTML, value, map[string]string{
		"<frameset><textarea><frame src=a><img src=no></frameset><frame src=no>": "a",
		"<svg><title><![CDATA[><img src=no>]]><b><![CDATA[><img src=a>]]>":       "a",
		"text<frameset><frame src=no><img src=a>":                                "a",
		"<td background=no><table><td background=a>":                             "a",
		"<form action=a><form action=no>":                                        "a",
		"<template><col><img src=no></template><img src=a>":                      "a",
	})
}

func TestBases(t *testing.T) {
	checkRefs(t, rewrite.SyntaxHTML, func(r rewrite.Ref) string { return r.URL }, map[string]string{
		`<link href=a><img src=b><a href=c><base href=/e/><img src=f><base href=no>`:    "http://h/d/a http://h/d/b http://h/e/c http://h/e/ http://h/e/f",
		`<a href=?x><base href="javascript:1"><base href=/no/>`:                         "http://h/d/p?x javascript:1",
		`<template><base href=/no/></template><svg><base href=s></svg><a href=a>`:       "http://h/d/s http://h/d/a",
		`<object data=a codebase=lib/ usemap=#m>`:                                       "http://h/d/lib/a http://h/d/lib/ http://h/d/p?q#m",
		`<base href=/e/><iframe srcdoc="<base href=f/><img src=a>"></iframe><a href=b>`: "http://h/e/ http://h/e/f/ http://h/e/f/a http://h/e/b",
	})
}

func TestRoles(t *testing.T) {
	checkRefs(t, rewrite.SyntaxHTML, func(r rewrite.Ref) string { return r.Role.String() }, map[string]string{
		`<link rel="alternate StyleSheet" href=a><link rel="shortcut icon" href=a><link rel=canonical href=a>`: "load load other",
		`<a href=a><form action=a><q cite=a><video poster=a><svg><a href=a><image href=a>`:                     "hyperlink other other load hyperlink load",
	})
}

func TestCSSReferences(t *testing.T) {
	checkRefs(t, rewrite.SyntaxCSS, value, map[string]string{
		`@import "a";@IMPORT/**/url(b) supports(x:url(no));@\69mport 'c'`:           "a b c",
		`@namespace s url(no);@supports (x:url(no)){a{x:url(a)}}`:                   "a",
		`/* url(no) " */a{content:"url(no) \" url(no)";x:myurl(no);y:#url(no)}`:     "",
		`a{x:URL( a );y:url( "b c" );z:url('d\'e');w:url(f\)\20 g)}`:                "a b c d'e f) g",
		`a{x:u\72l(a);y:\55 RL( "b" );z:u\72l(c//*d)} b{x:url(e)}`:                  "a b c//*d e",
		`a{x:-webkit-image-set("a" 1x,url(b) type("no"),linear-gradient(red))}`:     "a b",
		"a{x:url(bad url);y:url();content:'cut\n;z:url(a)} .b\\:c{x:url(\"d\\\ne\"": "a de",
		`@font-face{font-family:"no";src:local("no"),url(a) format("no")}`:          "a",
	})
}

func TestXMLReferences(t *testing.T) {
	checkRefs(t, rewrite.SyntaxXML, value, map[string]string{
		`<?xml-stylesheet title="a>b" href="a"?><r><img src="no"/></r>`:                                                                  "a",
		`<html xmlns="http://www.w3.org/1999/xhtml"><script/><IMG src="no"/><img SRC="no" src="a"/><![CDATA[<img src="no"/>]]></html>`:   "a",
		`<s:svg xmlns:s="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink"><s:use l:href="a"/><use href="no"/></s:svg>`: "a",
		`<r><g xmlns="http://www.w3.org/2000/svg"><style>a{x:url(a)}</style></g><use href="no"/></r>`:                                    "a",
	})
}

func TestLimits(t *testing.T) {
	nested := "<img src=a>"
	for range 4 {
		nested = fmt.Sprintf(`<iframe srcdoc="%s"></iframe>`, html.EscapeString(nested))
	}
	for limit, want := range map[int]error{3: rewrite.ErrNesting, 4: nil} {
		_, err := rewrite.Scan([]byte(nested), rewrite.SyntaxHTML, &rewrite.Options{MaxNesting: limit})
		if !errors.Is(err, want) {
			t.Errorf("MaxNesting %d: got %v", limit, err)
		}
	}
	bomb := `<base href="http://h/` + strings.Repeat("a", 1<<20) + `/">` + strings.Repeat("<img src=a>", 1000)
	_, err := rewrite.Scan([]byte(bomb), rewrite.SyntaxHTML, nil)
	if !errors.Is(err, rewrite.ErrOutputSize) {
		t.Errorf("a long base used often: got %v", err)
	}
}
