package mailbox

import (
	"io"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// Folder is one output that is made from many messages, such as a site. Nothing
// appears before Commit, and no file of it replaces an input. Include and Write
// are safe for concurrent use.
type Folder struct {
	dest   *destination
	folder *atomicfile.Folder
	perm   atomic.Uint32
}

// NewFolder starts a folder at path, which may exist. End it with Commit or Discard.
func (in *Input) NewFolder(path string) (*Folder, error) {
	dest, err := in.newDestination(path, nil)
	if err != nil {
		return nil, err
	}
	const usualPerm = 0o666
	folder, err := atomicfile.CreateFolder(dest.path, atomicfile.Options{Perm: usualPerm, Guard: dest.guard.check})
	if err != nil {
		return nil, err
	}
	f := &Folder{dest: dest, folder: folder}
	f.perm.Store(usualPerm)
	return f, nil
}

// Include makes every file that is written from now on no more readable than a message.
func (f *Folder) Include(m *Message) { f.perm.And(uint32(f.dest.filePerm(m.file))) }

// Write adds a file under a slash-separated name that is not yet in use.
func (f *Folder) Write(name string, content io.WriterTo) error {
	return f.folder.Write(name, content, fs.FileMode(f.perm.Load()))
}

// IsInput reports whether a slash-separated name in the folder is an input, or lies in a folder of the input.
func (f *Folder) IsInput(name string) bool {
	return f.dest.guard.check(filepath.Join(f.dest.path, filepath.FromSlash(name))) != nil
}

// TempDir returns a place on the same volume for scratch files, which the caller removes before Commit.
func (f *Folder) TempDir() string { return f.folder.Stage() }

// Commit puts the files in their place. In a folder that exists, the first one written comes last.
func (f *Folder) Commit() error { return f.folder.Commit() }

// Discard drops the files, unless they were committed.
func (f *Folder) Discard() { f.folder.Discard() }
