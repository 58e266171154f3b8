package mailbox

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

// InputOptions adjusts [Open]. A nil *InputOptions means the defaults.
type InputOptions struct {
	// Shard picks files by their path below the input, Maildir messages by their
	// unique name, and, where one mbox is the whole input, its messages by position.
	Shard Shard
	// MaxSize refuses larger messages unread. Zero means [mhtml.DefaultMaxSize].
	MaxSize int64
	// Stdin is what the path "-" reads. Nil means os.Stdin.
	Stdin io.Reader
}

// Input is a set of files and folders that hold messages. Content decides what
// each one is, not its name.
type Input struct {
	paths   []string
	opts    InputOptions
	exclude fs.FileInfo // an output folder that lies within the input
}

// Open returns the input at the given paths. A path that cannot be read shows up as a failed message.
func Open(paths []string, opts *InputOptions) *Input {
	in := &Input{paths: paths}
	if opts != nil {
		in.opts = *opts
	}
	in.opts.MaxSize = cmp.Or(in.opts.MaxSize, mhtml.DefaultMaxSize)
	if in.opts.Stdin == nil {
		in.opts.Stdin = os.Stdin
	}
	return in
}

// IsOneFile reports whether the input is a single file or stream: a message or an mbox.
func (in *Input) IsOneFile() bool { return len(in.paths) == 1 && !isFolder(in.paths[0]) }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && err == nil && info.IsDir()
}

// Messages yields the messages in a stable order. Large ones are read only by [Run].
func (in *Input) Messages() iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		in.walk(func(f *file, k kind, err error) bool {
			if err != nil || k == aMaildir {
				return yield(&Message{Name: f.path, Err: err, kind: k, file: f})
			}
			return in.read(f, k, yield)
		})
	}
}

// Size adds up the sizes of the input's files, for a progress bar. A stream counts 0.
func (in *Input) Size() (total int64) {
	in.walk(func(f *file, k kind, _ error) bool {
		if info, err := os.Stat(f.path); err == nil && k == aMessage && info.Mode().IsRegular() {
			total += info.Size()
		}
		return true
	})
	if in.IsOneFile() {
		total /= int64(max(in.opts.Shard.Count, 1))
	}
	return total
}

type visitFunc func(f *file, k kind, err error) bool

func (in *Input) walk(visit visitFunc) {
	mirrors, stems := uniquename.Set{}, uniquename.Set{}
	for _, path := range in.paths {
		f, name := &file{path: path}, "stdin"
		if absolute, err := filepath.Abs(path); err == nil && path != "-" {
			name = filepath.Base(absolute)
		}
		folder := isFolder(path)
		if f.only = len(in.paths) == 1; !folder || !f.only {
			f.mirror, f.stem = claimName(mirrors, name), claimStem(stems, name, folder)
		}
		if folder && !in.walkFolder(f, visit) || !folder && (f.only || in.opts.Shard.Has(f.mirror)) && !visit(f, aMessage, nil) {
			return
		}
	}
}

func (in *Input) walkFolder(folder *file, visit visitFunc) bool {
	entries, err := os.ReadDir(folder.path)
	if err != nil {
		return visit(folder, aSideFile, err)
	}
	maildir := isMaildir(entries)
	if maildir && !visit(folder, aMaildir, nil) {
		return false
	}
	stems := uniquename.Set{}
	for _, entry := range entries {
		if entry.IsDir() {
			stems.Add(entry.Name())
		}
	}
	for _, entry := range entries {
		name := entry.Name()
		f := &file{path: filepath.Join(folder.path, name), mirror: filepath.Join(folder.mirror, name), inMaildir: folder.inMaildir}
		switch {
		case isClutter(name) || maildir && name == "tmp" || in.excludes(entry):
		case entry.IsDir():
			f.stem, f.inMaildir = filepath.Join(folder.stem, name), maildir && (name == "cur" || name == "new")
			if !in.walkFolder(f, visit) {
				return false
			}
		default:
			key, k := filepath.ToSlash(f.mirror), aMessage
			if f.inMaildir {
				key, name = uniqueName(name), uniqueName(name)+".eml"
			} else if maildir {
				k = aSideFile
			}
			f.stem = filepath.Join(folder.stem, claimStem(stems, name, false))
			if in.opts.Shard.Has(key) && !visit(f, k, checkRegular(f.path, entry)) {
				return false
			}
		}
	}
	return true
}

func (in *Input) excludes(entry fs.DirEntry) bool {
	if in.exclude == nil || !entry.IsDir() {
		return false
	}
	info, err := entry.Info()
	return err == nil && os.SameFile(info, in.exclude)
}

// checkRegular keeps out pipes, which would block, and links to folders, which can loop.
func checkRegular(path string, entry fs.DirEntry) error {
	if entry.Type().IsRegular() {
		return nil
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return errors.New("not a regular file, or a link to one")
	}
	return err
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
