package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml/mailbox"
)

func newRewriteCommand() *cobra.Command {
	var (
		common  batchFlags
		links   rewriteFlags
		out     string
		inPlace bool
	)
	cmd := &cobra.Command{
		Use:   "rewrite [flags] INPUT...",
		Short: "Resolve each link to a cid: or absolute URL, and keep every other byte",
		Long: `Rewrite resolves each reference in a message. One that names a part becomes
that part's cid: URL, or its real location with --to absolute. Any other
relative one becomes absolute. Every other byte stays as it is.

It writes the kind of thing that it read: a message, an mbox, a Maildir or a
folder of them. One file goes to standard output unless -o names another place.`,
		Example: `  relink rewrite message.eml
  relink rewrite --to absolute --base https://example.org/news/ -o fixed.eml message.eml
  relink rewrite --unwrap --map old.example=new.example -o fixed.mbox archive.mbox
  relink rewrite --in-place Maildir`,
		Args: needsInput,
		RunE: func(_ *cobra.Command, paths []string) error {
			b := batch{&common, common.open(paths), mailbox.Rewrite(links.policy(), &common.parse), inPlace || out != "", true}
			switch {
			case inPlace:
				sink, err := b.input.InPlace()
				if err != nil {
					return usageError{err}
				}
				return b.run(sink, nil)
			case out != "":
				sink, err := b.input.Mirror(out)
				if errors.Is(err, mailbox.ErrOverwritesInput) {
					return usagef("%w; use --in-place for that", err)
				}
				return b.run(sink, err)
			case !b.input.IsOneFile():
				return usagef("for a folder or several inputs, name an output folder with -o, or use --in-place")
			}
			return b.run(mailbox.MirrorTo(stdout()), nil)
		},
	}
	links.add(cmd)
	addOutput(cmd, &out, "write to this file, or for several inputs this folder")
	cmd.Flags().BoolVar(&inPlace, "in-place", false, "replace each input file that changes")
	cmd.MarkFlagsMutuallyExclusive("output", "in-place")
	common.add(cmd)
	return cmd
}
