package mailbox

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
)

// Options adjusts [Run]. A nil *Options means the defaults.
type Options struct {
	// Jobs is how many messages are worked on at once. Zero means one per core.
	Jobs int
	// MaxInFlight bounds the bytes of the messages being worked on. Zero means 8 MiB per job.
	MaxInFlight int64
	// IncludeDeleted passes messages that are [Message.Deleted] to the function too.
	IncludeDeleted bool
	// Report sees each message once it is done, and each file that failed, in
	// the order of the input and one at a time.
	Report func(*Outcome)
}

const defaultInFlightPerJob = 8 << 20

// Run passes each message through work and into sink, which it closes.
//
// For something that it cannot read, the source yields an error, with a message
// that has only a Name. Like a message that fails, that is reported and counted,
// and the run goes on. Run's own error is that of the context, or of a sink that cannot go on.
func Run(ctx context.Context, messages iter.Seq2[*Message, error], work Func, sink Sink, opts *Options) (Summary, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &runner{work: work, sink: sink, stop: stop}
	if opts != nil {
		r.Options = *opts
	}
	r.Jobs = max(cmp.Or(r.Jobs, runtime.GOMAXPROCS(0)), 1)
	r.MaxInFlight = cmp.Or(r.MaxInFlight, int64(r.Jobs)*defaultInFlightPerJob)

	if r.Jobs > 1 {
		r.inParallel(ctx, messages)
	} else {
		r.inSequence(ctx, messages)
	}
	if ctx.Err() == nil {
		r.leaveMbox()
	}
	closeErr := sink.Close()
	return r.summary, cmp.Or(context.Cause(ctx), closeErr)
}

// runner is the state of one run. Each item goes through process, on any
// goroutine, and then through finish, in the order of the input.
type runner struct {
	Options
	work Func
	sink Sink
	stop context.CancelCauseFunc

	summary    Summary
	mbox       *mbox   // the mbox of the last item that was finished, if any
	beforeMbox Summary // the summary as it stood before that mbox
}

// item is one thing that the source yielded.
type item struct {
	Outcome
	unread bool // the source gave an error, so there is no message to work on
}

func newItem(m *Message, err error) *item {
	if m == nil {
		m = &Message{}
	}
	return &item{Outcome: Outcome{Message: m, Err: err}, unread: err != nil}
}

func (r *runner) inSequence(ctx context.Context, messages iter.Seq2[*Message, error]) {
	for m, err := range messages {
		if ctx.Err() != nil {
			return
		}
		it := newItem(m, err)
		r.process(it)
		r.finish(it)
	}
}

func (r *runner) process(it *item) {
	if it.unread {
		return
	}
	if it.Deleted && !r.IncludeDeleted {
		it.Skipped = true
		it.Counts.Add(SkippedDeleted, 1)
	} else {
		it.Result, it.Err = r.work(it.Message)
		for _, defect := range it.defects {
			it.Warnings = append(it.Warnings, string(defect))
		}
	}
	if !r.sink.Ordered(it.Message) {
		r.handleSinkError(it, r.sink.Put(&it.Outcome))
	}
}

func (r *runner) finish(it *item) {
	if it.mbox != r.mbox {
		r.leaveMbox()
		r.mbox = it.mbox
		r.beforeMbox = r.summary
	}
	if it.unread {
		if keeper, ok := r.sink.(unreadKeeper); ok {
			r.handleSinkError(it, keeper.keepUnread(it.Message))
		}
	} else if r.sink.Ordered(it.Message) {
		r.handleSinkError(it, r.sink.Put(&it.Outcome))
	}

	if _, ok := errors.AsType[fileError](it.Err); ok {
		r.summary.Failed++
	} else {
		r.summary.Add(&it.Outcome)
	}
	r.report(&it.Outcome)
	it.release()
}

func (r *runner) handleSinkError(it *item, err error) {
	switch {
	case errors.Is(err, ErrStop):
		r.stop(err)
	case err != nil:
		it.Err = err
	}
}

// leaveMbox completes the output of the mbox whose last message has been finished.
func (r *runner) leaveMbox() {
	box := r.mbox
	if box == nil || box.output == nil {
		return
	}
	err := box.output.end()
	if err == nil && box.readErr == nil {
		return
	}
	// The output was dropped, and with it the changes.
	r.summary.Changed = r.beforeMbox.Changed
	r.summary.Rewritten = r.beforeMbox.Rewritten
	if err != nil {
		r.summary.Failed++
		r.report(&Outcome{Message: &Message{Name: box.file.name()}, Err: err})
	}
}

func (r *runner) report(o *Outcome) {
	if r.Report != nil {
		r.Report(o)
	}
}
