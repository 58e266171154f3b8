// Package content says what a message holds, without rendering it: its
// addresses and thread ids, its bodies in order, its files, and its text.
//
// [Of] looks only at the structure of a message. Each method reads no more
// bodies than it needs, so a message whose bodies are fetched on demand can be
// listed without its attachments being fetched.
package content

import (
	"strings"

	"github.com/relink/relink/mhtml"
)

// Content is the bodies and files of one message, those of the messages that it
// forwards inline included. It is safe for concurrent use.
type Content struct {
	// Bodies are what a reader is shown, in order.
	Bodies []Body

	message *mhtml.Message
	files   []candidate
	webPage bool
}

// Of divides a message into bodies and files.
func Of(m *mhtml.Message) *Content {
	c := &Content{message: m, webPage: isWebPage(m.Top())}
	l := layout{Content: c}
	l.addMessage(m.Top())
	return c
}

// IsWebPage reports whether the message is a saved web page or document, as opposed to mail.
func (c *Content) IsWebPage() bool { return c.webPage }

// isWebPage looks for a page that has an address and that nobody sent to anybody.
func isWebPage(top *mhtml.Part) bool {
	root := top.Root()
	isArchive := top.MediaType == "multipart/related"
	if !isArchive && !root.IsHTML() {
		return false
	}
	for _, name := range []string{"To", "Cc", "Bcc", "Received", "Newsgroups"} {
		if top.Header(name) != "" {
			return false
		}
	}
	if top.Header("Snapshot-Content-Location") != "" {
		return true
	}
	if hasLocation(top) || hasLocation(root) {
		// Mail that was sent to hidden recipients has a sender and an id.
		return !strings.Contains(top.Header("From"), "@") || top.Header("Message-ID") == ""
	}
	// Browsers put "Saved by ...", in the user's language, where mail has an address.
	return isArchive && !strings.Contains(top.Header("From"), "@") && top.Header("Message-ID") == "" && hasLocatedChild(top)
}

func hasLocation(p *mhtml.Part) bool { return p.Header("Content-Location") != "" }

func hasLocatedChild(p *mhtml.Part) bool {
	for _, child := range p.Children {
		if hasLocation(child) {
			return true
		}
	}
	return false
}
