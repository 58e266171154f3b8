package mailbox

import (
	"context"
	"io"
	"io/fs"
	"iter"

	"github.com/relink/relink/mhtml/internal/maildir"
)

// This file holds the earlier API until its last callers have moved.

type legacyFields struct {
	Result
	Err error
}

// Run passes each message through work and into sink.
func Run(ctx context.Context, messages any, work Func, sink io.Closer, opts *Options) (Summary, error) {
	if old, ok := sink.(legacySink); ok {
		sink = legacyAdapter{old}
	}
	switch source := messages.(type) {
	case iter.Seq[*Message]:
		return run(ctx, func(yield yieldFunc) {
			source(func(m *Message) bool { return yield(m, nil) })
		}, work, sink.(Sink), opts)
	case func(yieldFunc):
		return run(ctx, source, work, sink.(Sink), opts)
	}
	return run(ctx, messages.(iter.Seq2[*Message, error]), work, sink.(Sink), opts)
}

type legacySink interface {
	Put(*Message) error
	Ordered(*Message) bool
	Close() error
}

type legacyAdapter struct{ legacySink }

func (a legacyAdapter) Put(o *Outcome) error {
	o.legacyFields = legacyFields{o.Result, o.Err}
	return a.legacySink.Put(o.Message)
}

// Outcome is temporary.
func (m *Message) Outcome() *Outcome { return &Outcome{Message: m, Result: m.Result, Err: m.Err} }

// OutputBytes is replaced by [Outcome.Bytes].
func (m *Message) OutputBytes() ([]byte, error) { return m.Outcome().Bytes() }

// Count is replaced by [Summary.Add].
func (s *Summary) Count(m *Message) { s.Add(m.Outcome()) }

// MakeMaildir is replaced by maildir.Make.
func MakeMaildir(path string) error { return maildir.Make(path, 0o700) }

type legacyFolder interface {
	Files() iter.Seq2[string, io.WriterTo]
	WriteFolder(path string, perm fs.FileMode) error
}
