package rewrite_test

import (
	"fmt"
	"log"
	"os"

	"github.com/relink/relink/rewrite"
)

func ExampleHTML() {
	page := []byte(`<IMG SRC=logo.png><p style="background: url('../bg.gif')"><a href="#top">`)
	if err := rewrite.HTML(os.Stdout, page, "https://example.org/news/", rewrite.Absolute); err != nil {
		log.Fatal(err)
	}
	// Output: <IMG SRC=https://example.org/news/logo.png><p style="background: url('https://example.org/bg.gif')"><a href="#top">
}

func ExampleCSS() {
	sheet := []byte(`@import "reset.css"; @font-face { src: url(fonts/text.woff2) }`)
	err := rewrite.CSS(os.Stdout, sheet, "https://example.org/css/", func(r rewrite.Ref) (string, bool) {
		return r.URL + "?v=2", r.Use == rewrite.AsFont
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: @import "reset.css"; @font-face { src: url(https://example.org/css/fonts/text.woff2?v=2) }
}

func ExampleScan() {
	doc, err := rewrite.Scan([]byte(`<base href="https://example.org/"><a href="about"><img srcset="a.png 1x, b.png 2x">`), rewrite.SyntaxHTML, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, ref := range doc.Refs[1:] {
		fmt.Println(ref.Where(), ref.Role, ref.URL)
	}
	// Output:
	// a href hyperlink https://example.org/about
	// img srcset load https://example.org/a.png
	// img srcset load https://example.org/b.png
}

func ExampleFindURLs() {
	for ref := range rewrite.FindURLs([]byte("The shop (www.example.org/shop) has moved to https://example.net/.")) {
		fmt.Println(ref.URL)
	}
	// Output:
	// https://www.example.org/shop
	// https://example.net/
}

func ExampleScan_calendar() {
	event := []byte("DESCRIPTION:Agenda:\\nhttp://example.org/age\n nda\\, as before\n")
	doc, err := rewrite.Scan(event, rewrite.SyntaxCalendar, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", doc.Rewrite(func(r rewrite.Ref) (string, bool) { return r.URL + "/2027", true }))
	// Output: DESCRIPTION:Agenda:\nhttp://example.org/agenda/2027\, as before
}
