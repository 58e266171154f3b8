package mailbox

import (
	"bufio"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// WriteFile writes content to path so that the file appears whole or not at all.
// A device or a pipe is written directly, and a link is followed.
//
// The sources are the files that the content was made from. The output replaces
// none of them, and is no more readable than any.
func WriteFile(path string, content io.WriterTo, sources ...string) error {
	dest, err := Open(sources, nil).newDestination(path, nil)
	if err != nil {
		return err
	}
	opts := atomicfile.Options{Perm: 0o666, Guard: dest.guard.check}
	for _, source := range sources {
		f := describe(source)
		f.info, err = os.Stat(source)
		if err != nil {
			return err
		}
		opts.Perm &= dest.filePerm(f)
	}
	return writeNamed(dest.path, content, opts)
}

// output is a file being written.
type output interface {
	io.Writer
	// Commit puts the file in its place, unless check, if given, objects.
	Commit(check func() error) error
	// Discard drops the file, unless it was committed.
	Discard()
}

// commit writes the whole content of an output, and puts it in its place.
func commit(out output, content io.WriterTo) error {
	defer out.Discard()
	if _, err := content.WriteTo(out); err != nil {
		return err
	}
	return out.Commit(nil)
}

func createFile(path string, opts atomicfile.Options) (output, error) {
	out, err := atomicfile.Create(path, opts)
	if err != nil {
		return nil, err
	}
	return out, nil
}

// createNamed starts an output at a path that the user gave, which need not be a plain file.
// A name that ends in ".gz" is compressed.
func createNamed(path string, opts atomicfile.Options) (output, error) {
	out, err := createFileOrDevice(path, opts)
	if err != nil || !strings.EqualFold(filepath.Ext(path), ".gz") {
		return out, err
	}
	return &gzipOutput{output: out, compressor: gzip.NewWriter(out)}, nil
}

func createFileOrDevice(path string, opts atomicfile.Options) (output, error) {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() {
		return createFile(realPath(path), opts)
	}
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return &directOutput{Writer: bufio.NewWriter(device), device: device}, nil
}

func writeNamed(path string, content io.WriterTo, opts atomicfile.Options) error {
	out, err := createNamed(path, opts)
	if err != nil {
		return err
	}
	return commit(out, content)
}

type gzipOutput struct {
	output
	compressor *gzip.Writer
}

func (o *gzipOutput) Write(p []byte) (int, error) { return o.compressor.Write(p) }

func (o *gzipOutput) Commit(check func() error) error {
	if err := o.compressor.Close(); err != nil {
		return err
	}
	return o.output.Commit(check)
}

// directOutput is an output that cannot be taken back.
type directOutput struct {
	*bufio.Writer
	device io.Closer // nil for a writer that the caller closes
}

func (o *directOutput) Commit(func() error) error { return o.Flush() }

func (o *directOutput) Discard() {
	if o.device != nil {
		_ = o.device.Close() // Commit has reported what could not be written.
	}
}
