package mailbox

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/maildir"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

// files yields the files of this shard, and each Maildir before its files.
// Names are handed out to the files of every shard, so that all shards agree on them.
func (in *Input) files() iter.Seq2[*file, error] {
	return func(yield func(*file, error) bool) {
		w := &walker{Input: in, yield: yield}
		mirrors := uniquename.Set{}
		stems := uniquename.Set{}
		for _, path := range in.paths {
			if !w.visitNamed(path, mirrors, stems) {
				return
			}
		}
	}
}

// walker is one walk over the input. Its visit methods report whether to go on.
type walker struct {
	*Input
	yield func(*file, error) bool
}

func (w *walker) visitNamed(path string, mirrors, stems uniquename.Set) bool {
	f := describe(path)
	f.isWholeInput = len(w.paths) == 1
	name := baseName(path)
	if f.role == plainFolder {
		if !f.isWholeInput { // Otherwise the output folder stands for it.
			f.mirror = claimName(mirrors, name)
			f.stem = stems.Claim(name, "")
		}
		return w.visitFolder(f)
	}
	f.mirror = claimName(mirrors, name)
	f.stem = claimStem(stems, name)
	if !f.isWholeInput && !w.opts.Shard.Has(f.mirror) {
		return true
	}
	return w.yield(f, nil)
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

func (w *walker) visitFolder(folder *file) bool {
	entries, err := os.ReadDir(folder.path)
	if err != nil {
		return w.yield(folder, err)
	}
	if folder.role == plainFolder && maildir.Is(entries) {
		folder.role = maildirFolder
		if !w.yield(folder, nil) {
			return false
		}
	}
	stems := make(uniquename.Set, len(entries))
	for _, entry := range entries {
		if entry.IsDir() {
			stems.Add(entry.Name())
		}
	}
	for _, entry := range entries {
		if !w.visitEntry(folder, entry, stems) {
			return false
		}
	}
	return true
}

func (w *walker) visitEntry(folder *file, entry fs.DirEntry, stems uniquename.Set) bool {
	name := entry.Name()
	if isClutter(name) || folder.role == maildirFolder && name == maildir.Tmp {
		return true
	}
	f := &file{
		path:   filepath.Join(folder.path, name),
		parent: folder,
		mirror: filepath.Join(folder.mirror, name),
		isLink: entry.Type()&fs.ModeSymlink != 0,
	}
	if entry.IsDir() {
		return w.visitSubfolder(f, entry)
	}

	shardKey := filepath.ToSlash(f.mirror)
	switch folder.role {
	case messageFolder:
		shardKey = maildir.UniqueName(name)
		name = shardKey + ".eml" // Its own dots begin no extension.
	case maildirFolder:
		f.role = sideFile
	}
	f.stem = filepath.Join(folder.stem, claimStem(stems, name))
	if !w.opts.Shard.Has(shardKey) {
		return true
	}
	return w.yield(f, checkRegular(f.path, entry))
}

func (w *walker) visitSubfolder(f *file, entry fs.DirEntry) bool {
	name := entry.Name()
	f.role = plainFolder
	if f.parent.role == maildirFolder && (name == maildir.Cur || name == maildir.New) {
		f.role = messageFolder
	}
	f.stem = filepath.Join(f.parent.stem, name)
	info, err := entry.Info()
	if err != nil {
		return w.yield(f, err)
	}
	if os.SameFile(info, w.outputFolder) {
		return true
	}
	f.info = info
	return w.visitFolder(f)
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

// isClutter recognizes what systems and mail programs keep beside mail, and make again when it is missing.
func isClutter(name string) bool {
	switch name {
	case ".DS_Store", "Thumbs.db", "desktop.ini", "table_of_contents", ".git":
		return true
	}
	return atomicfile.IsTemp(name) || strings.HasSuffix(name, ".msf") || strings.HasSuffix(name, ".lock") ||
		strings.HasPrefix(name, "._") || strings.HasPrefix(name, "dovecot.") && strings.Contains(name, ".index")
}

// claimName takes a file's name, with a number before its extension if it is in use.
func claimName(taken uniquename.Set, name string) string {
	extension := filepath.Ext(name)
	return taken.Claim(strings.TrimSuffix(name, extension), extension)
}

// claimStem takes a file's name without its extension, unless that alone tells it from another.
func claimStem(taken uniquename.Set, name string) string {
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	if strings.Trim(stem, ".") == "" || taken.Has(stem) {
		stem = name
	}
	return taken.Claim(stem, "")
}
