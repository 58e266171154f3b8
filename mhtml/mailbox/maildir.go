package mailbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/maildir"
)

// maildirState is what the messages of one Maildir share.
type maildirState struct {
	// courierKeywords reads the keywords, which are needed only once a message changes its name.
	courierKeywords func() (map[string]string, error)
	// earlierCopies holds the files that were in the Maildir's copy before this run, by unique name.
	earlierCopies map[string][]string
}

func (f *file) becomeMaildir() {
	f.role = maildirFolder
	f.inStore = true
	f.maildir = &maildirState{
		courierKeywords: sync.OnceValues(func() (map[string]string, error) { return maildir.ReadCourierKeywords(f.path) }),
	}
}

// maildirMailbox returns the mailbox name of a Maildir. In Maildir++, the folder ".A.B" is the mailbox "A/B".
func maildirMailbox(folder *file) string {
	above, name := path.Split(filepath.ToSlash(folder.stem))
	if levels, found := strings.CutPrefix(name, "."); found {
		name = strings.ReplaceAll(levels, ".", "/")
	}
	return above + name
}

// maildirName returns the file name for a Maildir message, with the size of its output.
func maildirName(o *Outcome) (string, error) {
	name := filepath.Base(o.file.path)
	if !o.hasOutput() || !maildir.HasSize(name) {
		return name, nil
	}
	content, err := o.Bytes()
	if err != nil {
		return "", err
	}
	return maildir.Resized(name, content), nil
}

// carryKeywords gives a message's new name, in the Maildir at path, the keywords
// of its old one. Courier knows a message by a name that includes the size.
func carryKeywords(f *file, newName, path string, opts atomicfile.Options) error {
	oldName := filepath.Base(f.path)
	if newName == oldName {
		return nil
	}
	keywords, err := f.parent.parent.maildir.courierKeywords()
	if err != nil {
		return err
	}
	update := keywords[maildir.BaseName(oldName)]
	if update == "" {
		return nil
	}
	folder := filepath.Join(path, maildir.CourierKeywords)
	if err := os.MkdirAll(folder, atomicfile.FolderPerm(opts.Perm)); err != nil {
		return err
	}
	opts.TempDir = filepath.Join(path, maildir.Tmp)
	return atomicfile.Write(filepath.Join(folder, maildir.BaseName(newName)), strings.NewReader(update), opts, nil)
}

// makeMaildir makes the copy of a Maildir, before any of its messages is read.
func (s *mirrorSink) makeMaildir(folder *file) error {
	if err := s.makeFolder(folder); err != nil {
		return err
	}
	path := filepath.Join(s.path, folder.mirror)
	if err := maildir.Make(path, s.folderPerm(folder)); err != nil {
		return err
	}
	copies, err := byUniqueName(path)
	if err != nil || len(copies) == 0 {
		return err
	}
	// Where two messages of the input share a name that should be unique, neither may displace the other.
	originals, err := byUniqueName(folder.path)
	for name, paths := range originals {
		if len(paths) > 1 {
			delete(copies, name)
		}
	}
	if err == nil {
		folder.maildir.earlierCopies = copies
	}
	return err
}

func byUniqueName(path string) (map[string][]string, error) {
	paths, err := maildir.Messages(path)
	grouped := make(map[string][]string, len(paths))
	for _, path := range paths {
		name := maildir.UniqueName(filepath.Base(path))
		grouped[name] = append(grouped[name], path)
	}
	return grouped, err
}

// writeInMaildir writes the copy of a Maildir's message under the given name.
func (s *mirrorSink) writeInMaildir(f *file, name string, content io.WriterTo) error {
	root := filepath.Join(s.path, f.parent.parent.mirror)
	opts := s.options(f)
	if err := carryKeywords(f, name, root, opts); err != nil {
		return err
	}
	opts.TempDir = filepath.Join(root, maildir.Tmp)
	opts.ModTime = f.info.ModTime()
	path := filepath.Join(s.path, f.parent.mirror, name)
	if err := atomicfile.Write(path, content, opts, nil); err != nil {
		return err
	}
	return s.removeEarlierCopies(f, path)
}

// removeEarlierCopies removes what an earlier run wrote for a message under another size or other flags.
func (s *mirrorSink) removeEarlierCopies(f *file, current string) error {
	name := maildir.UniqueName(filepath.Base(f.path))
	for _, earlier := range f.parent.parent.maildir.earlierCopies[name] {
		// On a file system that ignores case, flags that differ only in case make the same name.
		if earlier == current || strings.EqualFold(earlier, current) && isSameFile(earlier, current) {
			continue
		}
		if err := s.guard.check(earlier); err != nil {
			return err
		}
		if err := os.Remove(earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func isSameFile(path, other string) bool {
	info, _ := os.Stat(path) // Without it, SameFile says no.
	otherInfo, _ := os.Stat(other)
	return os.SameFile(info, otherInfo)
}

// replaceInMaildir changes the content and then the name, so that at no moment
// is the message missing or there twice.
func replaceInMaildir(o *Outcome) error {
	f := o.file
	name, err := maildirName(o)
	if err != nil {
		return err
	}
	tempDir := filepath.Join(f.parent.parent.path, maildir.Tmp)
	out, err := replace(f, atomicfile.Options{TempDir: tempDir, ModTime: f.info.ModTime()})
	if err != nil {
		return err
	}
	if err := commit(out, o.inEnvelope()); err != nil {
		return err
	}

	newPath := filepath.Join(f.parent.path, name)
	if newPath == f.path {
		return nil
	}
	if _, err := os.Lstat(newPath); err == nil {
		return errors.New("it was rewritten but keeps its old size in its name, as another file has the new name")
	}
	keywordOpts := atomicfile.Options{Perm: f.info.Mode().Perm(), Like: out.access, Sync: true}
	if err := carryKeywords(f, name, f.parent.parent.path, keywordOpts); err != nil {
		return err
	}
	if err := os.Rename(f.path, newPath); err != nil {
		return err
	}
	return atomicfile.SyncFolder(f.parent.path)
}
