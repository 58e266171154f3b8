package mailbox

import (
	"io"
	"io/fs"
	"iter"
	"os"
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
	in.toFiles = &filesSink{destination: dest, extension: extension}
	return in.toFiles, nil
}

// BesideFolder returns the name of the folder for a message's [Result.Beside],
// such as "page_files" for the output "page.md". It is empty if there can be
// none, because the output is no file of this input's [Input.ToFiles].
func (in *Input) BesideFolder(m *Message) string {
	s := in.toFiles
	if s == nil || m.file == nil {
		return ""
	}
	path := s.pathFor(m, m.file)
	if path == s.path {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return ""
		}
	}
	return filepath.Base(s.besidePath(path))
}

type filesSink struct {
	*destination
	extension string
}

// Ordered holds for a caller's own messages, whose names are handed out in order.
func (*filesSink) Ordered(m *Message) bool { return m.file == nil }

func (*filesSink) Close() error { return nil }

func (s *filesSink) Put(o *Outcome) error {
	if o.failed() || o.Skipped {
		return nil
	}
	f := s.fileOf(o.Message)
	if o.Alone() && o.Files != nil {
		return atomicfile.WriteFolder(s.path, o.Files, s.namedOptions(f))
	}
	path := s.pathFor(o.Message, f)
	opts := s.optionsFor(o.Message, f)
	if o.Files != nil {
		return atomicfile.WriteFolder(path, o.Files, opts)
	}
	if o.Beside != nil {
		if err := writeFolderIfAny(s.besidePath(path), o.Beside, opts); err != nil {
			return err
		}
	}
	if s.isNamed(o.Message) {
		return writeNamed(path, o.content(), opts)
	}
	return atomicfile.Write(path, o.content(), opts, nil)
}

// isNamed reports whether a message's output file is the destination itself.
func (s *filesSink) isNamed(m *Message) bool { return m.Alone() && !s.isFolder }

func (s *filesSink) pathFor(m *Message, f *file) string {
	switch {
	case s.isNamed(m):
		return s.path
	case m.mbox != nil:
		return filepath.Join(s.path, mboxFolder(f), numberedStem(m.Number)+s.extension)
	}
	return filepath.Join(s.path, f.stem+s.extension)
}

func (s *filesSink) optionsFor(m *Message, f *file) atomicfile.Options {
	if s.isNamed(m) {
		return s.namedOptions(f)
	}
	opts := s.options(f)
	if m.mbox != nil {
		opts.MakeFolder = func() error { return s.makeMboxFolder(f, opts.Perm) }
	}
	return opts
}

func (s *filesSink) besidePath(output string) string {
	if output == s.path || s.extension != "" {
		output = withoutExtension(output)
	}
	return output + "_files"
}

// writeFolderIfAny makes no folder for no files.
func writeFolderIfAny(path string, files iter.Seq2[string, io.WriterTo], opts atomicfile.Options) error {
	folder, err := atomicfile.CreateFolder(path, opts)
	if err != nil {
		return err
	}
	defer folder.Discard()
	if err := folder.WriteAll(files); err != nil || folder.IsEmpty() {
		return err
	}
	return folder.Commit()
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
