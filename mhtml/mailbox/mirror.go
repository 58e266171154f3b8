package mailbox

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"
)

// Mirror returns a sink that writes at path the kind of thing that was read: a
// message, an mbox, a Maildir or a folder of them. A message that failed is kept
// as it is inside an mbox or Maildir, and left out elsewhere. A caller's own
// message becomes a file named after its Name.
//
// Until the sink is closed, reading the input also copies the files that mail
// programs keep beside their mail.
func (in *Input) Mirror(path string) (Sink, error) {
	dest, err := in.newDestination(path, func(f *file) string { return f.mirror })
	if err != nil {
		return nil, err
	}
	in.mirror = &mirrorSink{destination: dest, input: in}
	return in.mirror, nil
}

type mirrorSink struct {
	*destination
	input  *Input
	mboxes mboxOutputs
}

func (*mirrorSink) Ordered(m *Message) bool { return m.mbox != nil || m.file == nil }

func (s *mirrorSink) Close() error {
	s.input.mirror = nil
	s.mboxes.discard()
	return nil
}

func (s *mirrorSink) Put(o *Outcome) error {
	if o.Files != nil {
		o.Err = errFolderOutput
	}
	f := s.fileOf(o.Message)
	switch {
	case o.mbox != nil:
		s.mboxes.mirror(o, s.create)
		return nil
	case f.inMaildir():
		name, err := maildirName(o)
		if err != nil {
			return err
		}
		return s.writeInMaildir(f, name, o.inEnvelope())
	case o.Err != nil:
		return nil
	}
	return s.write(f, o.inEnvelope())
}

func (s *mirrorSink) keepUnread(m *Message) error {
	if m.mbox != nil {
		s.mboxes.mirrorUnread(m, s.create)
		return nil
	}
	if m.file == nil || !m.file.inMaildir() || m.file.info == nil || m.file.role != mailFile {
		return nil
	}
	source, err := m.file.reopen()
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // It was only read.
	return s.writeInMaildir(m.file, filepath.Base(m.file.path), source)
}

// copyOther copies something of the input that holds no message.
func (s *mirrorSink) copyOther(f *file) error {
	if f.role == maildirFolder {
		return s.makeMaildir(f)
	}
	source, err := f.open()
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // It was only read.
	return s.write(f, source)
}

func (s *mirrorSink) writeEmpty(f *file) error { return s.write(f, strings.NewReader("")) }

func (s *mirrorSink) write(f *file, content io.WriterTo) error {
	out, err := s.create(f)
	if err != nil {
		return err
	}
	return commit(out, content)
}

// create starts the copy of a file.
func (s *mirrorSink) create(f *file) (output, error) {
	if f.isWholeInput && !s.isFolder {
		return createNamed(s.path, s.namedOptions(f))
	}
	return createFile(filepath.Join(s.path, f.mirror), s.options(f))
}

// createFunc starts the output for an input file.
type createFunc func(*file) (output, error)

// mirror adds a message to the copy of its mbox.
func (s *mboxOutputs) mirror(o *Outcome, create createFunc) {
	w := s.copyOf(o.mbox, create)
	w.try(func() error { return w.write(o) })
}

// mirrorUnread is mirror for a message that is not in memory.
func (s *mboxOutputs) mirrorUnread(m *Message, create createFunc) {
	w := s.copyOf(m.mbox, create)
	w.try(func() error { return w.copyRange(m.extent.start, m.extent.end) })
}

func (s *mboxOutputs) copyOf(box *mbox, create createFunc) *mboxOutput {
	w, isNew := s.of(box)
	if isNew {
		w.try(func() (err error) {
			w.out, err = create(box.file)
			return err
		})
	}
	return w
}

// MirrorTo is [Input.Mirror] onto a writer, for an input that is one message or
// one mbox. Other messages are written one after another.
func MirrorTo(w io.Writer) Sink {
	return &mirrorToSink{out: &directOutput{Writer: bufio.NewWriterSize(w, writeBufferSize)}}
}

type mirrorToSink struct {
	out    *directOutput
	mboxes mboxOutputs
}

func (*mirrorToSink) Ordered(*Message) bool { return true }

func (s *mirrorToSink) Close() error {
	s.mboxes.discard()
	return nil
}

func (s *mirrorToSink) create(*file) (output, error) { return s.out, nil }

func (s *mirrorToSink) Put(o *Outcome) error {
	if o.Files != nil {
		o.Err = errFolderOutput
	}
	switch {
	case o.mbox != nil:
		s.mboxes.mirror(o, s.create)
		return nil
	case o.Err != nil:
		return nil
	}
	return commit(s.out, o.inEnvelope())
}

func (s *mirrorToSink) keepUnread(m *Message) error {
	if m.mbox != nil {
		s.mboxes.mirrorUnread(m, s.create)
	}
	return nil
}
