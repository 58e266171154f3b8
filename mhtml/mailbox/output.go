package mailbox

import (
	"bufio"
	"io"
	"io/fs"
	"os"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// WriteFile writes content to path so that the file appears whole or not at all.
// A device or a pipe is written directly, and a link is followed.
func WriteFile(path string, content io.WriterTo) error { return writeNamedFile(path, content, 0o666) }

func writeNamedFile(path string, content io.WriterTo, perm fs.FileMode) error {
	out, err := createNamedFile(path, perm)
	if err != nil {
		return err
	}
	return commit(out, content)
}

func commit(out output, content io.WriterTo) error {
	defer out.Discard()
	if _, err := content.WriteTo(out); err != nil {
		return err
	}
	return out.Commit(nil)
}

// output is a file being written.
type output interface {
	io.Writer
	Commit(check func() error) error
	Discard()
}

// createNamedFile opens a path that the user gave, which need not be a plain file.
func createNamedFile(path string, perm fs.FileMode) (output, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		return &directOutput{bufio.NewWriter(device), device}, nil
	}
	return atomicfile.Create(realPath(path), atomicfile.Options{Perm: perm})
}

// directOutput is an output that cannot be taken back.
type directOutput struct {
	*bufio.Writer
	closer io.Closer
}

func (o *directOutput) Commit(func() error) error { return o.Flush() }

func (o *directOutput) Discard() {
	if o.closer != nil {
		_ = o.closer.Close() // Commit has reported what could not be written.
	}
}
