package mailbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// Sink takes the outcomes of a run.
type Sink interface {
	// Put is called once for each message that was read, also for one whose work
	// failed. An error counts against that message alone, unless it wraps [ErrStop].
	Put(*Outcome) error
	// Ordered reports whether Put must see the message in the order of the
	// input. Other messages are put from several goroutines at once.
	Ordered(*Message) bool
	// Close ends the run, and drops whatever is unfinished.
	Close() error
}

// unreadKeeper is a sink that keeps a message of a mailbox even if it was too large to read.
type unreadKeeper interface {
	keepUnread(*Message) error
}

// ErrStop marks a sink's error after which no message can succeed.
var ErrStop = errors.New("stopped")

var errFolderOutput = errors.New("the output is a folder of files, which cannot be written here")

const writeBufferSize = 64 << 10

// ToWriter returns a sink that writes each output to w, in order, with nothing between them.
func ToWriter(w io.Writer) Sink { return &writerSink{bufio.NewWriterSize(w, writeBufferSize)} }

type writerSink struct{ out *bufio.Writer }

func (*writerSink) Ordered(*Message) bool { return true }

func (s *writerSink) Put(o *Outcome) error {
	if o.failed() || o.Skipped {
		return nil
	}
	if o.needsFolder() {
		return errFolderOutput
	}
	_, err := o.content().WriteTo(s.out)
	if err == nil && (len(o.Warnings) > 0 || o.Alone()) {
		err = s.out.Flush() // A message's output comes before its warnings.
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrStop, err)
	}
	return nil
}

func (s *writerSink) Close() error { return s.out.Flush() }
