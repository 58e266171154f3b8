// Package content says what a message holds, without rendering it: its
// addresses and thread ids, its bodies in order, its files, and its text.
//
// [Of] looks only at the structure of a message. Each method reads no more
// bodies than it needs, so a message whose bodies are fetched on demand can be
// listed without its attachments being fetched.
package content

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/history"
	"github.com/relink/relink/mhtml/unpack"
)

// Content is the bodies and files of one message, those of the messages that it
// forwards inline included. It is safe for concurrent use.
type Content struct {
	// Bodies are what a reader is shown, in order.
	Bodies []Body

	message *mhtml.Message
	files   []candidate
	webPage bool
	openErr error

	findPurpose sync.Once
	purpose     history.Purpose
}

// Of divides a message into bodies and files. It first opens the containers in
// the message, such as winmail.dat, as [unpack.Open] does.
func Of(m *mhtml.Message) *Content {
	opened, err := unpack.Open(m)
	if err != nil {
		opened = m
	}
	c := &Content{message: opened, webPage: isWebPage(opened.Top()), openErr: err}
	l := layout{Content: c}
	l.addMessage(opened.Top())
	return c
}

// Message returns the message that the bodies and files are parts of, which is the
// given one with its containers opened. Look up section numbers in this one.
func (c *Content) Message() *mhtml.Message { return c.message }

// Err reports a container that is past a limit, or a body that could not be fetched.
// The container is then among the files as it is.
func (c *Content) Err() error { return cmp.Or(c.openErr, c.message.Err()) }

// IsWebPage reports whether the message is a saved web page or document, as opposed to mail.
func (c *Content) IsWebPage() bool { return c.webPage }

// URL returns the http or https address from which a web page was saved, or "".
func (c *Content) URL() string {
	top := c.message.Top()
	address := cmp.Or(top.Header("Snapshot-Content-Location"), top.Root().Location())
	if !c.webPage || !isWebURL(address) {
		return ""
	}
	return oneLine(address)
}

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
	isLocated := hasLocation(top) || hasLocation(root) || isArchive && slices.ContainsFunc(top.Children, hasLocation)
	from := top.Header("From")
	if strings.Contains(from, "@") {
		// Some programs sign their archives with an address. Mail to hidden recipients also has an id.
		return isArchive && isLocated && top.Header("Message-ID") == ""
	}
	// Browsers put "Saved by ...", in the user's language, where mail has an address.
	return isLocated || isArchive && from != "" && top.Header("Message-ID") == ""
}

func hasLocation(p *mhtml.Part) bool { return p.Header("Content-Location") != "" }
