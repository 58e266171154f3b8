package content_test

import (
	"bytes"
	stdhtml "html"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	goldmarktext "github.com/yuin/goldmark/text"
	nethtml "golang.org/x/net/html"
	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

func TestMarkdown(t *testing.T) {
	for _, c := range []struct{ markup, want string }{
		{"<h1>C# <b>notes</b></h1>a<br>b<hr>", "# C\\# notes\n\na  \nb\n\n***\n"},
		{"<b>a </b><i>b</i>, <s>c</s> <code>d_*</code> in<b>word</b>", "**a** *b*, ~~c~~ `d_*` inword\n"},
		{"<ul><li>a<ol><li>b<li>c</ol><li>d</ul>", "- a\n  1. b\n  2. c\n- d\n"},
		{"<blockquote>a<pre>```\n\nb</pre></blockquote>", "> a\n>\n> ````\n> ```\n>\n> b\n> ````\n"},
		{"<table><tr><th>a<th>b<tr><td>1|2<td>-</table>", "| a | b |\n| --- | --- |\n| 1\\|2 | - |\n"},
		{"<table><tr><td>a<td>b<tr><td>c<td>d</table>", "|  |  |\n| --- | --- |\n| a | b |\n| c | d |\n"},
		{"<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>", "a b  \nc d\n"},
		{`Hi!<a href="https://example.org/a_(b)?c&amp;copy;">x</a>`, "Hi\\![x](https://example.org/a_\\(b\\)?c&amp;copy;)\n"},
		{"1. snake_case _a_ R&amp;D https://example.org/a_b_", "1\\. snake_case \\_a\\_ R&D <https://example.org/a_b_>\n"},
		{`<img src="https://example.org/a.png" alt="A [rake]"><img src="https://example.org/t.gif" width=1>`, "[A \\[rake\\]](https://example.org/a.png)\n"},
		{`<a href="https://example.org/"><img src="https://example.org/a.png" alt="A"></a>`, "[A](https://example.org/)\n"},
		{`<img src="data:image/png;base64,AA=="><img src="data:text/html,x" alt="b">`, "![](data:image/png;base64,AA==) b\n"},
	} {
		expect(t, exportOf(t, html(c.markup), content.Markdown, nil), c.want)
	}
	remote := html(`<img src="https://example.org/a.png" alt="A">`)
	expect(t, exportOf(t, remote, content.Markdown, &content.ExportOptions{AllowRemote: true}), "![A](https://example.org/a.png)\n")
}

func TestExportWithFiles(t *testing.T) {
	message := mailHeader + "Subject: *Rakes*\r\n" + Multipart("mixed",
		Multipart("related", html(`<img src="cid:a" alt="A"> <img src="cid:a">`), Base64("image/png", PNG(2, 2), "Content-ID: <a>")),
		Base64("image/png; name=b.png", PNG(3, 3)),
		Base64("application/pdf; name=\"c [1].pdf\"", []byte("%PDF-")),
	)
	c := content.Of(parse(t, message))
	export, err := c.Export(content.Markdown, &content.ExportOptions{FileURL: func(f content.File) string { return "files/" + f.Filename }})
	Must(t, err)
	expect(t, string(export.Text), "**From:** ann@example.org  \n**To:** bob@example.org  \n**Subject:** \\*Rakes\\*\n\n"+
		"![A](files/part-1.2.png) ![](files/part-1.2.png)\n\n![b.png](files/b.png)\n\n"+
		"**Attachments:**\n\n- [c \\[1\\].pdf](files/c%20[1].pdf)\n")
	if len(export.Files) != 3 {
		t.Errorf("the files are %v", export.Files)
	}
	expect(t, exportOf(t, message, content.PlainText, nil),
		"From: ann@example.org\nTo: bob@example.org\nSubject: *Rakes*\n\n[A]\n\n[b.png]\n\nAttachments:\n- c [1].pdf\n")
}

func TestExportOfWorkbook(t *testing.T) {
	const excel = `<html xmlns:x="urn:schemas-microsoft-com:office:excel">`
	archive := "Subject: Book\r\n" + Multipart("related",
		At("book.htm", "text/html", excel+`<!--[if gte mso 9]><x:Name>R&amp;D</x:Name><x:WorksheetSource HRef="1.htm"/>`+
			`<x:Name>Sums</x:Name><x:WorksheetSource HRef="2.htm"/><![endif]--><frameset><frame src="2.htm"><frame src="tabs.htm"></frameset>`),
		At("1.htm", "text/html", excel+"<table><tr><td>a<td>b<td>c</table>"),
		At("2.htm", "text/html", excel+"d"),
		At("tabs.htm", "text/html", "tabs"),
	)
	expect(t, exportOf(t, archive, content.Markdown, nil),
		"**Title:** Book  \n**Address:** <http://example.org/book.htm>\n\n## R&D\n\n| a | b | c |\n| --- | --- | --- |\n\n## Sums\n\nd\n")
}

func TestExportAppliesPolicy(t *testing.T) {
	policy := func(l *mhtml.Link) (string, bool) {
		return strings.Replace(l.URL, "old.example", "new.example", 1), true
	}
	message := Multipart("mixed",
		html(`<a href="https://old.example/a">https://old.example/a</a> <img src="https://old.example/b.png" alt="b">`),
		plain("See https://old.example/c."),
	)
	opts := &content.ExportOptions{Links: policy}
	expect(t, exportOf(t, message, content.Markdown, opts), "<https://new.example/a> [b](https://new.example/b.png)\n\nSee <https://new.example/c>.\n")
	expect(t, exportOf(t, message, content.PlainText, opts), "https://new.example/a [b] <https://new.example/b.png>\n\nSee https://new.example/c.\n")
}

// markdownParser is an independent reader, with every extension of GitHub's that gives text a meaning.
func markdownParser() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote),
		goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()),
	)
}

func TestPictureThatIsNotOnTheWebKeepsOnlyItsDescription(t *testing.T) {
	for _, source := range []string{"javascript:run()", "vbscript:run", "data:text/html,x", "file://host/share/a.png", "//", "cid:gone", "../a.png"} {
		message := html(`Text <img alt="A rake" src="` + source + `"><img src="` + source + `">`)
		for _, opts := range []*content.ExportOptions{nil, {AllowRemote: true}} {
			expect(t, exportOf(t, message, content.Markdown, opts), "Text A rake\n")
			expect(t, exportOf(t, message, content.PlainText, opts), "Text [A rake]\n")
		}
	}
}

func checkMarkdownIsInert(t *testing.T, markdown []byte) {
	t.Helper()
	document := markdownParser().Parser().Parse(goldmarktext.NewReader(markdown))
	Must(t, ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if node.Kind() == ast.KindRawHTML || node.Kind() == ast.KindHTMLBlock {
			t.Fatalf("there is raw HTML in\n%s", markdown)
		}
		var destination []byte
		switch node := node.(type) {
		case *ast.Link:
			destination = node.Destination
		case *ast.Image:
			destination = node.Destination
		}
		if strings.HasSuffix(uri.Scheme(string(destination)), "script") {
			t.Fatalf("%s can run code in\n%s", destination, markdown)
		}
		return ast.WalkContinue, nil
	}))
}

// readBack returns the text that a Markdown viewer shows, without white space, and the elements that it makes.
func readBack(t *rapid.T, markdown string) (text string, elements []string) {
	var page bytes.Buffer
	Must(t, markdownParser().Convert([]byte(markdown), &page))
	tokens := nethtml.NewTokenizer(&page)
	for tokens.Next() != nethtml.ErrorToken {
		switch tok := tokens.Token(); tok.Type {
		case nethtml.TextToken:
			text += withoutSpace(tok.Data)
		case nethtml.EndTagToken:
		default:
			elements = append(elements, tok.Data)
		}
	}
	return text, elements
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// syntax generates text that is dense in all that Markdown gives a meaning to.
func syntax() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"a", "é", "1", " ", " ", "    ", "\t", "\n", "\n", "\n\n", "*", "**", "_", "__", "`", "```", "~", "~~~", "#", "# ", "-", "- ", "---", "+ ", "=", "===",
		"1. ", "2) ", ".", "!", "[", "]", "[x] ", "(", ")", "[a]: b", "[^1]", "<", ">", "<b>", "<!--", "<?", "</", "&", "&amp;", "&#42;", ";",
		"\\", "|", "|-|", ":", ":-:", "$", "{", "}", "\"", "\u00a0",
	})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 8), func(s []string) string { return strings.Join(s, "") })
}

func TestPlainTextNeverBecomesMarkdown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// A ">" that starts a line is a quote in mail too.
		body := strings.ReplaceAll("\n"+strings.Join(rapid.SliceOf(syntax()).Draw(t, "text"), "\n"), "\n>", "\n >")
		markdown := exportOf(t, plain(body), content.Markdown, nil)
		text, elements := readBack(t, markdown)
		if text != withoutSpace(body) || slices.ContainsFunc(elements, func(name string) bool { return name != "p" && name != "br" }) {
			t.Fatalf("%q is read as %q with %v", markdown, text, elements)
		}
	})
}

// structures are the markup that a text is put into, with the elements that Markdown may make of it.
var structures = []struct{ before, after, elements string }{
	{"", "", ""},
	{"<br>", "", ""},
	{"<p>", "</p>", ""},
	{"<h2>", "</h2>", "h2"},
	{"<b>", "</b>", "strong"},
	{"<i>", "</i>", "em"},
	{"<s>", "</s>", "del"},
	{"<code>", "</code>", "code"},
	{"<pre>", "</pre>", "pre code"},
	{"<hr>", "", "hr"},
	{"<blockquote>", "</blockquote>", "blockquote"},
	{"<ul><li>", "</ul>", "ul li"},
	{"<ol start=7><li>", "</ol>", "ol li"},
	{`<a href="https://example.org/(a) b|&amp;lt;\">`, "</a>", "a"},
	{`<img src="data:image/png;base64,AA==" alt="]*[">`, "", "img"},
	{"<table border=1><tr><td><wbr>", "<td>x<tr><td>x<td>x</table>", "table thead tbody tr th td"},
}

type document struct {
	markup, text string
	elements     []string
}

func (d *document) draw(t *rapid.T, depth int) {
	for range rapid.IntRange(0, 3).Draw(t, "count") {
		text := syntax().Draw(t, "text")
		d.markup += stdhtml.EscapeString(text)
		d.text += text
		if depth == 0 {
			continue
		}
		s := rapid.SampledFrom(structures).Draw(t, "structure")
		d.markup += s.before
		d.draw(t, depth-1)
		d.markup += s.after
		d.text += strings.Repeat("x", strings.Count(s.after, "x"))
		d.elements = append(d.elements, strings.Fields(s.elements)...)
	}
}

func TestHTMLTextNeverBecomesMarkdown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := document{elements: []string{"p", "br"}}
		d.draw(t, 3)
		markdown := exportOf(t, html(d.markup), content.Markdown, nil)
		text, elements := readBack(t, markdown)
		if text != withoutSpace(d.text) {
			t.Fatalf("%q\nis written as %q\nand read as %q", d.markup, markdown, text)
		}
		for _, name := range elements {
			if !slices.Contains(d.elements, name) {
				t.Fatalf("%q\nis written as %q\nwhich makes a %s", d.markup, markdown, name)
			}
		}
	})
}
