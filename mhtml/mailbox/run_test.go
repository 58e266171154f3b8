package mailbox_test

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

// recorder is a caller's sink.
type recorder struct{ messages []string }

func (*recorder) Ordered(*mailbox.Message) bool { return true }

func (*recorder) Close() error { return nil }

func (r *recorder) Put(o *mailbox.Outcome) error {
	r.messages = append(r.messages, string(o.Data))
	return nil
}

func TestCallersSeeOnlyWholeMessages(t *testing.T) {
	large := plain + strings.Repeat("text\n", 100_000)
	root := writeTree(t, map[string]string{
		"a/cur/1:2,": plain, "a/tmp/2": plain, "a/dovecot-keywords": "0 Work\n", "b": mboxOf(linked, large), "c.eml": large, "d": "",
	})
	in := mailbox.Open([]string{root, root + "/missing"}, nil)
	want := []string{plain, linked, large, large}

	var yielded []string
	failures := 0
	for m, err := range in.Messages() {
		if err != nil {
			failures++
			continue
		}
		yielded = append(yielded, string(m.Data))
	}
	if !slices.Equal(yielded, want) || failures != 1 {
		t.Errorf("Messages yielded %.40q and %d errors", yielded, failures)
	}

	sink := &recorder{}
	summary, _ := run(t, in, unchanged, sink, nil)
	if !slices.Equal(sink.messages, want) || summary.Failed != 1 {
		t.Errorf("the sink got %.40q, and the summary is %+v", sink.messages, summary)
	}
}

func ownMessages(names ...string) iter.Seq2[*mailbox.Message, error] {
	return func(yield func(*mailbox.Message, error) bool) {
		for _, name := range names {
			if !yield(&mailbox.Message{Name: name, Data: []byte(linked)}, nil) {
				return
			}
		}
	}
}

func TestOwnMessagesWorkWithEverySink(t *testing.T) {
	runInto := func(sink mailbox.Sink, err error) mailbox.Summary {
		t.Helper()
		Must(t, err)
		summary, err := mailbox.Run(t.Context(), ownMessages("a.eml", "a", "../b", ""), toCID, sink, nil)
		Must(t, err)
		return summary
	}
	want := fixed(linked)

	var written bytes.Buffer
	runInto(mailbox.MirrorTo(&written), nil)
	runInto(mailbox.ToWriter(&written), nil)
	if written.String() != strings.Repeat(want, 8) {
		t.Errorf("got %q", &written)
	}

	in := mailbox.Open(nil, nil)
	out := t.TempDir()
	runInto(in.Mirror(out))
	runInto(in.ToFiles(out, ".txt"))
	expectTree(t, out, map[string]string{
		"a.eml": want, "a-2.eml": want, "%2E.%2Fb.eml": want, "message.eml": want,
		"a.txt": want, "a-2.txt": want, "%2E.%2Fb.txt": want, "message.txt": want,
	})

	if summary := runInto(in.InPlace()); summary.Failed != 4 {
		t.Errorf("in place: got %+v", summary)
	}
}

// wrapped hides all of a sink but its public methods.
type wrapped struct{ mailbox.Sink }

func TestInPlaceKeepsWhatACallerLeavesOut(t *testing.T) {
	root := writeTree(t, map[string]string{"mbox": mboxOf(linked, linked, linked, linked, linked)})
	in := mailbox.Open([]string{root}, nil)
	evenOnes := func(yield func(*mailbox.Message, error) bool) {
		for m, err := range in.Messages() {
			if m.Number%2 == 0 && !yield(m, err) {
				return
			}
		}
	}
	sink, err := in.InPlace()
	Must(t, err)
	_, err = mailbox.Run(t.Context(), evenOnes, toCID, wrapped{sink}, nil)
	Must(t, err)
	expectTree(t, root, map[string]string{"mbox": mboxOf(linked, fixed(linked), linked, fixed(linked), linked)})
}

func TestAnEditWithNoLinkCountsAsAChange(t *testing.T) {
	tag := mailbox.RewriteWith(nil, func(_ *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
		editor := msg.Edit()
		editor.SetHeader(msg.Top(), "X-Tag", "done")
		out, err := editor.Apply(t.Context())
		if err != nil {
			return mailbox.Result{}, err
		}
		return mailbox.ResultOf(out), nil
	})
	root := writeTree(t, map[string]string{"1.emlx": emlx(plain)})
	if summary, _ := inPlace(t, root, tag); summary != (mailbox.Summary{Messages: 1, Changed: 1}) {
		t.Errorf("got %+v", summary)
	}
	expectTree(t, root, map[string]string{"1.emlx": emlx("X-Tag: done\n" + plain)})
}

func TestFilesBesideAnOutput(t *testing.T) {
	root := writeTree(t, map[string]string{"a.b.eml": linked, "m": mboxOf(plain, linked)})
	out := t.TempDir()
	for input, output := range map[string]string{root: out, root + "/a.b.eml": out + "/one.text"} {
		in := mailbox.Open([]string{input}, nil)
		sink, err := in.ToFiles(output, ".md")
		run(t, in, func(m *mailbox.Message) (mailbox.Result, error) {
			pictures := filesNamed()
			if string(m.Data) == linked {
				pictures = filesNamed("x.png")
			}
			return mailbox.Result{Output: strings.NewReader(in.BesideFolder(m)), Beside: pictures}, nil
		}, sink, err)
	}
	expectTree(t, out, map[string]string{
		"a.b.md": "a.b_files", "a.b_files/x.png": "new", "one.text": "one_files", "one_files/x.png": "new",
		"m/000001.md": "000001_files", "m/000002.md": "000002_files", "m/000002_files/x.png": "new",
	})
	if folders := Glob(t, out+"/m/*_files"); len(folders) != 1 {
		t.Errorf("got %q", folders)
	}
}

func TestFolderOutputs(t *testing.T) {
	root := writeTree(t, map[string]string{"a.eml": plain, "m": mboxOf(plain, plain)})
	out := writeTree(t, map[string]string{"a/index.html": "old", "a/other": "old"})
	in := mailbox.Open([]string{root}, nil)
	sink, err := in.ToFiles(out, "")
	run(t, in, asFolder("index.html", "img/x.png"), sink, err)
	want := map[string]string{"a/other": "old"}
	for _, folder := range []string{"a", "m/000001", "m/000002"} {
		want[folder+"/index.html"] = "new"
		want[folder+"/img/x.png"] = "new"
	}
	expectTree(t, out, want)

	sink, err = in.ToFiles(out, "")
	if summary, _ := run(t, in, asFolder("more.html", "../escape"), sink, err); summary.Failed != 3 {
		t.Errorf("a name outside the folder: got %+v", summary)
	}
	expectTree(t, out, want)

	if summary, _ := run(t, in, asFolder("index.html"), mailbox.ToWriter(&bytes.Buffer{}), nil); summary.Failed != 3 {
		t.Errorf("a folder onto a writer: got %+v", summary)
	}
}
