package rewrite_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/relink/relink/rewrite"
)

func BenchmarkResolve(b *testing.B) {
	for b.Loop() {
		rewrite.Resolve("https://example.org/news/2027/january.html", "../images/logo.png?v=2")
	}
}

func BenchmarkTextLinks(b *testing.B) {
	const sentences = "The minutes are up: see https://example.org/minutes?year=2027. Bring a rake, and gloves. It may rain.\r\n"
	for name, syntax := range map[string]rewrite.Syntax{
		"text": rewrite.SyntaxText, "flowed": rewrite.SyntaxFlowed, "calendar": rewrite.SyntaxCalendar, "html": rewrite.SyntaxHTML,
	} {
		b.Run(name, func(b *testing.B) {
			src := []byte(strings.Repeat(sentences, 1000))
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				if _, err := rewrite.Scan(src, syntax, &rewrite.Options{TextLinks: true}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Each input comes in two sizes, ten times apart. Equal rates show linear time.
func BenchmarkScale(b *testing.B) {
	repeat := func(prefix string, pieces ...string) func(int) string {
		return func(n int) string {
			text := prefix
			for _, piece := range pieces {
				text += strings.Repeat(piece, n)
			}
			return text
		}
	}
	numbered := func(prefix, format, then string) func(int) string {
		return func(n int) string {
			text := []byte(prefix)
			for i := range n {
				text = fmt.Appendf(text, format, i)
			}
			return string(text) + ">" + strings.Repeat(then, n)
		}
	}
	for _, c := range []struct {
		name  string
		run   func(io.Writer, []byte, string, rewrite.Func) error
		input func(int) string
	}{
		{"prose", rewrite.HTML, repeat("", `<p class="text">The quick brown fox jumps over <b>the lazy dog</b>, again and again.</p>`+"\n")},
		{"links", rewrite.HTML, repeat("", `<a href="articles/one.html"><img src="i/one.png"></a>`)},
		{"shift_jis", rewrite.HTML, repeat("<meta charset=shift_jis>", "<p>\x93\xfa\x96\x7b\x8c\xea\x82\xcc\x95\xb6\x8f\xcd\x82\xc5\x82\xb7<a href=one.html></a>")},
		{"open-tags", rewrite.HTML, repeat("<p><button>", "<span>", "<div></x>")},
		{"misnested", rewrite.HTML, repeat("<b>", "<div>", "</b>")},
		{"reopened", rewrite.HTML, numbered("<p>", "<b id=%d>", "<p>x")},
		{"attributes", rewrite.HTML, numbered("<body", " a%d", "<body a>")},
		{"scripts", rewrite.HTML, repeat("", "<script><!--</script>")},
		{"archive", rewrite.HTML, func(n int) string {
			return "<object " + strings.Repeat("a ", n) + `archive="` + strings.Repeat("a ", n) + `" codebase=c>`
		}},
		{"foreign", rewrite.HTML, repeat("<svg>", "<g>", "</x>")},
		{"css", rewrite.CSS, repeat("", ".card > .title { color: rgba(0, 0, 0, .8); font: 14px/1.4 \"Open Sans\"; margin: 0 auto }\n", ".a{b:url(c.png)}")},
	} {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				src := []byte(c.input(n))
				b.SetBytes(int64(len(src)))
				for b.Loop() {
					if err := c.run(io.Discard, src, "https://example.org/news/", rewrite.Absolute); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
