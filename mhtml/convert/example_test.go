package convert_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"testing/fstest"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/convert"
)

func readArchive() *mhtml.Message {
	data, err := os.ReadFile("../../testdata/page.mht")
	if err != nil {
		log.Fatal(err)
	}
	msg, err := mhtml.Parse(data, nil)
	if err != nil {
		log.Fatal(err)
	}
	return msg
}

func ExampleHTML() {
	page, err := convert.HTML(readArchive(), nil)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := page.WriteTo(io.Discard); err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.Missing)
	// Output: [file:///C:/notes/images/lost.png]
}

func ExampleDir() {
	folder, err := convert.Dir(readArchive(), nil)
	if err != nil {
		log.Fatal(err)
	}
	for name := range folder.Files() { // or folder.WriteFolder("page", 0o666)
		fmt.Println(name)
	}
	// Output:
	// index.html
	// style.css
	// banner.png
	// chart.png
	// paper.png
}

func ExamplePack() {
	packed, err := convert.Pack("../../testdata/site/index.html", &convert.PackOptions{Mail: true})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := packed.WriteTo(io.Discard); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(packed.Skipped), "references skipped")
	// Output: 0 references skipped
}

func ExampleMarkdown() {
	msg, err := mhtml.Parse([]byte("Content-Type: text/html\r\nContent-Location: https://example.org/\r\n\r\n"+
		"<h1>Rakes</h1><p>See <a href=prices>the prices</a>."), nil)
	if err != nil {
		log.Fatal(err)
	}
	document, err := convert.Markdown(msg, "", nil)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := document.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// **Address:** <https://example.org/>
	//
	// # Rakes
	//
	// See [the prices](https://example.org/prices).
}

func ExamplePackFS() {
	files := fstest.MapFS{ // or an embed.FS
		"welcome.html": {Data: []byte(`<title>Welcome</title><link rel=stylesheet href=style.css><p>Hello`)},
		"style.css":    {Data: []byte(`p { color: green }`)},
	}
	packed, err := convert.PackFS(files, "welcome.html", &convert.PackOptions{Mail: true})
	if err != nil {
		log.Fatal(err)
	}
	packed.Draft.Header.Set("Reply-To", "help@example.org")
	for _, part := range packed.Draft.Parts {
		fmt.Println(strings.TrimSpace(string(part.Body)))
	}
	// Output:
	// Hello
	// <title>Welcome</title><style>p { color: green }</style><p>Hello
}
