package imapbatch_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/imapbatch"
	"github.com/relink/relink/mhtml/mailbox"
)

func ExampleRun() {
	account, name, err := imapbatch.ParseURL("imaps://me@mail.example.org/INBOX")
	if err != nil {
		log.Fatal(err)
	}
	account.Password = os.Getenv("IMAP_PASSWORD")
	summary, err := imapbatch.Run(context.Background(), imapbatch.Job{
		Source: account, Mailbox: name,
		Mode: imapbatch.Copy, Dest: "Fixed", StatePath: "relink.db",
		Work: mailbox.Rewrite(mhtml.ToCID, nil),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Changed, "of", summary.Messages, "messages changed")
}

func ExampleParseURL() {
	fmt.Println(imapbatch.ParseURL("imaps://me@mail.example.org/Archive/*"))
	// Output: me@mail.example.org:993 Archive/* <nil>
}
