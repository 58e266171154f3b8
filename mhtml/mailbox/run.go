package mailbox

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Sink takes the results of a run.
type Sink interface {
	// Put takes a message, also one whose Err is set. An error counts against
	// that message alone, unless it wraps [ErrStop].
	Put(*Message) error
	// Ordered reports whether Put must see the message in the order of the
	// input. Other messages are put from several goroutines at once.
	Ordered(*Message) bool
	// Close ends the run, and drops whatever is unfinished.
	Close() error
}

// ErrStop marks a sink's error after which no message can succeed.
var ErrStop = errors.New("stopped")

// Options adjusts [Run]. A nil *Options means the defaults.
type Options struct {
	// Jobs is how many messages are worked on at once. Zero means one per core.
	Jobs int
	// MaxInFlight bounds the bytes of the messages in memory. Zero means 8 MiB per job.
	MaxInFlight int64
	// Report sees each message once it is done, and each file that failed, in
	// the order of the input and one at a time.
	Report func(*Message)
}

// Summary counts what a run did.
type Summary struct {
	Messages  int // read, failures included
	Changed   int // with at least one link rewritten
	Rewritten int // links
	Dangling  int // links
	Failed    int // messages and files
}

// Count adds a message that is done.
func (s *Summary) Count(m *Message) {
	if m.kind == aMessage {
		s.Messages++
	}
	if m.Err != nil {
		s.Failed++
		return
	}
	s.Changed += min(m.Rewritten, 1)
	s.Rewritten += m.Rewritten
	s.Dangling += m.Dangling
}

type runner struct {
	Options
	work       Func
	sink       Sink
	stop       context.CancelCauseFunc
	summary    Summary
	beforeMbox Summary // as it stood before the current mbox
}

// Run passes each message through work and into sink, which it closes. A message
// that fails is reported and counted. The error is that of the context, or of a
// sink that cannot go on.
func Run(ctx context.Context, messages iter.Seq[*Message], work Func, sink Sink, opts *Options) (Summary, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &runner{work: work, sink: sink, stop: stop}
	if opts != nil {
		r.Options = *opts
	}
	r.Jobs = max(cmp.Or(r.Jobs, runtime.GOMAXPROCS(0)), 1)
	r.MaxInFlight = cmp.Or(r.MaxInFlight, int64(r.Jobs)<<23)
	if r.Jobs > 1 {
		r.inParallel(ctx, messages)
	} else {
		for m := range messages {
			if ctx.Err() != nil {
				break
			}
			r.process(m)
			r.finish(m)
		}
	}
	closeErr := sink.Close()
	return r.summary, cmp.Or(context.Cause(ctx), closeErr)
}

// task is a few messages in a row. Handing over small ones singly costs more than their work.
type task struct {
	messages []*Message
	size     int64
	done     chan struct{}
}

const taskBytes, taskMessages = 256 << 10, 64

func (r *runner) inParallel(ctx context.Context, messages iter.Seq[*Message]) {
	room := semaphore.NewWeighted(r.MaxInFlight)
	toDo, inOrder := make(chan *task, 4*r.Jobs), make(chan *task, 4*r.Jobs)
	var group sync.WaitGroup
	for range r.Jobs {
		group.Go(func() {
			for t := range toDo {
				whileRunning(ctx, t.messages, r.process)
				close(t.done)
			}
		})
	}
	group.Go(func() {
		for t := range inOrder {
			<-t.done
			whileRunning(ctx, t.messages, r.finish)
			room.Release(t.size)
		}
	})
	for t := range tasks(messages) {
		if t.size = min(t.size, r.MaxInFlight); room.Acquire(ctx, t.size) != nil {
			break
		}
		inOrder <- t
		toDo <- t
	}
	close(toDo)
	close(inOrder)
	group.Wait()
}

func whileRunning(ctx context.Context, messages []*Message, step func(*Message)) {
	for _, m := range messages {
		if ctx.Err() == nil {
			step(m)
		}
	}
}

func tasks(messages iter.Seq[*Message]) iter.Seq[*task] {
	return func(yield func(*task) bool) {
		t := &task{done: make(chan struct{})}
		for m := range messages {
			t.messages, t.size = append(t.messages, m), t.size+m.Size
			if t.size >= taskBytes || len(t.messages) == taskMessages {
				if !yield(t) {
					return
				}
				t = &task{done: make(chan struct{})}
			}
		}
		yield(t)
	}
}

func (r *runner) process(m *Message) {
	if m.Err == nil && m.load != nil {
		m.Err = m.load(m)
	}
	if m.Err == nil && m.kind == aMessage {
		m.Result, m.Err = r.work(m)
	}
	if !r.sink.Ordered(m) {
		r.put(m)
	}
}

func (r *runner) put(m *Message) {
	if err := r.sink.Put(m); errors.Is(err, ErrStop) {
		r.stop(err)
	} else if err != nil {
		m.Err = err
	}
}

func (r *runner) finish(m *Message) {
	if r.sink.Ordered(m) {
		r.put(m)
	}
	r.count(m)
	if r.Report != nil && (m.kind == aMessage || m.Err != nil) {
		r.Report(m)
	}
	if m.kind == anMboxEnd {
		m.box.close()
	}
	m.release()
}

func (r *runner) count(m *Message) {
	if m.kind == anMboxEnd && m.Err != nil { // Nothing of it was kept.
		r.summary.Changed, r.summary.Rewritten = r.beforeMbox.Changed, r.beforeMbox.Rewritten
	}
	if r.summary.Count(m); m.box == nil || m.kind == anMboxEnd {
		r.beforeMbox = r.summary
	}
}
