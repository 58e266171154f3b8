package mailbox_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

// pipe rewrites an mbox as a stream, and returns it with the messages that a reader would see.
func pipe(t Fataler, mbox string, work mailbox.Func, opts mailbox.InputOptions) (out string, messages []string) {
	var written bytes.Buffer
	opts.Stdin = iotest.HalfReader(strings.NewReader(mbox))
	_, err := mailbox.Run(context.Background(), mailbox.Open([]string{"-"}, &opts).Messages(), work, mailbox.MirrorTo(&written),
		&mailbox.Options{Jobs: 3, Report: func(m *mailbox.Outcome) { messages = append(messages, string(m.Unquoted())) }})
	Must(t, err)
	return written.String(), messages
}

func unchanged(*mailbox.Message) (mailbox.Result, error) { return mailbox.Result{}, nil }

func TestMboxDialects(t *testing.T) {
	const trap = "\n" + separator + "Subject: quoted in a body\n"
	counted := fmt.Sprintf("Content-Length: %d\n\n%s", len(trap), trap)
	forwarded := "Content-Type: message/rfc822\n\n" + separator + plain
	for name, c := range map[string]struct {
		mbox string
		want []string
	}{
		"mboxrd":            {mboxOf(plain+">From a\n>>From b\n", plain), []string{plain + "From a\n>From b\n", plain}},
		"unquoted From":     {mboxOf(plain+"\nFrom here on\nNote: x\n\nFrom 9:00 to 2027\n", plain), []string{plain + "\nFrom here on\nNote: x\n\nFrom 9:00 to 2027\n", plain}},
		"Content-Length":    {mboxOf(counted, counted), []string{counted, counted}},
		"wrong length":      {mboxOf("Content-Length: 9\n"+plain, "Content-Length: 99999\n"+plain), []string{"Content-Length: 9\n" + plain, "Content-Length: 99999\n" + plain}},
		"Thunderbird":       {"From - Fri Jan 01 09:00:00 2027\n" + plain + "\nFrom \n" + plain, []string{plain, plain}},
		"Netscape":          {strings.Repeat("From - \n"+plain, 2), []string{plain, plain}},
		"Takeout":           {strings.Repeat("From 1@xxx Fri Jan 01 09:00:00 +0000 2027\n"+plain+"\n", 2), []string{plain, plain}},
		"no blank line":     {separator + plain + separator + plain, []string{plain, plain}},
		"blank lines first": {"\ufeff\n\n" + mboxOf(plain, plain), []string{plain, plain}},
		"forwarded":         {mboxOf(forwarded, plain), []string{forwarded, plain}},
		"bad and empty":     {mboxOf("<html>\n", "", plain), []string{"<html>\n", "", plain}},
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			if name == "Content-Length" && eol != "\n" {
				continue
			}
			mbox := strings.ReplaceAll(c.mbox, "\n", eol)
			out, messages := pipe(t, mbox, toCID, mailbox.InputOptions{})
			if got := strings.ReplaceAll(strings.Join(messages, "|"), "\r", ""); out != mbox || got != strings.Join(c.want, "|") {
				t.Errorf("%s with %q: read %q, wrote %q", name, eol, messages, out)
			}
		}
	}
}

func TestMboxAcrossWindows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mbox")
	rapid.Check(t, func(rt *rapid.T) {
		var messages []string
		for range rapid.IntRange(2, 4).Draw(rt, "messages") {
			size := rapid.SampledFrom([]int{0, 64 << 10, 254 << 10, 256 << 10, 700 << 10}).Draw(rt, "size") + rapid.IntRange(0, 2200).Draw(rt, "less")*-1
			messages = append(messages, linked+strings.Repeat("x", max(size, 0))+"\n")
		}
		mbox := mboxOf(messages...)
		summary, _ := mirror(rt, Write(t, path, mbox), path+".out", nil)
		if out, _ := pipe(rt, mbox, toCID, mailbox.InputOptions{}); out != fixed(mbox) || string(Read(t, path+".out")) != out || summary.Changed != len(messages) {
			rt.Fatalf("the output differs, or %d of %d messages changed", summary.Changed, len(messages))
		}
	})
}

func TestContentLengthFollows(t *testing.T) {
	out, _ := pipe(t, mboxOf("Content-Length: 11\n"+linked, plain), toCID, mailbox.InputOptions{})
	if want := mboxOf("Content-Length: 20\n"+fixed(linked), plain); out != want {
		t.Errorf("got %q", out)
	}
}

func TestNewContentCannotSplitAMessage(t *testing.T) {
	out, _ := pipe(t, mboxOf(plain, plain), func(*mailbox.Message) (mailbox.Result, error) {
		return mailbox.Result{Output: strings.NewReader(plain + "\n" + separator + plain)}, nil
	}, mailbox.InputOptions{})
	if _, messages := pipe(t, out, unchanged, mailbox.InputOptions{}); len(messages) != 2 {
		t.Errorf("got %q", out)
	}
}

func TestBadMessagesPassThrough(t *testing.T) {
	large := linked + strings.Repeat("x\n", 500)
	mbox := mboxOf("<html>\n", large, linked)
	path := Write(t, filepath.Join(t.TempDir(), "mbox"), mbox)
	summary, failures := mirror(t, path, path+".out", &mailbox.InputOptions{MaxSize: 500})
	if want := mboxOf("<html>\n", large, fixed(linked)); string(Read(t, path+".out")) != want || summary != (mailbox.Summary{Messages: 3, Changed: 1, Rewritten: 1, Failed: 2}) {
		t.Errorf("got %+v", summary)
	}
	if len(failures) != 2 || !strings.HasPrefix(failures[0], "mbox#1: not a MIME") || !strings.Contains(failures[1], "mbox#2: the message is larger") {
		t.Errorf("got %q", failures)
	}
}

func TestShardsOfAnMbox(t *testing.T) {
	var all, seen []string
	for i := range 100 {
		all = append(all, fmt.Sprintf("Subject: %03d\n", i))
	}
	for i := range 3 {
		out, _ := pipe(t, mboxOf(all...), toCID, mailbox.InputOptions{Shard: mailbox.Shard{Index: i, Count: 3}})
		_, messages := pipe(t, out, unchanged, mailbox.InputOptions{})
		if seen = append(seen, messages...); len(messages) < 20 || !slices.IsSorted(messages) {
			t.Errorf("shard %d has %q", i, messages)
		}
	}
	if slices.Sort(seen); !slices.Equal(seen, all) {
		t.Errorf("the shards hold %q", seen)
	}
}

func TestCorpus(t *testing.T) {
	for _, path := range Corpus(t, "mbox") {
		mbox := string(Read(t, path))
		same, messages := pipe(t, mbox, unchanged, mailbox.InputOptions{})
		out, _ := pipe(t, mbox, toCID, mailbox.InputOptions{})
		if _, after := pipe(t, out, unchanged, mailbox.InputOptions{}); same != mbox || len(after) != len(messages) ||
			len(messages) != strings.Count("\n"+mbox, "\nFrom ") { // In these files each such line is a separator.
			t.Errorf("%s: it changed by itself, or %d messages became %d", path, len(messages), len(after))
		}
	}
}

func FuzzMbox(f *testing.F) {
	f.Add(mboxOf("Content-Length: 5\n"+plain, linked, "\r\n>From "))
	f.Fuzz(func(t *testing.T, mbox string) {
		if out, _ := pipe(t, mbox, unchanged, mailbox.InputOptions{}); out != mbox {
			t.Fatalf("got %q", out)
		}
	})
}

func BenchmarkRewrite(b *testing.B) {
	for _, size := range []int{2_000, 100_000} {
		messages, files := make([]string, 20_000_000/size), map[string]string{"new/.keep": plain}
		for i := range messages {
			messages[i] = Newsletter(size, i)
			files[fmt.Sprintf("cur/%d:2,", i)] = messages[i]
		}
		mbox := mboxOf(messages...)
		for kind, path := range map[string]string{"mbox": Write(b, filepath.Join(b.TempDir(), "mbox"), mbox), "maildir": writeTree(b, files)} {
			b.Run(fmt.Sprint(kind, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(mbox)))
				for b.Loop() {
					_, err := mailbox.Run(b.Context(), mailbox.Open([]string{path}, nil).Messages(), toCID, mailbox.ToWriter(io.Discard), nil)
					Must(b, err)
				}
			})
		}
	}
}
