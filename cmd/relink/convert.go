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
	format, out string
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

A page runs no script from the archive and makes no network request, unless a
flag allows it. Resources that the archive lacks are listed on standard error.`,
		Example: `  relink convert page.mht -o page.html
  relink convert --format dir page.mht -o page
  relink convert --format markdown message.eml -o message.md
  relink convert archive.mbox -o pages`,
		Args: needsInput,
		RunE: func(_ *cobra.Command, paths []string) error { return f.run(paths) },
	}
	addChoice(cmd, &f.format, "format", "what to write", "html", "dir", "mhtml", "eml", "text", "markdown")
	addOutput(cmd, &f.out, "write to this file, or for several messages this folder")
	cmd.Flags().BoolVar(&f.opts.AllowScripts, "allow-scripts", false, "keep the archive's scripts")
	cmd.Flags().BoolVar(&f.opts.AllowRemote, "allow-remote", false, "let the browser fetch what the archive lacks")
	f.urls.add(cmd)
	f.add(cmd)
	return cmd
}

func (f *convertFlags) run(paths []string) error {
	if f.format == "dir" && f.out == "" {
		return usagef("--format dir needs a folder: name it with -o")
	}
	f.opts.Links = f.urls.around()
	input := f.open(paths)
	work := f.parsing(func(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
		result, err := f.convert(msg, func() string { return input.BesideFolder(m) })
		result.Warnings = append(cutOffWarning(msg), result.Warnings...)
		return result, err
	})
	return batch{batchFlags: &f.batchFlags, input: input, work: work}.runEach(f.out, convertExtensions[f.format])
}

func (f *convertFlags) convert(msg *mhtml.Message, besideFolder func() string) (mailbox.Result, error) {
	switch f.format {
	case "dir":
		return folderResult(convert.Dir(msg, &f.opts))
	case "mhtml":
		return fileResult(convert.MHTML(msg, &f.opts))
	case "eml":
		return fileResult(convert.EML(msg, &f.opts))
	case "text":
		text, err := convert.Text(msg, &f.opts)
		return mailbox.Result{Output: text}, err
	case "markdown":
		return markdownResult(msg, besideFolder(), &f.opts)
	}
	return fileResult(convert.HTML(msg, &f.opts))
}

func fileResult(file *convert.File, err error) (mailbox.Result, error) {
	if err != nil {
		return mailbox.Result{}, err
	}
	result := reportResult(&file.Report)
	result.Output = file
	return result, nil
}

func folderResult(folder *convert.Folder, err error) (mailbox.Result, error) {
	if err != nil {
		return mailbox.Result{}, err
	}
	result := reportResult(&folder.Report)
	result.Files = folder.Files()
	return result, nil
}

// markdownResult puts pictures and attachments into a folder beside the output, if there can be one.
func markdownResult(msg *mhtml.Message, folder string, opts *convert.Options) (mailbox.Result, error) {
	document, err := convert.Markdown(msg, folder, opts)
	if err != nil {
		return mailbox.Result{}, err
	}
	result := mailbox.Result{Output: document}
	if folder != "" {
		result.Beside = document.Files()
	}
	return result, nil
}

func reportResult(report *convert.Report) mailbox.Result {
	result := mailbox.Result{Dangling: report.Dangling}
	result.Counts.Add(mailbox.MissingRemote, report.MissingRemote)
	for _, url := range report.Missing {
		result.Warnings = append(result.Warnings, "not in the archive: "+shortened(url))
	}
	return result
}

func cutOffWarning(msg *mhtml.Message) []string {
	if msg.CutOff() {
		return []string{string(mhtml.NoClosingBoundary)}
	}
	return nil
}
