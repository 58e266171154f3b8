package content_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

// plainReply returns a reply of about size bytes, of which two thirds are quoted.
func plainReply(size int) string {
	const line = "The rakes are in the shed, and the hoes are by the gate at the back.\r\n"
	const linked = "The plan is at https://example.org/garden/plan, as it was last year.\r\n"
	paragraph := strings.Repeat(line, 7) + linked + "\r\n"
	own := strings.Repeat(paragraph, size/3/len(paragraph))
	quoted := strings.Repeat("> "+line, 2*size/3/len(line))
	body := own + "On Tue, Jan 5, 2027 at 9:14 AM Bob <bob@example.org> wrote:\r\n" + quoted
	return mailHeader + plain(body, "Subject: Re: Rakes", "Date: Tue, 05 Jan 2027 10:00:00 +0100", "References: <1@example.org> <2@example.org>")
}

// benchmarkSizes times work on a newsletter and on a plain reply, small and large, parsing included.
func benchmarkSizes(b *testing.B, work func(*content.Content) error) {
	for _, size := range []int{2e3, 100e3, 10e6} {
		for _, input := range []struct{ name, message string }{{"newsletter", Newsletter(size, 1)}, {"reply", plainReply(size)}} {
			b.Run(fmt.Sprintf("%s/%dKB", input.name, size/1e3), func(b *testing.B) {
				data := []byte(input.message)
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				for b.Loop() {
					m, err := mhtml.Parse(data, nil)
					Must(b, err)
					Must(b, work(content.Of(m)))
				}
			})
		}
	}
}

// BenchmarkExtract does what relink extract does, but for the writing.
func BenchmarkExtract(b *testing.B) {
	benchmarkSizes(b, func(c *content.Content) error {
		for _, file := range content.Folder(c.Files(nil), nil) {
			if _, err := file.WriteTo(io.Discard); err != nil {
				return err
			}
		}
		return nil
	})
}

func BenchmarkText(b *testing.B) { benchmarkExport(b, content.PlainText) }

func BenchmarkMarkdown(b *testing.B) { benchmarkExport(b, content.Markdown) }

func benchmarkExport(b *testing.B, format content.Format) {
	benchmarkSizes(b, func(c *content.Content) error {
		_, err := c.Export(format, nil)
		return err
	})
}

// BenchmarkProse does what render --json adds to a page.
func BenchmarkProse(b *testing.B) {
	benchmarkSizes(b, func(c *content.Content) error {
		content.HeaderOf(c.Message().Top())
		prose, err := c.Prose(nil)
		if err != nil {
			return err
		}
		prose.Text()
		prose.Reply()
		prose.Snippet()
		return nil
	})
}
