// Package render turns a message into HTML that is safe to show and looks as its
// sender meant, with a true list of attachments.
//
// [HTML] builds the page, and [Handler] serves it with its parts. The markup is
// inert by itself (see package sanitize), and the page also carries a content
// security policy. Remote content is blocked unless [Options] allows it. Show
// the page as a document of its own, such as a sandboxed frame.
//
// # Limits
//
// The message's MaxOutput bounds the page, and its MaxNesting bounds @import.
package render

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/body"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite/sanitize"
)

// Options adjusts [HTML]. A nil *Options means the defaults.
type Options struct {
	// PartURL returns the URL under which the application serves a part. By default parts become data: URLs.
	PartURL func(*mhtml.Part) string
	// Remote returns the URL to load a remote resource from, such as that of a
	// proxy, or false to block it. By default all are blocked. It is never asked
	// about a tracking pixel.
	Remote func(url string) (string, bool)
	// Links changes each link that names no part before it is judged, as [mhtml.Unwrap] and [mhtml.Map] do.
	Links mhtml.Policy
}

// AllowRemote is an Options.Remote that loads each resource from its own URL.
func AllowRemote(url string) (string, bool) { return url, true }

// Attachment is a part that the page does not show.
type Attachment struct {
	Part *mhtml.Part
	// Filename is decoded, never empty, and holds no folder or control character.
	Filename  string
	MediaType string
}

// Blocked is a remote resource that was left out.
type Blocked struct {
	URL string
	// Tracker says that it is a tracking pixel, which stays out even where remote content is allowed.
	Tracker bool
}

// Page is a rendered message.
type Page struct {
	Attachments []Attachment
	Blocked     []Blocked // once each
	Dangling    int       // links that are [mhtml.Link.Dangling]
	// Policy is the content security policy that the page carries.
	Policy string

	pieces [][]byte
}

type renderer struct {
	Options
	page    *Page
	message *mhtml.Message
	account *walk.Account
	err     error

	shown                 map[*mhtml.Part]*embedded
	downloads             map[*mhtml.Part]sanitize.Target
	blocked               map[Blocked]bool
	sheets                *walk.Walk[*mhtml.Part, []byte]
	sources, sheetSources []string // for the policy
	rules                 []byte   // for the images that are used too often to repeat
	repeats               int64
}

// HTML renders a message as one document in UTF-8. Only a limit makes it fail.
func HTML(m *mhtml.Message, opts *Options) (*Page, error) {
	limits := m.Options()
	account := walk.NewAccount(limits.MaxNesting, limits.MaxOutput)
	r := &renderer{
		page: &Page{}, message: m, account: account,
		shown: map[*mhtml.Part]*embedded{}, blocked: map[Blocked]bool{}, sheets: walk.New[*mhtml.Part, []byte](account), downloads: map[*mhtml.Part]sanitize.Target{},
	}
	if opts != nil {
		r.Options = *opts
	}
	layout := body.Of(m)
	pages := make([]*sanitize.Page, len(layout.Items))
	for i, item := range layout.Items { // before the images, which they may show themselves
		if item.Kind == body.HTML {
			pages[i] = r.sanitize(item.Part)
		}
	}
	r.assemble(layout.Items, pages)
	if r.err != nil {
		return nil, account.Explain(r.err)
	}
	for _, p := range layout.Others {
		if r.shown[p] == nil {
			r.page.Attachments = append(r.page.Attachments, Attachment{p, body.Filename(p), p.DetectType()})
		}
	}
	return r.page, nil
}

func (r *renderer) sanitize(p *mhtml.Part) *sanitize.Page {
	if r.err != nil {
		return nil
	}
	page, err := sanitize.HTML(p.Body(), r.sanitizeOptions(p, nil))
	r.fail(err)
	return page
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
