package render

import (
	"io"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

// Page is a rendered message. It reads pictures from the message as it is
// written, so the message's memory must not change while the page is in use.
type Page struct {
	// Attachments are the files to offer to the reader.
	Attachments []Attachment
	// Inline are the files that the page displays.
	Inline []Attachment
	// Blocked are the remote resources that were left out, once each.
	Blocked []Blocked
	// Unshown are the <img> elements whose picture is not shown, in order.
	Unshown []Picture
	// Dangling counts the links that are [mhtml.Link.Dangling], also in elements that were left out.
	Dangling int
	// DanglingURLs are those links, sorted and once each.
	DanglingURLs []string

	// Title is the subject, as plain text.
	Title string
	// Doctype selects the layout mode that the first HTML body was written for. It is empty for quirks mode.
	Doctype string
	// Styles holds the <style> elements.
	Styles *Markup
	// Body is a document's <body> element, or a fragment's box without its styles.
	Body *Markup
	// Policy is the content security policy that a document carries, and that a fragment needs no more than.
	Policy string

	whole   Markup
	content *content.Content
}

// Content returns the message as the page read it, for its text and its snippet.
func (p *Page) Content() *content.Content { return p.content }

// WriteTo writes the document or the fragment.
func (p *Page) WriteTo(w io.Writer) (int64, error) { return p.whole.WriteTo(w) }

// Bytes returns the document or the fragment.
func (p *Page) Bytes() []byte { return p.whole.Bytes() }

// Size returns a close upper bound on the number of bytes that [Page.WriteTo] writes.
func (p *Page) Size() int64 { return p.whole.text.Size() }

// Attachment is one of a message's files.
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

// Picture is a picture that the page does not show.
type Picture struct {
	URL    string
	Alt    string
	Reason Reason
	// ID is the id of its <img>. A picture that stands between the bodies has no element, no id and no URL.
	ID string
}

// Reason says why a picture is not shown. The picture's element has it as its data-relink-missing attribute.
type Reason string

// The reasons.
const (
	MissingPart   Reason = "missing-part"
	NoBase        Reason = "no-base"
	LocalFile     Reason = "local-file"
	RemoteBlocked Reason = "blocked"
	Tracker       Reason = "tracker"
	Corrupt       Reason = "corrupt"
	Unsupported   Reason = "unsupported"
)

// Explain returns the reason as a sentence for the reader.
func (r Reason) Explain() string {
	switch r {
	case MissingPart:
		return "The message does not include this picture."
	case NoBase:
		return "The message does not say which site this picture is on."
	case LocalFile:
		return "This picture is a file on the sender's computer."
	case RemoteBlocked:
		return "This picture is on the web, and was not loaded."
	case Tracker:
		return "This is a tracking pixel, and was not loaded."
	case Corrupt:
		return "This picture is damaged."
	default:
		return "Browsers cannot show this kind of picture."
	}
}
