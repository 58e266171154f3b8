package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/relink/relink/internal/testenv"
)

func TestUnnamedDraft(t *testing.T) {
	for name, publish := range map[string]func(*unnamedDraft, string) error{
		"linked": (*unnamedDraft).publish,
		"copied": (*unnamedDraft).copyTo,
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			d, ok := openUnnamed(folder, 0o600)
			if !ok {
				t.Skip("the file system has no O_TMPFILE")
			}
			defer d.discard()
			_, err := d.Write([]byte("content"))
			testenv.Must(t, err)
			if entries, _ := os.ReadDir(folder); len(entries) > 0 {
				t.Errorf("a kill would leave %v", entries)
			}

			path := filepath.Join(folder, "file")
			testenv.Must(t, publish(d.(*unnamedDraft), path))
			holdsOnly(t, path, "content")
			info, err := os.Stat(path)
			testenv.Must(t, err)
			if info.Mode().Perm() != 0o600 {
				t.Errorf("the mode is %v", info.Mode())
			}
		})
	}
}
