package mailbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/relink/relink/mhtml/internal/atomicfile"
)

// InPlace returns a sink that replaces each file in which something changed.
// The new file is on disk before it takes the old one's name, so a kill or a full
// disk loses nothing. It refuses a file that changed since it was read, one whose
// format would change, an mbox that another program has locked, and a change to a
// caller's own message.
func (in *Input) InPlace() (Sink, error) {
	if slices.Contains(in.paths, stdinPath) {
		return nil, errors.New("standard input cannot be changed in place")
	}
	if in.opts.Shard.Count > 1 && in.IsOneFile() {
		return nil, errors.New("shards cannot change one file in place: write each to a file of its own")
	}
	in.inPlace = true
	return &inPlaceSink{}, nil
}

type inPlaceSink struct{ mboxes mboxOutputs }

func (*inPlaceSink) Ordered(m *Message) bool { return m.mbox != nil }

func (s *inPlaceSink) Close() error {
	s.mboxes.discard()
	return nil
}

func (s *inPlaceSink) Put(o *Outcome) error {
	switch {
	case o.needsFolder():
		return errFolderOutput
	case o.mbox != nil:
		s.putInMbox(o)
		return nil
	case !o.failed() && o.file != nil && !o.file.keepsFormat():
		return formatError(o.file)
	case !o.hasOutput():
		return nil
	case o.file == nil:
		return errors.New("the message has no file to change in place")
	case o.file.inMaildir():
		return replaceInMaildir(o)
	}
	out, err := replace(o.file, atomicfile.Options{})
	if err != nil {
		return err
	}
	return commit(out, o.inEnvelope())
}

// putInMbox begins the new mbox at the first message that changed, with a copy of all before it.
func (s *inPlaceSink) putInMbox(o *Outcome) {
	w, isNew := s.mboxes.of(o.mbox)
	if isNew {
		w.copiesGaps = true
		// Finding a lock now spares the reading of an mbox that could not be replaced anyway.
		w.try(func() error { return checkReplaceable(o.file) })
	}
	if w.out == nil && !o.hasOutput() {
		return
	}
	if w.out == nil {
		w.try(w.beginReplacement)
	}
	w.try(func() error { return w.write(o) })
}

func (w *mboxOutput) beginReplacement() error {
	if err := w.takeSource(); err != nil {
		return err
	}
	out, err := replace(w.box.file, atomicfile.Options{})
	if err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // It cannot replace an open file. Elsewhere, closing would drop the lock.
		out.beforeRename = w.closeSource
	}
	w.out = out
	return nil
}

var errNotRegular = errors.New("only a regular file can be changed in place")

func formatError(f *file) error {
	return fmt.Errorf("changing it in place would change its format (%s) to MIME: write a copy, with -o", f.formatName())
}

func checkReplaceable(mbox *file) error {
	if mbox.isStream {
		return errNotRegular
	}
	if !mbox.keepsFormat() {
		return formatError(mbox)
	}
	unlock, err := lockMbox(realPath(mbox.path))
	if err != nil {
		return err
	}
	unlock()
	return nil
}

// replacement is the new version of a file.
type replacement struct {
	*atomicfile.File
	old          *file
	access       *atomicfile.Access
	unlock       func() // set while an mbox is locked
	beforeRename func()
}

func replace(old *file, opts atomicfile.Options) (*replacement, error) {
	if old.isStream {
		return nil, errNotRegular
	}
	path := realPath(old.path)
	access, err := atomicfile.AccessOf(path)
	if err != nil {
		return nil, err
	}
	opts.Perm = 0o600 // until it is complete
	opts.Like = access
	opts.Sync = true

	r := &replacement{old: old, access: access}
	if old.isMbox {
		r.unlock, err = lockMbox(path)
		if err != nil {
			return nil, err
		}
		opts.Exclusive = true
	}
	r.File, err = atomicfile.Create(path, opts)
	if err != nil {
		r.Discard()
		return nil, err
	}
	return r, nil
}

// Commit replaces the old file, if that is still as it was read.
func (r *replacement) Commit(func() error) error {
	return r.File.Commit(func() error {
		now, err := os.Stat(r.old.path)
		if err != nil || !r.old.isUnchanged(now) {
			return fmt.Errorf("%w, so it was left as it is", ErrChanged)
		}
		if r.beforeRename != nil {
			r.beforeRename()
		}
		return nil
	})
}

// Discard drops the new version, unless it was committed, and ends the lock.
func (r *replacement) Discard() {
	if r.File != nil {
		r.File.Discard()
	}
	if r.unlock != nil {
		r.unlock()
		r.unlock = nil
	}
}
