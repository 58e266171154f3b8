package main

import (
	"maps"
	"time"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/render"
)

// pageRecord is a line of render --json, up to its last field, "html".
type pageRecord struct {
	File        string            `json:"file"`
	Headers     map[string]string `json:"headers"`
	Addresses   addressesRecord   `json:"addresses"`
	Date        *string           `json:"date"`
	InReplyTo   []string          `json:"in_reply_to"`
	References  []string          `json:"references"`
	Snippet     string            `json:"snippet"`
	Reply       string            `json:"reply"`
	Text        string            `json:"text"`
	Attachments []fileRecord      `json:"attachments"`
	Inline      []fileRecord      `json:"inline"`
	Blocked     []blockedRecord   `json:"blocked"`
	Unshown     []pictureRecord   `json:"unshown"`
	Defects     []defectRecord    `json:"defects"`
}

type addressesRecord struct {
	From    []addressRecord `json:"from"`
	To      []addressRecord `json:"to"`
	Cc      []addressRecord `json:"cc"`
	Bcc     []addressRecord `json:"bcc"`
	ReplyTo []addressRecord `json:"reply_to"`
}

type addressRecord struct {
	Name    string `json:"name"`
	Address string `json:"address"`
}

type fileRecord struct {
	Part      string `json:"part"`
	Filename  string `json:"filename"`
	MediaType string `json:"media_type"`
	Size      int    `json:"size"`
}

type blockedRecord struct {
	URL     string `json:"url"`
	Tracker bool   `json:"tracker"`
}

type pictureRecord struct {
	URL    string        `json:"url"`
	Alt    string        `json:"alt"`
	Reason render.Reason `json:"reason"`
	ID     string        `json:"id"`
}

type defectRecord struct {
	Part    string `json:"part"`
	Problem string `json:"problem"`
}

func newPageRecord(name string, page *render.Page, links mhtml.Policy) (*pageRecord, error) {
	c := page.Content()
	prose, err := c.Prose(&content.ProseOptions{Links: links})
	if err != nil {
		return nil, err
	}
	top := c.Message().Top()
	header := content.HeaderOf(top)
	record := &pageRecord{
		File:    name,
		Headers: headerRecords(top, &header),
		Addresses: addressesRecord{
			From:    addressRecords(header.From),
			To:      addressRecords(header.To),
			Cc:      addressRecords(header.Cc),
			Bcc:     addressRecords(header.Bcc),
			ReplyTo: addressRecords(header.ReplyTo),
		},
		InReplyTo:   append([]string{}, header.InReplyTo...),
		References:  append([]string{}, header.References...),
		Snippet:     prose.Snippet(),
		Reply:       prose.Reply(),
		Text:        prose.Text(),
		Attachments: fileRecords(page.Attachments),
		Inline:      fileRecords(page.Inline),
		Blocked:     []blockedRecord{},
		Unshown:     []pictureRecord{},
		Defects:     defectRecords(c.Message()),
	}
	if !header.Date.IsZero() {
		record.Date = new(header.Date.Format(time.RFC3339))
	}
	for _, blocked := range page.Blocked {
		record.Blocked = append(record.Blocked, blockedRecord(blocked))
	}
	for _, picture := range page.Unshown {
		record.Unshown = append(record.Unshown, pictureRecord{picture.URL, picture.Alt, picture.Reason, picture.ID})
	}
	return record, nil
}

func headerRecords(top *mhtml.Part, header *content.Header) map[string]string {
	records := map[string]string{
		"from":       addressText(top, "From", header.From),
		"to":         addressText(top, "To", header.To),
		"cc":         addressText(top, "Cc", header.Cc),
		"reply-to":   addressText(top, "Reply-To", header.ReplyTo),
		"date":       top.Header("Date"),
		"subject":    top.Header("Subject"),
		"message-id": top.Header("Message-ID"),
	}
	maps.DeleteFunc(records, func(_, value string) bool { return value == "" })
	return records
}

// addressText takes a field with its parsed list. Decoded as a whole, a name could pass for several addresses.
func addressText(top *mhtml.Part, name string, parsed content.Addresses) string {
	if len(parsed) == 0 {
		return content.AddressText(top, name)
	}
	return parsed.String()
}

func addressRecords(addresses content.Addresses) []addressRecord {
	records := []addressRecord{}
	for _, a := range addresses {
		records = append(records, addressRecord{a.Name, a.Address})
	}
	return records
}

func fileRecords(files []render.Attachment) []fileRecord {
	records := []fileRecord{}
	for _, f := range files {
		records = append(records, fileRecord{f.Part.Section(), f.Filename, f.MediaType, int(f.Part.Size())})
	}
	return records
}

func defectRecords(msg *mhtml.Message) []defectRecord {
	records := []defectRecord{}
	for _, d := range msg.Defects() {
		records = append(records, defectRecord{d.Part.Section(), string(d.Kind)})
	}
	return records
}
