package main

import (
	"bytes"
	"io"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/convert"
	"github.com/relink/relink/mhtml/mailbox"
)

func newConvertCommand() *cobra.Command {
	var (
		common      batchFlags
		opts        convert.Options
		format, out string
	)
	cmd := &cobra.Command{
		Use:   "convert [flags] INPUT...",
		Short: "Turn an archive or message into a page that opens in every browser",
		Long: `Convert turns an MHTML archive or a message into one self-contained HTML file,
a folder with index.html and its resources, or a repaired archive that Chromium
opens whole.

The result runs no script from the archive and makes no network request, unless
a flag allows it. Resources that the archive lacks are listed on standard error.`,
		Example: `  relink convert page.mht -o page.html
  relink convert --format dir page.mht -o page
  relink convert --format mhtml message.eml -o message.mhtml
  relink convert archive.mbox -o pages`,
		Args: needsInput,
		RunE: func(_ *cobra.Command, paths []string) error {
			if format == "dir" && out == "" {
				return usagef("--format dir needs a folder: name it with -o")
			}
			work := common.parsing(func(_ *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
				output, report, err := convertTo(format, msg, &opts)
				result := mailbox.Result{Output: output, Dangling: len(report.Missing), Warnings: cutOffWarning(msg)}
				for _, url := range report.Missing {
					result.Warnings = append(result.Warnings, "not in the archive: "+shortened(url))
				}
				return result, err
			})
			extension := map[string]string{"html": ".html", "mhtml": ".mhtml", "eml": ".eml"}[format]
			return batch{batchFlags: &common, input: common.open(paths), work: work}.runEach(out, extension)
		},
	}
	addChoice(cmd, &format, "format", "one HTML file, a folder, a repaired archive, or a MIME message", "html", "dir", "mhtml", "eml")
	addOutput(cmd, &out, "write to this file, or for several messages this folder")
	cmd.Flags().BoolVar(&opts.AllowScripts, "allow-scripts", false, "keep the archive's scripts")
	cmd.Flags().BoolVar(&opts.AllowRemote, "allow-remote", false, "let the browser fetch what the archive lacks")
	common.add(cmd)
	return cmd
}

func convertTo(format string, msg *mhtml.Message, opts *convert.Options) (io.WriterTo, convert.Report, error) {
	if format == "eml" {
		return bytes.NewReader(msg.Top().Raw()), convert.Report{}, nil
	}
	if format == "dir" {
		folder, err := convert.Dir(msg, opts)
		if err != nil {
			return nil, convert.Report{}, err
		}
		return folder, folder.Report, nil
	}
	toFile := convert.HTML
	if format == "mhtml" {
		toFile = convert.MHTML
	}
	file, err := toFile(msg, opts)
	if err != nil {
		return nil, convert.Report{}, err
	}
	return file, file.Report, nil
}

func cutOffWarning(msg *mhtml.Message) []string {
	if msg.CutOff() {
		return []string{string(mhtml.NoClosingBoundary)}
	}
	return nil
}
