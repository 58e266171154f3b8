//go:build unix

package atomicfile

import (
	"os"
	"syscall"
)

func (a *Access) setOwner(f *os.File) error {
	owner, ok := a.info.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	err := f.Chown(int(owner.Uid), int(owner.Gid))
	perm := a.info.Mode().Perm()
	groupIsLikeOthers := (perm>>3)&0o7 == perm&0o7
	if int(owner.Uid) == os.Geteuid() && groupIsLikeOthers {
		return nil // At worst the group is lost, and it has no rights of its own.
	}
	return err
}
