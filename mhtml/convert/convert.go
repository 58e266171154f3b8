// Package convert turns an archive or a message into something that opens in
// every browser: one HTML file, a folder, or an archive that Chromium accepts.
// [Pack] goes the other way, from a page on disk to an archive or a message.
//
// By default the result runs no script from the archive and makes no network
// request. Hyperlinks to the web stay absolute. The result is still the sender's
// page: to show untrusted mail inside an application, use package render.
//
// # Limits
//
// The message's MaxNesting bounds frames and imports, and its MaxOutput bounds
// the result. A cycle is cut where it closes.
package convert

import (
	"github.com/relink/relink/mhtml"
)

// Options adjusts a conversion. A nil *Options means the defaults.
type Options struct {
	// AllowScripts keeps scripts, event handlers and javascript: URLs.
	AllowScripts bool
	// AllowRemote lets the browser fetch what the archive lacks.
	AllowRemote bool
}

// Report says what a conversion could not do.
type Report struct {
	// Missing lists, once each, the resources that the pages load and the archive lacks.
	Missing []string
}

// format is what differs between the outputs: how a page reaches a part.
type format interface {
	// load and hyperlink put a working URL in the place of a link that names a part.
	load(d *document, l *mhtml.Link) error
	hyperlink(d *document, l *mhtml.Link) error
	// address returns the URL under which the first page shows or offers a part.
	address(p *mhtml.Part) (string, error)
	// policy returns the sources that the content security policy allows, or "" for no policy.
	policy() string
}

type converter struct {
	Options
	Report
	format      format
	message     *mhtml.Message
	limits      mhtml.Options
	reported    map[string]bool
	used        map[*mhtml.Part]bool // by any page
	openSprites map[*mhtml.Part]bool
	first       *document
	sheetTabs   map[*mhtml.Part]bool // the pages that a workbook shows as tabs
	depth       int
	spent       int64
	// nativeShadows says that the reader understands Chrome's shadowmode templates.
	nativeShadows bool
}

func newConverter(m *mhtml.Message, opts *Options) *converter {
	c := &converter{message: m, limits: m.Options(), reported: map[string]bool{}, used: map[*mhtml.Part]bool{}, openSprites: map[*mhtml.Part]bool{}}
	if opts != nil {
		c.Options = *opts
	}
	return c
}

func (c *converter) missing(url string) {
	if !c.reported[url] {
		c.reported[url], c.Missing = true, append(c.Missing, url)
	}
}

// enter counts one more level of frames or imports. The caller defers c.leave.
func (c *converter) enter() error {
	if c.depth++; c.depth > c.limits.MaxNesting+1 {
		return &mhtml.LimitError{Limit: mhtml.NestingLimit, Max: int64(c.limits.MaxNesting)}
	}
	return nil
}

func (c *converter) leave() { c.depth-- }

func (c *converter) fits(size int64) error {
	if size > c.limits.MaxOutput {
		return &mhtml.LimitError{Limit: mhtml.OutputLimit, Max: c.limits.MaxOutput}
	}
	return nil
}

// spend counts bytes that are about to be copied. Nested text is copied at each
// level, so their sum may be a few times the limit on the result.
func (c *converter) spend(size int64) error {
	const copies = 4
	c.spent += size
	return c.fits(max(size, c.spent/copies))
}
