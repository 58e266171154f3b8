package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/zeebo/xxh3"

	"github.com/relink/relink/mhtml/imapbatch"
	"github.com/relink/relink/mhtml/mailbox"
)

type imapFlags struct {
	batchFlags
	links   rewriteFlags
	login   loginFlags
	job     imapbatch.Job
	replace bool
}

func newIMAPCommand() *cobra.Command {
	var f imapFlags
	cmd := &cobra.Command{
		Use:   "imap [flags] URL",
		Short: "Rewrite the messages of an IMAP account",
		Long: `Imap reports what would change in a mailbox. With --dest or --export it copies
every message, rewritten where there is something to rewrite. With --replace it
swaps the messages that change, and keeps each original in a backup mailbox.

Flags, keywords and dates are kept, and nothing is marked as read. A run can be
interrupted at any point: the next one finishes it, then takes only new mail.

URL is imaps://user@host/Mailbox, or imap:// for STARTTLS. The mailbox may be a
pattern with * or %. The secret comes from RELINK_IMAP_PASSWORD,
RELINK_IMAP_TOKEN (OAuth), --password-command or a prompt. For another account
in --dest, use RELINK_IMAP_DEST_PASSWORD or RELINK_IMAP_DEST_TOKEN.`,
		Example: `  relink imap imaps://me@mail.example.org/INBOX
  relink imap --dest Fixed imaps://me@mail.example.org/INBOX
  relink imap --replace --unwrap --since 2024-01-01 'imaps://me@mail.example.org/Archive/*'
  relink imap --export Maildir imaps://me@mail.example.org/INBOX`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, name := range []string{"dest", "export", "backup", "state"} {
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return usagef("--%s is empty", name)
				}
			}
			if cmd.Flag("backup").Changed && !f.replace {
				return usagef("--backup goes with --replace")
			}
			if err := f.completeJob(args[0]); err != nil {
				return err
			}
			return f.run()
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.job.Dest, "dest", "", "copy every message to this `MAILBOX`, or to another account's URL")
	flags.BoolVar(&f.replace, "replace", false, "swap the messages that change")
	flags.StringVar(&f.job.Backup, "backup", imapbatch.DefaultBackup, "`MAILBOX` for the originals of --replace")
	flags.StringVar(&f.job.ExportDir, "export", "", "write every message to a Maildir at `DIR`")
	cmd.MarkFlagsMutuallyExclusive("dest", "replace", "export")
	flags.StringVar(&f.job.StatePath, "state", "", "the state `FILE` (default: in the user's state folder)")
	addDate(cmd, &f.job.Since, "since", "only messages that arrived on this day or later")
	addDate(cmd, &f.job.Before, "before", "only messages that arrived before this day")
	flags.StringVar(&f.job.From, "from", "", "only messages whose From header holds this `TEXT`")
	f.links.add(cmd)
	f.login.add(cmd)
	flags.DurationVar(&f.job.Timeout, "timeout", imapbatch.DefaultTimeout, "how long the server may be silent")
	flags.IntVar(&f.job.Retries, "retries", imapbatch.DefaultRetries, "give up after `N` reconnections in a row")
	f.add(cmd)
	return cmd
}

func addDate(cmd *cobra.Command, target *time.Time, name, usage string) {
	cmd.Flags().Var(&flagValue{"YYYY-MM-DD", "", func(text string) (err error) {
		if *target, err = time.Parse(time.DateOnly, text); err != nil {
			return errors.New("want a date such as 2024-12-31")
		}
		return nil
	}}, name, usage)
}

func (f *imapFlags) completeJob(url string) (err error) {
	job := &f.job
	if job.Source, job.Mailbox, err = imapbatch.ParseURL(url); err != nil {
		return usageError{err}
	}
	switch {
	case job.Timeout <= 0:
		return usagef("--timeout must be positive")
	case f.replace:
		job.Mode = imapbatch.Replace
	case job.ExportDir != "":
		job.Mode = imapbatch.Export
	case job.Dest != "":
		job.Mode = imapbatch.Copy
	}
	if strings.Contains(job.Dest, "://") {
		job.DestAccount = &imapbatch.Account{}
		if *job.DestAccount, job.Dest, err = imapbatch.ParseURL(job.Dest); err != nil {
			return usagef("--dest: %w", err)
		}
	}
	if job.Retries == 0 {
		job.Retries = -1
	}
	job.Shard, job.Jobs, job.Work = f.shard, f.jobs, mailbox.Rewrite(f.links.policy(), &f.parse)
	job.Settings = f.settings()
	if job.StatePath == "" && job.Mode != imapbatch.Report {
		if job.StatePath, err = defaultStatePath(job); err != nil {
			return err
		}
	}
	return f.login.complete(&job.Source, job.DestAccount)
}

// settings hashes the flags that decide what a rewrite gives. Only a hash is stored,
// as a URL among them may hold a secret.
//
// State files hold the result, and another value makes --replace start over. So the
// text must stay as it is, and a new flag adds to it only when that flag is given.
func (f *imapFlags) settings() string {
	var mappings []string
	for _, mapping := range f.links.mappings {
		mappings = append(mappings, "{"+mapping.Old+" "+mapping.New+"}")
	}
	parse := &f.parse
	text := fmt.Sprintf("%s%t [%s] {%s %t [] %d %d %d %d %d %d}",
		f.links.to, f.links.unwrap, strings.Join(mappings, " "), parse.Base, parse.Strict,
		parse.MaxSize, parse.MaxDepth, parse.MaxParts, parse.MaxHeader, parse.MaxNesting, parse.MaxOutput)
	return fmt.Sprintf("%x", xxh3.HashString(text))
}

// defaultStatePath follows the XDG base directory specification. Each account and shard has a file.
func defaultStatePath(job *imapbatch.Job) (string, error) {
	folder := os.Getenv("XDG_STATE_HOME")
	if runtime.GOOS == "windows" && folder == "" {
		folder = os.Getenv("LocalAppData")
	}
	if !filepath.IsAbs(folder) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the state file (%w): name one with --state", err)
		}
		folder = filepath.Join(home, ".local", "state")
	}
	name := fmt.Sprintf("imap-%016x", xxh3.HashString(job.Source.String()))
	if job.Shard.Count > 1 {
		name += fmt.Sprintf("-%d-of-%d", job.Shard.Index, job.Shard.Count)
	}
	return filepath.Join(folder, "relink", name+".db"), nil
}

func (f *imapFlags) run() error {
	ctx, stop := interruptible()
	defer stop()
	var total int64
	progress := newProgress(func() int64 { return total }, true)
	isReport := f.job.Mode == imapbatch.Report
	f.job.Found = func(bytes int64) {
		total = progress.done + bytes
		progress.setTotal(total)
	}
	f.job.Notice = func(text string) { progress.print(text) }
	f.job.Done = func(m *mailbox.Message) {
		if progress.report(m); isReport && m.Err == nil && m.Rewritten > 0 {
			line := printable(m.Name) + ": " + plural(m.Rewritten, "link") + " would be rewritten\n"
			if progress.bar != nil && isTerminal(os.Stdout) {
				_, _ = io.WriteString(progress.out, line) // above the bar
			} else {
				_, _ = io.WriteString(os.Stdout, line) // A closed pipe ends the process by itself.
			}
		}
	}
	summary, err := imapbatch.Run(ctx, f.job)
	progress.finish()
	if err == nil || summary.Messages > 0 {
		if isReport {
			printSummary(summary, "would change", "to rewrite")
		} else {
			printSummary(summary, "changed", "rewritten")
		}
	}
	return outcome(ctx, summary, err)
}
