package imapbatch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

func TestJobs(t *testing.T) {
	server := NewDovecot(t, "")
	for name, test := range map[string]func(*testing.T, *Dovecot){
		"report": testReport, "rerun": testRerunTakesOnlyNewMail, "options": testChangedOptions, "uidvalidity": testChangedUIDValidity,
		"selection": testSelection, "pattern": testPattern, "shards": testShards, "account": testOtherAccount, "export": testExport,
		"unreadable": testUnreadableMessage, "lock": testSecondRunIsKeptOut, "interrupt": testInterrupt,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

func testReport(t *testing.T, server *Dovecot) {
	u := newUser(t, server, samples...)
	if got := u.run(u.job(Report)); got.Messages != 4 || got.Changed != 3 {
		t.Errorf("got %+v", got)
	}
	u.expect("INBOX", samples...)
	boxes, err := u.client.List("", "*", nil).Collect()
	if _, stateErr := os.Stat(u.state); err != nil || len(boxes) != 1 || stateErr == nil {
		t.Errorf("a report left %d mailboxes (%v), or a state file", len(boxes), err)
	}
}

func testRerunTakesOnlyNewMail(t *testing.T, server *Dovecot) {
	for _, mode := range []Mode{Copy, Replace} {
		u := newUser(t, server, samples[:3]...)
		u.run(u.job(mode))
		u.add("INBOX", samples[3])
		if got := u.run(u.job(mode)); got.Messages != 1 || got.Changed != 1 {
			t.Errorf("mode %d: the second run did %+v", mode, got)
		}
		u.expectDone(mode)
		u.loseState()
		if got := u.run(u.job(mode)); got.Changed != 0 {
			t.Errorf("mode %d: with no state, a run did %+v", mode, got)
		}
		u.expectDone(mode)
	}
}

func testChangedOptions(t *testing.T, server *Dovecot) {
	moved, err := mhtml.Map(mhtml.Mapping{Old: "example.org", New: "new.example"})
	Must(t, err)
	other := func(job Job) Job {
		job.Work, job.Settings = mailbox.Rewrite(moved, nil), "other"
		return job
	}
	u := newUser(t, server, samples...)
	u.run(u.job(Copy))
	u.run(other(u.job(Copy)))
	u.loseState()
	u.run(other(u.job(Copy)))
	u.expectDone(Copy)

	u.run(u.job(Replace))
	u.run(other(u.job(Replace)))
	u.expect("INBOX", rewrittenBy(t, moved, fixed(t, samples...)...)...)
}

func testChangedUIDValidity(t *testing.T, server *Dovecot) {
	u := newUser(t, server)
	job := u.job(Copy)
	job.Mailbox = "Box"
	u.add("Box", samples[:3]...)
	u.run(job)
	Must(t, u.client.Delete("Box").Wait())
	u.add("Box", samples[3], samples[2], samples[1], samples[0])
	u.run(job)
	u.expect("Out", fixed(t, samples...)...)
	Must(t, u.client.Unselect().Wait())
	Must(t, u.client.Delete("Out").Wait())
	u.run(job)
	u.expect("Out", fixed(t, samples...)...)
}

func testSelection(t *testing.T, server *Dovecot) {
	mails := []mail{{linked("a"), 1, nil}, {linked("b"), 2, nil}, {linked("c"), 2, nil}, {linked("b"), 3, nil}}
	u := newUser(t, server, mails...)
	job := u.job(Copy)
	job.Since, job.Before, job.From = mails[1].date(), mails[3].date(), "b@example"
	u.run(job)
	u.expect("Out", fixed(t, mails[1])...)
	u.run(u.job(Copy))
	u.expect("Out", fixed(t, mails...)...)
}

func testPattern(t *testing.T, server *Dovecot) {
	u := newUser(t, server, samples[0])
	u.add(`Entwürfe.日本 "&`, samples[2])
	job := u.job(Copy)
	job.Mailbox = "*"
	for range 2 {
		u.run(job)
	}
	u.expect("Out.INBOX", fixed(t, samples[0])...)
	u.expect(`Out.Entwürfe.日本 "&`, fixed(t, samples[2])...)
	u.expect("Out.Out.INBOX")
	job.Mailbox = "Out"
	if _, err := Run(t.Context(), job); err == nil {
		t.Error("a mailbox was copied into itself")
	}
}

func testShards(t *testing.T, server *Dovecot) {
	var mails []mail
	for i := range 24 {
		mails = append(mails, mail{linked(string(rune('a' + i%8))), 1, nil})
	}
	u := newUser(t, server, mails...)
	for i := range 3 {
		u.loseState()
		job := u.job(Copy)
		job.Shard = mailbox.Shard{Index: i, Count: 3}
		if got := u.run(job); got.Messages == len(mails) {
			t.Errorf("shard %d took everything", i)
		}
	}
	u.expect("Out", fixed(t, mails...)...)
}

func testOtherAccount(t *testing.T, server *Dovecot) {
	u, other := newUser(t, server, samples...), newUser(t, server)
	job := u.job(Copy)
	job.DestAccount, job.Dest = &other.account, ""
	u.run(job)
	if got, want := other.list("INBOX"), fixed(t, samples...); !slices.EqualFunc(got, want, func(a, b mail) bool { return a.String() == b.String() }) {
		t.Errorf("got %v, want in this order %v", got, want)
	}
}

// The export is read back by Dovecot, as a user's own Maildir.
func testExport(t *testing.T, server *Dovecot) {
	u := newUser(t, server)
	u.add("Box", samples...)
	job := u.job(Export)
	job.Mailbox, job.ExportDir = "Box", filepath.Join(t.TempDir(), "Maildir")
	u.run(job)
	u.loseState()
	job.StatePath = u.state
	u.run(job)
	Must(t, u.client.Delete("Box").Wait())
	u.add("Box", samples[1], samples[0], samples[2], samples[3])
	u.run(job)

	folder := filepath.Join(server.Home, "mail", u.account.User, "Maildir", ".Exported")
	u.add("Exported")
	for _, path := range append(Glob(t, filepath.Join(job.ExportDir, "cur", "*")), filepath.Join(job.ExportDir, "dovecot-keywords")) {
		info, err := os.Stat(path)
		Must(t, err)
		target := Write(t, filepath.Join(folder, strings.TrimPrefix(path, job.ExportDir)), string(Read(t, path)))
		Must(t, os.Chtimes(target, info.ModTime(), info.ModTime()))
	}
	u.expect("Exported", fixed(t, samples...)...)
}

func TestFolderNamesStayInside(t *testing.T) {
	for level, want := range map[string]string{"..": "%2E.", "a/b": "a%2Fb", "cur": "%63ur", "Entwürfe": "Entwürfe", "": "%"} {
		if got := folderName(level); got != want {
			t.Errorf("%q became %q", level, got)
		}
	}
}

func testUnreadableMessage(t *testing.T, server *Dovecot) {
	bad := mail{"<html>no headers\r\n", 1, []imap.Flag{imap.FlagSeen}}
	u := newUser(t, server, bad)
	for _, mode := range []Mode{Copy, Replace} {
		var named string
		job := u.job(mode)
		job.Done = func(m *mailbox.Message) { named = m.Name + " " + strings.Join(m.Warnings, " ") }
		if u.run(job); !strings.HasPrefix(named, "INBOX#1 kept as it is: not a MIME message") {
			t.Errorf("got %q", named)
		}
	}
	u.expect("Out", bad)
	u.expect("INBOX", bad)
}

func testSecondRunIsKeptOut(t *testing.T, server *Dovecot) {
	u := newUser(t, server, samples[0])
	var second error
	job := u.job(Copy)
	job.Found = func(int64) { _, second = Run(t.Context(), u.job(Copy)) }
	if u.run(job); !errors.Is(second, ErrStateInUse) {
		t.Errorf("the second run got %v", second)
	}
}

func testInterrupt(t *testing.T, server *Dovecot) {
	mails := slices.Repeat(samples[:1], 120)
	u := newUser(t, server, mails...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := u.job(Replace)
	job.Done = func(*mailbox.Message) { cancel() }
	summary, err := Run(ctx, job)
	if !errors.Is(err, context.Canceled) || summary.Changed == 0 || summary.Changed == len(mails) {
		t.Fatalf("got %+v, %v", summary, err)
	}
	u.expect("INBOX", slices.Concat(fixed(t, mails[:summary.Changed]...), mails[summary.Changed:])...)
	u.expect(DefaultBackup, mails[:summary.Changed]...)
}

func TestParseURL(t *testing.T) {
	for url, want := range map[string]string{
		"imaps://me@example.org@Host/A%20b/c": "me@example.org@host:993 A b/c", "imap://me@[::1]:1143": "me@[::1]:1143 ", "imap://me@h/A/%": "me@h:143 A/%",
		"imaps://me:hunter2@h/": "error", "imaps://me:hunter%2@h/": "error", "https://me@h/": "error", "imaps://h/": "error",
	} {
		account, box, err := ParseURL(url)
		got := account.String() + " " + box
		if err != nil && !strings.Contains(err.Error(), "hunter") {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: got %s", url, got)
		}
	}
}
