// Package render turns a message into HTML that is safe to show and looks as its
// sender meant, with a true list of attachments.
//
// [HTML] builds a document for a frame, or with Options.Fragment a box for the
// application's own page. [Handler] serves the document with its parts. The markup
// is inert by itself (see package sanitize), and a document also carries a
// content security policy. Remote content is blocked unless [Options] allows it.
//
// # Limits
//
// The message's MaxOutput bounds the page, and its MaxNesting bounds @import and
// frames. The size of a page is bounded before any picture is encoded.
package render

import (
	"io"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// Options adjusts [HTML]. A nil *Options means the defaults.
// The URLs and the markup that its functions return are trusted.
type Options struct {
	// Fragment makes the page one element with its own styles, which can stand in
	// the application's page beside other messages, or in a reply.
	Fragment bool
	// Scope is the prefix of a fragment's class names and ids: a lower-case letter, then
	// such letters, digits and hyphens. By default it is made from a hash of the message.
	Scope string
	// Headers puts From, To, Cc, Date and Subject above the body.
	Headers bool
	// Downloads lists the attachments below the body, each as a link that saves it.
	Downloads bool
	// FoldQuotes puts quoted history behind a disclosure triangle, which needs no script.
	FoldQuotes bool
	// CheckPictures reads each picture, even one that PartURL serves,
	// and leaves a mark in place of one that is corrupt.
	CheckPictures bool

	// PartURL returns the URL under which the application serves a part. By default parts become data: URLs.
	PartURL func(*mhtml.Part) string
	// FileURL takes the place of PartURL for a caller that stores the files itself. It is
	// asked at most twice about a part: once to show it, and once to offer it.
	FileURL func(File) string

	// Remote returns the URL to load a remote resource from, such as that of a
	// proxy, or false to block it. By default all are blocked. It is never asked
	// about a tracking pixel, nor about a style sheet that could reach beyond its body.
	Remote func(url string) (string, bool)
	// RemoteByKind takes the place of Remote, and learns what the resource is used as.
	RemoteByKind func(url string, kind Kind) (string, bool)
	// Links changes each link that names no part before it is judged, as [mhtml.Unwrap] and [mhtml.Map] do.
	Links mhtml.Policy

	// Replace returns markup to stand in place of an HTML body, such as a frame.
	// Its WriteTo is called more than once.
	Replace func(body *mhtml.Part) (io.WriterTo, error)
	// Policy replaces the document's content security policy. [NoPolicy] leaves it out.
	Policy string
}

// NoPolicy is the Options.Policy of a document that carries none.
const NoPolicy = "none"

// AllowRemote is an Options.Remote that loads each resource from its own URL.
func AllowRemote(url string) (string, bool) { return url, true }

// Kind is what a page uses a remote resource as.
type Kind string

// The kinds of remote resource.
const (
	Image      Kind = "image"
	Font       Kind = "font"
	Media      Kind = "media" // sound or video
	StyleSheet Kind = "stylesheet"
)

// File is a part as Options.FileURL is asked about it.
type File struct {
	Part *mhtml.Part
	// Filename is the sender's. Name a stored file after its MediaType, or under a name that no browser opens.
	Filename string
	// MediaType is never that of a live document, unless the file is a download.
	MediaType string
	// Download says that a link offers the file. Otherwise the page shows it.
	Download bool
	// Content writes what to store. For a download that is the part's exact bytes.
	// A TIFF that is shown has become a PNG, and an SVG has been sanitized.
	Content io.WriterTo
}

// renderer holds the state of one call of [HTML].
type renderer struct {
	Options
	message *mhtml.Message
	content *content.Content
	page    *Page
	account *walk.Account
	// err is the first failure. The sanitizer's callbacks cannot return it, so they keep it here.
	err error

	// What the bodies have produced so far.
	blocks          []block
	styles          [][]byte
	owner           *sanitize.Page // the one body that has the document to itself, or nil
	doctype         string
	boxes           int
	legibleBodies   int  // those that show some text or picture
	hasOtherContent bool // such as an invitation or a notice
	hasText         bool
	hasNotes        bool

	displayed map[*mhtml.Part]bool
	files     map[fileKey]*file
	slots     []slot
	sheets    *walk.Walk[sheetKey, string]
	frames    *walk.Walk[*mhtml.Part, struct{}]
	shared    []*file
	tiffBytes int64 // of decoded pixels

	hasLocations bool                              // some part has a Content-Location
	blocked      map[string]int                    // the index of each URL in the page's list
	scanned      map[*mhtml.Part]*rewrite.Document // the HTML bodies and frames
	lastRefusal  Picture                           // why the latest load was refused
	sources      policySources
}

// HTML renders a message in UTF-8. It fails past a limit, and where a body that it needs cannot be fetched.
func HTML(m *mhtml.Message, opts *Options) (*Page, error) {
	r, err := newRenderer(m, opts)
	if err != nil {
		return nil, err
	}
	r.addBodies()
	r.countDangling()
	r.listFiles()
	r.explainBlankPage()
	if r.Downloads {
		r.addDownloads()
	}
	r.assemble()
	r.fail(r.content.Err())
	if r.err != nil {
		return nil, r.account.Explain(r.err)
	}
	return r.page, nil
}

func newRenderer(m *mhtml.Message, opts *Options) (*renderer, error) {
	c := content.Of(m)
	if err := c.Err(); err != nil {
		return nil, err
	}
	m = c.Message()
	limits := m.Options()
	account := walk.NewAccount(limits.MaxNesting, limits.MaxOutput)
	r := &renderer{
		message:   m,
		content:   c,
		page:      &Page{Title: m.Top().Header("Subject"), content: c},
		account:   account,
		doctype:   standardsDoctype,
		displayed: map[*mhtml.Part]bool{},
		files:     map[fileKey]*file{},
		sheets:    walk.New[sheetKey, string](account),
		frames:    walk.New[*mhtml.Part, struct{}](account),
		blocked:   map[string]int{},
		scanned:   map[*mhtml.Part]*rewrite.Document{},
	}
	r.hasLocations = slices.ContainsFunc(m.Parts(), func(p *mhtml.Part) bool { return p.Location() != "" })
	if opts != nil {
		r.Options = *opts
	}
	switch {
	case r.Scope != "" && !sanitize.IsScope(r.Scope):
		return nil, sanitize.ErrScope
	case r.Scope != "":
	case r.Fragment:
		r.Scope = r.hashedScope()
	default:
		r.Scope = "relink"
	}
	return r, nil
}

func (r *renderer) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// spend counts output as it is made, so that a message past the limit is refused early.
func (r *renderer) spend(size int) bool {
	r.fail(r.account.Spend(int64(size)))
	return r.err == nil
}

func (r *renderer) listFiles() {
	for _, f := range r.content.Files(func(p *mhtml.Part) bool { return r.displayed[p] }) {
		listed := Attachment{Part: f.Part, Filename: f.Filename, MediaType: f.MediaType}
		if f.Inline && !r.isUnreadable(f.Part) {
			r.page.Inline = append(r.page.Inline, listed)
		} else {
			r.page.Attachments = append(r.page.Attachments, listed)
		}
	}
}
