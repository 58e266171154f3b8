//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// Open is os.OpenFile.
func Open(path string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag, perm)
}

func chownLike(*os.File, fs.FileInfo) error { return nil }

func rename(from, to string) error { return os.Rename(from, to) }
