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

const dotLockMark = " relink\n"

// lockMbox takes each kind of lock that mail programs use.
func lockMbox(path string) (unlock func(), err error) {
	release, err := lockInKernel(path)
	if err != nil {
		return nil, err
	}
	dotLock := path + ".lock"
	// With the kernel's lock in hand, a dot lock of ours can only be left from a kill.
	if content, err := os.ReadFile(dotLock); err == nil && strings.HasSuffix(string(content), dotLockMark) {
		_ = os.Remove(dotLock) // If it stays, the next step fails.
	}
	if err = createDotLock(dotLock); err != nil {
		release()
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%w: %s exists", ErrLocked, dotLock)
		}
		return nil, err
	}
	return func() {
		_ = os.Remove(dotLock) // The next run clears one that stays.
		release()
	}, nil
}

func createDotLock(path string) error {
	lock, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(lock, os.Getpid(), dotLockMark)
	if err = errors.Join(err, lock.Close()); err != nil {
		_ = os.Remove(path) // The first failure is the one to report.
	}
	return err
}
