package main

import (
	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/convert"
	"github.com/relink/relink/mhtml/mailbox"
)

// convertFlags are those of the convert command.
type convertFlags struct {
	batchFlags
	urls        urlFlags
	opts        convert.Options
	embed       embedFlags
	format, out string

	links mhtml.Policy // from --map and --unwrap, or nil
	input *mailbox.Input
}

// convertExtensions end the names of the outputs for several messages. A folder has none.
var convertExtensions = map[string]string{"html": ".html", "mhtml": ".mhtml", "eml": ".eml", "text": ".txt", "markdown": ".md"}

func newConvertCommand() *cobra.Command {
	var f convertFlags
	cmd := &cobra.Command{
		Use:   "convert [flags] INPUT...",
		Short: "Turn an archive or message into a page that opens in every browser",
		Long: `Convert turns an MHTML archive or a message into another format:

  html      one self-contained file
  dir       a folder with index.html, its resources and the attachments
  mhtml     a repaired archive that Chromium opens whole
  eml       a MIME message, such as from Outlook's .msg
  text      what it says, as plain text
  markdown  the same with links and tables, and with -o its pictures
  site      a whole mailbox as pages, with lists, threads and search

A page runs no script from the archive and makes no network request, unless a
flag allows it. Resources that the archive lacks are listed on standard error.`,
		Example: `  relink convert page.mht -o page.html
  relink convert --format dir page.mht -o page
  relink convert --format markdown message.eml -o message.md
  relink convert archive.mbox -o pages
  relink convert --format site archive.mbox -o site`,
		Args: needsInput,
		RunE: func(_ *cobra.Command, paths []string) error { return f.run(paths) },
	}
	addChoice(cmd, &f.format, "format", "what to write", "html", "dir", "mhtml", "eml", "text", "markdown", "site")
	addOutput(cmd, &f.out, "write to this file, or for several messages this folder")
	cmd.Flags().BoolVar(&f.opts.AllowScripts, "allow-scripts", false, "keep the archive's scripts")
	cmd.Flags().BoolVar(&f.opts.AllowRemote, "allow-remote", false, "let the browser fetch what the archive lacks")
	f.urls.add(cmd)
	f.embed.add(cmd)
	f.add(cmd)
	return cmd
}

func (f *convertFlags) run(paths []string) error {
	if f.format == "dir" && f.out == "" {
		return usagef("--format dir needs a folder: name it with -o")
	}
	if f.format == "site" && (f.opts.AllowScripts || f.opts.AllowRemote) {
		return usagef("--allow-scripts and --allow-remote do not go with --format site: --embed brings in remote pictures")
	}
	stop, err := f.embed.start(&f.jobs)
	if err != nil {
		return err
	}
	defer stop()
	f.links = f.urls.around()
	if f.format == "site" {
		return convertToSite(&f.batchFlags, paths, f.out, f.links, &f.embed)
	}
	if f.embed.enabled { // Embedding applies the policy first, so that moved links are fetched from their new place.
		f.parse.TextLinks = f.links != nil
	} else {
		f.opts.Links = f.links
	}
	f.input = f.open(paths)
	return batch{batchFlags: &f.batchFlags, input: f.input, work: f.parsing(f.convert)}.runEach(f.out, convertExtensions[f.format])
}

func (f *convertFlags) convert(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
	result := mailbox.Result{Warnings: cutOffWarning(msg)}
	msg, err := f.embed.forReading(msg, f.links, &result)
	if err != nil {
		return result, err
	}
	switch f.format {
	case "html":
		err = f.toFile(convert.HTML, msg, &result)
	case "mhtml":
		err = f.toFile(convert.MHTML, msg, &result)
	case "eml":
		err = f.toFile(convert.EML, msg, &result)
	case "dir":
		err = f.toFolder(msg, &result)
	case "text":
		result.Output, err = convert.Text(msg, &f.opts)
	case "markdown":
		err = f.toMarkdown(msg, f.input.BesideFolder(m), &result)
	}
	return result, err
}

type fileConverter func(*mhtml.Message, *convert.Options) (*convert.File, error)

func (f *convertFlags) toFile(converter fileConverter, msg *mhtml.Message, result *mailbox.Result) error {
	file, err := converter(msg, &f.opts)
	if err != nil {
		return err
	}
	result.Output = file
	addReport(result, &file.Report)
	return nil
}

func (f *convertFlags) toFolder(msg *mhtml.Message, result *mailbox.Result) error {
	folder, err := convert.Dir(msg, &f.opts)
	if err != nil {
		return err
	}
	result.Files = folder.Files()
	addReport(result, &folder.Report)
	return nil
}

// toMarkdown puts pictures and attachments into a folder beside the output, unless its name is empty.
func (f *convertFlags) toMarkdown(msg *mhtml.Message, folder string, result *mailbox.Result) error {
	document, err := convert.Markdown(msg, folder, &f.opts)
	if err != nil {
		return err
	}
	result.Output = document
	if document.HasFiles() {
		result.Beside = document.Files()
	}
	return nil
}

func addReport(result *mailbox.Result, report *convert.Report) {
	result.Dangling = report.Dangling
	result.Counts.Add(mailbox.MissingRemote, report.MissingRemote)
	for _, url := range report.Missing {
		result.Warnings = append(result.Warnings, "not in the archive: "+shortened(url))
	}
}

func cutOffWarning(msg *mhtml.Message) []string {
	if msg.CutOff() {
		return []string{string(mhtml.NoClosingBoundary)}
	}
	return nil
}
