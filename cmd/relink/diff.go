package main

import (
	"bytes"
	"fmt"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/mailbox"
)

// diffRecord is what --diff says about one message.
type diffRecord struct {
	File      string         `json:"file"`
	MessageID string         `json:"message_id"`
	Date      string         `json:"date"`
	From      string         `json:"from"`
	Subject   string         `json:"subject"`
	Links     []changeRecord `json:"links"`
}

type changeRecord struct {
	Part      string `json:"part"`
	Element   string `json:"element"`
	Attribute string `json:"attribute"`
	Before    string `json:"before"`
	After     string `json:"after"`

	where string
}

// diffResult returns the result of a rewrite, with a description of its changes in place of the message.
func diffResult(m *mailbox.Message, msg *mhtml.Message, policy mhtml.Policy, asJSON bool) (mailbox.Result, error) {
	changes, out, err := msg.Diff(policy)
	if err != nil {
		return mailbox.Result{}, err
	}
	var text bytes.Buffer
	switch {
	case len(changes) == 0:
	case asJSON:
		err = newJSONEncoder(&text).Encode(newDiffRecord(m.Name, msg, changes))
	default:
		newDiffRecord(m.Name, msg, changes).writeText(&text)
	}
	result := mailbox.ResultOf(out)
	result.Output = &text
	return result, err
}

func newDiffRecord(name string, msg *mhtml.Message, changes []mhtml.Change) *diffRecord {
	header := content.HeaderOf(msg.Top())
	record := &diffRecord{
		File:      name,
		MessageID: header.MessageID,
		Date:      msg.Top().Header("Date"),
		From:      content.AddressText(msg.Top(), "From"),
		Subject:   header.Subject,
		Links:     make([]changeRecord, len(changes)),
	}
	for i, c := range changes {
		record.Links[i] = changeRecord{
			Part:      c.Link.Part.Section(),
			Element:   c.Link.Element,
			Attribute: c.Link.Attribute,
			Before:    c.Link.Value,
			After:     c.After,
			where:     c.Link.Where(),
		}
	}
	return record
}

func (r *diffRecord) writeText(out *bytes.Buffer) {
	fmt.Fprintln(out, printable(r.File))
	for _, field := range []content.Field{{Name: "Date:", Value: r.Date}, {Name: "From:", Value: r.From}, {Name: "Subject:", Value: r.Subject}} {
		if field.Value != "" {
			fmt.Fprintf(out, "  %-8s %s\n", field.Name, printable(field.Value))
		}
	}
	for _, c := range r.Links {
		fmt.Fprintf(out, "  part %s, %s\n", c.Part, printable(c.where))
		fmt.Fprintf(out, "    - %s\n    + %s\n", printable(c.Before), printable(c.After))
	}
	fmt.Fprintln(out)
}
