package mhtml

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/relink/relink/rewrite"
)

// Message is a parsed message. Its methods are safe for concurrent use.
type Message struct {
	data    []byte
	options Options
	parts   []*Part
	defects []Defect
	cutOff  bool

	documents      func() ([]*Document, error)
	scratchUsed    atomic.Int64
	shadowedLabels sync.Map
	generatedIDs   sync.Map // *Part by cid: URL
}

// Parse reads the structure of a message or archive. It copies no body, so data
// must not change while the message, or anything made from it, is in use.
//
// It fails with [ErrNotMIME] for a file that is no message, and with a
// [*LimitError] past a limit.
func Parse(data []byte, opts *Options) (*Message, error) {
	m := &Message{data: data, options: opts.withDefaults(len(data))}
	if int64(len(data)) > m.options.MaxSize {
		return nil, &LimitError{Limit: SizeLimit, Max: m.options.MaxSize}
	}
	if base := m.options.Base; base != "" && !rewrite.CanBeBase(base) {
		return nil, fmt.Errorf("the base %q is not an absolute URL with a path or host", base)
	}
	start, err := findHeaders(data)
	if err != nil {
		return nil, err
	}
	s := splitter{message: m}
	if _, err := s.part(nil, start); err != nil {
		return nil, err
	}
	top := m.Top()
	top.note(TextBeforeHeaders, start > 0)
	top.note(SinglePartArchive, top.IsLeaf() && top.rawLocation != "" && top.header.Get("To") == "")
	if err := m.label(); err != nil {
		return nil, err
	}
	m.documents = sync.OnceValues(m.scanAll)
	return m, nil
}

// buffer returns a piece of the scratch memory, or nil if there is not enough.
func (m *Message) buffer(size int) []byte {
	if end := m.scratchUsed.Add(int64(size)); end <= int64(len(m.options.Scratch)) {
		return m.options.Scratch[end-int64(size) : end : end]
	}
	return nil
}

// Top returns the part that is the whole message.
func (m *Message) Top() *Part { return m.parts[0] }

// Parts returns every part in the order of the input, each before its children.
func (m *Message) Parts() []*Part { return m.parts }

// Size returns the length of the input.
func (m *Message) Size() int { return len(m.data) }

// Options returns the options in force, with the defaults filled in.
func (m *Message) Options() Options { return m.options }
