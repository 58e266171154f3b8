package mailbox

import (
	"bytes"

	"github.com/relink/relink/mhtml"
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
	// Data is the message as stored, so with ">From " quoting in an mbox. [Run]
	// reuses the memory of an Input's message once Options.Report has seen it.
	Data []byte
	// Deleted is set for a message that Thunderbird has expunged, but left in its mbox.
	Deleted bool

	legacyFields

	file   *file  // nil for a caller's own message
	mbox   *mbox  // set if the file holds several messages
	extent extent // where in the mbox it is

	// opening and closing are what the file has around the message, such as
	// an mbox's separator line and the blank line before the next one.
	opening, closing []byte

	buffer  []byte // the pooled memory that Data is in
	scratch []byte // pooled memory for decoded parts
}

// Alone reports whether the message is the whole input.
func (m *Message) Alone() bool { return m.file != nil && m.file.isWholeInput && m.mbox == nil }

// Unquoted returns Data with an mbox's ">From " quoting undone, as a reader should see it.
func (m *Message) Unquoted() []byte {
	if m.file == nil || !m.file.isMbox || !bytes.Contains(m.Data, []byte(">From ")) {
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

// Parse parses [Message.Unquoted]. Like Data, the result is valid until the message has been reported.
func (m *Message) Parse(opts *mhtml.Options) (*mhtml.Message, error) {
	return m.parse(m.Unquoted(), opts)
}

// parse lends the parser pooled memory, if the message is one whose memory [Run] takes back.
func (m *Message) parse(data []byte, opts *mhtml.Options) (*mhtml.Message, error) {
	var withScratch mhtml.Options
	if opts != nil {
		withScratch = *opts
	}
	withScratch.Scratch = nil
	if m.buffer != nil && m.scratch == nil && len(data) < maxPooledSize {
		m.scratch = getBuffer(len(data))
		withScratch.Scratch = m.scratch[:cap(m.scratch)]
	}
	return mhtml.Parse(data, &withScratch)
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
	m.opening, m.closing = nil, nil
}
