package mailbox

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml/internal/maildir"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

// files yields the files of this shard, and each Maildir before its files.
// Names are handed out to the files of every shard, so that all shards agree on them.
func (in *Input) files() iter.Seq2[*file, error] {
	return func(yield func(*file, error) bool) {
		w := &walker{Input: in, yield: yield, mirrors: uniquename.Set{}, stems: uniquename.Set{}}
		w.renamer = &renamer{list: in.baseNames}
		for _, path := range in.paths {
			if !w.visitNamed(path) {
				return
			}
		}
	}
}

// walker is one walk over the input. Its visit methods report whether to go on.
type walker struct {
	*Input
	yield func(*file, error) bool

	// These name the outputs of the paths that were given.
	mirrors uniquename.Set
	stems   uniquename.Set
	renamer *renamer
}

func (w *walker) visitNamed(path string) bool {
	f := describe(path)
	f.input = w.Input
	f.renamer = w.renamer
	f.isWholeInput = len(w.paths) == 1
	name := baseName(path)
	if f.role == plainFolder {
		if !f.isWholeInput { // Otherwise the output folder stands for it.
			f.mirror = claimName(w.mirrors, name)
			f.stem = w.stems.Claim(mailboxName(name), "")
		}
		f.noteName(name)
		return w.visitFolder(f, uniquename.Set{})
	}
	f.mirror = claimName(w.mirrors, name)
	f.stem = claimStem(w.stems, name)
	if !f.isWholeInput && !w.opts.Shard.Has(f.mirror) {
		return true
	}
	return w.yield(f, nil)
}

// noteName notes what a folder's own name says about its content.
func (f *file) noteName(name string) {
	if strings.HasSuffix(name, appleBundle) {
		f.inBundle = true
	}
	if f.inBundle || strings.HasSuffix(name, thunderbirdSubfolders) {
		f.inStore = true
	}
}

// describe finds out what a named path is. If it cannot, opening the file will say why.
func describe(path string) *file {
	f := &file{path: path, isStream: path == stdinPath}
	if f.isStream {
		return f
	}
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		f.isLink = true
		info, err = os.Stat(path)
	}
	switch {
	case err != nil:
	case info.IsDir():
		f.role = plainFolder
		f.info = info
	case !info.Mode().IsRegular():
		f.isStream = true
	}
	return f
}

func (in *Input) baseNames() []string {
	taken := uniquename.Set{}
	names := make([]string, len(in.paths))
	for i, path := range in.paths {
		names[i] = claimName(taken, baseName(path))
	}
	return names
}

// baseName returns the last element of a path, also of one such as "..".
func baseName(path string) string {
	if path == stdinPath {
		return "stdin"
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Base(path)
}

// visitFolder takes the stems that are in use in the folder's place in the output.
func (w *walker) visitFolder(folder *file, stems uniquename.Set) bool {
	entries, err := os.ReadDir(folder.path)
	if err != nil {
		return w.yield(folder, err)
	}
	if folder.role == plainFolder && maildir.Is(folder.path, entries) {
		folder.becomeMaildir()
		if !w.yield(folder, nil) {
			return false
		}
	}
	if folder.role != messageFolder && slices.ContainsFunc(entries, marksStore) {
		folder.inStore = true
	}
	names := newOutputNames(folder, entries, stems)
	for _, entry := range entries {
		if !w.visitEntry(folder, entry, names) {
			return false
		}
	}
	return true
}

func (w *walker) visitEntry(folder *file, entry fs.DirEntry, names *outputNames) bool {
	name := entry.Name()
	if folder.role != sideFolder && isClutter(name) || folder.role == maildirFolder && name == maildir.Tmp {
		return true
	}
	f := &file{
		input:   w.Input,
		renamer: names.renamer,
		path:    filepath.Join(folder.path, name),
		parent:  folder,
		mirror:  within(folder.mirror, name),
		isLink:  entry.Type()&fs.ModeSymlink != 0,
	}
	if entry.IsDir() {
		return w.visitSubfolder(f, entry, names)
	}

	f.stem = names.claimFile(name)
	shardKey := filepath.ToSlash(f.mirror)
	if f.inMaildir() {
		shardKey = maildir.UniqueName(name)
	}
	if !w.opts.Shard.Has(shardKey) {
		return true
	}
	if err := checkRegular(f.path, entry); err != nil {
		return w.yield(f, err)
	}
	f.role = fileRole(f, names.entries)
	return w.yield(f, nil)
}

// within is [filepath.Join] for a relative path that is clean or empty, and one plain name.
func within(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + string(filepath.Separator) + name
}

func (w *walker) visitSubfolder(f *file, entry fs.DirEntry, names *outputNames) bool {
	name := entry.Name()
	f.role = folderRole(f.parent, names.entries, name)
	f.inStore = f.parent.inStore
	f.inBundle = f.parent.inBundle
	f.noteName(name)

	info, err := entry.Info()
	if err != nil {
		return w.yield(f, err)
	}
	if os.SameFile(info, w.outputFolder) {
		return true
	}
	f.info = info
	var stems uniquename.Set
	f.stem, stems = names.subfolder(name)
	return w.visitFolder(f, stems)
}

// checkRegular keeps out pipes, which would block, and links to folders, which can loop.
func checkRegular(path string, entry fs.DirEntry) error {
	if entry.Type().IsRegular() {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("not a regular file, or a link to one")
	}
	return nil
}
