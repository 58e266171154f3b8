package mhtml

import (
	"errors"

	"github.com/relink/relink/mhtml/internal/mimetree"
)

// BodyStructure is what [Fetch] needs of an IMAP BODYSTRUCTURE (RFC 9051 section 7.5.2).
type BodyStructure struct {
	Multipart bool
	// Size is the "body size" in octets. A multipart has none.
	Size int64
	// Parts are those of a multipart, or the one body structure of a message/rfc822.
	Parts []*BodyStructure
	// Prefetch has the body of a leaf fetched together with the headers, which saves a round trip.
	Prefetch bool
}

// SectionRequest asks for BODY.PEEK[Section], or for BODY.PEEK[Section]<0.Length> if Length is not 0.
type SectionRequest struct {
	Section string // such as "HEADER", "2.MIME" or "2.1"
	Length  int
}

// FetchFunc returns the bytes of each section as the server stores them, in the
// order of the requests. One IMAP FETCH can serve a whole call. A message makes one call at a time.
type FetchFunc func(requests []SectionRequest) ([][]byte, error)

// Fetch returns a message whose bodies stay on the server until they are read.
// It fetches the headers of all parts at once, and keeps each body that it
// fetches later. The message cannot be edited.
//
// After a failed fetch, [Message.Err] and everything that works on the whole
// message report that error. Call Fetch again to start afresh.
func Fetch(structure *BodyStructure, fetch FetchFunc, opts *Options) (*Message, error) {
	counter := structureCounter{limits: opts.WithDefaults(0)}
	shape, err := counter.shapeOf(structure, 0)
	if err != nil {
		return nil, err
	}
	options := opts.WithDefaults(int(counter.size))
	if err := options.check(int(counter.size)); err != nil {
		return nil, err
	}
	tree, err := mimetree.Fetch(shape, int(counter.size), fetch.forTree, options.treeLimits())
	if err != nil {
		return nil, err
	}
	return newMessage(tree, options)
}

// Err returns the error of the first fetch that failed. For a message from [Parse] it is always nil.
func (m *Message) Err() error { return m.tree.Err() }

func (fetch FetchFunc) forTree(requests []mimetree.Request) ([][]byte, error) {
	sections := make([]SectionRequest, len(requests))
	for i, request := range requests {
		sections[i] = SectionRequest(request)
	}
	return fetch(sections)
}

// structureCounter holds a structure to the limits before anything is fetched.
type structureCounter struct {
	limits Options
	parts  int
	size   int64
}

func (c *structureCounter) shapeOf(s *BodyStructure, depth int) (*mimetree.Shape, error) {
	switch {
	case s == nil || s.Size < 0:
		return nil, errors.New("the body structure has a missing part or a negative size")
	case s.Size > c.limits.MaxSize:
		return nil, &LimitError{Limit: SizeLimit, Max: c.limits.MaxSize}
	case depth > c.limits.MaxDepth:
		return nil, &LimitError{Limit: DepthLimit, Max: int64(c.limits.MaxDepth)}
	case c.parts > c.limits.MaxParts:
		return nil, &LimitError{Limit: PartsLimit, Max: int64(c.limits.MaxParts)}
	}
	c.parts++
	shape := &mimetree.Shape{Multipart: s.Multipart, Prefetch: s.Prefetch && len(s.Parts) == 0}
	if !s.Multipart {
		shape.Size = int(s.Size)
	}
	if len(s.Parts) == 0 {
		c.size += s.Size
	}
	for _, part := range s.Parts {
		child, err := c.shapeOf(part, depth+1)
		if err != nil {
			return nil, err
		}
		shape.Parts = append(shape.Parts, child)
	}
	return shape, nil
}
