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
