package site

import (
	"cmp"
	"net/mail"
	"path/filepath"
	"strings"
	"time"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/site/internal/search"
	"github.com/relink/relink/mhtml/site/internal/thread"
)

// entry is what stays in memory of a message. Each of its texts has a greatest length.
type entry struct {
	id   string
	stem string // the path of its page, without ".html"

	title       string
	sender      string // for a saved web page, its host
	snippet     string // for a saved web page, its address
	date        time.Time
	day         string // the date as lists show it
	attachments int
	folders     []string
	apart       bool            // it is only in Spam or Trash
	threading   *thread.Message // nil for a saved web page

	// A Writer has made the articles already. A Server reads the message again.
	articles []*article
	bookmark *mailbox.Bookmark
	copy     span // of a message that has no bookmark

	// These are known once all messages are.
	rank           int // among the results of a search
	previous, next *entry
	listPage       string // the page of a list that shows it
	thread         []threadRow
	threadPosition int
	threadPage     string
}

// The greatest lengths of an entry's texts, in bytes.
const (
	maxTitle   = 400
	maxSender  = 120
	maxSnippet = 180
)

// reading is a message while it is worked on.
type reading struct {
	content *content.Content
	header  content.Header
}

func newReading(msg *mhtml.Message) *reading {
	c := content.Of(msg)
	return &reading{content: c, header: content.HeaderOf(c.Message().Top())}
}

func (r *reading) top() *mhtml.Part { return r.content.Message().Top() }

// title returns the subject. A saved web page with no title goes by the name of its file.
func (r *reading) title(prose *content.Prose, filename string) string {
	if r.content.IsWebPage() {
		return clipped(cmp.Or(prose.Title(), filepath.Base(filename)), maxTitle)
	}
	return clipped(cmp.Or(r.header.Subject, "(no subject)"), maxTitle)
}

// address returns where a saved web page comes from, which may be a local file, or "".
func (r *reading) address() string { return cmp.Or(r.content.URL(), r.top().Root().Location()) }

func (r *reading) sender() string {
	if len(r.header.From) == 0 {
		return "(no sender)"
	}
	return cmp.Or(r.header.From[0].Name, r.header.From[0].Address, "(no sender)")
}

// date returns when the message was sent, or else received. It is zero if neither is believable.
func (r *reading) date() time.Time {
	if isBelievable(r.header.Date) {
		return r.header.Date
	}
	received := r.top().Header("Received")
	date, err := mail.ParseDate(strings.TrimSpace(received[strings.LastIndexByte(received, ';')+1:]))
	if err != nil || !isBelievable(date) {
		return time.Time{}
	}
	return date
}

func isBelievable(date time.Time) bool { return date.Year() > 1970 && date.Year() < 2100 }

// describe returns a message's entry, and its words for the search.
func (r *reading) describe(source *mailbox.Message, links mhtml.Policy) (*described, error) {
	prose, err := r.content.Prose(&content.ProseOptions{Links: links})
	if err != nil {
		return nil, err
	}
	e := &entry{id: idOf(r.content.Message()), title: r.title(prose, source.Name), date: r.date(), day: "No date"}
	e.stem = stemOf(e.id, e.date)
	if !e.date.IsZero() {
		e.day = e.date.Format("2 Jan 2006")
	}
	e.folders = foldersOf(source, r.top())
	e.apart = isAnyApart(e.folders)

	from := r.header.From.String()
	if r.content.IsWebPage() {
		from = r.address()
		e.sender = clipped(cmp.Or(uri.Split(from).Host(), "Saved page"), maxSender)
		e.snippet = clipped(cmp.Or(r.content.URL(), prose.Snippet(), from), maxSnippet)
	} else {
		e.sender = clipped(r.sender(), maxSender)
		e.snippet = clipped(prose.Snippet(), maxSnippet)
		h := &r.header
		e.threading = thread.NewMessage(h.MessageID, h.References, h.InReplyTo, h.Subject, e.date.Unix())
	}

	words := search.NewWords()
	words.Add(search.From, from)
	words.Add(search.Anywhere, from)
	words.Add(search.Subject, e.title)
	words.Add(search.Anywhere, e.title)
	for line := range prose.Lines() {
		words.Add(search.Anywhere, line)
	}
	for _, file := range r.content.Files(prose.Displays) {
		if !file.Inline {
			e.attachments++
			words.Add(search.Anywhere, file.Filename)
		}
	}
	return &described{entry: e, words: words}, r.content.Err()
}
