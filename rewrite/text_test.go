package rewrite_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/relink/relink/rewrite"
)

func scanText(t fataler, src string, syntax rewrite.Syntax) *rewrite.Document {
	doc, err := rewrite.Scan([]byte(src), syntax, &rewrite.Options{Charset: "utf-8", TextLinks: true})
	if err != nil {
		t.Fatalf("scan: %v", err)
	}
	return doc
}

func urlsOf(doc *rewrite.Document) []string {
	var urls []string
	for _, ref := range doc.Refs {
		urls = append(urls, ref.URL)
	}
	return urls
}

func TestURLsInText(t *testing.T) {
	const old, moved = "http://old/a,b&c", "http://new/x;y&z"
	for _, c := range []struct {
		syntax    rewrite.Syntax
		src, want string
	}{
		{rewrite.SyntaxText, "See http://old/a,b&c.\r\n", "See http://new/x;y&z.\r\n"},
		{rewrite.SyntaxText, "> See <http://ol\r\n> d/a, \r\n> b&c>.", "> See <http://new/x;y&z>."},
		{rewrite.SyntaxText, "<http://old/a,b&c\nis no longer> there", "<http://new/x;y&z\nis no longer> there"},
		{rewrite.SyntaxFlowed, "> See  \r\n> http://ol \r\n> d/a,b&c \r\n> . End\r\n", "> See  \r\n> http://new/x;y&z \r\n> . End\r\n"},
		{rewrite.SyntaxFlowed, "> http://old/a,b&c \n>> deeper", "> http://new/x;y&z \n>> deeper"},
		{rewrite.SyntaxFlowed, "http://old/a,b&c \n-- \nAnn", "http://new/x;y&z \n-- \nAnn"},
		{rewrite.SyntaxHTML, "<p>&lt;http://old/a,b&amp;c&gt;&nbsp;", "<p>&lt;http://new/x;y&amp;z&gt;&nbsp;"},
		{rewrite.SyntaxHTML, "<p>http&colon;//old/a,b&amp;c", "<p>http://new/x;y&amp;z"},
		{rewrite.SyntaxHTML, "<p>http&#58;//old/a,b&amp;c", "<p>http://new/x;y&amp;z"},
		{rewrite.SyntaxHTML, "<wbr>http://<wbr>old/a,<WBR/>b&amp;c<wbr></a>", "<wbr>http://new/x;y&amp;z<wbr></a>"},
		{rewrite.SyntaxHTML, `<a title="URL: http://old/a,b&c. Click">`, `<a title="URL: http://new/x;y&amp;z. Click">`},
		{rewrite.SyntaxHTML, `<a originalSrc=http://old/a,b&c><script>"http://s"</script><!-- http://c -->`, `<a originalSrc=http://new/x;y&amp;z><script>"http://s"</script><!-- http://c -->`},
		{rewrite.SyntaxHTML, `<!--[if mso]><a href="http://old/a,b&amp;c"><img src=a><img src=cid:b>-->`, `<!--[if mso]><a href="http://new/x;y&amp;z"><img src=a><img src=cid:b>-->`},
		{rewrite.SyntaxHTML, `<!--[if mso]><style>a{b:url(http://old/a,b&c)}</style>-->`, `<!--[if mso]><style>a{b:url(http://new/x;y&z)}</style>-->`},
		{rewrite.SyntaxHTML, `<!--[if mso]><base href=http://b/><p>http://old/a,b&amp;c</p>-->`, `<!--[if mso]><base href=http://b/><p>http://new/x;y&amp;z</p>-->`},
		{rewrite.SyntaxCalendar, "DESCRIPTION:Go\\nhttp://o\r\n ld/a\\,b&c\\nNow\r\n", "DESCRIPTION:Go\\nhttp://new/x\\;y&z\\nNow\r\n"},
		{rewrite.SyntaxCalendar, "UID:http://u\nORGANIZER:mailto:a@b\nurl:http://old/a,b&c\n", "UID:http://u\nORGANIZER:mailto:a@b\nurl:http://new/x;y&z\n"},
		{rewrite.SyntaxCalendar, "X;ENCODING=QUOTED-PRINTABLE:http://q/?a=3Db\nY:http://old/a\\,b&c", "X;ENCODING=QUOTED-PRINTABLE:http://q/?a=3Db\nY:http://new/x\\;y&z"},
		{rewrite.SyntaxCalendar, `LOCATION;ALTREP="http://old/a,b&c":Shed`, `LOCATION;ALTREP="http://new/x;y&z":Shed`},
		{rewrite.SyntaxCalendar, `X-ALT-DESC;FMTTYPE=text/html:<a href="http://old/a\,b&amp\;c">`, `X-ALT-DESC;FMTTYPE=text/html:<a href="http://new/x\;y&amp\;z">`},
	} {
		doc := scanText(t, c.src, c.syntax)
		if !slices.Equal(urlsOf(doc), []string{old}) || !doc.Refs[0].InText() {
			t.Errorf("%q holds %q", c.src, urlsOf(doc))
		}
		got := string(doc.Rewrite(always(moved)))
		if got != c.want {
			t.Errorf("got  %q\nwant %q", got, c.want)
		}
	}
}

func TestTextIsSearchedOnlyOnRequest(t *testing.T) {
	doc := scan(t, `<a title="http://a.example">http://a.example</a>`, rewrite.SyntaxHTML)
	if len(doc.Refs) != 0 {
		t.Errorf("found %q", urlsOf(doc))
	}
}

func TestNewURLCannotEndAConditionalComment(t *testing.T) {
	doc := scanText(t, "<!--[if mso]><a href=http://old/>x<![endif]-->", rewrite.SyntaxHTML)
	got := string(doc.Rewrite(always("http://new/--")))
	if got != "<!--[if mso]><a href=http://new/-&#45;>x<![endif]-->" {
		t.Errorf("got %s", got)
	}
}

func TestAttributesOnly(t *testing.T) {
	var values []string
	visit := func(tok *rewrite.Token) {
		for _, ref := range tok.Refs {
			values = append(values, ref.Value)
		}
	}
	src := `<img src=a style="b:url(c)"><style>d{e:url(f)}</style><iframe srcdoc="<img src=g>" src=h></iframe><!--[if mso]><v:fill src=i>-->`
	doc, err := rewrite.Scan([]byte(src), rewrite.SyntaxHTML, &rewrite.Options{Visit: visit, AttributesOnly: true})
	if err != nil || len(doc.Refs) != 0 || !slices.Equal(values, []string{"a", "h"}) {
		t.Errorf("values %q, error %v", values, err)
	}
}

// textFormat writes plain text in a syntax, and reads it back without the code under test.
type textFormat struct {
	syntax rewrite.Syntax
	write  func(text string, width int) string
	read   func(src string) string
}

// breakEvery puts a separator after each stretch of at most width bytes.
func breakEvery(text string, width int, separator string) string {
	var out strings.Builder
	column := 0
	for _, r := range text {
		if column+len(string(r)) > width {
			out.WriteString(separator)
			column = 0
		}
		out.WriteRune(r)
		column += len(string(r))
	}
	return out.String()
}

var textFormats = []textFormat{
	{rewrite.SyntaxText, func(text string, _ int) string { return text }, func(src string) string { return src }},
	{
		rewrite.SyntaxFlowed,
		func(text string, width int) string { return "> " + breakEvery(text, width, " \r\n> ") },
		func(src string) string { return strings.ReplaceAll(src[len("> "):], " \r\n> ", "") },
	},
	{
		rewrite.SyntaxHTML,
		func(text string, width int) string {
			return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\x00", "<wbr>").Replace(breakEvery(text, width, "\x00"))
		},
		strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "<wbr>", "").Replace,
	},
	{
		rewrite.SyntaxCalendar,
		func(text string, width int) string {
			return breakEvery("COMMENT:"+strings.NewReplacer(",", `\,`, ";", `\;`).Replace(text), width, "\r\n ") + "\r\n"
		},
		func(src string) string {
			line := strings.TrimSuffix(strings.ReplaceAll(src, "\r\n ", ""), "\r\n")
			return strings.NewReplacer(`\,`, ",", `\;`, ";").Replace(line[len("COMMENT:"):])
		},
	},
}

func TestTextRewritingTouchesOnlyURLsAndIsIdempotent(t *testing.T) {
	const oldHost, newHost = "https://old.example", "https://a-new-host-with-a-much-longer-name.example/below,here"
	move := func(r rewrite.Ref) (string, bool) {
		rest, ok := strings.CutPrefix(r.URL, oldHost)
		return newHost + rest, ok
	}
	words := rapid.SampledFrom([]string{"", "Grüße", "old.example", "a, b; c", "http://other.example/", "庭"})
	paths := rapid.SampledFrom([]string{"", "/", "/a_(b)", "/é?c=d&e=f,g;h", "/" + strings.Repeat("long", 30)})
	surroundings := rapid.SampledFrom([][2]string{{"", ""}, {"(", ")."}, {"<", ">"}, {`"`, `",`}, {"“", "”"}, {"[", "]"}, {"", "!"}})
	rapid.Check(t, func(t *rapid.T) {
		var text, want string
		for range rapid.IntRange(1, 4).Draw(t, "count") {
			around := surroundings.Draw(t, "around")
			before := words.Draw(t, "word") + " " + around[0]
			after := paths.Draw(t, "path") + around[1] + " x "
			text += before + oldHost + after
			want += before + newHost + after
		}
		format := textFormats[rapid.IntRange(0, len(textFormats)-1).Draw(t, "format")]
		src := format.write(text, rapid.IntRange(8, 74).Draw(t, "width"))

		once := scanText(t, src, format.syntax).Rewrite(move)
		if format.read(string(once)) != want {
			t.Fatalf("%q became %q", src, once)
		}
		twice := scanText(t, string(once), format.syntax).Rewrite(move)
		if !bytes.Equal(twice, once) {
			t.Fatalf("%q became %q", once, twice)
		}
		for line := range bytes.Lines(once) {
			if format.syntax == rewrite.SyntaxCalendar && len(line) > 75+len("\r\n") {
				t.Fatalf("a line is too long in %q", once)
			}
		}
	})
}

func FuzzText(f *testing.F) {
	syntaxes := []rewrite.Syntax{rewrite.SyntaxText, rewrite.SyntaxFlowed, rewrite.SyntaxCalendar, rewrite.SyntaxHTML}
	for i := range syntaxes {
		f.Add("A;B=\"http://a\":(www.b.c) <http://i\n>j> https://urldefense.com/v3/k\n>l$ ht \n tp://d\\,e<wbr>&amp;f\nX;FMTTYPE=text/html:<a href=g title=ftp://h>", uint8(i))
	}
	f.Fuzz(func(t *testing.T, src string, choice uint8) {
		doc, err := rewrite.Scan([]byte(src), syntaxes[int(choice)%len(syntaxes)], &rewrite.Options{TextLinks: true})
		if err != nil {
			return
		}
		end := 0
		for _, ref := range doc.Refs {
			if ref.Span.Start < end || ref.Span.End < ref.Span.Start {
				t.Fatalf("the span of %q is out of order", ref.Value)
			}
			end = ref.Span.End
		}
		doc.Rewrite(always("http://new.example/" + strings.Repeat("é", 50)))
	})
}
