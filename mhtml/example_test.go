package mhtml_test

import (
	"fmt"
	"log"
	"os"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

const example = `Content-Type: multipart/related; boundary=b
Content-Location: https://example.org/news/

--b
Content-Type: text/html

<img src="logo.gif"> <a href="../about">About</a>
--b
Content-Type: image/gif
Content-ID: <logo@example.org>
Content-Location: logo.gif

GIF89a
--b--
`

func ExampleMessage_Links() {
	msg, err := mhtml.Parse([]byte(example), nil)
	if err != nil {
		log.Fatal(err)
	}
	links, err := msg.Links()
	if err != nil {
		log.Fatal(err)
	}
	for _, l := range links {
		fmt.Println(l.Role, l.URL, l.BaseFrom, l.Match)
	}
	// Output:
	// load https://example.org/news/logo.gif enclosing-content-location exact
	// hyperlink https://example.org/about enclosing-content-location none
}

func ExampleMessage_Rewrite() {
	msg, err := mhtml.Parse([]byte(example), nil)
	if err != nil {
		log.Fatal(err)
	}
	out, err := msg.Rewrite(mhtml.ToCID)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := out.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Content-Type: multipart/related; boundary=b
	// Content-Location: https://example.org/news/
	//
	// --b
	// Content-Type: text/html
	//
	// <img src="cid:logo@example.org"> <a href="https://example.org/about">About</a>
	// --b
	// Content-Type: image/gif
	// Content-ID: <logo@example.org>
	// Content-Location: logo.gif
	//
	// GIF89a
	// --b--
}

func ExampleCompose() {
	tag := func(l *mhtml.Link) (string, bool) { return l.URL + "?from=mail", l.Role == rewrite.Hyperlink }
	msg, err := mhtml.Parse([]byte("Content-Type: text/html\n\n<a href=about>"), &mhtml.Options{Base: "https://example.org/"})
	if err != nil {
		log.Fatal(err)
	}
	out, err := msg.Rewrite(mhtml.Compose(mhtml.Unwrap, mhtml.ToCID, tag))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", out.Bytes())
	// Output:
	// Content-Type: text/html
	//
	// <a href=https://example.org/about?from=mail>
}
