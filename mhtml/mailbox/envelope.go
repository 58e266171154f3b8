package mailbox

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// inEnvelope returns the outcome's content as its file stores it: with what stood around the message.
func (o *Outcome) inEnvelope() io.WriterTo {
	hasEnvelope := len(o.opening)+len(o.closing) > 0
	if !hasEnvelope || o.isConverted() && o.emlx != nil {
		return o.content()
	}
	return enveloped{o}
}

// forName is inEnvelope for an output that the user has named, which decides whether Apple Mail's envelope stays.
func (o *Outcome) forName(path string) io.WriterTo {
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case o.emlx != nil && extension == ".emlx":
		return enveloped{o}
	case o.emlx != nil && extension == ".eml":
		return o.content()
	}
	return o.inEnvelope()
}

// isConverted reports whether the outcome's content is MIME that was made from another format.
func (o *Outcome) isConverted() bool {
	return o.file != nil && !o.file.keepsFormat() && (o.file.isUnwrapped || o.hasOutput())
}

type enveloped struct{ outcome *Outcome }

func (e enveloped) WriteTo(w io.Writer) (int64, error) {
	o := e.outcome
	content, err := o.Bytes()
	if err != nil {
		return 0, err
	}
	opening := o.opening
	switch {
	case !o.hasOutput():
	case o.emlx != nil:
		opening = emlxCount(len(content), o.opening)
	case !o.extent.counted:
		content = o.file.dialect.quoteSeparators(content)
	}
	var written int64
	for _, piece := range [...][]byte{opening, content, o.closing} {
		n, err := w.Write(piece)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// emlxCount returns the first line of an .emlx file. Apple Mail pads it with spaces, so it keeps the old line's width.
func emlxCount(size int, old []byte) []byte {
	old = bytes.TrimRight(old, "\r\n")
	width := 0
	if bytes.HasSuffix(old, []byte(" ")) {
		width = len(old)
	}
	return fmt.Appendf(nil, "%-*d\n", width, size)
}
