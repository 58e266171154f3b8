package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/mailbox"
)

func newExtractCommand() *cobra.Command {
	var (
		common       batchFlags
		section, out string
	)
	cmd := &cobra.Command{
		Use:   "extract [flags] INPUT...",
		Short: "Save the files in a message, byte for byte",
		Long: `Extract writes a message's attachments and inline files into the folder OUT,
byte for byte. With several messages, each that has files gets a folder in OUT.

With --part it writes one part, to standard output or to OUT. With neither flag
it lists each file's section number, size, media type and name.`,
		Example: `  relink extract message.eml
  relink extract message.eml -o files
  relink extract --part 2 message.eml > report.pdf
  relink extract archive.mbox -o files`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, paths []string) error {
			b := batch{batchFlags: &common, input: common.open(paths)}
			switch {
			case cmd.Flags().Changed("part"):
				b.work = common.parsing(partOutput(section))
				return b.runEach(out, ".bin")
			case out == "":
				b.work = common.parsing(fileList)
				return b.run(mailbox.ToWriter(stdout()), nil)
			}
			b.work = common.parsing(folderOutput(out))
			b.toFiles = true
			sink, err := b.input.ToFiles(out, "")
			return b.run(onlyFolders{sink}, err)
		},
	}
	cmd.Flags().StringVar(&section, "part", "", "write only the part with this IMAP `SECTION` number, such as 2 or 1.3")
	addOutput(cmd, &out, "write into this folder, or with --part to this file")
	common.add(cmd)
	return cmd
}

type parsedWork = func(*mailbox.Message, *mhtml.Message) (mailbox.Result, error)

func partOutput(section string) parsedWork {
	return func(_ *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
		c := content.Of(msg)
		part := c.Message().Part(section)
		if part == nil {
			return mailbox.Result{}, fmt.Errorf(`it has no part %q: "relink extract" without flags lists its files`, section)
		}
		return mailbox.Result{Output: content.File{Part: part}, Warnings: cutOffWarning(msg)}, c.Err()
	}
}

func fileList(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
	c := content.Of(msg)
	var list bytes.Buffer
	for _, file := range c.Files(nil) {
		if !m.Alone() {
			list.WriteString(printable(m.Name) + "\t")
		}
		fmt.Fprintf(&list, "%s\t%d\t%s\t%s\n", file.Part.Section(), file.Part.Size(), printable(file.MediaType), file.Filename)
	}
	return mailbox.Result{Output: &list, Warnings: cutOffWarning(msg)}, c.Err()
}

func folderOutput(out string) parsedWork {
	return func(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
		c := content.Of(msg)
		files := c.Files(nil)
		result := mailbox.Result{Warnings: cutOffWarning(msg)}
		// The sender chose the names, so in a folder of the user's they must replace nothing.
		var existing fs.FS
		if m.Alone() {
			existing = os.DirFS(out)
		}
		switch {
		case len(files) > 0:
			result.Files = content.Folder(files, existing)
		case m.Alone():
			result.Warnings = append(result.Warnings, "it holds no files")
		default:
			result.Counts.Add("without files", 1)
		}
		return result, c.Err()
	}
}

// onlyFolders is a sink that writes nothing for a message without files.
type onlyFolders struct{ mailbox.Sink }

func (s onlyFolders) Put(o *mailbox.Outcome) error {
	if o.Files == nil {
		return nil
	}
	return s.Sink.Put(o)
}
