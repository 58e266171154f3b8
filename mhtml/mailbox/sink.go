package mailbox

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// ToWriter returns a sink that writes each output to w, in order, with nothing between them.
func ToWriter(w io.Writer) Sink { return &writerSink{bufio.NewWriterSize(w, 64<<10)} }

type writerSink struct{ out *bufio.Writer }

func (*writerSink) Ordered(*Message) bool { return true }

func (s *writerSink) Put(m *Message) error {
	if m.kind != aMessage || m.failed() {
		return nil
	}
	_, err := m.content().WriteTo(s.out)
	return stopIf(cmp.Or(err, s.flushFor(m)))
}

// flushFor keeps a message's output ahead of its warnings.
func (s *writerSink) flushFor(m *Message) error {
	if len(m.Warnings) > 0 || m.Alone() {
		return s.out.Flush()
	}
	return nil
}

func (s *writerSink) Close() error { return s.out.Flush() }

func stopIf(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", ErrStop, err)
	}
	return nil
}

// FolderWriter is an output that is a folder of files and not one file.
type FolderWriter interface {
	// WriteFolder writes path/index.html and the files beside it, with the given permissions.
	WriteFolder(path string, perm fs.FileMode) error
}

// ToFiles returns a sink that writes one output for each message. For an input
// of one message that is path itself. Otherwise path is a folder laid out like
// the input, in which an mbox is a folder of numbered files, and each output
// gets the given extension. An output that is a [FolderWriter] writes itself.
func (in *Input) ToFiles(path, extension string) (Sink, error) {
	guard, err := in.guardInputs(path)
	return &filesSink{path, extension, guard}, err
}

type filesSink struct {
	path, extension string
	guard           inputGuard
}

func (*filesSink) Ordered(*Message) bool { return false }

func (*filesSink) Close() error { return nil }

func (s *filesSink) Put(m *Message) error {
	if m.kind != aMessage || m.failed() {
		return nil
	}
	folder, isFolder := m.Output.(FolderWriter)
	path := s.pathFor(m, isFolder)
	if err := s.guard.check(path); err != nil {
		return err
	}
	switch {
	case isFolder:
		if err := s.guard.check(filepath.Join(path, "index.html")); err != nil {
			return err
		}
		return folder.WriteFolder(path, m.file.perm())
	case m.Alone():
		return writeNamedFile(path, m.content(), m.file.perm())
	}
	return atomicfile.Write(path, m.content(), atomicfile.Options{Perm: m.file.perm()}, nil)
}

func (s *filesSink) pathFor(m *Message, isOutputFolder bool) string {
	if m.Alone() && (isOutputFolder || !namesFolder(s.path)) {
		return s.path
	}
	name := m.file.stem
	if m.box != nil {
		if m.file.only {
			name = ""
		}
		name = filepath.Join(name, fmt.Sprintf("%06d", m.Number))
	}
	return filepath.Join(s.path, name+s.extension)
}

func namesFolder(path string) bool { return os.IsPathSeparator(path[len(path)-1]) || isFolder(path) }

// perm keeps an output as private as its input.
func (f *file) perm() fs.FileMode {
	if f.info == nil {
		return 0o666
	}
	return f.info.Mode().Perm()&0o666 | 0o600
}

// ErrOverwritesInput is wrapped by the error for an output path that would replace an input.
var ErrOverwritesInput = errors.New("the output would overwrite an input")
