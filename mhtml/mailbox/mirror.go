package mailbox

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"path/filepath"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// Mirror returns a sink that writes at path the kind of thing that was read: a
// message, an mbox, a Maildir or a folder of them. A message that failed is kept
// as it is inside an mbox or Maildir, and left out elsewhere.
func (in *Input) Mirror(path string) (Sink, error) {
	guard, err := in.guardInputs(path)
	s := &mirrorSink{path: path, guard: guard}
	s.mboxes.open = s.create
	return s, err
}

// MirrorTo is [Input.Mirror] onto a writer, for an input that is one message or one mbox.
func MirrorTo(w io.Writer) Sink {
	s := &mirrorSink{writer: &directOutput{Writer: bufio.NewWriterSize(w, 64<<10)}}
	s.mboxes.open = s.create
	return s
}

type mirrorSink struct {
	path   string
	writer output
	guard  inputGuard
	mboxes mboxWriter
}

func (s *mirrorSink) Ordered(m *Message) bool { return m.box != nil || s.writer != nil }

func (s *mirrorSink) Close() error {
	s.mboxes.discard()
	return nil
}

func (s *mirrorSink) isNamed(f *file) bool { return f.only && !namesFolder(s.path) }

func (s *mirrorSink) create(m *Message) (output, error) {
	switch path := filepath.Join(s.path, m.file.mirror); {
	case s.writer != nil:
		return s.writer, nil
	case s.isNamed(m.file):
		return createNamedFile(s.path, m.file.perm())
	default:
		if err := s.guard.check(path); err != nil {
			return nil, err
		}
		return atomicfile.Create(path, atomicfile.Options{Perm: m.file.perm()})
	}
}

func (s *mirrorSink) Put(m *Message) error {
	switch {
	case m.box != nil:
		return s.mboxes.put(m)
	case m.kind == aMaildir && s.writer == nil:
		return s.makeMaildir(m.file)
	case m.file.inMaildir && m.file.info != nil && s.writer == nil:
		return s.putInMaildir(m)
	case m.failed() || m.kind == aMaildir:
		return nil
	}
	out, err := s.create(m)
	if err != nil {
		return err
	}
	return commit(out, m.content())
}

func (s *mirrorSink) makeMaildir(folder *file) error {
	info, err := os.Stat(folder.path)
	if err != nil {
		return err
	}
	return makeMaildir(filepath.Join(s.path, folder.mirror), info.Mode().Perm()|0o700)
}

func (s *mirrorSink) putInMaildir(m *Message) error {
	path, tempDir, err := maildirTarget(m, filepath.Join(s.path, m.file.mirror))
	if err = cmp.Or(err, s.guard.check(path)); err != nil {
		return err
	}
	// Another goroutine may not have made the Maildir yet.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	content := m.content()
	if m.Data == nil && m.Err != nil { // It was too large to load.
		source, err := os.Open(m.file.path)
		if err != nil {
			return err
		}
		defer source.Close() //nolint:errcheck // It was only read.
		content = source
	}
	return atomicfile.Write(path, content, atomicfile.Options{Perm: m.file.perm(), TempDir: tempDir, ModTime: m.file.info.ModTime()}, nil)
}
