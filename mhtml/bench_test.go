package mhtml_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func rewriteAll(m *mhtml.Message) error {
	out, err := m.Rewrite(mhtml.ToCID)
	if err == nil {
		_, err = out.WriteTo(io.Discard)
	}
	return err
}

func benchmark(b *testing.B, name string, message func() string, stage func(*mhtml.Message) error) {
	b.Run(name, func(b *testing.B) {
		data := []byte(message())
		b.SetBytes(int64(len(data)))
		b.ReportAllocs()
		for b.Loop() {
			Must(b, stage(parse(b, data, nil)))
		}
	})
}

// Each stage includes those before it.
func BenchmarkStages(b *testing.B) {
	for _, size := range []int{2_000, 100_000, 10_000_000} {
		message := func() string { return Newsletter(size, 1) }
		benchmark(b, fmt.Sprint("parse/", size), message, func(*mhtml.Message) error { return nil })
		benchmark(b, fmt.Sprint("links/", size), message, func(m *mhtml.Message) error { _, err := m.Links(); return err })
		benchmark(b, fmt.Sprint("rewrite/", size), message, rewriteAll)
	}
}

// Each input comes in two sizes, ten times apart. Equal rates show linear time.
func BenchmarkScale(b *testing.B) {
	for _, n := range []int{5_000, 50_000} {
		benchmark(b, fmt.Sprint("parts/", n), func() string {
			var html strings.Builder
			parts := make([]string, n+1)
			for i := range n {
				fmt.Fprintf(&html, "<img src=%d>\r\n", i)
				parts[i+1] = At(fmt.Sprint(i), "image/gif", "GIF89a")
			}
			parts[0] = At("", "text/html", html.String())
			return Multipart("related", parts...)
		}, rewriteAll)
		benchmark(b, fmt.Sprint("base64-html/", n), func() string {
			return Base64("text/html", []byte(strings.Repeat("<p>A paragraph with a few words and <a href=one.html>a link</a>.</p>\r\n", n)), "Content-Base: http://h/")
		}, rewriteAll)
		benchmark(b, fmt.Sprint("dashes-at-depth/", n), func() string { return nestedMultiparts(100) + strings.Repeat("--b\r\n", 10*n) }, rewriteAll)
	}
}
