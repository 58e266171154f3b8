package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

func newLinksCommand() *cobra.Command {
	var (
		common batchFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "links [flags] INPUT...",
		Short: "Show what each link resolves to, and why",
		Long: `Links answers "why is this image broken?". For each reference it shows what it
resolved to, against which base, where that base came from, which part it names
and by which tier. It calls out dangling references, unused parts and defects.

Parts are numbered as in IMAP. With --json it writes one line for each link.`,
		Example: `  relink links message.eml
  relink links --json archive.mbox`,
		Args: needsInput,
		RunE: func(_ *cobra.Command, paths []string) error {
			report := writeLinkTable
			if asJSON {
				report = writeLinkRecords
			}
			work := common.parsing(func(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
				documents, err := msg.Documents()
				if err != nil {
					return mailbox.Result{}, err
				}
				var out bytes.Buffer
				return mailbox.Result{Output: &out, Dangling: countDangling(documents)}, report(&out, m, msg, documents)
			})
			return batch{batchFlags: &common, input: common.open(paths), work: work}.run(mailbox.ToWriter(stdout()), nil)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON Lines")
	common.add(cmd)
	return cmd
}

func countDangling(documents []*mhtml.Document) (count int) {
	for _, d := range documents {
		for i := range d.Links {
			if d.Links[i].Dangling() {
				count++
			}
		}
	}
	return count
}

type linkRecord struct {
	File      string  `json:"file"`
	Part      string  `json:"part"`
	Element   string  `json:"element"`
	Attribute string  `json:"attribute"`
	Role      string  `json:"role"`
	Value     string  `json:"value"`
	URL       string  `json:"url"`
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

func writeLinkRecords(out *bytes.Buffer, m *mailbox.Message, msg *mhtml.Message, documents []*mhtml.Document) error {
	encoder := newJSONEncoder(out)
	for _, d := range documents {
		section := d.Part.Section()
		for i := range d.Links {
			l := &d.Links[i]
			record := linkRecord{
				File: m.Name, Part: section, Element: l.Element, Attribute: l.Attribute, Role: l.Role.String(),
				Value: l.Value, URL: l.URL, Base: l.Base, BaseFrom: l.BaseFrom.String(), Match: l.Match.String(), Dangling: l.Dangling(),
			}
			if l.Target != nil {
				record.Target = new(l.Target.Section())
			}
			if err := encoder.Encode(&record); err != nil {
				return fmt.Errorf("encode link: %w", err)
			}
			if limit := msg.Options().MaxOutput; int64(out.Len()) > limit {
				return &mhtml.LimitError{Limit: mhtml.OutputLimit, Max: limit}
			}
		}
	}
	return nil
}
