package mhtml_test

import (
	"fmt"
	"html"
	"io"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

// BenchmarkUnwrap rewrites messages with one link in each paragraph, which is wrapped or is not.
func BenchmarkUnwrap(b *testing.B) {
	const plain = "https://www.example.org/minutes?year=2027"
	wrapped := safeLink(plain) + "&sdata=" + strings.Repeat("x", 150) + "&reserved=0"
	prose := strings.Repeat("Bring a rake, and gloves. It may rain, so the shed will be open from nine.\r\n", 4)
	asHTML := func(url string) string {
		return `<p>` + prose + `<a href="` + html.EscapeString(url) + `">The minutes</a></p>`
	}
	for _, c := range []struct{ name, mediaType, paragraph string }{
		{"text/plain links", "text/plain", prose + plain},
		{"text/wrapped links", "text/plain", prose + wrapped},
		{"html/plain links", "text/html", asHTML(plain)},
		{"html/wrapped links", "text/html", asHTML(wrapped)},
	} {
		for _, size := range []int{2_000, 2_000_000} {
			b.Run(fmt.Sprint(c.name, "/", size), func(b *testing.B) {
				data := []byte(Part(c.mediaType, strings.Repeat(c.paragraph+"\r\n", size/len(c.paragraph))))
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					msg, err := mhtml.Parse(data, withText)
					Must(b, err)
					out, err := msg.Rewrite(mhtml.Unwrap)
					Must(b, err)
					_, err = out.WriteTo(io.Discard)
					Must(b, err)
				}
			})
		}
	}
}
