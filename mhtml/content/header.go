package content

import (
	"strings"
	"time"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

// Header is what a mail client needs from a message's header block.
type Header struct {
	From, Sender, ReplyTo Addresses
	To, Cc, Bcc           Addresses

	Subject string
	// Date keeps the sender's offset from UTC. It is zero if the field is missing or unreadable.
	Date time.Time

	// The ids are without their angle brackets.
	MessageID  string
	InReplyTo  []string
	References []string
}

// List is what a mailing list says about itself (RFC 2369, 2919 and 8058).
type List struct {
	// ID names the list for good, as in "news.example.org". Name describes it.
	ID, Name string
	// Each of these holds URLs in the list's order of preference. They are
	// the sender's: check the scheme before you link to one.
	Help, Subscribe, Unsubscribe, Post, Owner, Archive []string
	// OneClick says that a POST to the https URL in Unsubscribe needs no further step.
	OneClick bool
}

// HeaderOf reads the header block of a message's top part, or of a [Forwarded] body.
func HeaderOf(top *mhtml.Part) Header {
	return Header{
		From:       addresses(top, "From"),
		Sender:     addresses(top, "Sender"),
		ReplyTo:    addresses(top, "Reply-To"),
		To:         addresses(top, "To"),
		Cc:         addresses(top, "Cc"),
		Bcc:        addresses(top, "Bcc"),
		Subject:    oneLine(top.Header("Subject")),
		Date:       parseDate(top.Header("Date")),
		MessageID:  MessageID(top),
		InReplyTo:  messageIDs(top, "In-Reply-To"),
		References: messageIDs(top, "References"),
	}
}

// Field is a header field as it is shown to people.
type Field struct{ Name, Value string }

// MainFields returns the fields to show above a message's body: those of From,
// To, Cc, Bcc, Date and Subject that it has. Each value is one line.
func MainFields(top *mhtml.Part) []Field {
	var fields []Field
	for _, name := range []string{"From", "To", "Cc", "Bcc"} {
		if value := AddressText(top, name); value != "" {
			fields = append(fields, Field{name, value})
		}
	}
	for _, name := range []string{"Date", "Subject"} {
		if value := oneLine(top.Header(name)); value != "" {
			fields = append(fields, Field{name, value})
		}
	}
	return fields
}

// AddressText returns an address field for people to read, or "" if the message
// lacks it. For a field with no mailbox, such as "undisclosed-recipients:;", it
// returns the name of the empty group.
func AddressText(top *mhtml.Part, name string) string {
	if list := addresses(top, name); len(list) > 0 {
		return list.String()
	}
	return quoteName(strings.Trim(oneLine(top.Header(name)), "<>:; "))
}

func addresses(top *mhtml.Part, name string) Addresses {
	values := top.EncodedHeaders(name)
	if len(values) == 1 {
		return ParseAddresses(values[0])
	}
	var list Addresses
	for _, value := range values {
		list = append(list, ParseAddresses(value)...)
	}
	return list
}

// MessageID returns the MessageID of [HeaderOf], and reads no other field.
func MessageID(top *mhtml.Part) string { return first(messageIDs(top, "Message-ID")) }

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// messageIDs returns the ids in a field. Old clients put other words between them,
// and broken ones leave out the brackets or encode the whole field.
func messageIDs(top *mhtml.Part, name string) []string {
	var ids, bare []string
	for _, value := range top.EncodedHeaders(name) {
		for w := range fieldWords(header.DecodeWords(value)) {
			switch {
			case w.kind == bracketed && strings.TrimSpace(w.text) != "":
				ids = append(ids, withoutSpace(w.text))
			case w.kind == atom && (strings.Contains(w.text, "@") || w.text == value):
				bare = append(bare, withoutSpace(w.text))
			}
		}
	}
	if ids == nil {
		return bare
	}
	return ids
}

// withoutSpace removes the white space that folding has put into an id or a URL.
func withoutSpace(text string) string { return strings.ReplaceAll(oneLine(text), " ", "") }

// ListOf reads the "List-" fields of a message's top part.
func ListOf(top *mhtml.Part) List {
	list := List{
		Help:        listURLs(top, "List-Help"),
		Subscribe:   listURLs(top, "List-Subscribe"),
		Unsubscribe: listURLs(top, "List-Unsubscribe"),
		Post:        listURLs(top, "List-Post"),
		Owner:       listURLs(top, "List-Owner"),
		Archive:     listURLs(top, "List-Archive"),
		OneClick:    strings.EqualFold(top.Header("List-Unsubscribe-Post"), "List-Unsubscribe=One-Click"),
	}
	// The field has the form of a mailbox: a phrase, and then the id in brackets.
	if ids := addresses(top, "List-Id"); len(ids) > 0 {
		list.ID = ids[0].Address
		list.Name = ids[0].Name
	}
	return list
}

func listURLs(top *mhtml.Part, name string) []string {
	var urls []string
	for w := range fieldWords(top.Header(name)) {
		if w.kind == bracketed && w.text != "" {
			urls = append(urls, withoutSpace(w.text))
		}
	}
	return urls
}
