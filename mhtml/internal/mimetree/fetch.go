package mimetree

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/relink/relink/mhtml/internal/limit"
)

// Shape is what a server says of a part: its size, and what lies below it.
type Shape struct {
	Size      int // of the stored body; not used for a multipart
	Multipart bool
	Parts     []*Shape // those of a multipart, or the top part of a forwarded message
	Prefetch  bool     // fetch the body with the header blocks
}

// Request asks for an IMAP section, or for its first Length bytes if that is not 0.
type Request struct {
	Section string
	Length  int
}

// FetchFunc returns the bytes of each request, in order.
type FetchFunc func(requests []Request) ([][]byte, error)

// server is where a tree's bodies come from. Its lock also guards what has been fetched.
type server struct {
	sync.Mutex
	fetch   FetchFunc
	failure atomic.Pointer[error] // the first one
}

func (s *server) get(requests []Request) ([][]byte, error) {
	answers, err := s.fetch(requests)
	if err == nil && len(answers) != len(requests) {
		err = fmt.Errorf("got %d sections for %d requests", len(answers), len(requests))
	}
	if err != nil {
		return nil, s.fail(requests[0].Section, err)
	}
	return answers, nil
}

func (s *server) fail(section string, err error) error {
	err = fmt.Errorf("fetch section %s: %w", section, err)
	s.failure.CompareAndSwap(nil, &err)
	return err
}

// Err returns the first error of a fetch, or nil.
func (t *Tree) Err() error {
	if t.server == nil {
		return nil
	}
	if failure := t.server.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// place is a part whose header block is yet to be fetched.
type place struct {
	shape         *Shape
	parent        int // an index among the places, or -1
	headerSection string
	bodySection   string
}

// Fetch builds a tree from its shape and the size of its leaves. It fetches all header blocks in one call,
// with the bodies that are marked for that, and each other body when it is first read.
func Fetch(shape *Shape, size int, fetch FetchFunc, limits Limits) (*Tree, error) {
	t := &Tree{Size: size, limits: limits, server: &server{fetch: fetch}}
	places := appendMessagePlaces(nil, shape, -1, "")
	requests := make([]Request, len(places))
	for i, place := range places {
		requests[i].Section = place.headerSection
	}
	var prefetched []int // indexes among the places
	for i, place := range places {
		if place.shape.Prefetch {
			prefetched = append(prefetched, i)
			requests = append(requests, Request{Section: place.bodySection})
		}
	}
	answers, err := t.server.get(requests)
	if err != nil {
		return nil, err
	}
	blocks, bodies := answers[:len(places)], answers[len(places):]
	parts := make([]*Part, len(places)) // nil where a place is left out
	for i, place := range places {
		var parent *Part
		if place.parent >= 0 {
			parent = parts[place.parent]
			if parent == nil || !parent.takesServersChildren() {
				continue
			}
		}
		parts[i], err = t.addRemote(parent, place, blocks[i])
		if err != nil {
			return nil, err
		}
	}
	for i, body := range bodies {
		if p := parts[prefetched[i]]; p != nil && p.remote != nil {
			if err := p.remote.keep(body, true); err != nil {
				return nil, err
			}
		}
	}
	t.sumRemoteSizes()
	return t, nil
}

// appendMessagePlaces lists a message's parts. Prefix is "" for the outer message, and "2." for one in part 2.
func appendMessagePlaces(places []place, shape *Shape, parent int, prefix string) []place {
	top := place{shape: shape, parent: parent, headerSection: prefix + "HEADER", bodySection: prefix + "TEXT"}
	if !shape.Multipart {
		prefix += "1."
	}
	return appendPlaces(places, top, prefix)
}

// appendPlaces lists a part and those below it, whose sections begin with prefix.
func appendPlaces(places []place, p place, prefix string) []place {
	index := len(places)
	places = append(places, p)
	for i, child := range p.shape.Parts {
		if !p.shape.Multipart {
			return appendMessagePlaces(places, child, index, prefix)
		}
		section := prefix + strconv.Itoa(i+1)
		next := place{shape: child, parent: index, headerSection: section + ".MIME", bodySection: section}
		places = appendPlaces(places, next, section+".")
	}
	return places
}

// takesServersChildren is false for an encoded message, which servers split without decoding it.
func (p *Part) takesServersChildren() bool {
	return p.IsMultipart() || p.IsMessage() && p.Encoding.IsIdentity()
}

func (t *Tree) addRemote(parent *Part, place place, block []byte) (*Part, error) {
	if len(block) > t.limits.MaxHeader {
		return nil, &limit.Error{Limit: limit.Header, Max: int64(t.limits.MaxHeader)}
	}
	start := 0
	if parent == nil && bytes.HasPrefix(block, []byte(ByteOrderMark)) {
		start = len(ByteOrderMark)
	}
	if parent == nil || parent.IsMessage() {
		start = SkipEnvelope(block, start)
	}
	p := newPart(block, start)
	if err := t.add(p, parent); err != nil {
		return nil, err
	}
	if err := t.readHeader(p, nil); err != nil {
		return nil, err
	}
	p.boundary = strings.TrimRight(p.Params.Get("boundary"), " \t")
	// Where the blank line is missing, a server counts the first lines of the body as headers.
	lead := block[p.Header.Body:]
	p.remote = &remoteBody{server: t.server, section: place.bodySection, lead: lead, size: len(lead) + place.shape.Size}
	holdsParts := p.IsMultipart() || p.IsMessage()
	isSplitByServer := p.takesServersChildren() && len(place.shape.Parts) > 0
	if holdsParts && !isSplitByServer {
		return p, t.splitHere(p)
	}
	return p, nil
}

// splitHere fetches a part in which the server found no parts, and looks for them itself.
func (t *Tree) splitHere(p *Part) error {
	body, err := p.RawBody()
	if err != nil {
		return err
	}
	p.data = slices.Concat(p.data[:p.Header.Body], body)
	s := splitter{tree: t, data: p.data}
	_, err = s.finish(p)
	return err
}

// sumRemoteSizes gives each multipart the size of its parts, as servers give it none.
func (t *Tree) sumRemoteSizes() {
	for i := len(t.Parts) - 1; i >= 0; i-- {
		p := t.Parts[i]
		if p.remote == nil {
			continue
		}
		size := p.Header.Body + p.remote.size
		if p.Parent == nil {
			t.Size = size
		} else if p.Parent.IsMultipart() {
			p.Parent.remote.size += size
		}
	}
}
