// Package atomicfile writes files that appear whole or not at all.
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
	"time"

	"github.com/zeebo/xxh3"
)

const tempPrefix, tempSuffix = ".relink-", ".tmp"

// TempName returns an unused name for unfinished work in a folder.
func TempName(folder string) string {
	return folder + string(filepath.Separator) + tempPrefix + strconv.FormatUint(rand.Uint64(), 36) + tempSuffix //nolint:gosec // It is created exclusively.
}

// IsTemp reports whether a file name is one of [TempName]'s, which a kill can leave behind.
func IsTemp(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// Options says how a file is written.
type Options struct {
	Perm      fs.FileMode // before the umask
	TempDir   string      // by default the file's own folder
	Like      fs.FileInfo // a file whose mode and owner to take
	ModTime   time.Time   // zero for the time of writing
	Exclusive bool        // the caller holds a lock on the file
	Sync      bool        // reach the disk before the file appears, and before Commit returns
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// File is a file being written under a temporary name.
type File struct {
	*bufio.Writer
	temp *os.File
	path string
	opts Options
}

// Create starts a file, and makes its folder if that is missing.
func Create(path string, opts Options) (*File, error) {
	folder := opts.TempDir
	if folder == "" {
		folder = filepath.Dir(path)
	}
	name := TempName(folder)
	if opts.Exclusive { // A fixed name lets the next run clear what a kill leaves.
		name = filepath.Join(folder, tempPrefix+strconv.FormatUint(xxh3.HashString(filepath.Base(path)), 36)+tempSuffix)
		_ = os.Remove(name) // If it stays, creating it fails.
	}
	temp, err := Open(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, opts.Perm)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(folder, 0o777); err == nil {
			temp, err = Open(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, opts.Perm)
		}
	}
	if err != nil {
		return nil, failure(path, err)
	}
	f := &File{Writer: buffers.Get().(*bufio.Writer), temp: temp, path: path, opts: opts}
	f.Reset(temp)
	return f, nil
}

// failure names the file that the caller asked for, not the temporary one.
func failure(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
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
	if err := rename(f.temp.Name(), f.path); err != nil {
		return failure(f.path, err)
	}
	if f.temp = nil; f.opts.Sync {
		return SyncFolder(filepath.Dir(f.path))
	}
	return nil
}

func (f *File) finish() error {
	err := f.Flush()
	if like := f.opts.Like; err == nil && like != nil {
		if err = chownLike(f.temp, like); err == nil {
			err = f.temp.Chmod(like.Mode().Perm())
		}
	}
	if err == nil && !f.opts.ModTime.IsZero() {
		err = os.Chtimes(f.temp.Name(), time.Time{}, f.opts.ModTime)
	}
	if err == nil && f.opts.Sync {
		err = f.temp.Sync()
	}
	if err == nil {
		err = f.temp.Close()
	}
	return err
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

// Write writes a whole file.
func Write(path string, content io.WriterTo, opts Options, check func() error) error {
	f, err := Create(path, opts)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := content.WriteTo(f.Writer); err != nil && f.Flush() == nil {
		return err // The content failed. Commit reports a failure of the file.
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
