//go:build unix

package mailbox

import (
	"os"

	"golang.org/x/sys/unix"
)

// openToRead is [os.Open] for a regular file, without the five calls that it takes to find out that one cannot be polled.
func openToRead(path string) (*os.File, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil { // Package os tries again where that helps, and words the error.
		return os.Open(path)
	}
	return os.NewFile(uintptr(fd), path), nil
}
