package mimetree

import (
	"bytes"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// ByteOrderMark is that of UTF-8, which some programs put before a saved message.
const ByteOrderMark = "\ufeff"

// Split reads the message whose header block begins at data[start]. It decodes
// no body, and the tree points into data. Only a limit makes it fail.
func Split(data []byte, start int, limits Limits) (*Tree, error) {
	t := &Tree{Size: len(data), limits: limits, data: data}
	return t, t.split(nil, data, start)
}

// split reads one part from bytes of its own, as the last child of parent.
func (t *Tree) split(parent *Part, data []byte, start int) error {
	s := splitter{tree: t, data: data}
	_, err := s.part(parent, delimiter{start: start, next: start})
	return err
}

func newPart(data []byte, start int) *Part {
	both := &struct { // One allocation serves both.
		part Part
		memo bodyMemo
	}{}
	both.part = Part{data: data, start: start, memo: &both.memo}
	return &both.part
}

// splitter builds the tree in one pass, whatever the nesting.
type splitter struct {
	tree *Tree
	data []byte
	open map[string]*Part // the innermost open multipart for each boundary
}

// part reads the part that follows a delimiter, and returns the delimiter that ends it.
func (s *splitter) part(parent *Part, opening delimiter) (delimiter, error) {
	p := newPart(s.data, opening.next)
	p.delimiter = opening.start
	if err := s.tree.add(p, parent); err != nil {
		return delimiter{}, err
	}
	if err := s.tree.readHeader(p, s.isDelimiter); err != nil {
		return delimiter{}, err
	}
	return s.finish(p)
}

// finish reads the rest of a part whose header block has been read.
func (s *splitter) finish(p *Part) (delimiter, error) {
	ending, err := s.body(p)
	if err != nil {
		return delimiter{}, err
	}
	p.end = p.endBefore(ending)
	p.nextDelimiter = ending.start
	if p.IsMessage() && p.IsLeaf() {
		err = s.tree.splitEncodedMessage(p, p.localBody())
	}
	return ending, err
}

func (s *splitter) body(p *Part) (delimiter, error) {
	start := p.Header.Body
	switch {
	case p.IsMultipart():
		return s.multipart(p)
	case p.IsMessage() && isPlainMessage(p.Encoding, s.data[start:]):
		start = SkipEnvelope(s.data, start)
		return s.part(p, delimiter{start: start, next: start})
	case p.Encoding == transfer.Binary && p.depth == 1 && isChromeBoundary(p.Parent.boundary):
		return s.nextChromeDelimiter(start), nil
	case p.Encoding == transfer.QuotedPrintable:
		return s.delimiterAfterText(p), nil
	}
	return s.nextDelimiter(start), nil
}

// isPlainMessage reports whether a forwarded message can be read where it stands.
// RFC 2046 forbids encoding one, but some mailers do, and others only say that they did.
func isPlainMessage(encoding transfer.Encoding, body []byte) bool {
	return encoding.IsIdentity() || encoding == transfer.Base64 && header.StartsWithField(body)
}

// SkipEnvelope returns the offset after an mbox "From " line at start, or start if there is none.
func SkipEnvelope(data []byte, start int) int {
	line, _, rest := transfer.CutLine(data[start:])
	if header.IsEnvelope(bytes.TrimPrefix(line, []byte(">"))) {
		return len(data) - len(rest)
	}
	return start
}

// endBefore returns where the part ends, given the delimiter after it.
func (p *Part) endBefore(d delimiter) int {
	end := d.start
	if d.owner != nil { // The line end before a delimiter belongs to it (RFC 2046 section 5.1.1).
		end -= p.lineEndLength(p.data[:end])
	}
	if !p.IsLeaf() {
		end = max(end, p.Children[len(p.Children)-1].end)
	}
	return max(end, p.Header.Body)
}

// lineEndLength returns the length of the line end that closes the part's text.
func (p *Part) lineEndLength(text []byte) int {
	isBinary := p.Encoding == transfer.Binary
	switch {
	case bytes.HasSuffix(text, []byte(crlf)):
		if isBinary && p.LineEnd() != crlf { // The CR is the last byte of the content.
			return 1
		}
		return 2
	case bytes.HasSuffix(text, []byte("\n")):
		return 1
	case bytes.HasSuffix(text, []byte("\r")) && !isBinary:
		return 1
	}
	return 0
}

func (s *splitter) multipart(p *Part) (delimiter, error) {
	p.boundary = strings.TrimRight(p.Params.Get("boundary"), " \t")
	if p.boundary == "" {
		s.tree.note(p, NoBoundaryParameter)
		p.boundary = s.inferBoundary(p.Header.Body)
	}
	if p.boundary == "" {
		return s.nextDelimiter(p.Header.Body), nil
	}
	if p.hasAmbiguousBoundary() {
		s.tree.note(p, AmbiguousBoundary)
	}
	last, err := s.children(p)
	if err == nil && last.owner == p { // What follows is the epilogue.
		last = s.nextDelimiter(last.next)
	}
	return last, err
}

// children reads a multipart's parts, and returns the delimiter after the last.
func (s *splitter) children(p *Part) (delimiter, error) {
	shadowed := s.openBoundary(p)
	defer s.closeBoundary(p, shadowed)

	d := s.nextDelimiter(p.Header.Body)
	if d.owner != p {
		s.tree.note(p, NoOpeningBoundary)
		return d, nil
	}
	preamble := bytes.TrimLeft(s.data[p.Header.Body:d.start], crlf)
	if startsWithPartHeader(preamble) {
		s.tree.note(p, NoOpeningBoundary)
		start := d.start - len(preamble)
		d = delimiter{owner: p, start: start, next: start}
	}
	for d.owner == p && !d.closing && d.next < len(s.data) {
		var err error
		d, err = s.part(p, d)
		if err != nil {
			return d, err
		}
	}
	if d.owner != p || !d.closing {
		s.tree.note(p, NoClosingBoundary)
	}
	if !d.closing && d.next == len(s.data) {
		s.tree.CutOff = true
	}
	return d, nil
}

func (p *Part) hasAmbiguousBoundary() bool {
	for outer := p.Parent; outer != nil; outer = outer.Parent {
		beginAlike := strings.HasPrefix(p.boundary, outer.boundary) || strings.HasPrefix(outer.boundary, p.boundary)
		if outer.boundary != "" && beginAlike {
			return true
		}
	}
	return false
}

// openBoundary returns the enclosing multipart that has the same boundary, or nil.
func (s *splitter) openBoundary(p *Part) (shadowed *Part) {
	if s.open == nil {
		s.open = map[string]*Part{}
	}
	shadowed = s.open[p.boundary]
	s.open[p.boundary] = p
	return shadowed
}

func (s *splitter) closeBoundary(p, shadowed *Part) {
	if shadowed == nil {
		delete(s.open, p.boundary)
	} else {
		s.open[p.boundary] = shadowed
	}
}

func startsWithPartHeader(text []byte) bool {
	return header.IsContentField(text) && header.KnownFieldAhead(text[:min(len(text), HeadSize)]) == 0
}

// inferBoundary takes the first line that looks like a delimiter, if a part's header follows it.
func (s *splitter) inferBoundary(body int) string {
	line, _, rest := transfer.CutLine(s.data[transfer.NextDashLine(s.data, body):])
	if s.isDelimiter(line) || !startsWithPartHeader(rest) {
		return ""
	}
	return strings.TrimRight(string(line[len("--"):]), " \t\r")
}
