package mhtml

import (
	"bytes"
	"math"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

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

const chromeDashes, chromeMark = "----", "MultipartBoundary--"

// nextChromeDelimiter also looks within lines, as older versions of Chrome put no line end after a binary part.
func (s *splitter) nextChromeDelimiter(body int) delimiter {
	const lead, longest = len("--" + chromeDashes), 128
	data := s.message.data
	for from := body; ; from++ {
		n := bytes.Index(data[from:], []byte(chromeMark))
		if n < 0 {
			return delimiter{start: len(data), next: len(data)}
		}
		from += n
		start := max(from-lead, body)
		line, eol, _ := transfer.CutLine(data[start:min(start+longest, len(data))])
		if owner, closing := s.classify(line); owner != nil {
			return delimiter{owner, start, start + len(line) + len(eol), closing}
		}
	}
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
