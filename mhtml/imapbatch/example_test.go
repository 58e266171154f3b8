package imapbatch_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/imapbatch"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/render"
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

func ExampleRun_undo() {
	account, _, err := imapbatch.ParseURL("imaps://me@mail.example.org")
	if err != nil {
		log.Fatal(err)
	}
	account.NewToken = func(ctx context.Context) (string, error) {
		token, err := exec.CommandContext(ctx, "print-access-token").Output()
		return strings.TrimSpace(string(token)), err
	}
	_, err = imapbatch.Run(context.Background(), imapbatch.Job{
		Source: account, Mailbox: "*",
		Mode: imapbatch.Undo, StatePath: "relink.db",
		Done: func(o *mailbox.Outcome) { fmt.Println(o.Name, o.Counts, o.Err) },
	})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleFetchMessage() {
	client, uid, stop := openInbox() // a go-imap client with a mailbox selected

	msg, err := imapbatch.FetchMessage(client, uid, nil)
	if err != nil {
		log.Fatal(err)
	}
	page, err := render.HTML(msg, &render.Options{PartURL: render.PartPath})
	if err != nil {
		log.Fatal(err)
	}
	for _, attachment := range page.Attachments {
		fmt.Println(attachment.Filename, "downloaded:", attachment.Part.InMemory())
	}
	stop()
	// Output: report.pdf downloaded: false
}

// openInbox starts a server in memory with one message.
func openInbox() (client *imapclient.Client, uid imap.UID, stop func()) {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	message := "Subject: Report\r\n" + testenv.Multipart("mixed",
		testenv.Part("text/html", "<p>See the report.</p>"),
		testenv.Base64("application/pdf", make([]byte, 1<<20), `Content-Disposition: attachment; filename="report.pdf"`))
	user := imapmemserver.NewUser("me", "secret")
	must(user.Create("INBOX", nil))
	appended, err := user.Append("INBOX", strings.NewReader(message), &imap.AppendOptions{})
	must(err)

	address, stopServer := testenv.ServeFromMemory(must, user)
	client, err = imapclient.DialInsecure(address, nil)
	must(err)
	must(client.Login("me", "secret").Wait())
	_, err = client.Select("INBOX", nil).Wait()
	must(err)
	return client, appended.UID, stopServer
}
