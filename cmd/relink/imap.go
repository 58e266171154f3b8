package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml/imapbatch"
	"github.com/relink/relink/mhtml/mailbox"
)

type imapFlags struct {
	batchFlags
	links   rewriteFlags
	login   loginFlags
	job     imapbatch.Job
	replace bool
	undo    bool
}

func newIMAPCommand() *cobra.Command {
	var f imapFlags
	cmd := &cobra.Command{
		Use:   "imap [flags] URL",
		Short: "Rewrite the messages of an IMAP account",
		Long: `Imap reports what would change in a mailbox. With --dest or --export it copies
every message, rewritten where there is something to rewrite. With --replace it
swaps the messages that change, and keeps each original in a backup mailbox,
from which --undo puts it back. With --diff it changes nothing, and shows each
link before and after.

Flags, keywords and dates are kept, and nothing is marked as read. A run can be
interrupted at any point: the next one finishes it, then takes only new mail.

URL is imaps://user@host/Mailbox, or imap:// for STARTTLS. The mailbox may be a
pattern with * or %, which leaves out backups and shared mailboxes.

The secret comes from --token-command or RELINK_IMAP_TOKEN (OAuth), from
--password-command or RELINK_IMAP_PASSWORD, or from a prompt. For another account
in --dest, use the --dest- flags, RELINK_IMAP_DEST_TOKEN or RELINK_IMAP_DEST_PASSWORD.`,
		Example: `  relink imap imaps://me@mail.example.org/INBOX
  relink imap --dest Fixed imaps://me@mail.example.org/INBOX
  relink imap --export Maildir imaps://me@mail.example.org/INBOX
  relink imap --replace --unwrap --since 2024-01-01 'imaps://me@mail.example.org/*'
  relink imap --undo 'imaps://me@mail.example.org/*'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			stopEmbedding, err := f.links.parts.embed.start(&f.jobs)
			if err != nil {
				return err
			}
			defer stopEmbedding()
			if err := f.completeJob(args[0]); err != nil {
				return err
			}
			return f.run()
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.job.Dest, "dest", "", "copy every message to this `MAILBOX`, or to another account's URL")
	flags.StringVar(&f.job.ExportDir, "export", "", "write every message to a Maildir at `DIR`")
	flags.BoolVar(&f.replace, "replace", false, "swap the messages that change")
	flags.BoolVar(&f.undo, "undo", false, "put back the originals of --replace")
	cmd.MarkFlagsMutuallyExclusive("dest", "export", "replace", "undo")
	flags.StringVar(&f.job.Backup, "backup", imapbatch.DefaultBackup, "`MAILBOX` for the originals of --replace")
	flags.StringVar(&f.job.StatePath, "state", "", "the state `FILE` (default: in the user's state folder)")
	addDate(cmd, &f.job.Since, "since", "only messages that arrived on this day or later")
	addDate(cmd, &f.job.Before, "before", "only messages that arrived before this day")
	flags.StringVar(&f.job.From, "from", "", "only messages whose From header holds this `TEXT`")
	f.links.add(cmd)
	f.links.parts.embed.add(cmd)
	f.login.add(cmd)
	flags.DurationVar(&f.job.Timeout, "timeout", imapbatch.DefaultTimeout, "how long the server may be silent")
	flags.IntVar(&f.job.Retries, "retries", imapbatch.DefaultRetries, "give up after `N` reconnections in a row")
	f.add(cmd)
	return cmd
}

func addDate(cmd *cobra.Command, target *time.Time, name, usage string) {
	cmd.Flags().Var(&flagValue{kind: "YYYY-MM-DD", set: func(text string) error {
		day, err := time.Parse(time.DateOnly, text)
		if err != nil {
			return errors.New("want a date such as 2024-12-31")
		}
		*target = day
		return nil
	}}, name, usage)
}

func (f *imapFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"dest", "export", "backup", "state"} {
		flag := cmd.Flag(name)
		if flag.Changed && flag.Value.String() == "" {
			return usagef("--%s is empty", name)
		}
	}
	switch {
	case cmd.Flag("backup").Changed && !f.replace && !f.undo:
		return usagef("--backup goes with --replace or --undo")
	case f.undo && f.links.diff:
		return usagef("--diff does not go with --undo")
	case f.job.Timeout <= 0:
		return usagef("--timeout must be positive")
	}
	return f.links.check()
}

func (f *imapFlags) mode() imapbatch.Mode {
	switch {
	case f.links.diff: // It overrides the others, so that it can be added to any command line.
		return imapbatch.Report
	case f.replace:
		return imapbatch.Replace
	case f.undo:
		return imapbatch.Undo
	case f.job.ExportDir != "":
		return imapbatch.Export
	case f.job.Dest != "":
		return imapbatch.Copy
	}
	return imapbatch.Report
}

func (f *imapFlags) completeJob(url string) (err error) {
	job := &f.job
	job.Mode = f.mode()
	job.Source, job.Mailbox, err = imapbatch.ParseURL(url)
	if err != nil {
		return usageError{err}
	}
	if job.Mode == imapbatch.Copy && strings.Contains(job.Dest, "://") {
		account, name, err := imapbatch.ParseURL(job.Dest)
		if err != nil {
			return usagef("--dest: %w", err)
		}
		job.DestAccount = &account
		job.Dest = name
	}
	if job.Retries == 0 {
		job.Retries = -1 // A Job takes zero for the default.
	}
	job.Shard = f.shard
	job.Jobs = f.jobs
	f.links.parts.embed.previews = job.Mode == imapbatch.Report
	job.Work = f.links.work(f.parse)
	job.Settings = f.settings()
	job.LookAgain = func(result *mailbox.Result) bool { return result.Counts[notEmbedded] > 0 }
	if job.StatePath == "" && job.Mode != imapbatch.Report {
		job.StatePath, err = defaultStatePath(job)
		if err != nil {
			return err
		}
	}
	return f.login.complete(&job.Source, job.DestAccount)
}

func (f *imapFlags) run() error {
	ctx, stop := interruptible()
	defer stop()
	job := f.job
	var total int64
	progress := f.newProgress(func() int64 { return total }, job.Mode != imapbatch.Undo)
	job.Found = func(bytes int64) {
		total = progress.done + bytes
		progress.setTotal(total)
	}
	if !f.quiet {
		job.Notice = progress.print
	}
	job.Done = func(o *mailbox.Outcome) {
		progress.add(o)
		if job.Mode == imapbatch.Report {
			f.preview(o, stdoutBeside(progress))
		}
	}
	switch job.Mode {
	case imapbatch.Copy, imapbatch.Export:
		progress.counts = mailbox.Counts{imapbatch.Copied: 0, imapbatch.AlreadyThere: 0}
		job.DoneBefore = func(messages int) { progress.counts.Add(imapbatch.AlreadyThere, messages) }
	case imapbatch.Undo:
		progress.counts = mailbox.Counts{imapbatch.Restored: 0}
	}

	summary, err := imapbatch.Run(ctx, job)
	progress.finish()
	switch {
	case err != nil && summary == mailbox.Summary{}:
	case job.Mode == imapbatch.Report:
		progress.summarize(summary, "would change", "to rewrite")
	case job.Mode == imapbatch.Undo:
		progress.summarize(summary, "", "")
	default:
		progress.summarize(summary, "changed", "rewritten")
	}
	return outcome(ctx, summary, err)
}

// preview shows what would change in a message. A closed pipe ends the process by itself.
func (f *imapFlags) preview(o *mailbox.Outcome, out io.Writer) {
	switch {
	case o.Output == nil:
	case f.links.diff:
		_, _ = o.Output.WriteTo(out)
	case o.Rewritten > 0:
		_, _ = fmt.Fprintf(out, "%s: %s would be rewritten\n", printable(o.Name), plural(o.Rewritten, "link"))
	default:
		_, _ = fmt.Fprintf(out, "%s: it would change\n", printable(o.Name))
	}
	if count := o.Counts[toFetch]; count > 0 {
		_, _ = fmt.Fprintf(out, "%s: %s would be fetched\n", printable(o.Name), plural(count, "URL"))
	}
}

// stdoutBeside returns standard output or, where a bar shares the terminal with it, the lines above the bar.
func stdoutBeside(p *progress) io.Writer {
	if p.bar != nil && isTerminal(os.Stdout) {
		return &terminalWriter{out: p.out}
	}
	return stdout()
}
