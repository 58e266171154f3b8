package unpack_test

import (
	"fmt"
	"log"
	"os"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
)

// One call reads a message in any format, and opens the containers in it.
func ExampleReadFile() {
	msg, err := unpack.ReadFile("../../testdata/outlook.msg", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(msg.Top().Header("Subject"))
	for _, p := range msg.Parts() {
		if p.Filename() != "" {
			fmt.Println(p.Section(), p.MediaType, p.Filename())
		}
	}
	// Output:
	// Garden notes
	// 1.2.2 image/png rake.png
	// 2 application/pdf plan.pdf
}

// Convert gives the bytes to save, or to store on an IMAP server.
func ExampleConvert() {
	data, err := os.ReadFile("../../testdata/outlook.msg")
	if err != nil {
		log.Fatal(err)
	}
	file, err := unpack.Convert(data, "", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Format, "becomes", file.Format.Extension())
	fmt.Printf("%.35s\n", file.Data)
	// Output:
	// Outlook .msg becomes .eml
	// From: "Sender" <sender@example.org>
}

// Open works on a message that is already parsed.
func ExampleOpen() {
	msg, err := mhtml.Parse([]byte("Subject: Rakes\n\nSee the file.\nbegin 644 list.txt\n%<F%K97,`\n`\nend\n"), nil)
	if err != nil {
		log.Fatal(err)
	}
	opened, err := unpack.Open(msg)
	if err != nil {
		log.Fatal(err)
	}
	file := opened.Top().Children[1]
	fmt.Printf("%s: %s\n", file.Filename(), file.Body())
	// Output: list.txt: rakes
}
