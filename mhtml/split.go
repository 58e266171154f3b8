package mhtml

import (
	"bytes"
	"math"
	"strings"

	"github.com/relink/relink/mhtml/internal/header"
	"github.com/relink/relink/mhtml/internal/transfer"
)

// splitter builds the part tree in one pass, whatever the nesting.
type splitter struct {
	message *Message
	open    map[string]*Part // the innermost open multipart for each boundary
	depth   int
}

// delimiter is a boundary line, or the end of the input if it has no owner.
type delimiter struct {
	owner       *Part
	start, next int // the offsets of the line and of the one after it
	closing     bool
}

// classify returns the multipart that a line is a delimiter of. The whole
// boundary must match, since mailers nest boundaries that begin alike.
func (s *splitter) classify(line []byte) (owner *Part, closing bool) {
	name, ok := bytes.CutPrefix(bytes.TrimRight(line, " \t\r"), []byte("--"))
	if !ok {
		return nil, false
	}
	owner = s.open[string(name)]
	if name, ok = bytes.CutSuffix(name, []byte("--")); ok {
		if closed := s.open[string(name)]; closed != nil && (owner == nil || closed.index > owner.index) {
			return closed, true
		}
	}
	return owner, false
}

func (s *splitter) isDelimiter(line []byte) bool {
	owner, _ := s.classify(line)
	return owner != nil
}

func (s *splitter) nextDelimiter(data []byte, from int) delimiter {
	for len(s.open) > 0 && from < len(data) {
		start := transfer.NextDashLine(data, from)
		line, _, rest := transfer.CutLine(data[start:])
		from = len(data) - len(rest)
		if owner, closing := s.classify(line); owner != nil {
			return delimiter{owner, start, from, closing}
		}
	}
	return delimiter{start: len(data), next: len(data)}
}

// part reads the part at start, and returns the delimiter that ends it.
func (s *splitter) part(parent *Part, start int) (end delimiter, err error) {
	m := s.message
	if len(m.parts) > m.options.MaxParts {
		return end, &LimitError{PartsLimit, int64(m.options.MaxParts)}
	}
	if s.depth > m.options.MaxDepth {
		return end, &LimitError{DepthLimit, int64(m.options.MaxDepth)}
	}
	p := &Part{Parent: parent, message: m, index: len(m.parts), number: 1, start: start}
	m.parts = append(m.parts, p)
	if parent != nil {
		parent.Children = append(parent.Children, p)
		p.number = len(parent.Children)
	}
	var ok bool
	if p.header, ok = header.Read(m.data, start, m.options.MaxHeader, s.isDelimiter); !ok {
		return end, &LimitError{HeaderLimit, int64(m.options.MaxHeader)}
	}
	p.readHeader()

	s.depth++
	switch {
	case p.isMultipart():
		end, err = s.multipart(p)
	case p.IsMessage() && s.holdsMessage(p):
		end, err = s.part(p, skipEnvelope(m.data, p.header.Body))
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
	if d.owner != nil {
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

// addsDelimiter reports whether a line of a patch would end the part.
// A longer line counts too, as some readers match only a boundary's beginning.
func (p *Part) addsDelimiter(patch transfer.Patch) bool {
	count := p.countDelimiters(patch.Lines)
	return count > 0 && count > p.countDelimiters(p.RawBody()[patch.Start:patch.End])
}

func (p *Part) countDelimiters(body []byte) (count int) {
	for p.Parent != nil && len(body) > 0 {
		var line []byte
		line, _, body = transfer.CutLine(body[transfer.NextDashLine(body, 0):])
		for outer := p.Parent; outer != nil && len(line) > 2; outer = outer.Parent {
			if rest, ok := bytes.CutPrefix(line[2:], []byte(outer.boundary)); ok && outer.boundary != "" {
				count++
				if rest = bytes.TrimRight(rest, " \t\r"); len(rest) == 0 || string(rest) == "--" {
					return math.MaxInt
				}
			}
		}
	}
	return count
}
