package unpack

import (
	"cmp"
	"net/mail"
	"strconv"
	"strings"

	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// author returns the person for whom the message was sent.
func (it *item) author() mail.Address {
	author := it.person(it.Properties, mapi.SentRepresentingName, mapi.SentRepresentingEntryID,
		mapi.SentRepresentingSMTPAddress, mapi.SentRepresentingEmailAddress)
	if author.Address != "" {
		return author
	}
	if agent := it.agent(); author.Name == "" || author.Name == agent.Name {
		author = agent
	}
	if author.Address == "" {
		author.Address = it.addressAmongRecipients(it.textOf(mapi.SentRepresentingEmailAddress, mapi.SenderEmailAddress))
	}
	return author
}

// agent returns the person who sent the message.
func (it *item) agent() mail.Address {
	return it.person(it.Properties, mapi.SenderName, mapi.SenderEntryID, mapi.SenderSMTPAddress, mapi.SenderEmailAddress)
}

// sender returns the Sender field, if someone else sent the message for its author.
func (it *item) sender() string {
	if len(it.transport.value("from")) > 0 {
		return "" // The mail arrived without one.
	}
	agent := it.agent()
	if agent.Address == "" || strings.EqualFold(agent.Address, it.author().Address) {
		return ""
	}
	return formatPerson(agent)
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
