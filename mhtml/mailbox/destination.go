package mailbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/maildir"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

// destination is the file or folder that a run writes to. Every output is
// written with its options, which protect the inputs and keep private mail private.
type destination struct {
	path     string
	isFolder bool               // path is a folder, or ends like one
	placeOf  func(*file) string // the path below it for a file or folder of the input
	guard    *guard
	privacy

	ownNames uniquename.Set // of the outputs for a caller's own messages
}

func (in *Input) newDestination(path string, placeOf func(*file) string) (*destination, error) {
	if path == "" {
		return nil, errors.New("the output has no path")
	}
	endsLikeFolder := os.IsPathSeparator(path[len(path)-1])
	path = filepath.Clean(path) // Joining does this too, and the guard must see the path that is written.
	d := &destination{
		path:     path,
		isFolder: endsLikeFolder || isFolder(path),
		placeOf:  placeOf,
		privacy:  privacy{output: realPath(path), stdin: in.privacy.stdin},
		ownNames: uniquename.Set{},
	}
	var err error
	d.guard, err = in.newGuard(path)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// fileOf returns a message's file. For a caller's own message it makes one up, with a name that is not yet in use.
func (d *destination) fileOf(m *Message) *file {
	if m.file != nil {
		return m.file
	}
	name := maildir.FolderName(cmp.Or(m.Name, "message"))
	extension := ""
	if strings.EqualFold(filepath.Ext(name), ".eml") {
		extension = filepath.Ext(name)
	}
	stem := d.ownNames.Claim(strings.TrimSuffix(name, extension), "")
	return &file{stem: stem, mirror: stem + cmp.Or(extension, ".eml")}
}

// options returns the options for an output that is made from f, and goes in the place of f's folder.
func (d *destination) options(f *file) atomicfile.Options {
	opts := d.namedOptions(f)
	opts.MakeFolder = func() error { return d.makeFolder(f.parent) }
	return opts
}

// namedOptions returns the options for an output that is made from f, and is the destination itself.
func (d *destination) namedOptions(f *file) atomicfile.Options {
	return atomicfile.Options{Perm: d.filePerm(f), Guard: d.guard.check}
}

// makeFolder makes the place of an input folder and those of the folders around it. Nil stands for the destination itself.
func (d *destination) makeFolder(folder *file) error {
	if folder == nil {
		return os.MkdirAll(d.path, 0o777)
	}
	if !folder.isWholeInput {
		if err := d.makeFolder(folder.parent); err != nil {
			return err
		}
	}
	return makeFolder(filepath.Join(d.path, d.placeOf(folder)), d.folderPerm(folder))
}

// makeFolder makes a folder with the given permissions, and any missing ones above it with the usual ones.
func makeFolder(path string, perm fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.MkdirAll(path, perm)
}
