package convert

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

const indexName = "index.html"

// Folder is a converted message as index.html and the files beside it. It shares the message's memory.
type Folder struct {
	Report
	entries []*entry
}

// Dir converts a message into a folder of files.
func Dir(m *mhtml.Message, opts *Options) (*Folder, error) {
	names := uniquename.Set{indexName: 1}
	f := folderFormat{&separate{converter: newConverter(m, opts)}}
	f.format = f
	f.name = func(e *entry) (string, string) {
		name := claimName(names, e)
		return name, url.PathEscape(name)
	}
	if err := f.run(&entry{name: indexName, url: indexName}); err != nil {
		return nil, err
	}
	return &Folder{f.Report, f.entries}, nil
}

type folderFormat struct{ *separate }

func (folderFormat) policy() string { return "'self' file: data:" }

func (f folderFormat) hyperlink(d *document, l *mhtml.Link) error { return f.separate.load(d, l) }

func (f folderFormat) load(d *document, l *mhtml.Link) error {
	if !l.InCSS() || !needsCORS(d.Text[:l.Whole.Start]) {
		return f.separate.load(d, l)
	}
	url := dataurl.Part(l.Target.DetectType(), l.Target)
	d.setURL(l, url+l.Fragment())
	return f.spend(int64(len(url)))
}

// needsCORS reports whether the declaration that css ends in is one for which
// browsers refuse a local file: a mask or a shape.
func needsCORS(css []byte) bool {
	css = css[max(len(css)-128, 0):]
	property, _, _ := bytes.Cut(css[bytes.LastIndexAny(css, `;{"`)+1:], []byte(":"))
	return bytes.Contains(property, []byte("mask")) || bytes.Contains(property, []byte("shape-outside"))
}

// Files yields each file's name and content, index.html first.
func (f *Folder) Files() iter.Seq2[string, io.WriterTo] {
	return func(yield func(string, io.WriterTo) bool) {
		for _, e := range f.entries {
			if !yield(e.name, e.content()) {
				return
			}
		}
	}
}

// WriteTo writes index.html alone. [Folder.WriteFolder] writes every file.
func (f *Folder) WriteTo(w io.Writer) (int64, error) { return f.entries[0].text.WriteTo(w) }

// WriteFolder writes the files at path with the given permissions. A new folder
// appears whole or not at all. In one that exists, files of the same names are
// replaced once all are ready, index.html last.
func (f *Folder) WriteFolder(path string, perm fs.FileMode) (err error) {
	path = filepath.Clean(path)
	_, statErr := os.Stat(path)
	exists, parent := statErr == nil, filepath.Dir(path)
	if exists {
		parent = path
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	stage := atomicfile.TempName(parent)
	if err := os.Mkdir(stage, perm|perm&0o444>>2); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	if err := f.writeInto(stage, perm); err != nil {
		return err
	}
	if !exists {
		return os.Rename(stage, path)
	}
	for _, e := range slices.Backward(f.entries) {
		if err := os.Rename(filepath.Join(stage, e.name), filepath.Join(path, e.name)); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) writeInto(folder string, perm fs.FileMode) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // Each file is closed and checked by itself.
	buffer := bufio.NewWriterSize(nil, 64<<10)
	for name, content := range f.Files() {
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
		if err != nil {
			return err
		}
		buffer.Reset(file)
		_, err = content.WriteTo(buffer)
		if err = cmp.Or(err, buffer.Flush(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
