package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/emersion/go-message/mail"
	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml/convert"
	"github.com/relink/relink/mhtml/mailbox"
)

func newPackCommand() *cobra.Command {
	var (
		opts convert.PackOptions
		out  string
	)
	cmd := &cobra.Command{
		Use:   "pack [flags] PAGE.html",
		Short: "Turn a page and its local files into an archive or a message",
		Long: `Pack puts a page and the local files that it loads, recursively, into an MHTML
archive, or with --mail into a message that is ready to send. With "-" it reads
the page from standard input, and its pictures and sheets from the working directory.

It reads nothing outside the page's folder unless --root names a wider one. It
warns of each reference that it cannot follow, and goes on.`,
		Example: `  relink pack site/index.html -o site.mhtml
  relink pack --mail --from news@example.org --to list@example.org site/index.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return pack(args[0], out, &opts) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addOutput(cmd, &out, "write to this file")
	flags.StringVar(&opts.Root, "root", "", "`FOLDER` that files may be read from (default: the page's)")
	flags.BoolVar(&opts.Mail, "mail", false, "make a message, with cid: references and a text alternative")
	flags.Var(&flagValue{"ADDRESS", "", func(text string) (err error) {
		opts.From, err = mail.ParseAddress(text)
		return err
	}}, "from", "the sender")
	flags.Var(&flagValue{"ADDRESSES", "", func(text string) error {
		addresses, err := mail.ParseAddressList(text)
		opts.To = append(opts.To, addresses...)
		return err
	}}, "to", "the recipients (repeatable)")
	flags.StringVar(&opts.Subject, "subject", "", "the subject `TEXT` (default: the page's title)")
	addSize(cmd, &opts.MaxSize, "max-size", "1G", "limit on all files together")
	return cmd
}

func pack(page, out string, opts *convert.PackOptions) error {
	packed, err := packPage(page, opts)
	if err != nil {
		return err
	}
	for _, skipped := range packed.Skipped {
		fmt.Fprintln(os.Stderr, printable("relink: "+page+": warning: not packed: "+skipped))
	}
	if out == "" {
		_, err = packed.WriteTo(stdout())
		return err
	}
	err = mailbox.WriteFile(out, packed, packed.Sources...)
	if errors.Is(err, mailbox.ErrOverwritesInput) {
		return usageError{err}
	}
	return err
}

func packPage(page string, opts *convert.PackOptions) (*convert.Packed, error) {
	if page != "-" {
		return convert.Pack(page, opts)
	}
	packed, err := convert.PackHTML(os.Stdin, opts)
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	// A file that the shell has put on standard input is an input like any other.
	const stdin = "/dev/stdin"
	info, err := os.Stat(stdin)
	if err == nil && info.Mode().IsRegular() {
		packed.Sources = append(packed.Sources, stdin)
	}
	return packed, nil
}
