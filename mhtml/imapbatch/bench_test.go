package imapbatch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

const (
	benchMessages  = 10_000
	benchSize      = 50_000
	benchRoundTrip = 20 * time.Millisecond
)

// BenchmarkCopy copies one mailbox to another account over a slow link, beside mbsync doing the same.
func BenchmarkCopy(b *testing.B) {
	server := NewDovecot(b, "mail_fsync = optimized") // its default
	proxy := NewProxy(b, server.Address, Delay(benchRoundTrip))
	source := newUser(b, server, samples[0])
	inbox := filepath.Join(server.Home, "mail", source.account.User, "Maildir", "cur")
	for i := 1; i < benchMessages; i++ {
		message := Newsletter(benchSize, i)
		Write(b, filepath.Join(inbox, fmt.Sprintf("%d.bench,S=%d,W=%[2]d:2,", i, len(message))), message)
	}
	_, err := source.client.Select("INBOX", nil).Wait()
	Must(b, err)
	source.account.Address = proxy
	measure := func(name string, copyTo func(*testing.B, *user)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				dest := newUser(b, server)
				dest.account.Address = proxy
				copyTo(b, dest)
				status, err := dest.client.Status("INBOX", &imap.StatusOptions{NumMessages: true}).Wait()
				Must(b, err)
				if *status.NumMessages != benchMessages {
					b.Fatal("not every message was copied")
				}
			}
			b.ReportMetric(float64(b.N)*benchMessages/b.Elapsed().Seconds(), "messages/s")
		})
	}
	measure("relink", func(_ *testing.B, dest *user) {
		source.loseState()
		job := source.job(Copy)
		job.DestAccount = &dest.account
		job.Dest = "INBOX"
		source.run(job)
	})
	measure("mbsync", func(b *testing.B, dest *user) {
		folder := b.TempDir()
		store := func(name string, a Account) string {
			return fmt.Sprintf("IMAPStore %s\nHost 127.0.0.1\nPort %s\nUser %s\nPass \"%s\"\nSSLType None\nAuthMechs LOGIN\n\n",
				name, proxy[strings.LastIndexByte(proxy, ':')+1:], a.User, Password)
		}
		config := Write(b, filepath.Join(folder, "config"), store("far", source.account)+store("near", dest.account)+
			"Channel copy\nFar :far:INBOX\nNear :near:INBOX\nSync Pull\nCopyArrivalDate yes\nSyncState "+folder+"/\n")
		command := exec.CommandContext(b.Context(), Program(b, "mbsync"), "-qq", "-c", config, "copy")
		command.Stderr = os.Stderr
		Must(b, command.Run())
	})
}

// BenchmarkPage shows a message over a slow link, fetched lazily and fetched whole.
func BenchmarkPage(b *testing.B) {
	gallery := []string{""}
	page := ""
	for i := range 20 {
		page += fmt.Sprintf(`<img src="cid:%d@example.org">`, i)
		gallery = append(gallery, Base64("image/png", photo, fmt.Sprintf("Content-ID: <%d@example.org>", i)))
	}
	gallery[0] = Part("text/html", page)
	messages := []struct{ name, content string }{
		{"text", "Subject: Note\r\n" + Part("text/plain", "The rakes are in the shed.\r\n")},
		{"newsletter", Newsletter(benchSize, 0)},
		{"attachments", mailWithAttachments().content},
		{"20 pictures", "Subject: Pictures\r\n" + Multipart("related", gallery...)},
	}
	server := NewDovecot(b, "")
	for _, message := range messages {
		client := newUser(b, server, sample{message.content, 1, nil}).mailClient(Delay(benchRoundTrip))
		measure := func(way string, fetch func() (*mhtml.Message, error)) {
			b.Run(message.name+"/"+way, func(b *testing.B) {
				for b.Loop() {
					msg, err := fetch()
					Must(b, err)
					_, err = pageOf(msg, byPartURL)
					Must(b, err)
				}
			})
		}
		measure("lazy", func() (*mhtml.Message, error) { return FetchMessage(client, 1, nil) })
		measure("whole", func() (*mhtml.Message, error) {
			all := &imap.FetchItemBodySection{Peek: true}
			answers, err := client.Fetch(imap.UIDSetNum(1), &imap.FetchOptions{BodySection: []*imap.FetchItemBodySection{all}}).Collect()
			if err != nil {
				return nil, err
			}
			return mhtml.Parse(answers[0].FindBodySection(all), nil)
		})
	}
}
