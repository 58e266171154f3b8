package mailbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// ErrLocked is wrapped by the error for an mbox that another program has locked.
var ErrLocked = errors.New("the mbox is locked by another program")

// dotLockMark follows the process id in a lock file, and shows who made it.
const dotLockMark = " relink\n"

// lockMbox takes each kind of lock that mail programs use.
func lockMbox(path string) (unlock func(), err error) {
	release, err := lockInKernel(path)
	if err != nil {
		return nil, err
	}
	dotLock := path + ".lock"
	// With the kernel's lock in hand, a dot lock of ours can only be left from a kill.
	if isOwnDotLock(dotLock) {
		_ = os.Remove(dotLock) // If it stays, the next step fails.
	}
	if err := createDotLock(dotLock); err != nil {
		release()
		if errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("%w: %s exists", ErrLocked, dotLock)
		}
		return nil, err
	}
	return func() {
		_ = os.Remove(dotLock) // The next run clears one that stays.
		release()
	}, nil
}

func isOwnDotLock(path string) bool {
	content, err := os.ReadFile(path)
	return err == nil && strings.HasSuffix(string(content), dotLockMark)
}

func createDotLock(path string) error {
	lock, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(lock, os.Getpid(), dotLockMark)
	err = errors.Join(err, lock.Close())
	if err != nil {
		_ = os.Remove(path) // The first failure is the one to report.
	}
	return err
}
