package unpack

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-message/textproto"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// headerOf returns an item's header fields, except those about its content.
func (j *job) headerOf(it *item) ([]byte, error) {
	var made textproto.Header
	var replaced []string
	size := 0
	for _, name := range slices.Backward(madeFields[:]) { // Each new field goes on top.
		if !it.needs(name) {
			continue
		}
		if value := it.makeField(name); value != "" {
			made.Add(name, value)
			replaced = append(replaced, strings.ToLower(name))
			size += len(value)
		}
	}
	if err := j.budget.CheckHeader(size); err != nil {
		return nil, err
	}
	block := make([]byte, 0, len(it.Find(mapi.TransportMessageHeaders).Value)+size)
	for _, f := range it.transport {
		if !f.describesOldBody() && !slices.Contains(replaced, f.name) {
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

// madeFields are the header fields that properties can give.
var madeFields = [...]string{
	"From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Subject", "Date",
	"Message-ID", "In-Reply-To", "References", "Thread-Topic", "Thread-Index", "Importance",
}

// makeField returns the value of one of madeFields, or "".
func (it *item) makeField(name string) string {
	switch name {
	case "From":
		return formatPerson(it.author())
	case "Sender":
		return it.sender()
	case "Reply-To":
		return it.addressList(it.ReplyRecipients())
	case "To":
		return it.recipients(mapi.RecipientTo, mapi.DisplayTo)
	case "Cc":
		return it.recipients(mapi.RecipientCc, mapi.DisplayCc)
	case "Bcc":
		return it.recipients(mapi.RecipientBcc, mapi.DisplayBcc)
	case "Subject":
		return encodeText(it.subject())
	case "Date":
		return it.date()
	case "Message-ID":
		return oneLine(it.textOf(mapi.InternetMessageID))
	case "In-Reply-To":
		return oneLine(it.textOf(mapi.InReplyToID))
	case "References":
		return oneLine(it.textOf(mapi.InternetReferences))
	case "Thread-Topic":
		return encodeText(oneLine(it.textOf(mapi.ConversationTopic)))
	case "Thread-Index":
		return base64.StdEncoding.EncodeToString(it.Find(mapi.ConversationIndex).Value)
	case "Importance":
		return it.importance()
	}
	return ""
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
