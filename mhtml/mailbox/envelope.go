package mailbox

import (
	"bytes"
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
		content = quoteSeparators(content)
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

// quoteSeparators keeps new content from splitting its message in two.
func quoteSeparators(content []byte) []byte {
	var pieces [][]byte
	pieceStart := 0
	for offset := 0; ; {
		line := indexLine(content[offset:], fromPrefix)
		if line < 0 {
			break
		}
		offset += line
		before := content[max(offset-lineContext, 0):offset]
		after := content[offset:min(offset+lineContext, len(content))]
		if isSeparator(before, after) {
			pieces = append(pieces, content[pieceStart:offset])
			pieceStart = offset
		}
	}
	if pieces == nil {
		return content
	}
	pieces = append(pieces, content[pieceStart:])
	return bytes.Join(pieces, []byte(">"))
}
