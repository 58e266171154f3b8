package atomicfile

import (
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// FolderPerm returns the permissions for a folder of files with perm: whoever can read them can enter it.
func FolderPerm(perm fs.FileMode) fs.FileMode { return perm | (perm&0o444)>>2 }

// WriteFolder writes files, by their slash-separated names, as one [Folder] at path.
func WriteFolder(path string, files iter.Seq2[string, io.WriterTo], opts Options) error {
	folder, err := CreateFolder(path, opts)
	if err != nil {
		return err
	}
	defer folder.Discard()
	if err := folder.WriteAll(files); err != nil {
		return err
	}
	return folder.Commit()
}

// Folder is a folder being written under a temporary name. A new folder appears
// whole or not at all. In one that exists, files of the same names are replaced
// once all are ready, and the first one last.
type Folder struct {
	path   string
	stage  string // where the files are until then
	exists bool
	opts   Options

	mutex sync.Mutex
	names []string
}

// CreateFolder starts a folder. Of the options, Perm, Guard and MakeFolder apply.
func CreateFolder(path string, opts Options) (*Folder, error) {
	path = filepath.Clean(path)
	_, err := os.Stat(path)
	f := &Folder{path: path, exists: err == nil, opts: opts}
	parent := filepath.Dir(path)
	if f.exists {
		parent = path // It may be a mount point, or the only folder that is writable.
	}
	f.stage = newTempName(parent)
	err = opts.inFolder(parent, func() error { return os.Mkdir(f.stage, FolderPerm(opts.Perm)) })
	if err != nil {
		return nil, failure(path, err)
	}
	return f, nil
}

// Stage returns the folder that holds the files until Commit.
func (f *Folder) Stage() string { return f.stage }

// IsEmpty reports whether no file has been written.
func (f *Folder) IsEmpty() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return len(f.names) == 0
}

// WriteAll adds files with the permissions in the options.
func (f *Folder) WriteAll(files iter.Seq2[string, io.WriterTo]) error {
	for name, content := range files {
		if err := f.Write(name, content, f.opts.Perm); err != nil {
			return err
		}
	}
	return nil
}

// Write adds a file under a slash-separated name that is not yet in use. It is safe for concurrent use.
func (f *Folder) Write(name string, content io.WriterTo, perm fs.FileMode) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return fmt.Errorf("%q cannot be the name of a file in %s", name, f.path)
	}
	path := filepath.Join(f.path, local)
	if err := f.opts.guard(path); err != nil {
		return err
	}

	staged := filepath.Join(f.stage, local)
	opts := &Options{Perm: perm}
	opts.MakeFolder = func() error { return os.MkdirAll(filepath.Dir(staged), FolderPerm(perm)) }
	named, err := openNamed(staged, opts)
	if err != nil {
		return failure(path, err)
	}
	file := newFile(path, named, opts)
	defer file.Discard()
	if err := file.fill(content); err != nil {
		return err
	}
	if err := file.finish(); err != nil {
		return failure(path, err)
	}
	file.draft = nil // It stays where it is.

	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.names = append(f.names, local)
	return nil
}

// Commit puts the files in their place.
func (f *Folder) Commit() error {
	// Where the rename fails, another writer may have made the folder meanwhile.
	if !f.exists && os.Rename(f.stage, f.path) == nil {
		f.stage = ""
		return nil
	}
	defer f.Discard()
	for _, name := range slices.Backward(f.names) {
		if err := f.move(name); err != nil {
			return failure(filepath.Join(f.path, name), err)
		}
	}
	return nil
}

func (f *Folder) move(name string) error {
	staged := filepath.Join(f.stage, name)
	path := filepath.Join(f.path, name)
	opts := Options{MakeFolder: func() error {
		stagedFolder, err := os.Stat(filepath.Dir(staged))
		if err != nil {
			return err
		}
		return os.MkdirAll(filepath.Dir(path), stagedFolder.Mode().Perm())
	}}
	return opts.inFolder(filepath.Dir(path), func() error { return os.Rename(staged, path) })
}

// Discard drops the files, unless they were committed.
func (f *Folder) Discard() {
	if f.stage != "" {
		_ = os.RemoveAll(f.stage) // What stays has a name that later runs ignore.
		f.stage = ""
	}
}
