package content

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/outline"
)

// Format is a kind of text that a message can be exported as.
type Format uint8

// The formats.
const (
	// PlainText is laid out as [Prose.Text] is.
	PlainText Format = iota
	// Markdown is CommonMark with GitHub's tables and strikethrough. It holds no
	// raw HTML, and none of the message's text is read as syntax.
	Markdown
)

// ExportOptions adjusts [Content.Export]. A nil *ExportOptions means the defaults.
type ExportOptions struct {
	// Links changes each link that names no part, and each URL in the text, as [mhtml.Unwrap] and [mhtml.Map] do.
	Links mhtml.Policy
	// FileURL returns the URL by which the text reaches a picture or an attachment,
	// or "" to leave it unlinked. It is asked once about each. If it is nil,
	// pictures are given by their descriptions and attachments by their names.
	FileURL func(File) string
	// AllowRemote makes images of remote pictures, which a Markdown viewer then
	// loads. By default they become links.
	AllowRemote bool
}

// Export is a message as one text.
type Export struct {
	// Text is in UTF-8, and each line ends in a line feed.
	Text []byte
	// Files are those for which FileURL gave a URL.
	Files []File
}

// Export returns the message's main header fields, its bodies and the names of its
// attachments. A saved web page has its title and address in place of header fields.
func (c *Content) Export(format Format, opts *ExportOptions) (*Export, error) {
	e := &exporter{urls: map[*mhtml.Part]string{}}
	if opts != nil {
		e.ExportOptions = *opts
	}
	r := newReader(c, e.Links)
	r.export = e
	sections, err := r.sections(c)
	if err != nil {
		return nil, err
	}
	files := c.Files(func(p *mhtml.Part) bool { return r.displayed[p] })
	lines := c.headerLines(r)
	lines = appendBlock(lines, joinSections(sections)...)
	lines = appendBlock(lines, e.attachmentLines(files)...)

	write := outline.Text
	if format == Markdown {
		write = outline.Markdown
	}
	text := write(lines)
	if err := r.pages.Fits(int64(len(text))); err != nil {
		return nil, err
	}
	return &Export{Text: text, Files: e.files}, nil
}

func (c *Content) headerLines(r *reader) []outline.Line {
	top := c.message.Top()
	if !c.webPage {
		return fieldLines(MainFields(top))
	}
	var fields []Field
	if title := c.title(r); title != "" {
		fields = append(fields, Field{"Title", title})
	}
	if address := c.URL(); address != "" {
		fields = append(fields, Field{"Address", address})
	}
	if date := oneLine(top.Header("Date")); date != "" {
		fields = append(fields, Field{"Saved", date})
	}
	lines := fieldLines(fields)
	r.linkURLs(top.Root(), lines)
	return lines
}

// exporter keeps the files that an export refers to.
type exporter struct {
	ExportOptions
	urls  map[*mhtml.Part]string
	files []File
}

// fileURL returns the URL of a part that a body displays or links to, or "".
func (e *exporter) fileURL(p *mhtml.Part) string {
	if url, known := e.urls[p]; known || e.FileURL == nil {
		return url
	}
	return e.urlOf(File{Part: p, Filename: Filename(p), MediaType: mediaTypeOf(p), Inline: !p.IsAttachment()})
}

func (e *exporter) urlOf(file File) string {
	url, known := e.urls[file.Part]
	if known || e.FileURL == nil {
		return url
	}
	url = e.FileURL(file)
	e.urls[file.Part] = url
	if url != "" {
		e.files = append(e.files, file)
	}
	return url
}

func (e *exporter) attachmentLines(files []File) []outline.Line {
	var items []outline.Line
	for _, file := range files {
		if file.Inline {
			continue
		}
		item := outline.Line{Text: outline.Clean(file.Filename), In: new(outline.Container).Within(nil)}
		if url := e.urlOf(file); url != "" {
			item.Runs = []outline.Run{{End: len(item.Text), Link: &outline.Link{URL: url}}}
		}
		items = append(items, item)
	}
	if items == nil {
		return nil
	}
	return append(fieldLines([]Field{{Name: "Attachments"}}), items...)
}
