//go:build unix

package mailbox

import (
	"io/fs"
	"os"
	"syscall"
)

// fileID is the same for every name of one file.
type fileID struct{ device, inode uint64 }

func idOf(_ string, info fs.FileInfo) fileID {
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(stat.Dev), uint64(stat.Ino)} //nolint:unconvert // The types differ between systems.
}

// inOwnGroup reports whether a file has the group that this process gives to new files.
func inOwnGroup(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Gid) == os.Getegid()
}
