package mhtml

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/relink/relink/mhtml/internal/mimetree"
	"github.com/relink/relink/mhtml/internal/scratch"
	"github.com/relink/relink/rewrite"
)

// Message is a parsed message. It never changes, and its methods are safe for concurrent use.
type Message struct {
	lentMemory //nolint:unused // Package scratch reaches it through its promoted method.

	tree    *mimetree.Tree
	options Options
	parts   []*Part  // one for each part of the tree
	defects []Defect // those that are not about MIME syntax, which the tree lists

	// These are worked out when first needed.
	scanOnce       sync.Once
	documents      []*Document
	scanErr        error
	indexOnce      sync.Once
	byGeneratedCID map[string]*Part
	shadowed       sync.Map // a set of shadowedAddress
}

type lentMemory = scratch.Memory //nolint:unused // The alias keeps the field unexported.

// Parse reads the structure of a message or archive. It copies no body, so data
// must not change while the message, or anything made from it, is in use.
//
// It fails with [ErrNotMIME] for a file that is no message, and with a
// [*LimitError] past a limit.
func Parse(data []byte, opts *Options) (*Message, error) {
	options := opts.WithDefaults(len(data))
	if err := options.check(len(data)); err != nil {
		return nil, err
	}
	start, err := findHeaders(data)
	if err != nil {
		return nil, err
	}
	tree, err := mimetree.Split(data, start, options.treeLimits())
	if err != nil {
		return nil, err
	}
	m, err := newMessage(tree, options)
	if err != nil {
		return nil, err
	}
	if start > 0 && !isEnvelopeOnly(data[:start]) {
		m.Top().note(TextBeforeHeaders)
	}
	return m, nil
}

func (o *Options) check(size int) error {
	if int64(size) > o.MaxSize {
		return &LimitError{Limit: SizeLimit, Max: o.MaxSize}
	}
	if o.Base != "" && !rewrite.CanBeBase(o.Base) {
		return fmt.Errorf("the base %q is not an absolute URL with a path or host", o.Base)
	}
	return nil
}

// newMessage works out each part's address, scope and root.
func newMessage(tree *mimetree.Tree, options Options) (*Message, error) {
	m := &Message{tree: tree, options: options}
	m.addParts()
	if err := m.findAddresses(); err != nil {
		return nil, err
	}
	for _, p := range slices.Backward(m.parts) { // A part's root depends on those of its children.
		p.root = p.findRoot()
	}
	return m, m.Err()
}

func (m *Message) addParts() {
	parts := make([]Part, len(m.tree.Parts))
	m.parts = make([]*Part, len(parts))
	for i, node := range m.tree.Parts {
		p := &parts[i]
		m.parts[i] = p
		p.message = m
		p.node = node
		p.MediaType = node.MediaType
		p.hasType = node.HasType
		if !node.IsLeaf() {
			p.Children = make([]*Part, 0, len(node.Children))
		}
		if node.Parent != nil {
			p.Parent = m.partOf(node.Parent)
			p.Parent.Children = append(p.Parent.Children, p)
		}
		p.enterScope()
	}
}

func (m *Message) partOf(node *mimetree.Part) *Part { return m.parts[node.Index] }

// Top returns the part that is the whole message.
func (m *Message) Top() *Part { return m.parts[0] }

// Parts returns every part in the order of the input, each before its children.
func (m *Message) Parts() []*Part { return m.parts }

// Part returns the part with an IMAP section number, such as "2.1", or nil. See [Part.Section].
func (m *Message) Part(section string) *Part {
	node := m.tree.PartAt(section)
	if node == nil {
		return nil
	}
	return m.partOf(node)
}

// Size returns the length of the input.
func (m *Message) Size() int { return m.tree.Size }

// Options returns the options in force, with the defaults filled in.
func (m *Message) Options() Options { return m.options }

// WriteTo writes the message from its first header on.
func (m *Message) WriteTo(w io.Writer) (int64, error) {
	pieces, err := m.tree.Pieces()
	if err != nil {
		return 0, err
	}
	return writePieces(w, pieces)
}
