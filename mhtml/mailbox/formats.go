package mailbox

import (
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
)

// A file that is not MIME is converted in one of two places. Gzip, UTF-16 and CR
// line ends can wrap a whole mbox, so they are taken off as the file is read. The
// other formats hold one message, and are converted by the job that works on it.

// unwrap takes off what must go before a file's messages can be yielded.
func (in *Input) unwrap(m *Message) error {
	f := m.file
	switch f.format {
	case unpack.PST:
		return unpack.ErrPST
	case unpack.EMLX:
		m.splitEMLX()
		f.needsAttachments = !in.inPlace && isPartedFromAttachments(f)
	case unpack.Gzip, unpack.UTF16, unpack.CR:
		converted, err := unpack.Convert(m.Data, f.path, in.opts.Limits)
		if err != nil {
			return err
		}
		m.Data = converted.Data
		m.converted = converted
		m.defects = converted.Defects
		f.isGzipped = f.format == unpack.Gzip
		f.isUnwrapped = true
		f.format = converted.Format
	}
	return nil
}

// splitEMLX narrows Data to the message between the byte count and the property list.
func (m *Message) splitEMLX() {
	m.emlx = m.Data
	parts, _ := unpack.SplitEMLX(m.Data) // The format is known.
	end := len(m.Data) - len(parts.Trailer)
	m.setEnvelope(end-len(parts.Message), end)
}

const partialEMLX = ".partial.emlx"

// isPartedFromAttachments reports whether a file has its attachments in a
// folder that is not part of the input, so that a copy would lack them.
func isPartedFromAttachments(f *file) bool {
	if !strings.HasSuffix(f.path, partialEMLX) {
		return false
	}
	return f.parent == nil || f.parent.parent == nil && baseName(f.parent.path) == "Messages"
}

// keepsFormat reports whether a rewritten file is written in the format that it has.
func (f *file) keepsFormat() bool {
	if f.isUnwrapped || f.needsAttachments {
		return false
	}
	return f.format == unpack.MIME || f.format == unpack.EMLX
}

// formatName returns the name of a file's outermost format.
func (f *file) formatName() string {
	if f.isGzipped {
		return string(unpack.Gzip)
	}
	return string(f.format)
}

// toMIME converts a message that is in any format.
func (m *Message) toMIME(opts *mhtml.Options) (*unpack.File, error) {
	if m.converted != nil {
		return m.converted, nil
	}
	data := m.Data
	if m.emlx != nil {
		data = m.emlx
	}
	path := ""
	if m.file != nil {
		path = m.file.path
	}
	converted, err := unpack.Convert(data, path, opts)
	if err != nil {
		return nil, err
	}
	m.defects = converted.Defects
	return converted, nil
}

// inUTF16Mbox reports whether a message's text became UTF-8 with its mbox, which left its charset labels as they were.
func (m *Message) inUTF16Mbox() bool {
	return m.file != nil && m.file.isMbox && m.file.format == unpack.UTF16
}

// nameConverted finds the name that a file gets in a copy of the input, if that is in another format.
func (in *Input) nameConverted(f *file) {
	if in.mirror == nil || f.keepsFormat() || f.inMaildir() {
		return
	}
	folder, name := filepath.Split(f.mirror)
	fitting := name
	if f.isGzipped {
		fitting = withoutGzipExtension(name)
	}
	extension := f.format.Extension()
	switch {
	case f.isMbox:
		extension = ".mbox"
	case f.format == unpack.Gzip || f.format == unpack.UTF16 || f.format == unpack.CR: // The rest of its name still fits.
	default:
		fitting = withoutFormat(name) + extension
	}
	f.convertedMirror = folder + f.renamer.rename(name, fitting, extension)
}
