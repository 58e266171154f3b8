package mailbox

import (
	"bytes"
	"io"
	"iter"

	"github.com/relink/relink/mhtml"
)

// Func does the work on one message. It runs on several goroutines at once.
type Func func(*Message) (Result, error)

// Result is what a [Func] makes of a message.
type Result struct {
	// Output is what to write. Nil means the message as it is.
	Output io.WriterTo
	// Files is set in place of Output for an output that is a folder, which only
	// [Input.ToFiles] can write. It yields each file's slash-separated name and its
	// content. The first file appears last, so it should be the one that links to the others.
	Files iter.Seq2[string, io.WriterTo]
	// Beside yields files that Output links to. [Input.ToFiles] writes them before
	// it, into the folder that [Input.BesideFolder] names. Other sinks refuse them.
	Beside iter.Seq2[string, io.WriterTo]

	Rewritten int    // links changed
	Dangling  int    // links that are [mhtml.Link.Dangling]
	Counts    Counts // anything else worth counting
	Warnings  []string
}

// Counts holds numbers by a label that reads well after any number, such as "already there".
type Counts map[string]int

// Labels for [Counts].
const (
	// MissingRemote counts resources with a web address that an archive lacks.
	MissingRemote = "remote missing"
	// SkippedDeleted counts the messages that were skipped because they are [Message.Deleted].
	SkippedDeleted = "deleted and skipped"
)

// Add adds n to the number for a label. It works on a nil Counts.
func (c *Counts) Add(label string, n int) {
	if n == 0 {
		return
	}
	if *c == nil {
		*c = Counts{}
	}
	(*c)[label] += n
}

// AddAll adds each of the other's numbers.
func (c *Counts) AddAll(other Counts) {
	for label, n := range other {
		c.Add(label, n)
	}
}

// Outcome is a message together with what became of it.
type Outcome struct {
	*Message
	Result
	// Err says why it could not be read, processed or written.
	Err error
	// Skipped is set for a deleted message, which the [Func] was not given. A sink that
	// copies a mailbox keeps it as it is, and other sinks write nothing.
	Skipped bool
}

// needsFolder reports whether the result is more than one file.
func (r *Result) needsFolder() bool { return r.Files != nil || r.Beside != nil }

// isChanged tells a message that was edited from one that was only converted or rendered.
func (r *Result) isChanged() bool {
	edited, isMessage := r.Output.(*mhtml.Output)
	return r.Rewritten > 0 || isMessage && edited.Changed()
}

func (o *Outcome) failed() bool { return o.Err != nil }

func (o *Outcome) hasOutput() bool { return o.Output != nil && !o.failed() }

// content returns what a sink should write: the output, or else the message as it is.
func (o *Outcome) content() io.WriterTo {
	if o.hasOutput() {
		return o.Output
	}
	return bytes.NewReader(o.Data)
}

// Bytes returns the output, or the message as it is if there is none or it
// failed. The bytes may share the memory of Data.
func (o *Outcome) Bytes() ([]byte, error) {
	if !o.hasOutput() {
		return o.Data, nil
	}
	if whole, ok := o.Output.(interface{ Bytes() []byte }); ok {
		return whole.Bytes(), nil
	}
	var written bytes.Buffer
	_, err := o.Output.WriteTo(&written)
	o.Output = &written // A reader can be written only once.
	return written.Bytes(), err
}

// Summary counts what a run did. For the total of the results' [Counts], add them up in Options.Report.
type Summary struct {
	Messages  int // read, failures included
	Changed   int // with a link rewritten, or another edit
	Rewritten int // links
	Dangling  int // links
	Failed    int // messages and files
}

// Add counts a message that is done.
func (s *Summary) Add(o *Outcome) {
	s.Messages++
	if o.Err != nil {
		s.Failed++
		return
	}
	if o.isChanged() {
		s.Changed++
	}
	s.Rewritten += o.Rewritten
	s.Dangling += o.Dangling
}
