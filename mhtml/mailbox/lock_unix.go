//go:build unix

package mailbox

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lockInKernel takes the fcntl lock, and flock too where both can be held.
func lockInKernel(path string) (release func(), err error) {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	release = func() { _ = f.Close() } // Nothing was written through it.
	err = lockDescriptor(f.Fd())
	if err == nil {
		return release, nil
	}
	release()
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return nil, ErrLocked
	}
	return nil, &os.PathError{Op: "lock", Path: path, Err: err}
}

// lockDescriptor only tests flock at first, because on BSD and NFS the two kinds of lock exclude each other.
func lockDescriptor(fd uintptr) error {
	if err := unix.Flock(int(fd), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return err
	}
	if err := unix.Flock(int(fd), unix.LOCK_UN); err != nil {
		return err
	}
	if err := unix.FcntlFlock(fd, unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		return err
	}
	_ = unix.Flock(int(fd), unix.LOCK_EX|unix.LOCK_NB) // Where it fails, the other lock stands for it.
	return nil
}
