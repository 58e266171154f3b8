package mailbox

import (
	"cmp"
	"io"
)

// mboxWriter writes the mbox whose messages it is given, one mbox after another.
type mboxWriter struct {
	// open starts an mbox's output at its first message.
	open func(*Message) (output, error)

	out output
	err error
}

// put reports a failure once, at the end of the mbox, of which nothing is then kept.
func (w *mboxWriter) put(m *Message) error {
	if w.out == nil && w.err == nil {
		var out output
		if out, w.err = w.open(m); w.err == nil {
			w.out = out
		}
	}
	if m.kind != anMboxEnd {
		if w.err == nil {
			w.err = writeStored(w.out, m)
		}
		m.box.abandoned.Store(w.err != nil)
		return nil
	}
	defer w.discard()
	if err := cmp.Or(w.err, m.Err); err != nil {
		return err
	}
	return w.out.Commit(nil)
}

func (w *mboxWriter) discard() {
	if w.out != nil {
		w.out.Discard()
	}
	w.out, w.err = nil, nil
}

func writeStored(w io.Writer, m *Message) error {
	e := m.extent
	switch {
	case m.stored == nil && m.box.stream != nil:
		return m.Err
	case m.stored == nil: // It was too large to load.
		return copyRange(w, m.box.source, e.start, e.end)
	case !m.hasOutput():
		_, err := w.Write(m.stored)
		return err
	}
	content, err := m.OutputBytes()
	if !e.counted {
		content = quoteSeparators(content)
	}
	for _, piece := range [][]byte{m.stored[:e.data-e.start], content, m.stored[e.dataEnd-e.start:]} {
		if err == nil {
			_, err = w.Write(piece)
		}
	}
	return err
}

func copyRange(w io.Writer, source io.ReaderAt, start, end int64) error {
	n, err := io.Copy(w, io.NewSectionReader(source, start, end-start))
	if err == nil && n < end-start {
		return errChanged
	}
	return err
}

// quoteSeparators keeps new content from splitting its message in two.
func quoteSeparators(content []byte) []byte {
	var quoted []byte
	copied := 0
	for at := 0; ; {
		n := indexFromLine(content[at:])
		if n < 0 {
			break
		}
		if at += n + 1; isSeparator(content[max(at-lineContext, 0):at], content[at:min(at+lineContext, len(content))]) {
			quoted, copied = append(append(quoted, content[copied:at]...), '>'), at
		}
	}
	if quoted == nil {
		return content
	}
	return append(quoted, content[copied:]...)
}
