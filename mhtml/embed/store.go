package embed

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// Store keeps a file, and returns the absolute URL under which it is served. The
// name is a hash of the content with an extension, so one name always comes with
// the same content. When Store returns, the file must be safe from a crash.
type Store func(name string, content []byte) (url string, err error)

// FolderStore returns a store that writes into a folder, which is served under a
// URL prefix. Perm is that of new files, before the umask.
func FolderStore(folder, urlPrefix string, perm fs.FileMode) Store {
	if !strings.HasSuffix(urlPrefix, "/") && !strings.HasSuffix(urlPrefix, "=") { // The second ends a query.
		urlPrefix += "/"
	}
	opts := atomicfile.Options{Perm: perm, Sync: true}
	opts.MakeFolder = func() error { return makeFolder(folder, atomicfile.FolderPerm(perm)) }
	return func(name string, content []byte) (string, error) {
		path := filepath.Join(folder, name)
		if stored, err := os.ReadFile(path); err == nil && bytes.Equal(stored, content) {
			// Another run may have put it there just now, and not yet synced the folder.
			return urlPrefix + name, atomicfile.SyncFolder(folder)
		}
		return urlPrefix + name, atomicfile.Write(path, bytes.NewReader(content), opts, nil)
	}
}

// makeFolder is os.MkdirAll with each new folder safe from a crash.
func makeFolder(path string, perm fs.FileMode) error {
	parent := filepath.Dir(filepath.Clean(path))
	if _, err := os.Stat(parent); err != nil && parent != path {
		if err := makeFolder(parent, perm); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(path, perm); err != nil {
		return err
	}
	return atomicfile.SyncFolder(parent)
}
