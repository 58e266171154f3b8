package main

import (
	"bytes"
	"strings"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/render"
)

func newRenderCommand() *cobra.Command {
	var (
		common      batchFlags
		urls        urlFlags
		remote, out string
		asJSON      bool
	)
	cmd := &cobra.Command{
		Use:   "render [flags] INPUT...",
		Short: "Turn a message into HTML that is safe to show",
		Long: `Render turns a message into one sanitized HTML page in UTF-8, with its embedded
images as data: URLs. Remote content is blocked unless --remote allows it, and
tracking pixels stay out even then.

With --json it writes the page, the main headers, the attachments, the blocked
URLs and the defects, as one line for each message.`,
		Example: `  relink render message.eml -o message.html
  relink render --remote allow --unwrap --json message.eml
  relink render archive.mbox -o pages`,
		Args: needsInput,
		RunE: func(_ *cobra.Command, paths []string) error {
			opts := render.Options{Links: urls.around()}
			if remote == "allow" {
				opts.Remote = render.AllowRemote
			}
			work := common.parsing(func(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
				page, err := render.HTML(msg, &opts)
				if err != nil {
					return mailbox.Result{}, err
				}
				result := mailbox.Result{Output: page, Dangling: page.Dangling, Warnings: cutOffWarning(msg)}
				if asJSON {
					var line bytes.Buffer
					result.Output, err = &line, newJSONEncoder(&line).Encode(newPageRecord(m.Name, msg, page))
				}
				return result, err
			})
			switch b := (batch{batchFlags: &common, input: common.open(paths), work: work}); {
			case !asJSON:
				return b.runEach(out, ".html")
			case out == "":
				return b.run(mailbox.ToWriter(stdout()), nil)
			default:
				return b.runEach(out, ".json")
			}
		},
	}
	addChoice(cmd, &remote, "remote", "whether the page may load remote content", "block", "allow")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON with the page and what is known about it")
	addOutput(cmd, &out, "write to this file, or for several messages this folder")
	urls.add(cmd)
	common.add(cmd)
	return cmd
}

type pageRecord struct {
	File        string             `json:"file"`
	Headers     map[string]string  `json:"headers"`
	Attachments []attachmentRecord `json:"attachments"`
	Blocked     []blockedRecord    `json:"blocked"`
	Defects     []defectRecord     `json:"defects"`
	HTML        string             `json:"html"`
}

type attachmentRecord struct {
	Part      string `json:"part"`
	Filename  string `json:"filename"`
	MediaType string `json:"media_type"`
	Size      int    `json:"size"`
}

type blockedRecord struct {
	URL     string `json:"url"`
	Tracker bool   `json:"tracker"`
}

type defectRecord struct {
	Part    string `json:"part"`
	Problem string `json:"problem"`
}

var mainHeaders = []string{"From", "To", "Cc", "Reply-To", "Date", "Subject", "Message-ID"}

func newPageRecord(name string, msg *mhtml.Message, page *render.Page) *pageRecord {
	record := &pageRecord{
		File: name, HTML: string(page.Bytes()), Headers: map[string]string{},
		Attachments: attachmentRecords(page), Blocked: []blockedRecord{}, Defects: defectRecords(msg),
	}
	for _, name := range mainHeaders {
		if value := msg.Top().Header(name); value != "" {
			record.Headers[strings.ToLower(name)] = value
		}
	}
	for _, b := range page.Blocked {
		record.Blocked = append(record.Blocked, blockedRecord(b))
	}
	return record
}

func attachmentRecords(page *render.Page) []attachmentRecord {
	records := []attachmentRecord{}
	for _, a := range page.Attachments {
		records = append(records, attachmentRecord{a.Part.Section(), a.Filename, a.MediaType, len(a.Part.Body())})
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
