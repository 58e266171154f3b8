package content

import (
	"cmp"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/outline"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
)

// reader reads the bodies of one message as lines, with the pages that they frame.
type reader struct {
	root  *mhtml.Part
	links mhtml.Policy
	// export is nil where only the words are wanted, and no picture's URL.
	export *exporter

	pages     *walk.Walk[*mhtml.Part, struct{}]
	displayed map[*mhtml.Part]bool
	title     string // of the root page
	err       error
}

func newReader(c *Content, links mhtml.Policy) *reader {
	limits := c.message.Options()
	account := walk.NewAccount(limits.MaxNesting, limits.MaxOutput)
	return &reader{
		root:      c.message.Top().Root(),
		links:     links,
		pages:     walk.New[*mhtml.Part, struct{}](account),
		displayed: map[*mhtml.Part]bool{},
	}
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// page is an HTML part that has been read.
type page struct {
	lines []outline.Line
	text  []byte // its markup in UTF-8
}

// scan reads a part, or the markup that opts holds in its place.
func (r *reader) scan(p *mhtml.Part, opts *mhtml.ScanOptions) (*page, error) {
	if opts == nil {
		opts = &mhtml.ScanOptions{}
	}
	r.pages.Skip(p)
	lines := outline.NewReader(resolver{r, p})
	var sheets []Sheet
	opts.Visit = func(tok *rewrite.Token) {
		if tok.Start == 0 {
			lines.Spreadsheet = isSpreadsheet(tok.Document.Text)
			sheets = Sheets(p, tok.Document.Text)
		}
		// A workbook's own page frames one sheet, and the tabs.
		if sheets == nil {
			lines.Visit(tok)
		}
	}
	document, err := p.Scan(opts)
	err = cmp.Or(err, r.err)
	if err != nil {
		return nil, err
	}
	if document == nil {
		return &page{}, nil // It is a picture under the wrong label.
	}
	if p == r.root && opts.HTML == nil {
		r.title = lines.Title
	}
	if sheets != nil {
		return &page{lines: r.workbook(sheets), text: document.Text}, r.err
	}
	for i := range document.Links {
		r.noteLoad(&document.Links[i])
	}
	return &page{lines: lines.Finish(), text: document.Text}, nil
}

// noteLoad records a part that a page loads, if a browser can make anything of it there.
func (r *reader) noteLoad(l *mhtml.Link) {
	if l.Target == nil || l.Role != rewrite.Load || r.displayed[l.Target] {
		return
	}
	switch l.Use {
	case rewrite.AsImage:
		r.displayed[l.Target] = strings.HasPrefix(mediaTypeOf(l.Target), "image/")
	case rewrite.AsStyleSheet, rewrite.AsFont, rewrite.AsMedia:
		r.displayed[l.Target] = l.Target.IsLeaf()
	default:
	}
}

// html reads an HTML body.
func (r *reader) html(p *mhtml.Part) ([]outline.Line, error) {
	if r.pages.Met(p) {
		return nil, nil // An earlier body has framed it.
	}
	page, err := r.scan(p, nil)
	if err != nil {
		return nil, err
	}
	return page.lines, nil
}

// workbook reads each sheet under its name.
func (r *reader) workbook(sheets []Sheet) []outline.Line {
	var lines []outline.Line
	for _, sheet := range sheets {
		lines = appendBlock(lines, heading(sheet.Name, "Sheet"))
		lines = appendBlock(lines, r.frame(sheet.Link)...)
	}
	return lines
}

// frame reads the page that a link loads. A page that is framed several times is read once.
func (r *reader) frame(l *mhtml.Link) []outline.Line {
	target := l.Target
	if target == nil || r.pages.Met(target) {
		return nil
	}
	if !target.IsHTML() && (target.MediaType != "text/plain" || target.IsAttachment()) {
		return nil
	}
	r.displayed[target] = true
	if target.IsHTML() {
		return r.nested(target, &mhtml.ScanOptions{From: l})
	}
	r.pages.Skip(target)
	lines, err := plainText(target)
	r.fail(err)
	return lines
}

func (r *reader) nested(p *mhtml.Part, opts *mhtml.ScanOptions) (lines []outline.Line) {
	if r.err != nil {
		return nil
	}
	r.fail(r.pages.Nested(func() error {
		page, err := r.scan(p, opts)
		if err == nil {
			lines = page.lines
		}
		return err
	}))
	return lines
}

func plainText(p *mhtml.Part) ([]outline.Line, error) {
	lines, err := Lines(p)
	return outlineOf(lines), err
}
