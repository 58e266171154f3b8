// Package atomicfile is the one place where files are written. They appear
// whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	tempPrefix = ".relink-"
	tempSuffix = ".tmp"
)

// newTempName returns an unused name for unfinished work in a folder.
func newTempName(folder string) string {
	return tempName(folder, rand.Uint64()) //nolint:gosec // It is created exclusively.
}

func tempName(folder string, number uint64) string {
	return folder + string(filepath.Separator) + tempPrefix + strconv.FormatUint(number, 36) + tempSuffix
}

// IsTemp reports whether a file name is that of unfinished work, which a kill can leave behind.
func IsTemp(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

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

// File is a file being written under a temporary name.
type File struct {
	*bufio.Writer
	temp *os.File // nil once committed or discarded
	path string
	opts Options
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
	name := newTempName(folder)
	if opts.Exclusive { // A fixed name lets the next run clear what a kill leaves.
		name = tempName(folder, xxh3.HashString(filepath.Base(path)))
		_ = os.Remove(name) // If it stays, creating it fails.
	}
	f := &File{path: path, opts: opts}
	if err := f.open(name); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) open(name string) error {
	err := f.opts.inFolder(filepath.Dir(name), func() (err error) {
		// O_NONBLOCK means nothing to a regular file, and spares package os the calls that set and clear it.
		f.temp, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, f.opts.Perm)
		return err
	})
	if err != nil {
		return failure(f.path, err)
	}
	f.Writer = buffers.Get().(*bufio.Writer)
	f.Reset(f.temp)
	return nil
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
	if err := os.Rename(f.temp.Name(), f.path); err != nil {
		return failure(f.path, err)
	}
	f.temp = nil
	if f.opts.Sync {
		return SyncFolder(filepath.Dir(f.path))
	}
	return nil
}

// finish completes and closes the temporary file.
func (f *File) finish() error {
	if err := f.Flush(); err != nil {
		return err
	}
	if f.opts.Like != nil {
		if err := f.opts.Like.applyTo(f.temp); err != nil {
			return err
		}
	}
	if !f.opts.ModTime.IsZero() {
		if err := os.Chtimes(f.temp.Name(), time.Time{}, f.opts.ModTime); err != nil {
			return err
		}
	}
	if f.opts.Sync {
		if err := f.temp.Sync(); err != nil {
			return err
		}
	}
	return f.temp.Close()
}

// Discard drops the file, unless it was committed.
func (f *File) Discard() {
	if f.temp != nil {
		_ = f.temp.Close() // Its content is being thrown away.
		_ = os.Remove(f.temp.Name())
		f.temp = nil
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
