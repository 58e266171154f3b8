// Package mimetree reads a message as a tree of parts, and writes it back with
// changes. It knows boundaries, headers and transfer encodings, and no URL.
//
// [Split] reads a message that is in memory, and [Fetch] one that is on a server.
// A [Plan] collects changes, and [Plan.Write] copies everything else as it is.
package mimetree

import (
	"strings"

	"github.com/relink/relink/mhtml/internal/limit"
)

// Limits bounds what is read and written.
type Limits struct {
	MaxDepth  int
	MaxParts  int
	MaxHeader int
	MaxOutput int64
}

// Tree is a message. It does not change once it is built, and is safe for concurrent use.
type Tree struct {
	Parts   []*Part // in the order of the input, each before its children
	Defects []Defect
	CutOff  bool // the input ends before a closing boundary
	Size    int  // of the input

	limits  Limits
	decoded int     // the bytes of encoded messages that were decoded to split them
	data    []byte  // the input; nil where the tree is not one run of bytes
	server  *server // nil unless bodies are fetched
}

// Defect is damage that was read past.
type Defect struct {
	Part    *Part
	Problem string
}

// The problems that splitting can meet.
const (
	NoBlankLine          = "no blank line after the headers"
	UnindentedHeaderLine = "a header continues on a line with no indent"
	MalformedParameters  = "malformed Content-Type parameters"
	MisspeltEncoding     = "a misspelt or unknown transfer encoding"
	WrongMediaType       = "the media type does not fit the content or its use"
	NoClosingBoundary    = "no closing boundary: the message may be cut off"
	NoOpeningBoundary    = "no opening boundary"
	NoBoundaryParameter  = "a multipart with no boundary parameter"
	AmbiguousBoundary    = "a boundary that begins with or repeats an enclosing one"
)

func (t *Tree) note(p *Part, problem string) {
	t.Defects = append(t.Defects, Defect{p, problem})
}

// add makes p the last child of parent, which is nil for the top part.
func (t *Tree) add(p, parent *Part) error {
	if len(t.Parts) > t.limits.MaxParts {
		return &limit.Error{Limit: limit.Parts, Max: int64(t.limits.MaxParts)}
	}
	p.Index = len(t.Parts)
	p.Parent = parent
	p.Number = 1
	p.depth = 0
	t.Parts = append(t.Parts, p)
	if parent == nil {
		return nil
	}
	parent.Children = append(parent.Children, p)
	p.Number = len(parent.Children)
	p.Signed = parent.Signed || parent.signsChildren()
	p.depth = parent.depth + 1
	if p.depth > t.limits.MaxDepth {
		return &limit.Error{Limit: limit.Depth, Max: int64(t.limits.MaxDepth)}
	}
	return nil
}

// PartAt returns the part with an IMAP section number, or nil.
func (t *Tree) PartAt(section string) *Part {
	p := t.Parts[0]
	atMessage := true // p is the top part of a message, and no step has named it yet
	for step := range strings.SplitSeq(section, ".") {
		if !atMessage && p.IsMessage() && !p.IsLeaf() {
			p = p.Children[0]
			atMessage = true
		}
		p = p.step(step, atMessage)
		if p == nil {
			return nil
		}
		atMessage = false
	}
	if !strings.EqualFold(p.Section(), section) { // Refuse other spellings, such as "01".
		return nil
	}
	return p
}
