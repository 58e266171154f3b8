package convert

import (
	"bytes"
	"io"
	"iter"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

// Document is a message as plain text or Markdown, with the files that it links to. It shares the message's memory.
type Document struct {
	text    []byte
	entries []*entry
}

// Text converts a message into plain text in UTF-8: its header block, its bodies
// with their frames and worksheets in order, and the names of its attachments.
func Text(m *mhtml.Message, opts *Options) (*Document, error) {
	return export(m, content.PlainText, "", opts)
}

// Markdown is [Text] with headings, lists, tables, links and pictures. Folder is the
// relative path under which the caller will store [Document.Files]. If it is
// empty, pictures are given by their descriptions and attachments by their names.
func Markdown(m *mhtml.Message, folder string, opts *Options) (*Document, error) {
	return export(m, content.Markdown, folder, opts)
}

func export(m *mhtml.Message, format content.Format, folder string, opts *Options) (*Document, error) {
	if opts == nil {
		opts = &Options{}
	}
	doc := &Document{}
	exportOpts := &content.ExportOptions{Links: opts.Links, AllowRemote: opts.AllowRemote}
	if folder != "" {
		names := uniquename.Set{}
		exportOpts.FileURL = func(file content.File) string {
			e := entryBesideText(file)
			e.name = claimName(names, e)
			doc.entries = append(doc.entries, e)
			return uri.Escape(folder+"/"+e.name, inRelativePath)
		}
	}
	exported, err := content.Of(m).Export(format, exportOpts)
	if err != nil {
		return nil, err
	}
	doc.text = exported.Text
	return doc, nil
}

var inRelativePath = uri.AllBut("-._~/")

// entryBesideText keeps a file's bytes, unless it is SVG that must stay a picture.
func entryBesideText(file content.File) *entry {
	if file.Inline && file.MediaType == svgType {
		return svgEntry(file.Part)
	}
	return newExactEntry(file.Part, !file.Inline)
}

// WriteTo writes the text.
func (d *Document) WriteTo(w io.Writer) (int64, error) { return bytes.NewReader(d.text).WriteTo(w) }

// Files yields the name and content of each file that the text links to.
func (d *Document) Files() iter.Seq2[string, io.WriterTo] { return filesOf(d.entries) }

// HasFiles reports whether [Document.Files] yields any.
func (d *Document) HasFiles() bool { return len(d.entries) > 0 }
