package rewrite_test

import (
	"strings"
	"testing"

	"github.com/relink/relink/rewrite"
)

// Each URL stands between « and ».
var markedTexts = []string{
	"See «https://example.org/a». Or «HTTP://example.org/b?c=d&e=», or «ftp://example.org/»!",
	"(«https://example.org/a») and («https://example.org/Rake_(tool)»), [«https://example.org/a[1]»]",
	"[«https://example.org/a»](«https://example.org/b»)",
	"«https://example.org/a»<«https://example.org/b»>, '«https://example.org/c»', *«https://example.org/d»*",
	"«https://g.example/?url=a)&data=1» «http://[::1]:80/»",
	"«www.example.org/shop», «mailto:ann@example.org»; ...«www.example.org»",
	"“«https://example.org/é»” «https://example.org/a»\u00a0b «https://example.org/a»…",
	"«https://example.org/doc»をご覧 «https://example.org/日本»。«https://example.org/?a=b&e=»を",
	"«https://urldefense.com/v3/__https://example.org/*a__;Iw!!b$» «https://a.example/?u=https://b.example»",
	"xhttp://example.org ann@www.example.org a/www.example.org a.www.example.org www. www... http:// mailto: http://.",
}

func TestFindURLs(t *testing.T) {
	for _, marked := range markedTexts {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		var edits []rewrite.Edit
		for ref := range rewrite.FindURLs([]byte(text)) {
			edits = append(edits, rewrite.Edit{Span: ref.Span, Text: "«" + ref.Value + "»"})
		}
		got := string(rewrite.Splice([]byte(text), edits))
		if got != marked {
			t.Errorf("got  %s\nwant %s", got, marked)
		}
	}
}

func TestTextWithNoURLAllocatesNothing(t *testing.T) {
	text := []byte("Note: bring a rake. It may rain.")
	allocations := testing.AllocsPerRun(1, func() {
		for ref := range rewrite.FindURLs(text) {
			t.Errorf("found %s", ref.Value)
		}
	})
	if allocations > 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

func TestReplaceURLs(t *testing.T) {
	for _, c := range []struct{ text, url, want string }{
		{"at www.a.example.", "https://www.b.example", "at www.b.example."},
		{"at www.a.example.", "https://b.example", "at https://b.example."},
		{"<http://a.example>", "http://b.example/a b>\n)c", "<http://b.example/a%20b%3E%0A%29c>"},
		{"(http://a.example", "http://b.example).", "(http://b.example)."},
	} {
		got := string(rewrite.ReplaceURLs([]byte(c.text), always(c.url)))
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
