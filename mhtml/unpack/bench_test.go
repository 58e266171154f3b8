package unpack_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
	"github.com/relink/relink/mhtml/unpack/internal/fixture"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// BenchmarkCorpus parses all the real files of a format.
func BenchmarkCorpus(b *testing.B) {
	for _, format := range []string{"msg", "tnef", "webarchive"} {
		b.Run(format, func(b *testing.B) {
			var files [][]byte
			for _, path := range Corpus(b, format) {
				files = append(files, Read(b, path))
			}
			measureParse(b, files...)
		})
	}
}

// outlookShapes each make a message that is nearly all one kind of content, of about a size.
var outlookShapes = []struct {
	name    string
	message func(size int) *mapi.Message
}{
	{"one file", func(size int) *mapi.Message { return withFiles(1, size) }},
	{"small files", func(size int) *mapi.Message { return withFiles(size/1000, 1000) }},
	{"Unicode text", func(size int) *mapi.Message {
		const line = "The rakes are in the shed, and the café is closed.\r\n"
		return fixture.Message(fixture.Text(mapi.Body, strings.Repeat(line, size/len(line)/2)))
	}},
	{"HTML in RTF", func(size int) *mapi.Message {
		const line = `{\*\htmltag64 <p class=MsoNormal>}\htmlrtf {\htmlrtf0 The rakes are in the shed, and the caf\'e9 is closed.` +
			`\htmlrtf\par}\htmlrtf0 {\*\htmltag72 </p>}` + "\r\n"
		return fixture.Message(fixture.RTF(`{\rtf1\ansi\ansicpg1252\fromhtml1 ` + strings.Repeat(line, size/len(line)) + "}"))
	}},
}

func withFiles(count, size int) *mapi.Message {
	m := fixture.Message(fixture.Text(mapi.Subject, "Plans"))
	content := bytes.Repeat([]byte("%PDF-1.4 \x80"), size/10)
	for i := range count {
		m.Attachments = append(m.Attachments, fixture.File(fmt.Sprintf("plan %d.pdf", i), content))
	}
	return m
}

func BenchmarkOutlook(b *testing.B) {
	for _, format := range []string{"msg", "tnef"} {
		for _, shape := range outlookShapes {
			for _, size := range []int{100_000, 5_000_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", format, shape.name, size), func(b *testing.B) {
					measureParse(b, outlookFormats[format](shape.message(size)))
				})
			}
		}
	}
}

func measureParse(b *testing.B, files ...[]byte) {
	size := 0
	for _, data := range files {
		size += len(data)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, data := range files {
			_, err := unpack.Parse(data, nil)
			Must(b, err)
		}
	}
}

func BenchmarkOpenOrdinaryMail(b *testing.B) {
	var messages []*mhtml.Message
	for _, path := range Corpus(b, "mail") {
		if msg, err := mhtml.Parse(Read(b, path), nil); err == nil {
			messages = append(messages, msg)
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		for _, msg := range messages {
			_, err := unpack.Open(msg)
			Must(b, err)
		}
	}
}
