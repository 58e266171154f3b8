package atomicfile

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"
)

// draft is a file that is not yet in its place.
type draft interface {
	io.Writer
	// complete is called after the last write.
	complete(opts *Options) error
	// publish puts a complete draft in its place, over any file that is there.
	publish(path string) error
	// discard drops a draft that was not published.
	discard()
}

// newDraft starts the draft for path in a folder.
func newDraft(path, folder string, opts *Options) (draft, error) {
	if opts.isPlain() {
		if unnamed, ok := openUnnamed(folder, opts.Perm); ok {
			return unnamed, nil
		}
	}
	name := newTempName(folder)
	if opts.Exclusive { // A fixed name lets the next run clear what a kill leaves.
		name = tempName(folder, xxh3.HashString(filepath.Base(path)))
		_ = os.Remove(name) // If it stays, creating it fails.
	}
	return openNamed(name, opts)
}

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

// namedDraft is a draft under another name, which every system can do.
type namedDraft struct{ *os.File }

// openNamed creates a draft, and its folder if that is missing.
func openNamed(name string, opts *Options) (namedDraft, error) {
	var file *os.File
	err := opts.inFolder(filepath.Dir(name), func() (err error) {
		// O_NONBLOCK means nothing to a regular file, and spares package os the calls that set and clear it.
		file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, opts.Perm)
		return err
	})
	return namedDraft{file}, err
}

func (d namedDraft) complete(opts *Options) error {
	if opts.Like != nil {
		if err := opts.Like.applyTo(d.File); err != nil {
			return err
		}
	}
	if !opts.ModTime.IsZero() {
		if err := os.Chtimes(d.Name(), time.Time{}, opts.ModTime); err != nil {
			return err
		}
	}
	if opts.Sync {
		if err := d.Sync(); err != nil {
			return err
		}
	}
	return d.Close()
}

func (d namedDraft) publish(path string) error { return os.Rename(d.Name(), path) }

func (d namedDraft) discard() {
	_ = d.Close() // Its content is being thrown away.
	_ = os.Remove(d.Name())
}
