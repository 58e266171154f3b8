//go:build unix

package mailbox

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func lockInKernel(path string) (release func(), err error) {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	release = func() { _ = f.Close() } // Nothing was written through it.
	// On BSD and NFS the two kinds of lock exclude each other, so flock is tested first, and kept only where it can be.
	if err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		err = unix.Flock(int(f.Fd()), unix.LOCK_UN)
	}
	if err == nil {
		err = unix.FcntlFlock(f.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	}
	if err == nil {
		_ = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	}
	if err == nil {
		return release, nil
	}
	release()
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return nil, ErrLocked
	}
	return nil, &os.PathError{Op: "lock", Path: path, Err: err}
}
