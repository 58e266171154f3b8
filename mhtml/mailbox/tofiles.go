package mailbox

import (
	"io/fs"
	"path/filepath"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// ToFiles returns a sink that writes one output for each message. For an input
// of one message that is path itself. Otherwise path is a folder laid out like
// the input, in which an mbox is a folder of numbered files, and each output
// gets the given extension. A caller's own message is named after its Name.
func (in *Input) ToFiles(path, extension string) (Sink, error) {
	dest, err := in.newDestination(path, func(f *file) string { return f.stem })
	if err != nil {
		return nil, err
	}
	return &filesSink{destination: dest, extension: extension}, nil
}

type filesSink struct {
	*destination
	extension string
}

// Ordered holds for a caller's own messages, whose names are handed out in order.
func (*filesSink) Ordered(m *Message) bool { return m.file == nil }

func (*filesSink) Close() error { return nil }

func (s *filesSink) Put(o *Outcome) error {
	if o.Err != nil || o.Skipped {
		return nil
	}
	if folder, ok := o.Output.(legacyFolder); ok {
		o.Files = folder.Files()
	}
	f := s.fileOf(o.Message)
	if o.Alone() && o.Files != nil {
		return atomicfile.WriteFolder(s.path, o.Files, s.namedOptions(f))
	}
	if o.Alone() && !s.isFolder {
		return writeNamed(s.path, o.content(), s.namedOptions(f))
	}

	name := f.stem
	opts := s.options(f)
	if o.mbox != nil {
		name = filepath.Join(mboxFolder(f), numberedStem(o.Number))
		opts.MakeFolder = func() error { return s.makeMboxFolder(f, opts.Perm) }
	}
	path := filepath.Join(s.path, name+s.extension)
	if o.Files != nil {
		return atomicfile.WriteFolder(path, o.Files, opts)
	}
	return atomicfile.Write(path, o.content(), opts, nil)
}

// mboxFolder returns the folder for the messages of an mbox, below the output folder.
func mboxFolder(f *file) string {
	switch {
	case f.isWholeInput:
		return ""
	case f.parent != nil && isBundleMbox(f.parent, filepath.Base(f.path)):
		return f.parent.stem
	}
	return f.stem
}

func (s *filesSink) makeMboxFolder(f *file, filePerm fs.FileMode) error {
	if !f.isWholeInput {
		if err := s.makeFolder(f.parent); err != nil {
			return err
		}
	}
	return makeFolder(filepath.Join(s.path, mboxFolder(f)), atomicfile.FolderPerm(filePerm))
}
