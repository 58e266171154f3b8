package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// unnamedDraft is a file made with O_TMPFILE, which is in no folder until it is
// linked into one. A kill leaves nothing of it, and the folder is changed once
// where a named draft changes it three times: a third of the cost of a small file.
type unnamedDraft struct {
	fd     int // -1 once closed
	folder string
	perm   fs.FileMode
}

// openUnnamed fails where the folder is missing, and on file systems such as NFS and FAT.
func openUnnamed(folder string, perm fs.FileMode) (draft, bool) {
	fd, err := unix.Open(folder, unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, uint32(perm))
	if err != nil {
		return nil, false
	}
	return &unnamedDraft{fd: fd, folder: folder, perm: perm}, true
}

func (d *unnamedDraft) Write(p []byte) (int, error) {
	written := 0
	for written < len(p) {
		n, err := unix.Write(d.fd, p[written:])
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return written, err
		case n == 0:
			return written, io.ErrShortWrite
		default:
			written += n
		}
	}
	return written, nil
}

func (*unnamedDraft) complete(*Options) error { return nil }

func (d *unnamedDraft) publish(path string) error {
	err := d.link(path)
	if errors.Is(err, fs.ErrExist) { // Only a rename can replace a file.
		err = d.replace(path)
	}
	if err != nil {
		return d.copyTo(path)
	}
	return d.close()
}

func (d *unnamedDraft) link(path string) error {
	err := unix.Linkat(d.fd, "", unix.AT_FDCWD, path, unix.AT_EMPTY_PATH)
	if errors.Is(err, unix.ENOENT) { // Before Linux 6.10, that form is only for root.
		return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(d.fd), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}
	return err
}

func (d *unnamedDraft) replace(path string) error {
	name := newTempName(d.folder)
	if err := d.link(name); err != nil {
		return err
	}
	err := os.Rename(name, path)
	if err != nil {
		_ = os.Remove(name) // What stays has a name that later runs ignore.
	}
	return err
}

// copyTo publishes through a named draft. Some sandboxes let a program make files but not links.
func (d *unnamedDraft) copyTo(path string) error {
	content := os.NewFile(uintptr(d.fd), path)
	d.fd = -1
	defer content.Close() //nolint:errcheck // It is only read from here on.
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	opts := &Options{Perm: d.perm}
	named, err := openNamed(newTempName(d.folder), opts)
	if err != nil {
		return err
	}
	file := newFile(path, named, opts)
	return file.commitContent(content, nil)
}

func (d *unnamedDraft) close() error {
	fd := d.fd
	d.fd = -1
	return unix.Close(fd)
}

func (d *unnamedDraft) discard() {
	if d.fd >= 0 {
		_ = d.close() // Its content is being thrown away.
	}
}
