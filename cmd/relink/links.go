package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/mailbox"
)

type linksCommand struct {
	common  batchFlags
	asJSON  bool
	summary bool
}

func newLinksCommand() *cobra.Command {
	var c linksCommand
	cmd := &cobra.Command{
		Use:   "links [flags] INPUT...",
		Short: "Show what each link resolves to, and why",
		Long: `Links answers "why is this image broken?". For each reference it shows what it
resolved to, against which base, where that base came from, which part it names
and by which tier. It lists URLs in text and in calendars too, and calls out
dangling references, unused parts and defects. A message with none of these is
left out.

Parts are numbered as in IMAP. With --json it writes one line for each link.
With --summary it lists the messages with broken or remote images, and then
totals by host and role.`,
		Example: `  relink links message.eml
  relink links --json archive.mbox
  relink links --summary archive.mbox`,
		Args: needsInput,
		RunE: func(_ *cobra.Command, paths []string) error { return c.run(paths) },
	}
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "write JSON Lines")
	cmd.Flags().BoolVar(&c.summary, "summary", false, "give totals by host, and the messages that lack images")
	c.common.add(cmd)
	return cmd
}

// listing is a message with its links.
type listing struct {
	source   *mailbox.Message
	message  *mhtml.Message
	links    []*mhtml.Link
	dangling int
}

func (c *linksCommand) run(paths []string) error {
	sink := mailbox.ToWriter(stdout())
	report := writeLinkTable
	switch {
	case c.summary:
		summary := &linkSummary{Sink: sink, asJSON: c.asJSON}
		sink = summary
		report = summary.add
	case c.asJSON:
		report = writeLinkRecords
	}
	c.common.parse.TextLinks = true
	work := c.common.parsing(func(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
		list, err := listLinks(m, msg)
		if err != nil {
			return mailbox.Result{}, err
		}
		var out spool
		err = report(&out, list)
		result := mailbox.Result{Output: &out, Dangling: list.dangling}
		if m.Alone() && len(list.links) == 0 && out.size == 0 && !c.asJSON && !c.summary {
			result.Warnings = []string{"the message has no links"}
		}
		return result, err
	})
	b := batch{batchFlags: &c.common, input: c.common.open(paths), work: work}
	return b.run(sink, nil)
}

func listLinks(m *mailbox.Message, msg *mhtml.Message) (*listing, error) {
	links, err := msg.Links()
	if err != nil {
		return nil, err
	}
	list := &listing{source: m, message: msg, links: links}
	for _, l := range links {
		if l.Dangling() {
			list.dangling++
		}
	}
	return list, nil
}

func (list *listing) messageID() string { return content.MessageID(list.message.Top()) }

type linkRecord struct {
	File      string  `json:"file"`
	MessageID string  `json:"message_id"`
	Part      string  `json:"part"`
	Element   string  `json:"element"`
	Attribute string  `json:"attribute"`
	InText    bool    `json:"in_text"`
	Role      string  `json:"role"`
	Value     string  `json:"value"`
	URL       string  `json:"url"`
	Host      string  `json:"host"`
	Base      string  `json:"base"`
	BaseFrom  string  `json:"base_from"`
	Target    *string `json:"target"`
	Match     string  `json:"match"`
	Dangling  bool    `json:"dangling"`
}

func newJSONEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

func writeLinkRecords(out *spool, list *listing) error {
	if len(list.links) == 0 {
		return nil
	}
	encoder := newJSONEncoder(out)
	maxOutput := list.message.Options().MaxOutput
	record := linkRecord{File: list.source.Name, MessageID: list.messageID()}
	var part *mhtml.Part
	for _, l := range list.links {
		if l.Part != part {
			part = l.Part
			record.Part = part.Section()
		}
		record.describe(l)
		if err := encoder.Encode(&record); err != nil {
			return fmt.Errorf("encode link: %w", err)
		}
		if out.size > maxOutput {
			return &mhtml.LimitError{Limit: mhtml.OutputLimit, Max: maxOutput}
		}
	}
	return nil
}

// describe sets the fields that differ from link to link.
func (r *linkRecord) describe(l *mhtml.Link) {
	r.Element = l.Element
	r.Attribute = l.Attribute
	r.InText = l.InText()
	r.Role = l.Role.String()
	r.Value = l.Value
	r.URL = l.URL
	r.Host = l.Host()
	r.Base = l.Base
	r.BaseFrom = l.BaseFrom.String()
	r.Match = l.Match.String()
	r.Dangling = l.Dangling()
	r.Target = nil
	if l.Target != nil {
		r.Target = new(l.Target.Section())
	}
}
