package mhtml_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/relink/relink/mhtml"
)

const report = `Subject: Rainfall
Received: from b.example.org
Received: from a.example.org
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Gr=FC=DFe
--b
Content-Type: text/csv
Content-Disposition: attachment; filename=old.csv
Content-Transfer-Encoding: base64

cXVhcnRlcixtbQ==
--b--
`

func ExampleMessage_Edit() {
	msg, err := mhtml.Parse([]byte(report), nil)
	if err != nil {
		log.Fatal(err)
	}
	edit := msg.Edit()
	edit.SetHeader(msg.Top(), "Subject", "Rainfall, corrected")
	edit.RemoveHeader(msg.Top(), "Received")
	edit.Remove(msg.Part("2"))
	edit.Attach(mhtml.NewAttachment("text/csv", "new.csv", []byte("year,mm")))
	out, err := edit.Apply(context.Background())
	if err != nil { // For signed content it wraps mhtml.ErrSigned.
		log.Fatal(err)
	}
	fmt.Printf("%s%d DKIM signatures broken", out.Bytes(), len(out.BrokenDKIM))
	// Output:
	// Subject: Rainfall, corrected
	// Content-Type: multipart/mixed; boundary=b
	//
	// --b
	// Content-Type: text/plain; charset=iso-8859-1
	// Content-Transfer-Encoding: quoted-printable
	//
	// Gr=FC=DFe
	// --b
	// Content-Transfer-Encoding: base64
	// Content-Type: text/csv
	// Content-Disposition: attachment; filename=new.csv
	//
	// eWVhcixtbQ==
	// --b--
	// 0 DKIM signatures broken
}

func ExampleMessage_Part() {
	msg, err := mhtml.Parse([]byte(report), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", msg.Top().Headers("Received"))
	text, err := msg.Part("1").Text()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	file, err := msg.Part("2").Open()
	if err != nil {
		log.Fatal(err)
	}
	if _, err := io.Copy(os.Stdout, file); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ["from b.example.org" "from a.example.org"]
	// Grüße
	// quarter,mm
}

func ExampleDraft() {
	draft := mhtml.NewMultipart("related",
		mhtml.NewText("text/html", `<img src="cid:logo@example.org">`),
		mhtml.NewInline("image/gif", "logo@example.org", []byte("GIF89a")))
	draft.Header.Set("MIME-Version", "1.0")
	draft.Header.SetText("Subject", "A new logo")
	data, err := draft.Bytes()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Count(string(data), "Content-Type:"), "parts")
	// Output: 3 parts
}

// The function stands for an IMAP client. Package imapbatch has one for go-imap.
func ExampleFetch() {
	sections := map[string]string{
		"HEADER": "Content-Type: multipart/mixed; boundary=b\r\n\r\n",
		"1.MIME": "Content-Type: text/html\r\n\r\n",
		"1":      `<a href="https://example.org/">Home</a>`,
		"2.MIME": "Content-Type: video/mp4\r\nContent-Disposition: attachment; filename=river.mp4\r\n\r\n",
	}
	fetch := func(requests []mhtml.SectionRequest) ([][]byte, error) {
		var answers [][]byte
		for _, request := range requests {
			fmt.Println("fetching", request.Section)
			answers = append(answers, []byte(sections[request.Section]))
		}
		return answers, nil
	}
	structure := &mhtml.BodyStructure{Multipart: true, Parts: []*mhtml.BodyStructure{{Size: 39}, {Size: 50_000_000}}}
	msg, err := mhtml.Fetch(structure, fetch, nil)
	if err != nil {
		log.Fatal(err)
	}
	links, err := msg.Links()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(links[0].URL, msg.Part("2").Filename())
	// Output:
	// fetching HEADER
	// fetching 1.MIME
	// fetching 2.MIME
	// fetching 1
	// https://example.org/ river.mp4
}
