//go:build !unix

package mailbox

import (
	"io/fs"
	"strings"
)

// fileID is the same for every spelling of one path, and for every symbolic link to it.
type fileID string

func idOf(path string, _ fs.FileInfo) fileID { return fileID(strings.ToLower(realPath(path))) }

// inOwnGroup reports whether a file has the group that this process gives to new files.
func inOwnGroup(fs.FileInfo) bool { return false }
