package atomicfile

import (
	"io/fs"
	"os"
)

// Access is what a file's replacement takes over from it: owner, mode, and
// extended attributes, which on Linux include the access control list.
type Access struct {
	info       fs.FileInfo
	attributes map[string][]byte
}

// AccessOf reads the access of the file at path.
func AccessOf(path string) (*Access, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	attributes, err := readAttributes(path)
	if err != nil {
		return nil, &fs.PathError{Op: "read the attributes of", Path: path, Err: err}
	}
	return &Access{info: info, attributes: attributes}, nil
}

func (a *Access) applyTo(f *os.File) error {
	if err := a.setOwner(f); err != nil {
		return err
	}
	// The list comes before the mode, whose group bits would otherwise open the file to its group for a moment.
	if err := writeAttributes(f.Name(), a.attributes); err != nil {
		return err
	}
	return f.Chmod(a.info.Mode().Perm())
}
