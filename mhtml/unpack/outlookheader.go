package unpack

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"net/mail"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-message/textproto"
	"github.com/segmentio/asm/ascii"

	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// headerOf returns an item's header fields, except those about its content.
func (j *job) headerOf(it *item) ([]byte, error) {
	var made textproto.Header
	size := 0
	for _, f := range slices.Backward(it.fieldsFromProperties()) { // Each new field goes on top.
		if f.value != "" && it.needs(f.name) {
			made.Add(f.name, f.value)
			size += len(f.value)
		}
	}
	if err := j.budget.CheckHeader(size); err != nil {
		return nil, err
	}
	block := make([]byte, 0, len(it.Find(mapi.TransportMessageHeaders).Value)+size)
	for _, f := range it.transport {
		if !f.describesOldBody() && !made.Has(f.name) {
			block = f.appendTo(block)
		}
	}
	out := bytes.NewBuffer(block)
	if err := textproto.WriteHeader(out, made); err != nil {
		return nil, err
	}
	out.Truncate(out.Len() - len("\r\n")) // The fields about the content come before the blank line.
	out.WriteString("MIME-Version: 1.0\r\n")
	return out.Bytes(), j.budget.CheckHeader(out.Len())
}

// needs reports whether a field should come from the properties, not from the transport header.
// The user can edit the subject. Raw 8-bit text in the transport header has often been misread.
func (it *item) needs(name string) bool {
	arrived := it.transport.value(strings.ToLower(name))
	return name == "Subject" || len(arrived) == 0 || !ascii.Valid(arrived)
}

type madeField struct{ name, value string }

func (it *item) fieldsFromProperties() []madeField {
	from, sender := it.authors()
	return []madeField{
		{"From", from},
		{"Sender", sender},
		{"Reply-To", it.addressList(it.ReplyRecipients())},
		{"To", it.recipients(mapi.RecipientTo, mapi.DisplayTo)},
		{"Cc", it.recipients(mapi.RecipientCc, mapi.DisplayCc)},
		{"Bcc", it.recipients(mapi.RecipientBcc, mapi.DisplayBcc)},
		{"Subject", encodeText(it.subject())},
		{"Date", it.date()},
		{"Message-ID", oneLine(it.textOf(mapi.InternetMessageID))},
		{"In-Reply-To", oneLine(it.textOf(mapi.InReplyToID))},
		{"References", oneLine(it.textOf(mapi.InternetReferences))},
		{"Thread-Topic", encodeText(oneLine(it.textOf(mapi.ConversationTopic)))},
		{"Thread-Index", base64.StdEncoding.EncodeToString(it.Find(mapi.ConversationIndex).Value)},
		{"Importance", it.importance()},
	}
}

// subject falls back on the conversation's topic, which is all that many TNEF streams have.
func (it *item) subject() string {
	if subject := it.textOf(mapi.Subject); subject != "" {
		return oneLine(subject)
	}
	if len(it.transport.value("subject")) > 0 {
		return ""
	}
	return oneLine(it.textOf(mapi.SubjectPrefix) + it.textOf(mapi.NormalizedSubject, mapi.ConversationTopic))
}

func (it *item) date() string {
	date := cmp.Or(it.Time(mapi.ClientSubmitTime), it.Time(mapi.MessageDeliveryTime), it.Time(mapi.CreationTime))
	if date.IsZero() {
		return ""
	}
	return date.Format(time.RFC1123Z)
}

func (it *item) importance() string {
	if it.Find(mapi.Importance).Type != mapi.TypeInteger32 {
		return ""
	}
	switch it.Integer(mapi.Importance) {
	case 0:
		return "low"
	case 2:
		return "high"
	}
	return ""
}

// authors returns the From field, and the Sender field if someone else sent the message for its author.
func (it *item) authors() (from, sender string) {
	author := it.person(it.Properties, mapi.SentRepresentingName, mapi.SentRepresentingEntryID,
		mapi.SentRepresentingSMTPAddress, mapi.SentRepresentingEmailAddress)
	agent := it.person(it.Properties, mapi.SenderName, mapi.SenderEntryID, mapi.SenderSMTPAddress, mapi.SenderEmailAddress)
	if author.Address == "" && (author.Name == "" || author.Name == agent.Name) {
		author = agent
	}
	if author.Address == "" {
		author.Address = it.addressAmongRecipients(it.textOf(mapi.SentRepresentingEmailAddress, mapi.SenderEmailAddress))
	}
	if agent.Address == "" || strings.EqualFold(agent.Address, author.Address) {
		return formatPerson(author), ""
	}
	return formatPerson(author), formatPerson(agent)
}

// addressAmongRecipients returns the Internet address of an Exchange user who is also a recipient, or "".
func (it *item) addressAmongRecipients(directoryPath string) string {
	for _, row := range it.Recipients {
		if directoryPath != "" && strings.EqualFold(row.Text(it.charset, mapi.EmailAddress), directoryPath) {
			return it.recipient(row).Address
		}
	}
	return ""
}

func (it *item) recipient(row mapi.Properties) mail.Address {
	return it.person(row, mapi.DisplayName, mapi.EntryID, mapi.SMTPAddress, mapi.EmailAddress)
}

// recipients returns the value of To, Cc or Bcc. With no table of recipients, it makes do with their names.
func (it *item) recipients(kind int, names mapi.ID) string {
	const kindBits = 0xF // The higher ones are flags for sending again.
	var rows []mapi.Properties
	for _, row := range it.Recipients {
		if cmp.Or(row.Integer(mapi.RecipientType)&kindBits, mapi.RecipientTo) == kind {
			rows = append(rows, row)
		}
	}
	if len(it.Recipients) > 0 {
		return it.addressList(rows)
	}
	var people []mail.Address
	for name := range strings.SplitSeq(it.textOf(names), ";") {
		people = append(people, newPerson(name))
	}
	return formatPeople(people)
}

func (it *item) addressList(rows []mapi.Properties) string {
	people := make([]mail.Address, len(rows))
	for i, row := range rows {
		people[i] = it.recipient(row)
	}
	return formatPeople(people)
}

func (it *item) person(row mapi.Properties, name, entryID, smtpAddress, anyAddress mapi.ID) mail.Address {
	oneOff := mapi.ReadOneOff(row.Find(entryID).Value)
	return newPerson(
		cmp.Or(row.Text(it.charset, name), oneOff.Text(it.charset, mapi.DisplayName)),
		row.Text(it.charset, smtpAddress), row.Text(it.charset, anyAddress), oneOff.Text(it.charset, mapi.EmailAddress),
	)
}

// newPerson takes the first Internet address among some candidates, or the name if that is one.
// Exchange knows its own users by directory paths, which no one can write to.
func newPerson(name string, candidates ...string) mail.Address {
	name = oneLine(name)
	for _, candidate := range append(candidates, name) {
		address := strings.Trim(oneLine(candidate), "'<>")
		if !isInternetAddress(address) {
			continue
		}
		if strings.Trim(name, "'<>") == address {
			name = ""
		}
		return mail.Address{Name: name, Address: address}
	}
	return mail.Address{Name: name}
}

func isInternetAddress(address string) bool {
	local, domain, _ := strings.Cut(address, "@")
	return local != "" && domain != "" && local[0] != '/' &&
		!strings.ContainsAny(local, " <>") && !strings.ContainsAny(domain, ` <>@,;:"()\`)
}

func formatPeople(people []mail.Address) string {
	var list []string
	for _, person := range people {
		if text := formatPerson(person); text != "" {
			list = append(list, text)
		}
	}
	return strings.Join(list, ", ")
}

// formatPerson writes a name with no address as an empty group (RFC 6854), so that no address is made up.
func formatPerson(person mail.Address) string {
	address := (&mail.Address{Address: person.Address}).String()
	switch {
	case person.Name == "" && person.Address == "":
		return ""
	case person.Name == "":
		return address
	case person.Address == "":
		return phrase(person.Name) + " :;"
	}
	return phrase(person.Name) + " " + address
}

// phrase quotes or encodes a name. Package mail would leave a backslash in an encoded word, where none may stand.
func phrase(name string) string {
	if encoded := encodeText(name); encoded != name {
		return encoded
	}
	return strconv.Quote(name) // On printable ASCII, Go's quoting is that of RFC 5322.
}
