package mailbox_test

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/unpack"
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

func TestMboxDateForms(t *testing.T) {
	const prose = plain + "\nFrom 2020 to 2024 it grew.\nNote: a lot\n\nFrom 10:30 on\n"
	longHeaders := strings.Repeat("X-Trace: "+strings.Repeat("x", 60)+"\n", 40) + plain
	for _, line := range []string{
		"From a@b 2024-01-01T00:00:00Z", "From a@b 2024-01-01", "From root 2024/01/01 00:00:00",
		"From a@b Mon Jan  1 00:00:00 96", "From alice Mon Jan  1 00:00", "From alice Mon Jan  1",
		"From a@b lun. 1 janv. 2024 00:00:00", "From - Mo 01. Mär 00:00:00 2024", "From a@b 2024年1月1日",
		"From root 1704067200", "From a@b\tMON JAN 01 00:00:00 2024", "From ???@??? 01.01.24",
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			want := []string{linked, prose, longHeaders, linked}
			mbox := strings.ReplaceAll(line+"\n"+strings.Join(want, "\n"+line+"\n"), "\n", eol)
			out, messages := pipe(t, mbox, toCID, mailbox.InputOptions{})
			if got := strings.ReplaceAll(strings.Join(messages, "|"), "\r", ""); got != strings.Join(want, "|") || out != fixed(mbox) {
				t.Errorf("%q with %q: read %d messages", line, eol, len(messages))
			}
		}
	}
}

func TestJoinedMboxesOfTwoDateForms(t *testing.T) {
	const quoted = plain + "\nFrom Monday 10:30\nSubject: standup\n"
	mbox := mboxOf(quoted) + "From a@b 2024-01-01T00:00:00Z\n" + plain
	if _, messages := pipe(t, mbox, unchanged, mailbox.InputOptions{}); !slices.Equal(messages, []string{quoted, plain}) {
		t.Errorf("got %q", messages)
	}
}

func TestMMDF(t *testing.T) {
	const mark = "\x01\x01\x01\x01\n"
	const trap = plain + "\n" + separator + plain
	for name, c := range map[string]struct {
		mbox string
		want []string
	}{
		"bare":            {mark + linked + mark + mark + trap + mark, []string{linked, trap}},
		"From lines":      {strings.Repeat(mark+separator+linked+"\n"+mark, 3), []string{linked, linked, linked}},
		"one mark":        {mark + linked + mark + plain + mark + plain, []string{linked, plain, plain}},
		"one message":     {mark + linked + mark + "\n", []string{linked}},
		"no closing mark": {mark + plain + mark + mark + linked, []string{plain, linked}},
	} {
		out, messages := pipe(t, c.mbox, toCID, mailbox.InputOptions{})
		if !slices.Equal(messages, c.want) || out != fixed(c.mbox) {
			t.Errorf("%s: read %q, wrote %q", name, messages, out)
		}
	}
}

func TestExpungedMail(t *testing.T) {
	status := func(flags string) string { return "X-Mozilla-Status: " + flags + "\n" + linked }
	quoting := linked + "X-Mozilla-Status: 0008\n"
	for mbox, kept := range map[string]int{
		mboxOf(status("0001"), status("0009"), status("100A"), quoting, status("0010")):   3,
		strings.ReplaceAll(mboxOf(strings.ToLower(status("0008")), linked), "\n", "\r\n"): 1,
		mboxOf(status("0009")): 0,
	} {
		path := Write(t, filepath.Join(t.TempDir(), "Inbox"), mbox)
		all := strings.Count(mbox, "From news")
		for includeDeleted, want := range map[bool]int{false: kept, true: all} {
			var out bytes.Buffer
			var counts mailbox.Counts
			opts := &mailbox.Options{IncludeDeleted: includeDeleted, Report: func(o *mailbox.Outcome) { counts.AddAll(o.Counts) }}
			_, err := mailbox.Run(t.Context(), mailbox.Open([]string{path}, nil).Messages(), unchanged, mailbox.ToWriter(&out), opts)
			Must(t, err)
			if got := strings.Count(out.String(), "href"); got != want || counts[mailbox.SkippedDeleted] != all-want {
				t.Errorf("wrote %d messages, want %d, and counted %v", got, want, counts)
			}
		}
		mirror(t, path, path+".out", nil)
		if out := string(Read(t, path+".out")); strings.Count(out, "href=http") != kept || fixed(out) != fixed(mbox) {
			t.Errorf("the copy holds %q", out)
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
	before := "Content-Length: 11\n" + linked
	after := "Content-Length: 20\n" + fixed(linked)
	for mbox, want := range map[string]string{
		mboxOf(before, plain): mboxOf(after, plain),
		mboxOf(before):        mboxOf(after),
		separator + before:    separator + after,
	} {
		path := Write(t, filepath.Join(t.TempDir(), "mbox"), mbox)
		inPlace(t, path, toCID)
		if out, _ := pipe(t, mbox, toCID, mailbox.InputOptions{}); out != want || string(Read(t, path)) != want {
			t.Errorf("got %q from a pipe and %q in place", out, Read(t, path))
		}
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
	f.Add("\x01\x01\x01\x01\n" + plain + "\x01\x01\x01\x01\n\x01\x01\x01\x01\n" + separator + plain)
	path := filepath.Join(f.TempDir(), "mail.eml")
	f.Fuzz(func(t *testing.T, mbox string) {
		if unpack.Detect([]byte(mbox)) != unpack.MIME {
			t.Skip("it would be converted")
		}
		out, messages := pipe(t, mbox, unchanged, mailbox.InputOptions{})
		if out != mbox && len(mbox) < unpack.HeadSize/2 { // A longer text can be refused from its head.
			t.Fatalf("got %q", out)
		}
		var fromFile []string
		for m, err := range mailbox.Open([]string{Write(t, path, mbox)}, nil).Messages() {
			if err == nil {
				fromFile = append(fromFile, string(m.Unquoted()))
			}
		}
		if out == mbox && !slices.Equal(fromFile, messages) {
			t.Fatalf("a file gives %q, and a pipe %q", fromFile, messages)
		}
	})
}
