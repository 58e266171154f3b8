package mhtml

import (
	"bytes"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// splitter builds the part tree in one pass, whatever the nesting.
type splitter struct {
	message *Message
	open    map[string]*Part // the innermost open multipart for each boundary
	depth   int
}

// part reads the part at start, and returns the delimiter that ends it.
func (s *splitter) part(parent *Part, start int) (end delimiter, err error) {
	m := s.message
	if len(m.parts) > m.options.MaxParts {
		return end, &LimitError{Limit: PartsLimit, Max: int64(m.options.MaxParts)}
	}
	if s.depth > m.options.MaxDepth {
		return end, &LimitError{Limit: DepthLimit, Max: int64(m.options.MaxDepth)}
	}
	p := &Part{Parent: parent, message: m, index: len(m.parts), number: 1, start: start}
	m.parts = append(m.parts, p)
	if parent != nil {
		parent.Children = append(parent.Children, p)
		p.number = len(parent.Children)
	}
	var ok bool
	if p.header, ok = header.Read(m.data, start, m.options.MaxHeader, s.isDelimiter); !ok {
		return end, &LimitError{Limit: HeaderLimit, Max: int64(m.options.MaxHeader)}
	}
	p.readHeader()

	s.depth++
	switch {
	case p.isMultipart():
		end, err = s.multipart(p)
	case p.IsMessage() && s.holdsMessage(p):
		end, err = s.part(p, skipEnvelope(m.data, p.header.Body))
	case p.encoding == transfer.Binary && s.depth == 2 && strings.HasPrefix(parent.boundary, chromeDashes+chromeMark):
		end = s.nextChromeDelimiter(p.header.Body)
	default:
		end = s.nextDelimiter(m.data, p.header.Body)
	}
	s.depth--
	p.end = p.endBefore(end)
	return end, err
}

// holdsMessage reports whether a forwarded message can be read in place. RFC 2046
// forbids encoding one, but some mailers do, and others only say that they did.
func (s *splitter) holdsMessage(p *Part) bool {
	body := s.message.data[p.header.Body:]
	nameEnd, _ := header.SplitField(body[:min(len(body), sniffLength)])
	return p.encoding <= transfer.Binary || p.encoding == transfer.Base64 && nameEnd > 0
}

func skipEnvelope(data []byte, start int) int {
	if line, _, rest := transfer.CutLine(data[start:]); header.IsEnvelope(bytes.TrimPrefix(line, []byte(">"))) {
		return len(data) - len(rest)
	}
	return start
}

// endBefore leaves out the line end before a delimiter, which belongs to it (RFC 2046 section 5.1.1).
func (p *Part) endBefore(d delimiter) int {
	data, end := p.message.data, d.start
	if d.owner != nil && (data[end-1] == '\n' || data[end-1] == '\r' && p.encoding != transfer.Binary) {
		end--
		// In a file with LF line ends, the last byte of a binary part may be a CR.
		if end > 0 && data[end] == '\n' && data[end-1] == '\r' && (p.encoding != transfer.Binary || p.lineEnd() == "\r\n") {
			end--
		}
	}
	if !p.IsLeaf() {
		end = max(end, p.Children[len(p.Children)-1].end)
	}
	return max(end, p.header.Body)
}

func (s *splitter) multipart(p *Part) (d delimiter, err error) {
	data := s.message.data
	if p.boundary = strings.TrimRight(p.Param("boundary"), " \t"); p.boundary == "" {
		p.note(NoBoundaryParameter, true)
		if p.boundary = s.inferBoundary(p.header.Body); p.boundary == "" {
			return s.nextDelimiter(data, p.header.Body), nil
		}
	}
	release := s.claim(p)
	d = s.nextDelimiter(data, p.header.Body)
	if d.owner != p {
		release()
		p.note(NoOpeningBoundary, true)
		return d, nil
	}
	if preamble := bytes.TrimLeft(data[p.header.Body:d.start], "\r\n"); startsWithPartHeader(preamble) {
		p.note(NoOpeningBoundary, true)
		d = delimiter{owner: p, next: d.start - len(preamble)}
	}
	for err == nil && d.owner == p && !d.closing && d.next < len(data) {
		d, err = s.part(p, d.next)
	}
	release()
	if closed := d.owner == p && d.closing; !closed {
		p.note(NoClosingBoundary, true)
		s.message.cutOff = s.message.cutOff || d.next == len(data) && !d.closing
	}
	if d.owner == p {
		d = s.nextDelimiter(data, d.next)
	}
	return d, err
}

// claim opens a multipart's boundary, and returns the function that closes it.
func (s *splitter) claim(p *Part) (release func()) {
	for outer := p.Parent; outer != nil; outer = outer.Parent {
		if outer.boundary != "" && (strings.HasPrefix(p.boundary, outer.boundary) || strings.HasPrefix(outer.boundary, p.boundary)) {
			p.note(AmbiguousBoundary, true)
			break
		}
	}
	if s.open == nil {
		s.open = map[string]*Part{}
	}
	shadowed := s.open[p.boundary]
	s.open[p.boundary] = p
	return func() {
		if s.open[p.boundary] = shadowed; shadowed == nil {
			delete(s.open, p.boundary)
		}
	}
}

func startsWithPartHeader(text []byte) bool {
	const prefix = "content-"
	return len(text) > len(prefix) && strings.EqualFold(string(text[:len(prefix)]), prefix) &&
		header.KnownFieldAhead(text[:min(len(text), sniffLength)]) == 0
}

// inferBoundary takes the first line that looks like a delimiter, if a part's header follows it.
func (s *splitter) inferBoundary(body int) string {
	data := s.message.data
	line, _, rest := transfer.CutLine(data[transfer.NextDashLine(data, body):])
	if s.isDelimiter(line) || !startsWithPartHeader(rest) {
		return ""
	}
	return strings.TrimRight(string(line[len("--"):]), " \t\r")
}
