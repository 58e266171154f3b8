//go:build unix

package mailbox_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

func TestInPlace(t *testing.T) {
	before, after := collection()
	before["same.mbox"], after["same.mbox"] = mboxOf(plain, plain), mboxOf(plain, plain)
	before["late.mbox"], after["late.mbox"] = mboxOf(plain, plain, linked, plain), mboxOf(plain, plain, fixed(linked), plain)
	root := writeTree(t, before)
	Must(t, os.Chmod(root+"/a.eml", 0o640))
	old := time.Unix(1e9, 0)
	for name := range before {
		Must(t, os.Chtimes(filepath.Join(root, name), old, old))
	}
	inPlace(t, root, toCID)
	expectTree(t, root, after)
	for _, name := range []string{"a.mht", "same.mbox", "Maildir/cur/1.h,S=69,W=73:2,Sa"} {
		if info, _ := os.Stat(filepath.Join(root, name)); !info.ModTime().Equal(old) {
			t.Errorf("%s has a new time", name)
		}
	}
	if info, _ := os.Stat(root + "/a.eml"); info.Mode().Perm() != 0o640 {
		t.Errorf("got mode %v", info.Mode())
	}
}

func TestInPlaceFollowsALink(t *testing.T) {
	root := writeTree(t, map[string]string{"real": linked})
	Must(t, os.Symlink("real", root+"/link"))
	inPlace(t, root+"/link", toCID)
	expectTree(t, root, map[string]string{"real": fixed(linked), "link": fixed(linked)})
}

// helper runs a part of this test binary as another process, and waits for its first line.
func helper(t *testing.T, role, path string) (*exec.Cmd, string) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestHelperProcess$")
	cmd.Env = append(os.Environ(), "HELPER_ROLE="+role, "HELPER_PATH="+path)
	out, err := cmd.StdoutPipe()
	Must(t, err)
	Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := bufio.NewReader(out).ReadString('\n')
	return cmd, line
}

func TestHelperProcess(t *testing.T) {
	path := os.Getenv("HELPER_PATH")
	hang := func() {
		fmt.Println("ready")
		time.Sleep(time.Minute)
	}
	switch role := os.Getenv("HELPER_ROLE"); role {
	case "":
		t.Skip("other tests run it")
	case "flock", "fcntl":
		f, err := os.OpenFile(path, os.O_RDWR, 0)
		if Must(t, err); role == "flock" {
			Must(t, unix.Flock(int(f.Fd()), unix.LOCK_SH))
		} else {
			Must(t, unix.FcntlFlock(f.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_RDLCK}))
		}
		hang()
		Must(t, f.Close())
	case "stall":
		inPlace(t, path, func(m *mailbox.Message) (mailbox.Result, error) {
			if m.Number == 4000 {
				hang()
			}
			return toCID(m)
		})
	case "full": // Past this limit a write fails, as it does on a full disk.
		signal.Ignore(unix.SIGXFSZ)
		Must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 100_000, Max: 100_000}))
		fmt.Println(inPlace(t, path, toCID))
	}
}

func TestLockedMboxIsRefused(t *testing.T) {
	for _, lock := range []string{"dot", "flock", "fcntl"} {
		files := map[string]string{"mbox": mboxOf(plain, linked)}
		if lock == "dot" {
			files["mbox.lock"] = "123\n"
		}
		root := writeTree(t, files)
		if lock != "dot" {
			helper(t, lock, root+"/mbox")
		}
		if summary, failures := inPlace(t, root+"/mbox", toCID); len(failures) != 1 || !strings.Contains(failures[0], "locked") || summary.Changed != 0 {
			t.Errorf("%s: got %+v, %q", lock, summary, failures)
		}
		expectTree(t, root, files)
	}
}

func TestFileThatChangesMeanwhileIsRefused(t *testing.T) {
	for _, content := range []string{linked, mboxOf(linked, linked)} {
		root := writeTree(t, map[string]string{"file": content})
		summary, failures := inPlace(t, root, func(m *mailbox.Message) (mailbox.Result, error) {
			if m.Number != 1 {
				Write(t, root+"/file", content+separator+plain)
			}
			return toCID(m)
		})
		if expectTree(t, root, map[string]string{"file": content + separator + plain}); len(failures) != 1 || summary.Changed != 0 {
			t.Errorf("got %+v, %q", summary, failures)
		}
	}
}

var bigMbox = mboxOf(slices.Repeat([]string{linked}, 5000)...)

func TestKillLosesNothing(t *testing.T) {
	root := writeTree(t, map[string]string{"mbox": bigMbox})
	cmd, _ := helper(t, "stall", root)
	Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	if files := readTree(t, root); files["mbox"] != bigMbox || len(files) != 3 {
		t.Fatalf("the mbox changed, or the kill did not come in mid-write: %d files", len(files))
	}
	if _, failures := inPlace(t, root, toCID); len(failures) > 0 {
		t.Errorf("the next run got %q", failures)
	}
	expectTree(t, root, map[string]string{"mbox": fixed(bigMbox)})
}

func TestFullDiskLosesNothing(t *testing.T) {
	large := linked + strings.Repeat("text\n", 50_000)
	files := map[string]string{"mbox": bigMbox, "loose": large, "M/cur/1:2,": large, "M/new/2": plain}
	root := writeTree(t, files)
	if _, report := helper(t, "full", root); strings.Count(report, "file too large") != 3 {
		t.Errorf("got %s", report)
	}
	expectTree(t, root, files)
}
