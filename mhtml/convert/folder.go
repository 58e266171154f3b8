package convert

import (
	"bytes"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/buffered"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/uniquename"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

const indexName = "index.html"

// Folder is a converted message as one page and the files beside it. It shares the message's memory.
type Folder struct {
	Report
	entries []*entry
}

// Dir converts a message into index.html and the files that it uses or offers.
// An attachment keeps its exact bytes, under a name that no browser opens as a live document.
func Dir(m *mhtml.Message, opts *Options) (*Folder, error) {
	c, err := newConverter(m, opts)
	if err != nil {
		return nil, err
	}
	f := folderFormat{newSeparate(c)}
	c.format = f
	names := uniquename.Set{}
	names.Add(indexName)
	f.locate = func(e *entry) {
		if c.FileURL != nil && !e.isConverted() {
			e.url = c.FileURL(e.file())
			return
		}
		e.name = claimName(names, e)
		e.url = uri.Escape(e.name, uri.Component)
	}
	if err := f.run(&entry{name: indexName, url: indexName}); err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(f.entries, func(e *entry) bool { return e.name == "" })
	return &Folder{Report: c.Report, entries: named}, nil
}

type folderFormat struct{ *separate }

func (folderFormat) sources() string { return "'self' file: data:" }

func (f folderFormat) hyperlink(d *document, l *link) error { return f.separate.load(d, l) }

func (f folderFormat) load(d *document, l *link) error {
	isCSSImage := l.gap.Kind == sanitize.CSSGap && l.Use == rewrite.AsImage
	if !isCSSImage || !needsCORS(d.Text[:l.gap.Span.Start]) {
		return f.separate.load(d, l)
	}
	// As an image, even SVG that has not been converted runs nothing and loads nothing.
	url, err := newPartURL(l.Target.DetectType(), l.Target)
	if err != nil {
		return err
	}
	d.fillWithData(l, rope.Of(url))
	return nil
}

// needsCORS reports whether the declaration that css ends in is one for which
// browsers refuse a local file: a mask or a shape.
func needsCORS(css []byte) bool {
	const longestStart = 128
	css = css[max(len(css)-longestStart, 0):]
	declaration := css[bytes.LastIndexAny(css, `;{"`)+1:]
	property, _, _ := bytes.Cut(declaration, []byte(":"))
	return bytes.Contains(property, []byte("mask")) || bytes.Contains(property, []byte("shape-outside"))
}

// Files yields each file's name and content, the page first.
func (f *Folder) Files() iter.Seq2[string, io.WriterTo] { return filesOf(f.entries) }

func filesOf(entries []*entry) iter.Seq2[string, io.WriterTo] {
	return func(yield func(string, io.WriterTo) bool) {
		for _, e := range entries {
			if !yield(e.name, e.content) {
				return
			}
		}
	}
}

// WriteTo writes the page alone. [Folder.WriteFolder] writes every file.
func (f *Folder) WriteTo(w io.Writer) (int64, error) {
	return buffered.Write(w, f.entries[0].content.WriteTo)
}

// WriteFolder writes the files at path with the given permissions. A new folder
// appears whole or not at all. In one that exists, files of the same names are
// replaced once all are ready, the page last.
func (f *Folder) WriteFolder(path string, perm fs.FileMode) error {
	makeParent := func() error { return os.MkdirAll(filepath.Dir(filepath.Clean(path)), 0o777) }
	return atomicfile.WriteFolder(path, f.Files(), atomicfile.Options{Perm: perm, MakeFolder: makeParent})
}
