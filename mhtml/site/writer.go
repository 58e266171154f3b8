package site

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/relink/relink/mhtml/mailbox"
)

// Writer writes a site into a folder. Give [mailbox.Run] its Work as the function and
// the writer itself as the sink, and then call Commit.
//
// Over an earlier site it removes the files that it no longer makes, such as the pages of
// deleted mail. It removes no file that a Writer did not write.
type Writer struct {
	*collection
	path   string
	folder *mailbox.Folder

	mutex   sync.Mutex
	written manifest
}

// NewWriter starts the site of an input at a path. No file of it replaces an input, or is more readable than any.
func NewWriter(in *mailbox.Input, path string, opts *Options) (*Writer, error) {
	folder, err := in.NewFolder(path)
	if err != nil {
		return nil, err
	}
	return &Writer{collection: newCollection(opts, folder.TempDir()), path: path, folder: folder, written: manifest{}}, nil
}

// Work is the [mailbox.Func] of the run. It writes a message's files. Its page
// has to wait for Commit, when its neighbours and its thread are known.
func (w *Writer) Work(source *mailbox.Message) (mailbox.Result, error) {
	msg, err := source.Parse(w.options.Parse)
	if err != nil {
		return mailbox.Result{}, err
	}
	r := newReading(msg)
	message, err := r.describe(source, w.options.Links)
	if err != nil {
		return mailbox.Result{}, err
	}
	e := message.entry
	w.folder.Include(source)
	maker := &articleMaker{Options: &w.options, filesFolder: sharedFilesFolder, putFile: w.writeOnce}
	maker.putArticle = func(a *article, out *markup) (err error) {
		a.markup, err = w.scratch.keep(out.bytes)
		e.articles = append(e.articles, a)
		return stop(err)
	}
	if err := maker.makeAll(e, r); err != nil {
		return mailbox.Result{}, err
	}
	maker.result.Output = message
	return maker.result, nil
}

func (w *Writer) writeOnce(name string, content io.WriterTo) error {
	w.mutex.Lock()
	_, isTaken := w.written[name]
	if !isTaken {
		w.written[name] = 0 // Its checksum follows.
	}
	w.mutex.Unlock()
	if isTaken {
		return nil
	}
	return stop(w.write(name, content))
}

func (w *Writer) write(name string, content io.WriterTo) error {
	file := &checksummed{content: content}
	err := w.folder.Write(name, file)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.written[name] = file.checksum
	return err
}

// Commit writes the pages, and only then puts the site in its place. IsWholeInput says that
// nothing in the run failed. Otherwise a message may only seem to be gone, and so none is removed.
func (w *Writer) Commit(ctx context.Context, isWholeInput bool) (Leftovers, error) {
	defer w.Discard()
	if err := w.writePages(ctx); err != nil {
		return Leftovers{}, err
	}
	w.scratch.remove()
	left, err := w.clearLeftovers(isWholeInput)
	if err != nil {
		return left, fmt.Errorf("%s: %w", w.path, err)
	}
	// As the last to be written, it is the first to appear.
	if err := w.folder.Write(manifestFile, w.written); err != nil {
		return left, err
	}
	return left, w.folder.Commit()
}

func (w *Writer) writePages(ctx context.Context) error {
	if err := w.arrange(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(w.pages)) {
		if err := w.writePage(ctx, name, w.pages[name]); err != nil {
			return err
		}
	}
	for _, e := range w.entries {
		for _, a := range e.articles {
			page := func(out *markup) error {
				return w.writeMessagePage(out, e, a, messagePolicy, func() error { return w.scratch.appendTo(out, a.markup) })
			}
			if err := w.writePage(ctx, a.stem+".html", page); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) writePage(ctx context.Context, name string, page func(*markup) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	out := newMarkup()
	defer out.release()
	if err := page(out); err != nil {
		return err
	}
	return w.write(name, out)
}

// Discard drops the site, unless it was committed.
func (w *Writer) Discard() {
	w.scratch.remove()
	w.folder.Discard()
}
