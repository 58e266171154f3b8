package mailbox

import (
	"bytes"
	"path/filepath"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/scratch"
	"github.com/relink/relink/mhtml/unpack"
)

// Message is one whole message. An [Input] yields them, and a caller can make
// its own from a Name and Data.
type Message struct {
	// Name says where it is, for people: a path, with the position in an mbox.
	Name string
	// Number is its position in an mbox from 1, or its IMAP UID, or else 0.
	Number int64
	// Size is the bytes that it takes in its source.
	Size int64
	// Data is the message as stored, so with ">From " quoting in an mbox. Gzip,
	// UTF-16 and CR line ends are undone, but an Outlook or Safari file becomes
	// MIME only in [Message.Parse] and [Rewrite].
	//
	// [Run] reuses the memory of an Input's message once Options.Report has seen it.
	Data []byte
	// Deleted is set for a message that Thunderbird has expunged but left in its mbox, or that has a Maildir's flag T.
	Deleted bool

	file   *file  // nil for a caller's own message
	mbox   *mbox  // set if the file holds several messages
	extent extent // where in the mbox it is

	// opening and closing are what the file has around the message, such as
	// an mbox's separator line and the blank line before the next one.
	opening, closing []byte

	emlx      []byte             // the whole of an .emlx file
	converted *unpack.File       // set if the file was converted as it was read
	defects   []mhtml.DefectKind // what a conversion found, which Run adds to the warnings

	buffer  []byte // the pooled memory that Data is in
	scratch []byte // pooled memory for decoded parts
}

// Alone reports whether the message is the whole input.
func (m *Message) Alone() bool { return m.file != nil && m.file.isWholeInput && m.Number == 0 }

// Mailbox returns the name that a mail program would show for the message's folder
// or mbox: its path below the input, with "/" between levels. It is empty at the top.
func (m *Message) Mailbox() string {
	f := m.file
	switch {
	case f == nil:
		return ""
	case f.inMaildir():
		return maildirMailbox(f.parent.parent)
	case f.isMbox && !hasMessageExtension(f.path):
		return filepath.ToSlash(mboxFolder(f))
	case f.parent == nil:
		return ""
	}
	return filepath.ToSlash(f.parent.stem)
}

// Unquoted returns Data with an mbox's ">From " quoting undone, as a reader should see it.
func (m *Message) Unquoted() []byte {
	if m.file == nil || !m.file.isMbox || indexAfter(m.Data, '>', fromPrefix) < 0 {
		return m.Data
	}
	unquoted := make([]byte, 0, len(m.Data))
	for line := range bytes.Lines(m.Data) {
		if line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From ")) {
			line = line[1:]
		}
		unquoted = append(unquoted, line...)
	}
	return unquoted
}

// Parse parses the message as a reader should see it: unquoted, converted to MIME
// if it is in another format, and with containers such as winmail.dat opened.
// Like Data, the result is valid until the message has been reported.
func (m *Message) Parse(opts *mhtml.Options) (*mhtml.Message, error) {
	msg, err := m.parseUnopened(opts)
	if err != nil {
		return nil, err
	}
	m.lendScratch(msg)
	return unpack.Open(msg)
}

func (m *Message) parseUnopened(opts *mhtml.Options) (*mhtml.Message, error) {
	if m.inUTF16Mbox() {
		data, err := unpack.RelabelAsUTF8(m.Unquoted(), opts)
		if err != nil {
			return nil, err
		}
		return mhtml.Parse(data, opts)
	}
	if m.file != nil && (m.file.format == unpack.MIME || m.file.isMbox) {
		return mhtml.Parse(m.Unquoted(), opts)
	}
	converted, err := m.toMIME(opts)
	if err != nil {
		return nil, err
	}
	return converted.Parse(opts)
}

// lendScratch gives a parsed message pooled memory, if m is one whose memory [Run] takes back.
func (m *Message) lendScratch(msg *mhtml.Message) {
	if m.buffer != nil && m.scratch == nil && len(m.Data) < maxPooledSize {
		// A small message has room for its decoded text and for two passes over that. A large one is mostly attachments.
		const maxRoom = 2 << 20
		m.scratch = getBuffer(max(len(m.Data), min(3*len(m.Data), maxRoom)))
		scratch.Lend(msg, m.scratch[:cap(m.scratch)])
	}
}

func (m *Message) releaseScratch() {
	putBuffer(m.scratch)
	m.scratch = nil
}

// release gives the message's memory back for reuse. A caller's own message has none to give.
func (m *Message) release() {
	m.releaseScratch()
	if m.buffer == nil {
		return
	}
	putBuffer(m.buffer)
	m.buffer = nil
	m.Data = nil
	m.opening = nil
	m.closing = nil
	m.emlx = nil
	m.converted = nil
}
