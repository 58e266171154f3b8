package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml/mailbox"
)

type rewriteCommand struct {
	common  batchFlags
	links   rewriteFlags
	out     string
	inPlace bool
}

func newRewriteCommand() *cobra.Command {
	var c rewriteCommand
	cmd := &cobra.Command{
		Use:   "rewrite [flags] INPUT...",
		Short: "Resolve each link to a cid: or absolute URL, and keep every other byte",
		Long: `Rewrite resolves each reference in a message. One that names a part becomes
that part's cid: URL, or its real location with --to absolute. Any other
relative one becomes absolute. --to keep does none of that. --unwrap and --map
also change URLs in text and in calendars. Every other byte stays as it is.

It writes the kind of thing that it read: a message, an mbox, a Maildir or a
folder of them. One file goes to standard output unless -o names another place.
With --diff it writes nothing, and shows what would change.

--embed fetches what a page loads from the web and adds it to the message. The
sender can see that fetch. --detach moves what a page loads out to files.`,
		Example: `  relink rewrite message.eml
  relink rewrite --to absolute --base https://example.org/news/ -o fixed.eml message.eml
  relink rewrite --to keep --unwrap --diff archive.mbox
  relink rewrite --unwrap --map old.example=new.example -o fixed.mbox archive.mbox
  relink rewrite --in-place Maildir`,
		Args: needsInput,
		RunE: func(_ *cobra.Command, paths []string) error { return c.run(paths) },
	}
	c.links.add(cmd)
	c.links.parts.embed.add(cmd)
	c.links.parts.detach.add(cmd)
	addOutput(cmd, &c.out, "write to this file, or for several inputs this folder")
	cmd.Flags().BoolVar(&c.inPlace, "in-place", false, "replace each input file that changes")
	cmd.MarkFlagsMutuallyExclusive("output", "in-place")
	c.common.add(cmd)
	return cmd
}

func (c *rewriteCommand) run(paths []string) error {
	if err := c.links.check(); err != nil {
		return err
	}
	stop, err := c.links.parts.embed.start(&c.common.jobs)
	if err != nil {
		return err
	}
	defer stop()

	b := batch{batchFlags: &c.common, input: c.common.open(paths), work: c.links.work(c.common.parse), rewrites: true}
	switch {
	case c.links.diff: // It overrides -o and --in-place, so that it can be added to any command line.
		b.previews = true
		return b.run(mailbox.ToWriter(stdout()), nil)
	case c.inPlace:
		b.toFiles = true
		sink, err := b.input.InPlace()
		if err != nil {
			return usageError{err}
		}
		return b.run(sink, nil)
	case c.out != "":
		b.toFiles = true
		sink, err := b.input.Mirror(c.out)
		if errors.Is(err, mailbox.ErrOverwritesInput) {
			return usagef("%w; use --in-place for that", err)
		}
		return b.run(sink, err)
	case !b.input.IsOneFile():
		return usagef("for a folder or several inputs, name an output folder with -o, or use --in-place")
	}
	return b.run(mailbox.MirrorTo(stdout()), nil)
}
