package imapbatch

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

func TestJobs(t *testing.T) {
	t.Parallel()
	scenarios{
		"report":            testReport,
		"rerun":             testRerunTakesOnlyNewMail,
		"options":           testChangedOptions,
		"unfixed copy":      testCopyWithOtherLinksIsNoCopy,
		"near twins":        testNearTwins,
		"copy replace copy": testCopyReplaceCopy,
		"uidvalidity":       testChangedUIDValidity,
		"selection":         testSelection,
		"pattern":           testPattern,
		"shards":            testShards,
		"order":             testManyMessagesKeepTheirOrder,
		"unparsed":          testUnparsedMessage,
		"lock":              testSecondRunIsKeptOut,
		"interrupt":         testInterrupt,
	}.runOnDovecotAndCyrus(t)
}

func testReport(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples...)
	if got := u.run(u.job(Report)); got.Messages != 4 || got.Changed != 3 {
		t.Errorf("got %+v", got)
	}
	u.expect("INBOX", samples...)
	boxes, err := u.client.List("", "*", nil).Collect()
	Must(t, err)
	if _, err := os.Stat(u.state); err == nil || len(boxes) != 1 {
		t.Errorf("a report left %d mailboxes, or a state file", len(boxes))
	}
}

func testRerunTakesOnlyNewMail(t *testing.T, server *IMAPServer) {
	for _, mode := range []Mode{Copy, Replace} {
		u := newUser(t, server, samples[:3]...)
		u.run(u.job(mode))
		u.add("INBOX", samples[3])
		got := u.run(u.job(mode))
		if got.Messages != 1 || got.Changed != 1 || got.counts["done before"] != 3 {
			t.Errorf("mode %d: the second run did %+v", mode, got)
		}
		u.expectDone(mode)
		u.loseState()
		got = u.run(u.job(mode))
		if got.Changed != 0 || mode == Copy && (got.counts[AlreadyThere] != 4 || got.counts[Copied] != 0) {
			t.Errorf("mode %d: with no state, a run did %+v", mode, got)
		}
		u.expectDone(mode)
	}
}

func testChangedOptions(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples...)
	u.run(u.job(Copy))
	if got := u.run(withPolicy(u.job(Copy), moving(t))); !strings.Contains(got.text, "options have changed") {
		t.Errorf("got %+v", got)
	}
	u.expectDone(Copy)

	u.run(u.job(Replace))
	u.run(withPolicy(u.job(Replace), moving(t)))
	u.expect("INBOX", rewrittenBy(t, moving(t), fixed(t, samples...)...)...)
}

func testCopyWithOtherLinksIsNoCopy(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples...)
	u.add("Out", samples...)
	if got := u.run(u.job(Copy)); got.counts[Copied] != 3 || got.counts[AlreadyThere] != 1 {
		t.Errorf("got %+v", got)
	}
	u.expect("Out", slices.Concat(samples, fixed(t, changing...))...)
}

// These share their date and Message-ID, and differ in one header or one word.
func testNearTwins(t *testing.T, server *IMAPServer) {
	base := numbered(1)[0]
	received := sample{"Received: by another.example\r\n" + base.content, base.day, nil}
	reworded := sample{base.content + "More.\r\n", base.day, nil}
	u := newUser(t, server, received, reworded, base)
	u.add("Out", fixed(t, base)...)
	u.run(u.job(Copy))
	u.expect("Out", fixed(t, received, reworded, base)...)

	u = newUser(t, server, received)
	u.add("INBOX", fixed(t, base)...)
	u.add(DefaultBackup, base)
	u.run(u.job(Replace))
	u.expect("INBOX", fixed(t, received, base)...)
}

func testCopyReplaceCopy(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples...)
	u.run(u.job(Copy))
	for _, job := range []Job{u.job(Replace), withPolicy(u.job(Replace), moving(t)), u.job(Undo)} {
		u.run(job)
		if got := u.run(u.job(Copy)); got.counts[AlreadyThere] != 3 || got.counts[Copied] != 0 {
			t.Errorf("after mode %d: got %+v", job.Mode, got)
		}
		u.expect("Out", fixed(t, samples...)...)
	}
}

func testChangedUIDValidity(t *testing.T, server *IMAPServer) {
	u := newUser(t, server)
	job := u.jobOn("Box", Copy)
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

func testSelection(t *testing.T, server *IMAPServer) {
	list := []sample{{linked("a"), 1, nil}, {linked("b"), 2, nil}, {linked("c"), 2, nil}, {linked("b"), 3, nil}}
	u := newUser(t, server, list...)
	job := u.job(Copy)
	job.Since = list[1].date()
	job.Before = list[3].date()
	job.From = "b@example"
	u.run(job)
	u.expect("Out", fixed(t, list[1])...)
	u.run(u.job(Copy))
	u.expect("Out", fixed(t, list...)...)
}

func testPattern(t *testing.T, server *IMAPServer) {
	const odd = "Entwürfe/日本 R&D 😀"
	u := newUser(t, server, samples[0])
	u.add(odd, samples[2])
	for range 2 {
		u.run(u.jobOn("*", Copy))
	}
	u.expect("Out/INBOX", fixed(t, samples[0])...)
	u.expect("Out/"+odd, fixed(t, samples[2])...)
	u.expect("Out/Out/INBOX")
	if u.try(u.jobOn("Out", Copy)).err == nil {
		t.Error("a mailbox was copied into itself")
	}
}

func testShards(t *testing.T, server *IMAPServer) {
	var list []sample
	for i := range 24 {
		list = append(list, sample{linked(string(rune('a' + i%8))), 1, nil})
	}
	u := newUser(t, server, list...)
	for i := range 3 {
		u.loseState()
		job := u.job(Copy)
		job.Shard = mailbox.Shard{Index: i, Count: 3}
		if got := u.run(job); got.Messages == len(list) {
			t.Errorf("shard %d took everything", i)
		}
	}
	u.expect("Out", fixed(t, list...)...)
}

func testManyMessagesKeepTheirOrder(t *testing.T, server *IMAPServer) {
	list := numbered(2 * spareWorthMessages)
	u := newUser(t, server, list...)
	other := newUser(t, server)
	job := u.job(Copy)
	job.DestAccount = &other.account
	job.Dest = ""
	u.run(job)
	other.expectInOrder("INBOX", fixed(t, list...)...)
	u.run(u.job(Replace))
	u.expectInOrder("INBOX", fixed(t, list...)...)
}

func testUnparsedMessage(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples[2].with(imap.FlagSeen))
	for _, mode := range []Mode{Copy, Replace} {
		job := u.job(mode)
		job.Work = mailbox.Rewrite(mhtml.ToCID, &mhtml.Options{MaxParts: 1})
		if got := u.run(job); !strings.HasPrefix(got.text, "INBOX#1: kept as it is: the message has more than") {
			t.Errorf("got %q", got.text)
		}
	}
	u.expect("Out", samples[2].with(imap.FlagSeen))
	u.expect("INBOX", samples[2].with(imap.FlagSeen))
}

func testSecondRunIsKeptOut(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples[0])
	var second error
	job := u.job(Copy)
	job.Found = func(int64) { second = u.try(u.job(Copy)).err }
	u.run(job)
	if !errors.Is(second, ErrStateInUse) {
		t.Errorf("the second run got %v", second)
	}
}

func testInterrupt(t *testing.T, server *IMAPServer) {
	list := slices.Repeat(samples[:1], 90)
	u := newUser(t, server, list...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := u.job(Replace)
	job.Done = func(*mailbox.Outcome) { cancel() }
	summary, err := Run(ctx, job)
	if !errors.Is(err, context.Canceled) || summary.Changed == 0 || summary.Changed == len(list) {
		t.Fatalf("got %+v, %v", summary, err)
	}
	u.expect("INBOX", slices.Concat(fixed(t, list[:summary.Changed]...), list[summary.Changed:])...)
	u.expect(DefaultBackup, list[:summary.Changed]...)
}

func TestParseURL(t *testing.T) {
	for url, want := range map[string]string{
		"imaps://me@example.org@Host/A%20b/c": "me@example.org@host:993 A b/c",
		"imap://me@[::1]:1143":                "me@[::1]:1143 ",
		"imap://me@h/A/%":                     "me@h:143 A/%",
		"imaps://me:hunter2@h/":               "error",
		"imaps://me:hunter%2@h/":              "error",
		"https://me@h/":                       "error",
		"imaps://h/":                          "error",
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
