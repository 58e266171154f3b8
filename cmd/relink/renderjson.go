package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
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

var mainHeaders = []string{"From", "To", "Cc", "Reply-To", "Date", "Subject", "Message-ID"}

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
		Headers: headerRecords(top),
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

func headerRecords(top *mhtml.Part) map[string]string {
	records := map[string]string{}
	for _, name := range mainHeaders {
		value := top.Header(name)
		switch name {
		case "From", "To", "Cc", "Reply-To": // Decoded as a whole, a name could pass for several addresses.
			value = content.AddressText(top, name)
		}
		if value != "" {
			records[strings.ToLower(name)] = value
		}
	}
	return records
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

// pageLine writes a record with its page. Package json would hold the page, pictures and all, several times over.
type pageLine struct {
	fields []byte // the record without its closing brace
	page   *render.Page
}

func newPageLine(name string, page *render.Page, links mhtml.Policy) (io.WriterTo, error) {
	record, err := newPageRecord(name, page, links)
	if err != nil {
		return nil, err
	}
	var fields bytes.Buffer
	if err := newJSONEncoder(&fields).Encode(record); err != nil {
		return nil, err
	}
	return &pageLine{fields: bytes.TrimSuffix(fields.Bytes(), []byte("}\n")), page: page}, nil
}

func (l *pageLine) WriteTo(w io.Writer) (int64, error) {
	out := &jsonWriter{buffer: bufio.NewWriterSize(w, 32<<10)}
	out.writeRaw(l.fields)
	out.writeRaw([]byte(`,"html":"`))
	if _, err := l.page.WriteTo(out); err != nil {
		return out.written, err
	}
	out.writeRaw([]byte("\"}\n"))
	return out.written, out.buffer.Flush()
}

// jsonWriter writes the inside of a JSON string (RFC 8259 section 7).
type jsonWriter struct {
	buffer  *bufio.Writer
	written int64
	err     error
}

func (w *jsonWriter) writeRaw(text []byte) {
	var n int
	n, w.err = w.buffer.Write(text) // After one error, each write returns it.
	w.written += int64(n)
}

func (w *jsonWriter) Write(text []byte) (int, error) {
	copied := 0
	for i, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		w.writeRaw(text[copied:i])
		w.writeRaw(appendJSONEscape(w.buffer.AvailableBuffer(), c))
		copied = i + 1
	}
	w.writeRaw(text[copied:])
	return len(text), w.err
}

func appendJSONEscape(out []byte, c byte) []byte {
	switch c {
	case '"', '\\':
		return append(out, '\\', c)
	case '\n':
		return append(out, `\n`...)
	case '\r':
		return append(out, `\r`...)
	case '\t':
		return append(out, `\t`...)
	}
	return fmt.Appendf(out, `\u%04x`, c)
}
