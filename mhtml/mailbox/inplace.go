package mailbox

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// InPlace returns a sink that replaces each file in which something changed.
// The new file is on disk before it takes the old one's name, so a kill or a full
// disk loses nothing. It refuses a file that changed since it was read, and an
// mbox that another program has locked.
func (in *Input) InPlace() (Sink, error) {
	if slices.Contains(in.paths, "-") {
		return nil, errors.New("standard input cannot be changed in place")
	}
	if in.opts.Shard.Count > 1 && in.IsOneFile() {
		return nil, errors.New("shards cannot change one file in place: write each to a file of its own")
	}
	return &inPlaceSink{mboxWriter{open: replaceMbox}}, nil
}

type inPlaceSink struct{ mboxes mboxWriter }

func (*inPlaceSink) Ordered(m *Message) bool { return m.box != nil }

func (s *inPlaceSink) Close() error {
	s.mboxes.discard()
	return nil
}

func (s *inPlaceSink) Put(m *Message) error {
	switch changed := m.hasOutput(); {
	case m.box != nil && (changed || s.mboxes.out != nil || s.mboxes.err != nil):
		return s.mboxes.put(m)
	case m.box != nil && m.Number == 1:
		return s.refuseIfLocked(m)
	case !changed:
		return nil
	case m.file.inMaildir:
		return replaceInMaildir(m)
	}
	out, err := replace(m.file, atomicfile.Options{})
	if err != nil {
		return err
	}
	return commit(out, m.content())
}

// refuseIfLocked spares the reading of an mbox that could not be replaced anyway.
func (s *inPlaceSink) refuseIfLocked(m *Message) error {
	unlock, err := lockMbox(realPath(m.file.path))
	if s.mboxes.err = err; err != nil {
		return s.mboxes.put(m)
	}
	unlock()
	return nil
}

// replacement is the new version of a file.
type replacement struct {
	*atomicfile.File
	old          *file
	unlock       func()
	beforeRename func()
}

func replace(old *file, opts atomicfile.Options) (*replacement, error) {
	if old.info == nil {
		return nil, errors.New("only a regular file can be changed in place")
	}
	r, path := &replacement{old: old}, realPath(old.path)
	var err error
	if old.isMbox {
		if r.unlock, err = lockMbox(path); err != nil {
			return nil, err
		}
	}
	opts.Perm, opts.Like, opts.Sync, opts.Exclusive = 0o600, old.info, true, old.isMbox
	if r.File, err = atomicfile.Create(path, opts); err != nil {
		r.Discard()
		return nil, err
	}
	return r, nil
}

func (r *replacement) Commit(func() error) error {
	return r.File.Commit(func() error {
		now, err := os.Stat(r.old.path)
		if then := r.old.info; err != nil || !os.SameFile(then, now) || now.Size() != then.Size() || !now.ModTime().Equal(then.ModTime()) {
			return errors.New("another program changed the file meanwhile, so it was left as it is")
		}
		if r.beforeRename != nil {
			r.beforeRename()
		}
		return nil
	})
}

func (r *replacement) Discard() {
	if r.File != nil {
		r.File.Discard()
	}
	if r.unlock != nil {
		r.unlock()
		r.unlock = nil
	}
}

// replaceMbox starts at the first message that changed, with a copy of all before it.
func replaceMbox(first *Message) (output, error) {
	r, err := replace(first.file, atomicfile.Options{})
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "windows" { // It cannot replace an open file. Elsewhere, closing would drop the lock.
		r.beforeRename = first.box.close
	}
	if err := copyRange(r, first.box.source, 0, first.extent.start); err != nil {
		r.Discard()
		return nil, err
	}
	return r, nil
}

// replaceInMaildir changes the content and then the name, so that at no moment
// is the message missing or there twice.
func replaceInMaildir(m *Message) error {
	path, tempDir, err := maildirTarget(m, m.file.path)
	if err != nil {
		return err
	}
	out, err := replace(m.file, atomicfile.Options{TempDir: tempDir, ModTime: m.file.info.ModTime()})
	if err != nil {
		return err
	}
	if err := commit(out, m.content()); err != nil || path == m.file.path {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return errors.New("it was rewritten but keeps its old size in its name, as another file has the new name")
	}
	if err := os.Rename(m.file.path, path); err != nil {
		return err
	}
	return atomicfile.SyncFolder(filepath.Dir(path))
}
