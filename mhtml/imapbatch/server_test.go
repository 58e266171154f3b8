package imapbatch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
)

// These tests configure real servers in other ways.

const dovecotQuota = `
mail_plugins = quota
plugin {
  quota = count
  quota_vsizes = yes
  quota_grace = 0
  LIMIT
}
`

func TestQuota(t *testing.T) {
	t.Parallel()
	for _, server := range []*IMAPServer{
		NewDovecot(t, strings.Replace(dovecotQuota, "LIMIT", "quota_rule = *:storage=13K", 1)),
		NewCyrus(t, "autocreate_quota: 13"),
	} {
		for _, mode := range []Mode{Copy, Replace} {
			u := newUser(t, server, samples...)
			if err := u.try(u.job(mode)).err; !errors.Is(err, ErrQuota) {
				t.Fatalf("mode %d: got %v", mode, err)
			}
			inbox := u.list("INBOX")
			if len(inbox) != len(samples) || !slices.Contains(rows(inbox), samples[2].String()) {
				t.Errorf("mode %d: INBOX holds %v", mode, inbox)
			}
		}
	}
}

func TestMessageTooLarge(t *testing.T) {
	t.Parallel()
	u := newUser(t, NewDovecot(t, ""), samples...)
	for _, capabilities := range []string{"", "IMAP4rev1 UIDPLUS", "IMAP4rev1 UIDPLUS MULTIAPPEND LITERAL-", "+APPENDLIMIT=5000"} {
		config := strings.Replace(dovecotQuota, "LIMIT", "quota_max_mail_size = 5K", 1) + "imap_capability = " + capabilities
		other := newUser(t, NewDovecot(t, config))
		job := u.job(Copy)
		job.DestAccount = &other.account
		if got := u.run(job); got.Failed != 1 || !errors.Is(got.failures, ErrTooLarge) {
			t.Errorf("%q: got %+v", capabilities, got)
		}
		other.expectInOrder("Out", fixed(t, samples[0], samples[1], samples[3])...)
	}
}

func TestServersThatCannotReplace(t *testing.T) {
	t.Parallel()
	for _, capabilities := range []string{"IMAP4rev1 MOVE", "IMAP4rev1 UIDPLUS", "+X-GM-EXT-1"} {
		u := newUser(t, NewDovecot(t, "imap_capability = "+capabilities), samples...)
		for _, mode := range []Mode{Replace, Undo} {
			if err := u.try(u.job(mode)).err; !errors.Is(err, ErrUnsafeReplace) || !strings.Contains(err.Error(), "--dest") {
				t.Errorf("%s: got %v", capabilities, err)
			}
		}
		u.run(u.job(Copy))
		u.expectDone(Copy)
	}
}

// With mbox, an APPEND locks the mailbox, and a mailbox that holds messages has none below it.
func TestMboxServer(t *testing.T) {
	t.Parallel()
	list := numbered(2 * spareWorthMessages)
	u := newUser(t, NewDovecot(t, "mail_location = mbox:~/mail:INBOX=~/inbox"), list...)
	u.add("Sent", samples[0])
	u.run(u.job(Copy))
	u.expectInOrder("Out", fixed(t, list...)...)
	for _, box := range []string{"INBOX", "Sent"} {
		job := u.jobOn(box, Replace)
		job.Backup = "Old"
		u.run(job)
	}
	u.run(u.jobOn("*", Replace))
	u.expect("Old", append(list, samples[0])...)
	u.run(u.jobOn("*", Undo))
	u.expect("INBOX", list...)
	u.expect("Sent", samples[0])
}

// Dovecot drops the connection at a file that it cannot open. The messages beside it have the same date.
func TestUnreadableFile(t *testing.T) {
	t.Parallel()
	server := NewDovecot(t, "")
	list := numbered(6)
	readable := slices.Delete(slices.Clone(list), 1, 2)
	spoil := func(u *user, folder string) {
		for _, path := range Glob(t, filepath.Join(server.Home, "mail", u.account.User, "Maildir", folder, "[cn]??", "*")) {
			if strings.Contains(string(Read(t, path)), "Subject: m1") {
				Must(t, os.Chmod(path, 0))
			}
		}
	}
	run := func(u *user, mode Mode) *report {
		job := u.job(mode)
		job.Retries = 2
		return u.run(job)
	}
	u := newUser(t, server, list...)
	spoil(u, "")
	for _, mode := range []Mode{Copy, Replace, Replace} {
		if got := run(u, mode); got.Failed != 1 || !strings.Contains(got.text, "INBOX#2: the server") {
			t.Errorf("mode %d: got %+v", mode, got)
		}
	}
	u.expectInOrder("Out", fixed(t, readable...)...)
	u.expect(DefaultBackup, readable...)
	if got := run(u, Undo); got.counts[Restored] != len(readable) {
		t.Errorf("got %+v", got)
	}

	u = newUser(t, server, list...)
	u.add("Out", fixed(t, list...)...)
	spoil(u, ".Out")
	if got := run(u, Copy); got.counts[Copied] != 1 || got.counts[AlreadyThere] != len(readable) {
		t.Errorf("with an unreadable copy: got %+v", got)
	}
}

const dovecotPrefixed = `
namespace inbox {
  inbox = yes
  separator = .
  prefix = INBOX.
}`

func TestPrefixedNames(t *testing.T) {
	t.Parallel()
	plain := NewDovecot(t, "")
	scenario := func(t *testing.T, server *IMAPServer) {
		u := newUser(t, server, samples[0])
		u.add("INBOX/Sent", samples[2])
		u.run(u.jobOn("Sent", Copy))
		u.expect("INBOX/Out", fixed(t, samples[2])...)

		other := newUser(t, plain)
		there := u.jobOn("%", Copy)
		there.DestAccount = &other.account
		there.Dest = ""
		u.run(there)
		other.expect("INBOX", fixed(t, samples[0])...)
		other.expect("Sent", fixed(t, samples[2])...)

		other.add("Work/New", samples[1])
		back := other.jobOn("Work/New", Copy)
		back.DestAccount = &u.account
		back.Dest = ""
		other.run(back)
		u.expect("INBOX/Work/New", samples[1])

		export := u.jobOn("S*", Export)
		export.ExportDir = t.TempDir()
		u.run(export)
		Glob(t, filepath.Join(export.ExportDir, "Sent", "cur", "*"))

		for range 2 {
			u.run(u.jobOn("*", Replace))
		}
		u.expect("INBOX/"+DefaultBackup+"/Sent", samples[2])
		u.run(u.jobOn("*", Undo))
		u.expect("INBOX", samples[0])
		u.expect("INBOX/Sent", samples[2])
	}
	t.Run("Dovecot", func(t *testing.T) { scenario(t, NewDovecot(t, dovecotPrefixed)) })
	t.Run("Cyrus", func(t *testing.T) { scenario(t, NewCyrus(t, "altnamespace: no\nunixhierarchysep: no")) })
}

const dovecotShared = `
namespace inbox {
  inbox = yes
  separator = /
}
namespace {
  type = public
  separator = /
  prefix = Public/
  location = maildir:HOME/mail/public
}`

func TestPatternLeavesSharedMail(t *testing.T) {
	t.Parallel()
	theirs := samples[2].with(imap.FlagFlagged) // Cyrus keeps \Seen for each user.
	check := func(u *user, shared, pattern string) {
		for _, own := range []string{"*", "%*", "*m"} {
			if got := u.try(u.jobOn(own, Replace)); strings.Contains(got.text, shared) {
				u.Errorf("%s: got %q", own, got.text)
			}
		}
		u.expect("INBOX", fixed(u, samples[0])...)
		u.expect(shared, theirs)
		u.run(u.jobOn(pattern, Replace))
		u.expect(shared, fixed(u, theirs)...)
		u.run(u.jobOn(pattern, Undo))
		u.expect(shared, theirs)
	}
	t.Run("Dovecot", func(t *testing.T) {
		u := newUser(t, NewDovecot(t, dovecotShared), samples[0])
		u.add("Public/Team", theirs)
		check(u, "Public/Team", "Public/*")
	})
	t.Run("Cyrus", func(t *testing.T) {
		server := NewCyrus(t, "")
		u := newUser(t, server, samples[0])
		owner := newUser(t, server)
		owner.add("Team", theirs)
		Must(t, owner.client.SetACL("Team", imap.RightsIdentifier(u.account.User), imap.RightModificationReplace, imap.RightSet("lrswitead")).Wait())
		check(u, "Other Users/"+owner.account.User+"/Team", "Other Users/*")
	})
}
