package mailbox

import (
	"bytes"
	"io"
	"io/fs"

	"github.com/relink/relink/mhtml"
)

// Message is one message on its way through [Run].
type Message struct {
	// Name says where it is, for people: a path, with the position in an mbox.
	Name string
	// Number is its position in an mbox from 1, or its IMAP UID, or else 0.
	Number int64
	// Size is the bytes that it takes in its source.
	Size int64
	// Data is the message as stored, so with ">From " quoting in an mbox.
	// Its memory is reused once Options.Report has seen the message.
	Data []byte

	Result       // what the Func returned
	Err    error // why it could not be read, processed or written

	kind    kind
	file    *file
	box     *mbox
	extent  extent
	stored  []byte // Data with its mbox separator and trailing blank line
	scratch []byte
	load    func(*Message) error
}

type kind uint8

const (
	aMessage  kind = iota
	aMaildir       // the folder itself, before its messages
	aSideFile      // a Maildir's keywords or subscriptions, for example
	anMboxEnd
)

// file is an input file, and its place in an output folder.
type file struct {
	path string
	info fs.FileInfo // nil for a stream

	mirror    string // its path below an output folder
	stem      string // the same with no extension, and still unique
	only      bool   // it is the whole input
	inMaildir bool
	isMbox    bool
}

// Result is what a [Func] makes of a message.
type Result struct {
	Output    io.WriterTo // what to write; nil for the message as it is
	Rewritten int         // links changed
	Dangling  int
	Warnings  []string
}

// Func does the work on one message. It runs on several goroutines at once.
type Func func(*Message) (Result, error)

// Alone reports whether the message is the whole input.
func (m *Message) Alone() bool { return m.file != nil && m.file.only && m.box == nil }

// Unquoted returns Data with an mbox's ">From " quoting undone, as a reader should see it.
func (m *Message) Unquoted() []byte {
	if m.file == nil || !m.file.isMbox || !bytes.Contains(m.Data, []byte(">From ")) {
		return m.Data
	}
	out := make([]byte, 0, len(m.Data))
	for line := range bytes.Lines(m.Data) {
		if line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From ")) {
			line = line[1:]
		}
		out = append(out, line...)
	}
	return out
}

// Parse parses [Message.Unquoted]. Like Data, the result is valid until the message has been reported.
func (m *Message) Parse(opts *mhtml.Options) (*mhtml.Message, error) {
	return m.parse(m.Unquoted(), opts)
}

func (m *Message) parse(data []byte, opts *mhtml.Options) (*mhtml.Message, error) {
	var withScratch mhtml.Options
	if opts != nil {
		withScratch = *opts
	}
	if withScratch.Scratch = nil; m.stored != nil && m.scratch == nil && len(data) < 1<<pooledBits {
		m.scratch = getBuffer(len(data))
		withScratch.Scratch = m.scratch[:cap(m.scratch)]
	}
	return mhtml.Parse(data, &withScratch)
}

// Rewrite returns the [Func] that rewrites each message by a policy.
func Rewrite(policy mhtml.Policy, opts *mhtml.Options) Func {
	return func(m *Message) (Result, error) {
		if m.scratch == nil {
			defer m.releaseScratch() // The output holds nothing that was decoded.
		}
		msg, err := m.parse(m.Data, opts)
		if err != nil {
			return Result{}, err
		}
		out, err := msg.Rewrite(policy)
		if err != nil {
			return Result{}, err
		}
		result := Result{Rewritten: out.Rewritten, Dangling: out.Dangling}
		if out.Changed() {
			result.Output = out
		}
		for _, p := range out.BrokenDKIM {
			if p.Parent == nil {
				result.Warnings = append(result.Warnings, "the rewrite breaks the message's DKIM signature")
			} else {
				result.Warnings = append(result.Warnings, "the rewrite breaks the DKIM signature of the message in part "+p.Parent.Section())
			}
		}
		if out.Sealed > 0 {
			result.Warnings = append(result.Warnings, "links in signed content were left as they are")
		}
		if msg.CutOff() {
			result.Warnings = append(result.Warnings, string(mhtml.NoClosingBoundary))
		}
		return result, nil
	}
}

func (m *Message) failed() bool { return m.Err != nil }

func (m *Message) hasOutput() bool { return m.Output != nil && !m.failed() }

// content returns what a sink should write: the output, or else the message as it is.
func (m *Message) content() io.WriterTo {
	if !m.hasOutput() {
		return bytes.NewReader(m.Data)
	}
	return m.Output
}

func (m *Message) releaseScratch() {
	putBuffer(m.scratch)
	m.scratch = nil
}

func (m *Message) release() {
	m.releaseScratch()
	putBuffer(m.stored)
	m.Data, m.stored, m.Output = nil, nil, nil
}

// OutputBytes returns the output, or the message as it is if there is none or it failed. It may share the memory of Data.
func (m *Message) OutputBytes() ([]byte, error) {
	if !m.hasOutput() {
		return m.Data, nil
	}
	if whole, ok := m.Output.(interface{ Bytes() []byte }); ok {
		return whole.Bytes(), nil
	}
	var out bytes.Buffer
	_, err := m.Output.WriteTo(&out)
	m.Output = &out
	return out.Bytes(), err
}
