package content

import (
	"cmp"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/outline"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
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

func newReader(p *mhtml.Part, links mhtml.Policy) *reader {
	limits := scanopts.Of(p)
	account := walk.NewAccount(limits.MaxNesting, limits.MaxOutput)
	return &reader{root: p.Root(), links: links, pages: walk.New[*mhtml.Part, struct{}](account), displayed: map[*mhtml.Part]bool{}}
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
	if err = cmp.Or(err, r.err); err != nil {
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

// outside returns the URL to write for a link that names no part, after the policy.
func (r *reader) outside(l *mhtml.Link) string {
	if r.links != nil {
		if url, ok := r.links(l); ok {
			return url
		}
	}
	return l.URL
}

// linkURL returns "" for a URL that could run code or that leads nowhere.
func linkURL(url string) string {
	if safe, ok := sanitize.LinkURL(url); ok {
		return safe
	}
	if scheme := uri.Scheme(url); scheme == "file" || scheme == "" && !strings.HasPrefix(url, "#") {
		return url
	}
	return ""
}

// linkURLs applies the policy to the URLs that stand in the text, and makes links of them.
func (r *reader) linkURLs(p *mhtml.Part, lines []outline.Line) {
	outline.LinkURLs(lines, func(ref rewrite.Ref) (text, url string) {
		url = r.outside(p.Link(ref))
		if url == ref.URL {
			return ref.Value, linkURL(url)
		}
		return ref.Escape(url), linkURL(url)
	})
}

// resolver answers for the references of one part.
type resolver struct {
	*reader
	part *mhtml.Part
}

func (r resolver) Hyperlink(ref rewrite.Ref) string {
	l := r.part.Link(ref)
	if l.IsFragment() || l.ToSelf() {
		return ""
	}
	if l.Target == nil || isWebURL(l.URL) {
		return r.spend(linkURL(r.outside(l)))
	}
	if r.export == nil {
		return ""
	}
	return r.spend(r.export.fileURL(l.Target))
}

// spend counts a URL, which may be far longer than the reference that it comes from.
func (r *reader) spend(url string) string {
	r.fail(r.pages.Spend(int64(len(url))))
	if r.err != nil {
		return ""
	}
	return url
}

func (r resolver) Picture(ref rewrite.Ref, alt string) outline.Picture {
	picture := outline.Picture{Alt: alt}
	if r.export == nil {
		return picture
	}
	l := r.part.Link(ref)
	switch {
	case l.Target != nil:
		picture.URL = r.export.fileURL(l.Target)
		picture.AsLink = !strings.HasPrefix(mediaTypeOf(l.Target), "image/")
	case uri.Scheme(l.URL) == "data":
		mediaType, _, _ := strings.Cut(l.URL[len("data:"):], ";")
		if mediatype.IsRaster(strings.ToLower(mediaType)) {
			picture.URL = l.URL
		}
	default:
		picture.URL, _ = sanitize.WebURL(r.outside(l))
		picture.AsLink = !r.export.AllowRemote
	}
	picture.URL = r.spend(picture.URL)
	return picture
}

func (r resolver) StyleSheet(ref rewrite.Ref) []byte {
	l := r.part.Link(ref)
	if l.Target == nil || r.err != nil {
		return nil
	}
	if syntax, ok := l.Target.Syntax(l); !ok || syntax != rewrite.SyntaxCSS {
		return nil
	}
	document, err := l.Target.Scan(&mhtml.ScanOptions{From: l})
	if document == nil {
		r.fail(err)
		return nil
	}
	for i := range document.Links {
		r.noteLoad(&document.Links[i])
	}
	// A page can name one sheet any number of times.
	r.fail(r.pages.Spend(int64(len(document.Text))))
	return document.Text
}

func (r resolver) Frame(ref rewrite.Ref) []outline.Line { return r.frame(r.part.Link(ref)) }

func (r resolver) InlineFrame(markup []byte, base string) []outline.Line {
	return r.nested(r.part, &mhtml.ScanOptions{HTML: markup, Base: base})
}

func isWebURL(url string) bool {
	_, ok := sanitize.WebURL(url)
	return ok
}
