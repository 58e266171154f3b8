//go:build unix

package mailbox_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

func expectRefusal(t *testing.T, failures []string) {
	t.Helper()
	if len(failures) != 1 || !strings.Contains(failures[0], mailbox.ErrOverwritesInput.Error()) {
		t.Errorf("got %q", failures)
	}
}

func TestLinksDoNotGetPastTheGuard(t *testing.T) {
	for name, link := range map[string]func(root string) error{
		"input links into the output":  func(root string) error { return os.Symlink("../out/a.eml", root+"/in/a.eml") },
		"a later input links there":    func(root string) error { return laterLink(t, root) },
		"hard link":                    func(root string) error { return os.Link(root+"/out/a.eml", root+"/in/a.eml") },
		"output folder links to input": func(root string) error { return linkedFolder(t, root) },
	} {
		t.Run(name, func(t *testing.T) {
			root := writeTree(t, map[string]string{"out/a.eml": linked, "in/other.eml": plain})
			Must(t, link(root))
			_, failures := mirror(t, root+"/in", root+"/out", nil)
			expectRefusal(t, failures)
			for _, path := range Glob(t, root+"/in/*") {
				if content, _ := os.ReadFile(path); string(content) == fixed(linked) {
					t.Errorf("%s was overwritten", path)
				}
			}
		})
	}
}

func laterLink(t *testing.T, root string) error {
	Write(t, root+"/in/a.eml", linked)
	return os.Symlink("../out/a.eml", root+"/in/z.eml")
}

func linkedFolder(t *testing.T, root string) error {
	Write(t, root+"/in/sub/b.eml", linked)
	Write(t, root+"/in/b.eml", linked)
	return os.Symlink("../in", root+"/out/sub")
}

func TestAFileOfAFolderOutputCannotReplaceAnInput(t *testing.T) {
	files := map[string]string{"m.eml": plain}
	root := writeTree(t, files)
	stdin, err := os.Open(root + "/m.eml")
	Must(t, err)
	for _, path := range []string{root + "/m.eml", "-"} {
		in := mailbox.Open([]string{path}, &mailbox.InputOptions{Stdin: stdin})
		sink, err := in.ToFiles(root, "")
		_, failures := run(t, in, asFolder("index.html", "m.eml"), sink, err)
		expectRefusal(t, failures)
		expectTree(t, root, files)
	}
	Must(t, stdin.Close())
}

func permOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	Must(t, err)
	return info.Mode().Perm()
}

func TestOutputsAreNoMoreReadableThanInputs(t *testing.T) {
	defer unix.Umask(unix.Umask(0o022))
	root := writeTree(t, map[string]string{
		"in/open.eml": plain, "in/own.eml": plain, "in/team/a.eml": plain, "in/shut/deep/a.eml": plain, "in/box": mboxOf(plain, plain),
		"vault/a.eml": plain,
	})
	for name, perm := range map[string]fs.FileMode{"": 0o700, "in/own.eml": 0o600, "in/team": 0o750, "in/shut": 0o744, "in/box": 0o600, "vault": 0o700} {
		Must(t, os.Chmod(filepath.Join(root, name), perm))
	}
	Must(t, os.Symlink("../vault/a.eml", root+"/in/link.eml"))

	for input, out := range map[string]string{"in": "out", "in/shut/deep/a.eml": "named.html", "in/shut/deep": "below"} {
		in := mailbox.Open([]string{filepath.Join(root, input)}, nil)
		sink, err := in.ToFiles(filepath.Join(root, out), ".html")
		run(t, in, unchanged, sink, err)
	}
	for name, want := range map[string]fs.FileMode{
		"out": 0o755, "out/open.html": 0o644, // The folder around both input and output takes nothing away.
		"out/own.html": 0o600, "out/link.html": 0o600, "out/team": 0o750, "out/team/a.html": 0o640,
		"out/shut": 0o700, "out/shut/deep/a.html": 0o600, "out/box": 0o700, "out/box/000001.html": 0o600,
		"named.html": 0o600, "below": 0o700, "below/a.html": 0o600,
	} {
		if got := permOf(t, filepath.Join(root, name)); got != want {
			t.Errorf("%s has mode %o, want %o", name, got, want)
		}
	}
}

func TestAnotherGroupsRightsAreNotPassedOn(t *testing.T) {
	root := writeTree(t, map[string]string{"a.eml": plain})
	Must(t, os.Chmod(root+"/a.eml", 0o640))
	if os.Chown(root+"/a.eml", -1, os.Getegid()+1) != nil {
		t.Skip("only root can give a file any group")
	}
	mirror(t, root+"/a.eml", root+"/b.eml", nil)
	if got := permOf(t, root+"/b.eml"); got != 0o600 {
		t.Errorf("got mode %o", got)
	}
}

func TestWriteFileProtectsItsSources(t *testing.T) {
	root := writeTree(t, map[string]string{"page.html": "page", "style.css": "sheet"})
	Must(t, os.Chmod(root+"/style.css", 0o600))
	Must(t, os.Symlink("style.css", root+"/link"))
	sources := []string{root + "/page.html", root + "/style.css"}

	Must(t, mailbox.WriteFile(root+"/out", strings.NewReader("packed"), sources...))
	if got := permOf(t, root+"/out"); got != 0o600 {
		t.Errorf("got mode %o", got)
	}
	if err := mailbox.WriteFile(root+"/link", strings.NewReader("packed"), sources...); !errors.Is(err, mailbox.ErrOverwritesInput) {
		t.Errorf("got %v", err)
	}
}

func TestAFolderOfManyMessages(t *testing.T) {
	defer unix.Umask(unix.Umask(0o022))
	root := writeTree(t, map[string]string{"old/a.eml": plain, "old/b.eml": plain, "old/index.html": "old"})
	Must(t, os.Chmod(root+"/old/b.eml", 0o600))
	in := mailbox.Open([]string{root + "/old/a.eml", root + "/old/b.eml"}, nil)

	for _, out := range []string{root + "/new", root + "/old"} {
		folder, err := in.NewFolder(out)
		Must(t, err)
		for m, err := range in.Messages() {
			Must(t, err)
			folder.Include(m)
			Must(t, folder.Write("pages/"+filepath.Base(m.Name), strings.NewReader("page")))
		}
		Must(t, folder.Write("index.html", strings.NewReader("list")))
		if err := folder.Write("a.eml", strings.NewReader("page")); errors.Is(err, mailbox.ErrOverwritesInput) != (out == root+"/old") {
			t.Errorf("%s: got %v", out, err)
		}
		if _, err := os.Stat(out + "/pages"); err == nil {
			t.Error("files appeared before the commit")
		}
		Must(t, folder.Commit())
		for name, want := range map[string]fs.FileMode{"/pages/a.eml": 0o644, "/pages/b.eml": 0o600, "/index.html": 0o600} {
			if got := permOf(t, out+name); got != want {
				t.Errorf("%s has mode %o, want %o", out+name, got, want)
			}
		}
	}

	folder, err := in.NewFolder(root + "/dropped")
	Must(t, err)
	Must(t, folder.Write("index.html", strings.NewReader("list")))
	folder.Discard()
	if files := readTree(t, root); len(files) != 9 || files["old/index.html"] != "list" {
		t.Errorf("got %q", files)
	}
}

func TestPermCountsEveryFolderAbove(t *testing.T) {
	root := writeTree(t, map[string]string{"shut/open/a.eml": plain})
	Must(t, os.Chmod(root+"/shut", 0o700))
	in := mailbox.Open([]string{root + "/shut/open", "-"}, &mailbox.InputOptions{Stdin: strings.NewReader(plain)})
	var got []fs.FileMode
	for m, err := range in.Messages() {
		Must(t, err)
		got = append(got, m.Perm())
	}
	got = append(got, new(mailbox.Message).Perm())
	if !slices.Equal(got, []fs.FileMode{0o600, 0o666, 0o600}) {
		t.Errorf("got %v", got)
	}
}

func TestAMissingFolderInThePathDoesNotGetPastTheGuard(t *testing.T) {
	root := writeTree(t, map[string]string{"a.eml": linked})
	for _, in := range []string{root, root + "/a.eml"} {
		out := root + "/missing/../" + strings.TrimPrefix(in, root)
		if _, err := mailbox.Open([]string{in}, nil).Mirror(out); !errors.Is(err, mailbox.ErrOverwritesInput) {
			t.Errorf("%s: got %v", out, err)
		}
	}
}

func TestPathsFromAWorkingFolderThatIsALink(t *testing.T) {
	files := map[string]string{"real/a.eml": linked, "real/sub/b.eml": plain, "a.eml": plain}
	root := writeTree(t, files)
	Must(t, os.Symlink("real/sub", root+"/link"))
	t.Chdir(root + "/link")
	mirror(t, "b.eml", "../copy.eml", nil)
	inPlace(t, "../a.eml", toCID)

	Must(t, os.Remove(root+"/link"))
	files["real/a.eml"] = fixed(linked)
	files["real/copy.eml"] = plain
	expectTree(t, root, files)
}
