package mailbox

import (
	"errors"
	"io"
	"os"
)

// mboxOutput is the new version of one mbox. A sink attaches it to the mbox at
// the first message, and the runner ends it after the last. A failure is reported
// once, at the end, and nothing of the output is then kept.
type mboxOutput struct {
	box    *mbox
	out    output   // nil until there is something to write
	source *os.File // the old version, if some of it was copied
	err    error
	ended  bool

	// copiesGaps is set if what the sink is not given must be copied from the old version.
	copiesGaps bool
	position   int64 // the offset in the old version up to which it has been written
}

// mboxOutputs holds the outputs that a sink has begun and the runner has not ended.
type mboxOutputs struct{ current *mboxOutput }

var errMboxOrder = errors.New("the messages of an mbox must come together and in their order")

// of returns the output for an mbox, and reports whether it was just begun.
func (s *mboxOutputs) of(box *mbox) (w *mboxOutput, isNew bool) {
	if box.output != nil {
		return box.output, false
	}
	s.discard()
	s.current = &mboxOutput{box: box}
	box.output = s.current
	return s.current, true
}

func (s *mboxOutputs) discard() {
	if s.current != nil {
		s.current.discard()
	}
}

// try takes one step in writing, unless an earlier one has failed.
func (w *mboxOutput) try(step func() error) {
	if w.ended {
		w.err = errMboxOrder
	}
	if w.err == nil {
		w.err = step()
	}
	if w.err != nil {
		w.box.abandoned.Store(true)
	}
}

func (w *mboxOutput) write(o *Outcome) error {
	if w.copiesGaps {
		if err := w.copyRange(w.position, o.extent.start); err != nil {
			return err
		}
	}
	w.position = o.extent.end
	_, err := o.inEnvelope().WriteTo(w.out)
	return err
}

// takeSource opens the old version, once.
func (w *mboxOutput) takeSource() (err error) {
	if w.source == nil {
		w.source, err = w.box.takeSource()
	}
	return err
}

// copyRange copies a range of the old version.
func (w *mboxOutput) copyRange(start, end int64) error {
	if end < start {
		return errMboxOrder
	}
	if end == start {
		return nil
	}
	if err := w.takeSource(); err != nil {
		return err
	}
	n, err := io.Copy(w.out, io.NewSectionReader(w.source, start, end-start))
	if err == nil && n < end-start {
		return ErrChanged
	}
	return err
}

// end puts the output in its place. It drops that of an mbox that could not be read to its end.
func (w *mboxOutput) end() error {
	defer w.discard()
	if w.err != nil || w.out == nil || w.box.readErr != nil {
		return w.err
	}
	if w.copiesGaps {
		// If the file has grown, Commit refuses it.
		if err := w.copyRange(w.position, max(w.position, w.box.file.info.Size())); err != nil {
			return err
		}
	}
	return w.out.Commit(nil)
}

func (w *mboxOutput) discard() {
	if w.out != nil {
		w.out.Discard()
		w.out = nil
	}
	w.closeSource()
	w.ended = true
}

func (w *mboxOutput) closeSource() {
	if w.source != nil {
		_ = w.source.Close() // It was only read.
		w.source = nil
	}
}
