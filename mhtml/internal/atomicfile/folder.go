package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// FolderPerm returns the permissions for a folder of files with perm: whoever can read them can enter it.
func FolderPerm(perm fs.FileMode) fs.FileMode { return perm | (perm&0o444)>>2 }

// WriteFolder writes files, by their slash-separated names, into the folder at
// path. A new folder appears whole or not at all. In one that exists, files of the
// same names are replaced once all are ready, the first one last.
//
// Of the options, Perm, Guard and MakeFolder apply.
func WriteFolder(path string, files iter.Seq2[string, io.WriterTo], opts Options) error {
	return writeFolder(path, files, opts, true)
}

// WriteFolderIfAny is [WriteFolder], except that it makes no folder for no files.
func WriteFolderIfAny(path string, files iter.Seq2[string, io.WriterTo], opts Options) error {
	return writeFolder(path, files, opts, false)
}

func writeFolder(path string, files iter.Seq2[string, io.WriterTo], opts Options, evenIfEmpty bool) (err error) {
	path = filepath.Clean(path)
	_, err = os.Stat(path)
	exists := err == nil
	parent := filepath.Dir(path)
	if exists {
		parent = path // It may be a mount point, or the only folder that is writable.
	}

	stage := TempName(parent)
	err = opts.inFolder(parent, func() error { return os.Mkdir(stage, FolderPerm(opts.Perm)) })
	if err != nil {
		return failure(path, err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()

	var names []string
	for name, content := range files {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("%q cannot be the name of a file in %s", name, path)
		}
		if err := writeStaged(filepath.Join(stage, local), filepath.Join(path, local), content, opts); err != nil {
			return err
		}
		names = append(names, local)
	}
	if len(names) == 0 && !evenIfEmpty {
		return nil
	}
	// Where the rename fails, another writer may have made the folder meanwhile.
	if !exists && os.Rename(stage, path) == nil {
		return nil
	}
	return moveFiles(stage, path, names, opts.Perm)
}

// writeStaged writes at staged the file that will be moved to path.
func writeStaged(staged, path string, content io.WriterTo, opts Options) error {
	if err := opts.guard(path); err != nil {
		return err
	}
	f := &File{path: path, opts: Options{Perm: opts.Perm}}
	if err := f.opts.inFolder(filepath.Dir(staged), func() error { return f.open(staged) }); err != nil {
		return failure(path, err)
	}
	defer f.Discard()
	if err := f.fill(content); err != nil {
		return err
	}
	if err := f.finish(); err != nil {
		return failure(path, err)
	}
	f.temp = nil
	return nil
}

func moveFiles(from, to string, names []string, perm fs.FileMode) error {
	for _, name := range slices.Backward(names) {
		target := filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(target), FolderPerm(perm)); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(from, name), target); err != nil {
			return failure(target, err)
		}
	}
	return nil
}
