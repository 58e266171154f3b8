package mailbox_test

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

const (
	separator = "From news@example.org Fri Jan  1 09:00:00 2027\n"
	linked    = "Content-Type: text/html\nContent-Base: http://h/\n\n<a href=x>\n"
	plain     = "Subject: plain\n\ntext\n"
)

var toCID = mailbox.Rewrite(mhtml.ToCID, nil)

func fixed(text string) string { return strings.ReplaceAll(text, "href=x", "href=http://h/x") }

func mboxOf(messages ...string) string {
	return separator + strings.Join(messages, "\n"+separator) + "\n"
}

// run returns the summary, and each failure as "name: error".
func run(t Fataler, in *mailbox.Input, work mailbox.Func, sink mailbox.Sink, sinkErr error) (mailbox.Summary, []string) {
	t.Helper()
	Must(t, sinkErr)
	var failures []string
	summary, err := mailbox.Run(context.Background(), in.Messages(), work, sink, &mailbox.Options{Jobs: 3, Report: func(m *mailbox.Outcome) {
		if m.Err != nil {
			failures = append(failures, filepath.Base(m.Name)+": "+m.Err.Error())
		}
	}})
	Must(t, err)
	return summary, failures
}

func mirror(t Fataler, from, to string, opts *mailbox.InputOptions) (mailbox.Summary, []string) {
	t.Helper()
	in := mailbox.Open([]string{from}, opts)
	sink, err := in.Mirror(to)
	return run(t, in, toCID, sink, err)
}

func inPlace(t Fataler, path string, work mailbox.Func) (mailbox.Summary, []string) {
	t.Helper()
	in := mailbox.Open([]string{path}, nil)
	sink, err := in.InPlace()
	return run(t, in, work, sink, err)
}

func writeTree(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		Write(t, filepath.Join(root, name), content)
	}
	return root
}

func readTree(t testing.TB, root string) map[string]string {
	files := map[string]string{}
	Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[filepath.ToSlash(path[len(root)+1:])] = string(Read(t, path))
		}
		return err
	}))
	return files
}

func expectTree(t testing.TB, root string, want map[string]string) {
	t.Helper()
	if got := readTree(t, root); !maps.Equal(got, want) {
		t.Errorf("got %q\nwant %q", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
		for name := range got {
			if got[name] != want[name] {
				t.Errorf("%s holds %.300q", name, got[name])
			}
		}
	}
}

// outputNames renders an input to one file for each message, and returns their names.
func outputNames(t *testing.T, paths ...string) string {
	t.Helper()
	out := t.TempDir()
	in := mailbox.Open(paths, nil)
	sink, err := in.ToFiles(out, ".html")
	if _, failures := run(t, in, parsed, sink, err); len(failures) > 0 {
		t.Errorf("got %q", failures)
	}
	return strings.Join(slices.Sorted(maps.Keys(readTree(t, out))), " ")
}

func unchanged(*mailbox.Message) (mailbox.Result, error) { return mailbox.Result{}, nil }

// parsed fails for what is no message, and otherwise changes nothing.
func parsed(m *mailbox.Message) (mailbox.Result, error) {
	_, err := m.Parse(nil)
	return mailbox.Result{}, err
}

func filesNamed(names ...string) iter.Seq2[string, io.WriterTo] {
	return func(yield func(string, io.WriterTo) bool) {
		for _, name := range names {
			if !yield(name, strings.NewReader("new")) {
				return
			}
		}
	}
}

// asFolder returns the function that makes a folder of the named files from each message.
func asFolder(names ...string) mailbox.Func {
	return func(*mailbox.Message) (mailbox.Result, error) {
		return mailbox.Result{Files: filesNamed(names...)}, nil
	}
}
