package mailbox_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

func collection() (before, after map[string]string) {
	before = map[string]string{
		"a.eml": linked, "a.mht": plain, "deep/er/Inbox": mboxOf(linked, plain), "one.eml": separator + linked,
		"Maildir/cur/1.h,S=60,W=64:2,Sa": linked, "Maildir/new/2.h": "<html>", "Maildir/dovecot-keywords": "0 Work\n",
		"Maildir/.Sent/cur/3.h:2,": separator + linked + "\n" + separator + plain, "Maildir/.Sent/new/4.h,S=1": plain,
	}
	after = map[string]string{}
	for name, content := range before {
		after[strings.Replace(name, "S=60,W=64", "S=69,W=73", 1)] = fixed(content)
	}
	return before, after
}

func TestMirrorWritesTheKindThatItRead(t *testing.T) {
	before, after := collection()
	before["bad.txt"], before["deep/er/Inbox.msf"], before["Maildir/tmp/5"], before["Maildir/dovecot.index.cache"] = "text", "index", plain, "index"
	root, out := writeTree(t, before), filepath.Join(t.TempDir(), "out")
	old := time.Unix(1e9, 0)
	Must(t, os.Chtimes(filepath.Join(root, "Maildir/cur/1.h,S=60,W=64:2,Sa"), old, old))
	Must(t, os.Chmod(filepath.Join(root, "a.eml"), 0o600))
	summary, failures := mirror(t, root, out, nil)
	expectTree(t, out, after)
	expectTree(t, root, before)
	if summary != (mailbox.Summary{Messages: 10, Changed: 5, Rewritten: 5, Failed: 2}) || len(failures) != 2 {
		t.Errorf("got %+v, %q", summary, failures)
	}
	dated, _ := os.Stat(filepath.Join(out, "Maildir/cur/1.h,S=69,W=73:2,Sa"))
	private, _ := os.Stat(filepath.Join(out, "a.eml"))
	if _, err := os.Stat(filepath.Join(out, "Maildir/.Sent/tmp")); err != nil || !dated.ModTime().Equal(old) || private.Mode().Perm() != 0o600 {
		t.Errorf("got %v, time %v, mode %v", err, dated.ModTime(), private.Mode())
	}
}

func TestShardsOfAFolder(t *testing.T) {
	before, after := collection()
	root, out, total := writeTree(t, before), t.TempDir(), 0
	for i := range 3 {
		summary, _ := mirror(t, root, out, &mailbox.InputOptions{Shard: mailbox.Shard{Index: i, Count: 3}})
		total += summary.Messages
	}
	if expectTree(t, out, after); total != 9 {
		t.Errorf("the shards read %d messages", total)
	}
}

func TestOneOutputPerMessage(t *testing.T) {
	first := writeTree(t, map[string]string{"d/a.eml": plain, "d/a.mht": plain, "d/A": plain, "d/a.mht.eml": plain, "d/m": mboxOf(plain, plain), "x.eml": plain})
	second := writeTree(t, map[string]string{"d/cur/1.h:2,S": plain, "d/new/2.h": plain, "x.eml": plain})
	want := "d-2/cur/1.h.html d-2/new/2.h.html d/A.html d/a.eml.html d/a.mht.eml.html d/a.mht.html d/m/000001.html d/m/000002.html x.eml.html x.html"
	if got := outputNames(t, first+"/d", second+"/d", first+"/x.eml", second+"/x.eml"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestInputsAreNotOverwritten(t *testing.T) {
	files := map[string]string{"a": linked, "d/a": linked, "d/d/a": linked}
	root := writeTree(t, files)
	Must(t, os.Symlink(root, root+"-link"))
	for _, c := range [][2]string{{"/a", "/a"}, {"/a", "-link/a"}, {"", ""}, {"", "/d"}} {
		if _, err := mailbox.Open([]string{root + c[0]}, nil).Mirror(root + c[1]); !errors.Is(err, mailbox.ErrOverwritesInput) {
			t.Errorf("%q to %q: got %v", c[0], c[1], err)
		}
	}
	if _, failures := mirror(t, root+"/a", root, nil); len(failures) != 1 {
		t.Errorf("into its own folder: got %q", failures)
	}
	expectTree(t, root, files)
	if summary, _ := mirror(t, root, root+"/out", nil); summary.Messages != 3 {
		t.Errorf("a new folder inside the input was read: %+v", summary)
	}
}

func TestBytesInFlightAreBounded(t *testing.T) {
	var inFlight, peak atomic.Int64
	messages := func(yield func(*mailbox.Message, error) bool) {
		for range 200 {
			if !yield(&mailbox.Message{Size: 1 << 20}, nil) {
				return
			}
		}
	}
	_, err := mailbox.Run(t.Context(), messages, func(*mailbox.Message) (mailbox.Result, error) {
		peak.Store(max(peak.Load(), inFlight.Add(1)))
		time.Sleep(100 * time.Microsecond)
		return mailbox.Result{}, nil
	}, mailbox.ToWriter(io.Discard), &mailbox.Options{Jobs: 16, MaxInFlight: 3 << 20, Report: func(*mailbox.Outcome) { inFlight.Add(-1) }})
	if err != nil || peak.Load() > 3 {
		t.Errorf("%d messages at once (%v)", peak.Load(), err)
	}
}

func TestCancelLeavesNothingHalfWritten(t *testing.T) {
	root := writeTree(t, map[string]string{"mbox": mboxOf(slices.Repeat([]string{linked}, 5000)...)})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := mailbox.Open([]string{root + "/mbox"}, nil)
	sink, err := in.Mirror(root + "/out")
	Must(t, err)
	_, err = mailbox.Run(ctx, in.Messages(), toCID, sink, &mailbox.Options{Report: func(*mailbox.Outcome) { cancel() }})
	if files := readTree(t, root); !errors.Is(err, context.Canceled) || len(files) != 1 {
		t.Errorf("got %v and %d files", err, len(files))
	}
}

func TestTrashedMailIsSkippedAndKept(t *testing.T) {
	trashed := []string{"1.a.host:2,T", "2.a.host:2,RSTa", "3.a.host;2,ST"}
	others := []string{"4.T.host:2,S", "5.a.host:2,St", "6.a.host:2,S,XT", "7.a.HOST"}
	before := map[string]string{"in/tmp/unfinished": ""}
	after := map[string]string{}
	for _, name := range trashed {
		before["in/cur/"+name] = linked
		after["cur/"+name] = linked
	}
	for _, name := range others {
		before["in/cur/"+name] = linked
		after["cur/"+name] = fixed(linked)
	}
	root := writeTree(t, before)
	mirror(t, filepath.Join(root, "in"), filepath.Join(root, "out"), nil)
	expectTree(t, filepath.Join(root, "out"), after)
}
