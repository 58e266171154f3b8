package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/relink/relink/internal/testenv"
)

// holdsOnly fails unless a file has some content, and is alone in its folder.
func holdsOnly(t *testing.T, path, content string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	testenv.Must(t, err)
	if got := string(testenv.Read(t, path)); got != content || len(entries) != 1 {
		t.Errorf("the file holds %.20q, want %.20q; its folder holds %v", got, content, entries)
	}
}

func TestFileAppearsWholeOrNotAtAll(t *testing.T) {
	long := strings.Repeat("new", 100_000)
	refusal := errors.New("refused")
	for name, opts := range map[string]Options{"plain": {Perm: 0o600}, "dated": {Perm: 0o600, ModTime: time.Unix(1e9, 0)}} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "missing", "file")
			testenv.Must(t, Write(path, strings.NewReader("old"), opts, nil))
			holdsOnly(t, path, "old")

			if err := Write(path, strings.NewReader(long), opts, func() error { return refusal }); !errors.Is(err, refusal) {
				t.Errorf("got %v", err)
			}
			holdsOnly(t, path, "old")

			testenv.Must(t, Write(path, strings.NewReader(long), opts, nil))
			holdsOnly(t, path, long)

			testenv.Must(t, os.Remove(path))
			testenv.Must(t, Write(path, strings.NewReader(""), opts, nil))
			holdsOnly(t, path, "")
		})
	}
}

func TestFolderInTheWayIsAnErrorThatNamesIt(t *testing.T) {
	parent := t.TempDir()
	path := filepath.Join(parent, "folder")
	testenv.Must(t, os.Mkdir(path, 0o700))
	err := Write(path, strings.NewReader("new"), Options{Perm: 0o600}, nil)
	entries, _ := os.ReadDir(parent)
	if err == nil || strings.Count(err.Error(), path) != 1 || strings.Contains(err.Error(), tempPrefix) || len(entries) != 1 {
		t.Errorf("got %v, and left %v", err, entries)
	}
}
