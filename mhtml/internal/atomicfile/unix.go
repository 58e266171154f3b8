//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Open is os.OpenFile without the calls that offer a file to the poller, which
// are half of the system calls for a small message.
func Open(path string, flag int, perm fs.FileMode) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, flag|syscall.O_CLOEXEC, uint32(perm.Perm()))
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

func chownLike(f *os.File, like fs.FileInfo) error {
	owner, ok := like.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	err := f.Chown(int(owner.Uid), int(owner.Gid))
	if err != nil && int(owner.Uid) == os.Geteuid() && like.Mode().Perm()&0o070>>3 == like.Mode().Perm()&0o007 {
		return nil // Only the group is lost, and it has no rights of its own.
	}
	return err
}

// rename is os.Rename without its look at the target first.
func rename(from, to string) error {
	for {
		if err := syscall.Rename(from, to); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
