package mailbox

import (
	"bufio"
	"cmp"
	"io"
	"path/filepath"
	"strings"
)

// Mirror returns a sink that writes at path the kind of thing that was read: a
// message, an mbox, a Maildir or a folder of them. A message that failed is kept
// as it is inside an mbox or Maildir, and left out elsewhere. What was converted
// to MIME gets a name that fits, and a caller's own message is named after its Name.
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
	if o.needsFolder() {
		o.Err = errFolderOutput
	}
	f := s.fileOf(o.Message)
	switch {
	case o.mbox != nil:
		s.mboxes.mirror(o, s.createMbox)
		return nil
	case f.inMaildir():
		name, err := maildirName(o)
		if err != nil {
			return err
		}
		return s.writeInMaildir(f, name, o.inEnvelope())
	case o.failed():
		return nil
	}
	if s.isNamed(f) {
		return s.write(f, f.mirror, o.forName(s.path))
	}
	if o.isConverted() {
		return s.write(f, f.mimeMirror(), o.inEnvelope())
	}
	return s.write(f, f.mirror, o.inEnvelope())
}

func (s *mirrorSink) keepUnread(m *Message) error {
	if m.mbox != nil {
		s.mboxes.mirrorUnread(m, s.createMbox)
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
	return s.write(f, f.mirror, source)
}

func (s *mirrorSink) writeEmpty(f *file) error {
	return s.write(f, f.mimeMirror(), strings.NewReader(""))
}

func (s *mirrorSink) write(f *file, place string, content io.WriterTo) error {
	out, err := s.create(f, place)
	if err != nil {
		return err
	}
	return commit(out, content)
}

// isNamed reports whether the copy of a file is the destination itself.
func (s *mirrorSink) isNamed(f *file) bool { return f.isWholeInput && !s.isFolder }

// create starts the copy of a file, at the given place if the destination is a folder.
func (s *mirrorSink) create(f *file, place string) (output, error) {
	if s.isNamed(f) {
		return createNamed(s.path, s.namedOptions(f))
	}
	return createFile(filepath.Join(s.path, place), s.options(f))
}

func (s *mirrorSink) createMbox(f *file) (output, error) { return s.create(f, f.mimeMirror()) }

// mimeMirror returns the place of a file's copy as MIME.
func (f *file) mimeMirror() string { return cmp.Or(f.convertedMirror, f.mirror) }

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

func (s *mirrorToSink) createMbox(*file) (output, error) { return s.out, nil }

func (s *mirrorToSink) Put(o *Outcome) error {
	if o.needsFolder() {
		o.Err = errFolderOutput
	}
	switch {
	case o.mbox != nil:
		s.mboxes.mirror(o, s.createMbox)
		return nil
	case o.failed():
		return nil
	}
	return commit(s.out, o.inEnvelope())
}

func (s *mirrorToSink) keepUnread(m *Message) error { //nolint:unparam // It implements unreadKeeper.
	if m.mbox != nil {
		s.mboxes.mirrorUnread(m, s.createMbox)
	}
	return nil
}
