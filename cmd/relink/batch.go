package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

func needsInput(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New(`no input: name a file, a folder, or "-" for standard input`)
	}
	return nil
}

// interruptible returns a context that Ctrl-C ends. A second Ctrl-C kills the process.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (f *batchFlags) open(paths []string) *mailbox.Input {
	return mailbox.Open(paths, &mailbox.InputOptions{Shard: f.shard, MaxSize: f.parse.MaxSize, Limits: &f.parse})
}

// parsing returns the function that parses a message as a reader sees it and passes it to work.
func (f *batchFlags) parsing(work func(*mailbox.Message, *mhtml.Message) (mailbox.Result, error)) mailbox.Func {
	return func(m *mailbox.Message) (mailbox.Result, error) {
		msg, err := m.Parse(&f.parse)
		if err != nil {
			return mailbox.Result{}, err
		}
		return work(m, msg)
	}
}

// batch is one run over files.
type batch struct {
	*batchFlags
	input    *mailbox.Input
	work     mailbox.Func
	toFiles  bool // so there is something to clean up after Ctrl-C
	rewrites bool // so the summary counts changes
	previews bool // the changes are only shown
}

// runEach writes one output for each message to files, or to standard output if out is empty.
func (b batch) runEach(out, extension string) error {
	if out != "" {
		b.toFiles = true
		return b.run(b.input.ToFiles(out, extension))
	}
	errSeveral := usagef("the input holds several messages: name a folder for them with -o")
	if !b.input.IsOneFile() {
		return errSeveral
	}
	return b.run(onlyOne{mailbox.ToWriter(stdout()), errSeveral}, nil)
}

// onlyOne is a sink for an input that must be one message. It stops at a message of an mbox.
type onlyOne struct {
	mailbox.Sink
	err error
}

func (s onlyOne) Put(o *mailbox.Outcome) error {
	if o.Number > 0 {
		return errors.Join(mailbox.ErrStop, s.err)
	}
	if o.Skipped {
		return errors.New("the message is marked as deleted: --include-deleted reads it all the same")
	}
	return s.Sink.Put(o)
}

// run takes a sink together with the error from making it.
func (b batch) run(sink mailbox.Sink, sinkErr error) error {
	if errors.Is(sinkErr, mailbox.ErrOverwritesInput) {
		return usageError{sinkErr}
	}
	if sinkErr != nil {
		return sinkErr
	}
	if !b.input.IsOneFile() {
		defer runtime.KeepAlive(prepareHeapForBatch())
	}
	ctx := context.Background()
	if b.toFiles {
		var stop context.CancelFunc
		ctx, stop = interruptible()
		defer stop()
	}

	progress := b.newProgress(b.input.Size, b.toFiles || !isTerminal(os.Stdout))
	opts := &mailbox.Options{Jobs: b.jobs, IncludeDeleted: b.includeDeleted, Report: progress.add}
	summary, err := mailbox.Run(ctx, b.input.Messages(), b.work, sink, opts)
	progress.finish()
	if usage, ok := errors.AsType[usageError](err); ok {
		return usage
	}
	isOneMessage := b.input.IsOneFile() && summary.Messages == 1 && !progress.sawMailbox
	switch {
	case isOneMessage: // Its warnings say it all.
	case b.previews:
		progress.summarize(summary, "would change", "to rewrite")
	case b.rewrites:
		progress.summarize(summary, "changed", "rewritten")
	default:
		progress.summarize(summary, "", "")
	}
	return outcome(ctx, summary, err)
}

// outcome returns the error that a command ends with after a run.
func outcome(ctx context.Context, summary mailbox.Summary, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted")
	case err == nil && summary.Failed > 0:
		return errReported
	}
	return err
}
