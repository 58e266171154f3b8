package mailbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// Sets of users, as the permission bits that are theirs.
const (
	ownerOnly     fs.FileMode = 0o700
	ownerAndGroup fs.FileMode = 0o770
	everyone      fs.FileMode = 0o777
)

// Rights, as the permission bit that gives them to all users.
const (
	readRight  fs.FileMode = 0o4
	enterRight fs.FileMode = 0o1
)

// privacy works out the permissions that keep an output no more readable than
// its input. To read a file, a user must also be able to enter each folder above it.
type privacy struct {
	output  string             // the real path of the destination, if there is one
	stdin   func() fs.FileInfo // gives nil unless standard input is a regular file
	folders sync.Map           // the result of canReach, by path
}

// Perm returns the permissions, before the umask, that keep a file made from the
// message as private as its source, wherever that file is put. For a caller's
// own message they are 0600.
func (m *Message) Perm() fs.FileMode {
	if m.file == nil {
		return 0o600
	}
	return m.file.input.privacy.filePerm(m.file)
}

// filePerm returns the permissions for an output made from a file.
func (p *privacy) filePerm(f *file) fs.FileMode {
	switch {
	case f == nil || f.path == "": // Nothing is known about a caller's own message.
		return 0o600
	case f.path == stdinPath && p.stdin() != nil:
		return p.stdin().Mode().Perm()&0o666&usersWith(readRight, "", p.stdin()) | 0o600
	case f.isStream:
		return 0o666
	}
	return p.perm(f)&0o666 | 0o600
}

// folderPerm returns the permissions for the output folder that stands for an input folder.
func (p *privacy) folderPerm(folder *file) fs.FileMode { return p.perm(folder) | 0o700 }

func (p *privacy) perm(f *file) fs.FileMode {
	right := readRight
	if f.info.IsDir() {
		right = enterRight
	}
	path := f.path
	if f.isLink || f.info.IsDir() {
		path = realPath(path)
	}
	return f.info.Mode().Perm() & usersWith(right, path, f.info) & p.canReach(filepath.Dir(path))
}

// canReach returns the users who can enter a folder and those above it. A folder
// that also encloses the output is left out, as it shuts out the same users there.
func (p *privacy) canReach(folder string) fs.FileMode {
	if users, ok := p.folders.Load(folder); ok {
		return users.(fs.FileMode)
	}
	users := everyone
	for path := realPath(folder); !contains(path, p.output); path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err != nil {
			users = ownerOnly
			break
		}
		users &= usersWith(enterRight, path, info)
		if path == filepath.Dir(path) { // The output is on another volume.
			break
		}
	}
	p.folders.Store(folder, users)
	return users
}

// usersWith returns the users of an output who have a right to an input. The
// output's group counts only if it is the input's group, and the input has no
// access control list, under which the group bits are a mask and grant nothing.
func usersWith(right fs.FileMode, path string, info fs.FileInfo) fs.FileMode {
	othersHave := info.Mode()&right != 0
	groupHas := info.Mode()&(right<<3) != 0
	switch {
	case othersHave && groupHas:
		return everyone
	case groupHas && inOwnGroup(info) && !atomicfile.HasAccessList(path):
		return ownerAndGroup
	default:
		return ownerOnly
	}
}
