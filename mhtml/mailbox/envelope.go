package mailbox

import (
	"io"
)

// inEnvelope returns the outcome's content as its file stores it: with what stood around the message.
func (o *Outcome) inEnvelope() io.WriterTo {
	if len(o.opening) == 0 {
		return o.content()
	}
	return enveloped{o}
}

type enveloped struct{ outcome *Outcome }

func (e enveloped) WriteTo(w io.Writer) (int64, error) {
	o := e.outcome
	content, err := o.Bytes()
	if err != nil {
		return 0, err
	}
	if o.hasOutput() && !o.extent.counted {
		content = o.file.dialect.quoteSeparators(content)
	}
	var written int64
	for _, piece := range [...][]byte{o.opening, content, o.closing} {
		n, err := w.Write(piece)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
