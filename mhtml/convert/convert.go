// Package convert turns an archive or a message into something that opens in
// every browser: one HTML file, a folder, or an archive that Chromium accepts.
// [Text] and [Markdown] keep only what it says. [Pack] goes the other way, from
// a page and its files to an archive or a message.
//
// A saved web page keeps its own markup, written afresh by [sanitize.Saved].
// Mail becomes the page that package render builds, with its header block above
// and its attachments below. By default the result runs no script and makes no
// network request, even where its content security policy is ignored.
//
// # Limits
//
// The message's MaxNesting bounds frames and imports, and its MaxOutput bounds
// the result, whose size is known before it is written. A cycle is cut where it closes.
package convert

import (
	"io"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/buffered"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/mhtml/render"
)

// Options adjusts a conversion. A nil *Options means the defaults.
type Options struct {
	// AllowScripts keeps scripts, event handlers and javascript: URLs.
	AllowScripts bool
	// AllowRemote lets the browser fetch what the archive lacks.
	AllowRemote bool
	// Links changes each link that leads out of the message, as [mhtml.Unwrap] and [mhtml.Map] do.
	Links mhtml.Policy
	// InFrame is for a saved page that will be shown in a frame: hyperlinks that lead out of the archive open a new tab.
	InFrame bool
	// FileURL is for a caller of [Dir] that stores pictures, fonts, media and attachments itself, each under
	// a name that no browser opens as a live document. It returns a file's URL, relative to the folder.
	FileURL func(render.File) string
}

// Report says what a conversion could not do.
type Report struct {
	// Missing lists, once each, the resources that the pages load and the archive lacks.
	Missing []string
	// MissingRemote counts those of them that are on the web.
	MissingRemote int
	// Dangling counts the links that are [mhtml.Link.Dangling]. Those in what a
	// saved page loses anyway, such as its scripts, are not looked at.
	Dangling int
}

// File is a converted page or archive. It shares the message's memory.
type File struct {
	Report
	content io.WriterTo
}

// WriteTo writes the file.
func (f *File) WriteTo(w io.Writer) (int64, error) { return buffered.Write(w, f.content.WriteTo) }

// format is what differs between the outputs: how a page reaches a part.
type format interface {
	// load and hyperlink fill the gap of a link that names a part.
	load(d *document, l *link) error
	hyperlink(d *document, l *link) error
	// download returns the URL of a part's exact bytes, which needs no escaping in an attribute.
	download(p *mhtml.Part) (rope.Piece, error)
	// addLinkedPages gives a finished page those that its hyperlinks need within it.
	addLinkedPages(page *document) error
	// prepareMail tells the builder of mail how a page reaches a file.
	prepareMail(opts *render.Options)
	// sources returns what the content security policy allows, or "" for no policy.
	sources() string
}

type converter struct {
	Options
	Report
	format  format
	message *mhtml.Message
	content *content.Content
	account *walk.Account

	root          *mhtml.Part // the part that the first page stands for, if it is a saved page
	isFrameset    bool        // the first page has no body to add to
	inChromium    bool        // the result is for Chromium's view of an archive
	keepsWebLinks bool        // a hyperlink leads to the web even if the archive holds its page
	reported      map[string]bool
	counted       map[*mhtml.Part]bool       // their dangling links are in the report
	loaded        map[*mhtml.Part]bool       // by any page
	sheetPages    map[*mhtml.Part]bool       // the sheets of a workbook, which stand in the first page
	escaped       map[escapedRope]*rope.Rope // kept since ropes share their children
	sprites       *walk.Walk[*mhtml.Part, *document]
}

func newConverter(m *mhtml.Message, opts *Options) (*converter, error) {
	contents := content.Of(m)
	if err := contents.Err(); err != nil {
		return nil, err
	}
	m = contents.Message()
	limits := m.Options()
	c := &converter{
		message:    m,
		content:    contents,
		account:    walk.NewAccount(limits.MaxNesting, limits.MaxOutput),
		reported:   map[string]bool{},
		counted:    map[*mhtml.Part]bool{},
		loaded:     map[*mhtml.Part]bool{},
		escaped:    map[escapedRope]*rope.Rope{},
		sheetPages: map[*mhtml.Part]bool{},
	}
	c.sprites = walk.New[*mhtml.Part, *document](c.account)
	if opts != nil {
		c.Options = *opts
	}
	if isSavedPage(contents) {
		c.root = m.Top().Root()
	}
	return c, nil
}

// firstPage builds the page that opens first.
func (c *converter) firstPage() (rope.Source, error) {
	if c.root == nil {
		return c.mailPage()
	}
	return c.savedPage()
}

func (c *converter) noteMissing(url string) {
	if c.reported[url] {
		return
	}
	c.reported[url] = true
	c.Missing = append(c.Missing, url)
	if isWeb(url) {
		c.MissingRemote++
	}
}

// policy returns the content security policy for a page, or "" for none.
func (c *converter) policy() string {
	sources := c.format.sources()
	if sources == "" || c.AllowScripts && c.AllowRemote {
		return ""
	}
	if c.AllowRemote {
		sources += " http: https:"
	}
	scripts := "'none'"
	if c.AllowScripts {
		scripts = sources + " 'unsafe-inline' 'unsafe-eval'"
	}
	return "default-src " + sources + "; style-src " + sources + " 'unsafe-inline'; script-src " + scripts + "; base-uri 'none'"
}
