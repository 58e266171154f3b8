// Package atomicfile is the one place where files are written. They appear
// whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// Options says how a file is written.
type Options struct {
	Perm      fs.FileMode // before the umask
	TempDir   string      // by default the file's own folder
	Like      *Access     // the owner and rights to give the file, in place of Perm
	ModTime   time.Time   // zero for the time of writing
	Exclusive bool        // the caller holds a lock on the file
	Sync      bool        // reach the disk before the file appears, and before Commit returns

	// Guard, if set, can refuse a path before anything is written there.
	Guard func(path string) error
	// MakeFolder, if set, is called to make the file's folder when that is missing.
	MakeFolder func() error
}

// isPlain reports whether a file needs no more than its content and permissions.
func (o *Options) isPlain() bool {
	return o.Like == nil && o.ModTime.IsZero() && !o.Exclusive && !o.Sync
}

func (o *Options) guard(path string) error {
	if o.Guard == nil {
		return nil
	}
	return o.Guard(path)
}

// inFolder calls create, and once more after making the folder if that was missing.
func (o *Options) inFolder(folder string, create func() error) error {
	err := create()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if o.MakeFolder != nil {
		err = o.MakeFolder()
	} else {
		err = os.MkdirAll(folder, 0o777)
	}
	if err != nil {
		return err
	}
	return create()
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// File is a file being written, which is not yet in its place.
type File struct {
	*bufio.Writer
	draft draft // nil once committed or discarded
	path  string
	opts  Options
}

// Create starts a file, and makes its folder if that is missing.
func Create(path string, opts Options) (*File, error) {
	if err := opts.guard(path); err != nil {
		return nil, err
	}
	folder := opts.TempDir
	if folder == "" {
		folder = filepath.Dir(path)
	}
	d, err := newDraft(path, folder, &opts)
	if err != nil {
		return nil, failure(path, err)
	}
	return newFile(path, d, &opts), nil
}

func newFile(path string, d draft, opts *Options) *File {
	buffer := buffers.Get().(*bufio.Writer)
	buffer.Reset(d)
	return &File{Writer: buffer, draft: d, path: path, opts: *opts}
}

// failure names the file that the caller asked for, not the temporary one.
func failure(path string, err error) error {
	if onFile, ok := errors.AsType[*fs.PathError](err); ok {
		err = onFile.Err
	}
	if onRename, ok := errors.AsType[*os.LinkError](err); ok {
		err = onRename.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}

// Commit puts the file in its place, unless check, if given, objects at the last moment.
func (f *File) Commit(check func() error) error {
	defer f.Discard()
	if err := f.finish(); err != nil {
		return failure(f.path, err)
	}
	if check != nil {
		if err := check(); err != nil {
			return err
		}
	}
	if err := f.draft.publish(f.path); err != nil {
		return failure(f.path, err)
	}
	f.draft = nil
	if f.opts.Sync {
		return SyncFolder(filepath.Dir(f.path))
	}
	return nil
}

// finish writes what is buffered and completes the draft.
func (f *File) finish() error {
	if err := f.Flush(); err != nil {
		return err
	}
	return f.draft.complete(&f.opts)
}

// Discard drops the file, unless it was committed.
func (f *File) Discard() {
	if f.draft != nil {
		f.draft.discard()
		f.draft = nil
	}
	if f.Writer != nil {
		f.Reset(nil)
		buffers.Put(f.Writer)
		f.Writer = nil
	}
}

// fill writes the content. A failure of the file, as opposed to one of the
// content, stays in the buffer for finish to report.
func (f *File) fill(content io.WriterTo) error {
	_, err := content.WriteTo(f.Writer)
	if err != nil && f.Flush() == nil {
		return err
	}
	return nil
}

// Write writes a whole file. For check, see [File.Commit].
func Write(path string, content io.WriterTo, opts Options, check func() error) error {
	f, err := Create(path, opts)
	if err != nil {
		return err
	}
	return f.commitContent(content, check)
}

func (f *File) commitContent(content io.WriterTo, check func() error) error {
	defer f.Discard()
	if err := f.fill(content); err != nil {
		return err
	}
	return f.Commit(check)
}

// SyncFolder makes a folder's entries durable. Windows has no call for it.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
