package imapbatch

import (
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

func TestUndo(t *testing.T) {
	t.Parallel()
	scenarios{
		"flags":          withAndWithoutState(testUndoCarriesFlags),
		"one mailbox":    withAndWithoutState(testUndoOneMailbox),
		"replaced twice": withAndWithoutState(testUndoAfterTwoReplaces),
		"deleted":        withAndWithoutState(testUndoLeavesDeletedMail),
		"copies":         withAndWithoutState(testUndoLeavesCopies),
		"own backup":     withAndWithoutState(testBackupWithItsOwnName),
		"selection":      testUndoSelection,
		"any work":       testUndoOfAnyWork,
	}.runOnDovecotAndCyrus(t)
}

// withAndWithoutState runs a scenario twice. The second time, maybeLoseState does lose it.
func withAndWithoutState(scenario func(u *user, maybeLoseState func() bool)) func(*testing.T, *IMAPServer) {
	return func(t *testing.T, server *IMAPServer) {
		t.Run("with state", func(t *testing.T) { scenario(newUser(t, server), func() bool { return false }) })
		t.Run("without state", func(t *testing.T) {
			u := newUser(t, server)
			scenario(u, func() bool {
				u.loseState()
				return true
			})
		})
	}
}

func testUndoCarriesFlags(u *user, maybeLoseState func() bool) {
	list := numbered(2)
	u.add("INBOX", list[0].with(imap.FlagSeen), list[1])
	u.run(u.job(Replace))
	u.flag("INBOX", 2, "$Later")
	u.flag(DefaultBackup, 1, imap.FlagAnswered)
	lost := maybeLoseState()
	if got := u.run(u.job(Undo)); got.counts[Restored] != 2 {
		u.Errorf("got %+v", got)
	}
	maybeLoseState()
	if got := u.run(u.job(Undo)); got.Messages != 0 {
		u.Errorf("the second run did %+v", got)
	}
	u.expect("INBOX", list[0].with(imap.FlagSeen), list[1].with("$Later"))
	u.expect(DefaultBackup)
	if setAside := u.list(DefaultBackup + "/" + undoneName); lost != (len(setAside) == 2) {
		u.Errorf("%d replacements were set aside", len(setAside))
	}

	u.run(u.job(Replace))
	u.expect("INBOX", fixed(u, list[0].with(imap.FlagSeen), list[1].with("$Later"))...)
}

func testUndoOneMailbox(u *user, maybeLoseState func() bool) {
	for _, box := range []string{"INBOX", "Sent", "Work/Old"} {
		u.add(box, samples...)
		u.run(u.jobOn(box, Replace))
	}
	u.expect(DefaultBackup+"/Work/Old", changing...)
	maybeLoseState()
	u.run(u.jobOn("Sent", Undo))
	u.expect("Sent", samples...)
	u.expectDone(Replace)
	u.run(u.jobOn("*", Undo))
	u.expect("Sent", samples...)
	u.expect("Work/Old", samples...)
	u.expectDone(Undo)
}

func testUndoAfterTwoReplaces(u *user, maybeLoseState func() bool) {
	u.add("INBOX", samples...)
	u.run(u.job(Replace))
	maybeLoseState()
	u.run(withPolicy(u.job(Replace), moving(u)))
	for range 2 {
		u.run(u.job(Undo))
		u.expectDone(Undo)
		maybeLoseState()
	}
}

func testUndoLeavesDeletedMail(u *user, maybeLoseState func() bool) {
	list := numbered(2)
	nearTwin := sample{"Received: by another.example\r\n" + list[1].content, list[1].day, nil}
	u.add("INBOX", nearTwin, list[0], list[0], list[1])
	u.run(u.job(Replace))
	u.remove(2)
	u.remove(1)
	for range 2 {
		maybeLoseState()
		if got := u.run(u.job(Undo)); !strings.Contains(got.text, "selected messages: 2") {
			u.Errorf("got %q", got.text)
		}
		u.expect("INBOX", list...)
		u.expect(DefaultBackup, nearTwin, list[0])
	}
}

// Copies made by Copy are the same as replacements, but INBOX's originals are not theirs.
func testUndoLeavesCopies(u *user, maybeLoseState func() bool) {
	u.add("INBOX", samples...)
	job := u.job(Copy)
	job.Dest = "Archive"
	u.run(job)
	u.run(u.job(Replace))
	maybeLoseState()
	u.run(u.jobOn("Archive", Undo))
	u.run(u.jobOn("*", Undo))
	u.expect("Archive", fixed(u, samples...)...)
	u.expectDone(Undo)
}

func testBackupWithItsOwnName(u *user, maybeLoseState func() bool) {
	u.add("INBOX", samples...)
	u.add("Sent", samples[2])
	job := u.jobOn("*", Replace)
	job.Backup = "Old"
	u.run(job)
	maybeLoseState()
	for _, mode := range []Mode{Report, Replace} {
		if got := u.run(u.jobOn("*", mode)); got.Changed != 0 {
			u.Errorf("mode %d: a pattern took the backup: %+v", mode, got)
		}
	}
	if err := u.try(u.jobOn("Old/Sent", Replace)).err; err == nil || !strings.Contains(err.Error(), "is a backup") {
		u.Errorf("got %v", err)
	}
	u.expect("Old/INBOX", changing...)
	u.run(u.jobOn("*", Undo))
	u.expect("INBOX", samples...)
	u.expect("Sent", samples[2])
}

func testUndoSelection(t *testing.T, server *IMAPServer) {
	list := numbered(6)
	u := newUser(t, server, list...)
	u.run(u.job(Replace))
	job := u.job(Undo)
	job.Since = list[3].date()
	u.run(job)
	u.expect("INBOX", slices.Concat(fixed(t, list[:3]...), list[3:])...)
}

func testUndoOfAnyWork(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples...)
	job := u.job(Replace)
	job.Work = func(*mailbox.Message) (mailbox.Result, error) {
		return mailbox.Result{Output: strings.NewReader("Subject: withheld\r\n\r\nNothing is left.\r\n")}, nil
	}
	u.run(job)
	u.run(u.job(Undo))
	u.expectDone(Undo)
}
