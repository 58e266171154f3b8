package mailbox_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

func ExampleRun() {
	in := mailbox.Open([]string{"../../testdata/archive.mbox"}, nil)
	work := mailbox.Rewrite(mhtml.Compose(mhtml.Unwrap, mhtml.ToCID), nil)
	// in.Mirror("fixed.mbox") and in.InPlace() are other sinks.
	summary, err := mailbox.Run(context.Background(), in.Messages(), work, mailbox.MirrorTo(io.Discard), nil)
	fmt.Printf("%+v %v\n", summary, err)
	// Output: {Messages:3 Changed:2 Rewritten:3 Dangling:1 Failed:0} <nil>
}

func ExampleInput_Messages() {
	for m, err := range mailbox.Open([]string{"../../testdata/archive.mbox"}, nil).Messages() {
		if err != nil {
			log.Printf("%s: %v", m.Name, err)
			continue
		}
		msg, err := m.Parse(nil)
		if err != nil {
			log.Printf("%s: %v", m.Name, err)
			continue
		}
		fmt.Println(m.Number, msg.Top().Header("Subject"))
	}
	// Output:
	// 1 Field Notes for January
	// 2 Plain text
	// 3 Wrapped and moved links
}

func ExampleRun_ownMessages() {
	messages := func(yield func(*mailbox.Message, error) bool) {
		data := "Content-Type: text/html\nContent-Base: https://example.org/\n\n<a href=rakes>\n"
		yield(&mailbox.Message{Name: "from a queue", Data: []byte(data)}, nil)
	}
	_, err := mailbox.Run(context.Background(), messages, mailbox.Rewrite(mhtml.ToCID, nil), mailbox.ToWriter(os.Stdout), nil)
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// Content-Type: text/html
	// Content-Base: https://example.org/
	//
	// <a href=https://example.org/rakes>
}

func ExampleCounts() {
	countImages := func(m *mailbox.Message) (mailbox.Result, error) {
		var result mailbox.Result
		msg, err := m.Parse(nil)
		if err != nil {
			return result, err
		}
		for _, part := range msg.Parts() {
			if strings.HasPrefix(part.MediaType, "image/") {
				result.Counts.Add("images", 1)
			}
		}
		return result, nil
	}
	var total mailbox.Counts
	opts := &mailbox.Options{Report: func(o *mailbox.Outcome) { total.AddAll(o.Counts) }}
	in := mailbox.Open([]string{"../../testdata/archive.mbox"}, nil)
	_, err := mailbox.Run(context.Background(), in.Messages(), countImages, mailbox.ToWriter(io.Discard), opts)
	fmt.Println(total, err)
	// Output: map[images:2] <nil>
}

func ExampleMessage_Bookmark() {
	var bookmarks []*mailbox.Bookmark
	for m, err := range mailbox.Open([]string{"../../testdata/archive.mbox"}, nil).Messages() {
		if err == nil {
			bookmarks = append(bookmarks, m.Bookmark())
		}
	}
	m, err := bookmarks[1].Read()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Number, strings.Contains(string(m.Data), "Subject: Plain text"))
	// Output: 2 true
}
