package content_test

import (
	"fmt"
	"log"
	"os"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

const answer = `From: =?utf-8?q?M=C3=BCller=2C_Hans?= <hans@example.org>
To: ann@example.org
Subject: Re: Rakes
In-Reply-To: <1@example.org>
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html

<p>We have <a href="https://example.org/rakes">two left</a>.</p>
<div>On Tue, 5 Jan 2027 at 09:14, Ann wrote:</div>
<blockquote type="cite">Any rakes?</blockquote>
--b
Content-Type: text/csv; name=prices.csv

rake,5
--b--
`

func parseAnswer() *mhtml.Message {
	msg, err := mhtml.Parse([]byte(answer), nil)
	if err != nil {
		log.Fatal(err)
	}
	return msg
}

func ExampleHeaderOf() {
	header := content.HeaderOf(parseAnswer().Top())
	fmt.Println(header.From[0].Name)
	fmt.Println(header.From)
	fmt.Println(header.InReplyTo)
	// Output:
	// Müller, Hans
	// "Müller, Hans" <hans@example.org>
	// [1@example.org]
}

func ExampleContent_Prose() {
	c := content.Of(parseAnswer())
	prose, err := c.Prose(nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(prose.Snippet())
	fmt.Println(prose.Reply())
	for _, file := range c.Files(prose.Displays) {
		fmt.Println(file.Filename, file.MediaType, file.Inline)
	}
	// Output:
	// We have two left.
	// We have two left <https://example.org/rakes>.
	// prices.csv text/csv false
}

func ExampleContent_Export() {
	export, err := content.Of(parseAnswer()).Export(content.PlainText, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", export.Text)
	// Output:
	// From: "Müller, Hans" <hans@example.org>
	// To: ann@example.org
	// Subject: Re: Rakes
	//
	// We have two left <https://example.org/rakes>.
	//
	// On Tue, 5 Jan 2027 at 09:14, Ann wrote:
	//
	// > Any rakes?
	//
	// Attachments:
	// - prices.csv
}

func ExampleFolder() {
	files := content.Of(parseAnswer()).Files(nil)
	for name, file := range content.Folder(files, nil) {
		fmt.Println(name)
		if _, err := file.WriteTo(os.Stdout); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// prices.csv
	// rake,5
}

func ExampleReadCalendar() {
	msg, err := mhtml.Parse([]byte(`Content-Type: text/calendar; method=REQUEST

BEGIN:VCALENDAR
BEGIN:VEVENT
SUMMARY:Pruning
DTSTART:20270105T100000Z
DURATION:PT30M
END:VEVENT
END:VCALENDAR
`), nil)
	if err != nil {
		log.Fatal(err)
	}
	calendar, err := content.ReadCalendar(content.Of(msg).Bodies[0].Part)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(calendar.Events[0].Title+":", calendar.Events[0].When())
	// Output: Pruning: Tue, 5 Jan 2027, 10:00 to 10:30 (UTC)
}
