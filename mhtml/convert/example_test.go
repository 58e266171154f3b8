package convert_test

import (
	"fmt"
	"io"
	"log"
	"os"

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
