package outline

import "github.com/relink/relink/rewrite"

// Region is a stretch of an HTML document to be wrapped in an element.
type Region struct {
	// Content must be covered as far as whole nodes can cover it.
	Content rewrite.Span
	// Room lies around Content, up to the neighbouring text. Nothing outside it may be covered.
	Room rewrite.Span
}

// Siblings finds the fewest runs of whole sibling nodes that cover some regions.
// Each run has a parent that can hold any element, so none is a row, a cell or a list item.
type Siblings struct {
	regions []Region // in order, from the first whose Room is not yet passed
	open    []node
	runs    []siblingRun
}

type node struct {
	start, depth int
	wrappable    bool
}

type siblingRun struct {
	rewrite.Span
	parent int // the offset of its start tag, or -1
	room   int // the start of its region's Room
}

// NewSiblings returns a finder for regions that are in order and whose Content does not overlap.
func NewSiblings(regions []Region) *Siblings { return &Siblings{regions: regions} }

// Visit takes the next token. It is a [rewrite.Options] Visit.
func (s *Siblings) Visit(tok *rewrite.Token) {
	if tok.Dropped || tok.Kind != rewrite.TextToken && tok.Kind != rewrite.StartTagToken && tok.Kind != rewrite.EndTagToken {
		return
	}
	isOuter := tok.Name == "html" || tok.Name == "head" || tok.Name == "body"
	switch {
	case tok.Kind == rewrite.EndTagToken:
		s.closeTo(tok.Depth+1, tok.Start)
		s.closeTo(tok.Depth, tok.End)
	case tok.Kind == rewrite.StartTagToken && isOuter:
	default:
		s.closeTo(tok.Depth, tok.Start)
		s.open = append(s.open, node{start: tok.Start, depth: tok.Depth + 1, wrappable: isWrappable(tok)})
		if tok.Kind == rewrite.TextToken || tok.Leaf {
			s.closeTo(tok.Depth, tok.End)
		}
	}
}

func isWrappable(tok *rewrite.Token) bool {
	if tok.Kind == rewrite.TextToken {
		return tok.Name == "" // It is not raw text.
	}
	switch tok.Name {
	case "tr", "td", "th", "tbody", "thead", "tfoot", "caption", "colgroup", "col", "li", "dt", "dd", "option", "optgroup":
		return false
	}
	return tok.Namespace == rewrite.HTMLNamespace || tok.Name == "svg" || tok.Name == "math"
}

// Finish returns the runs in order. End is the length of the document.
func (s *Siblings) Finish(end int) []rewrite.Span {
	s.closeTo(0, end)
	spans := make([]rewrite.Span, len(s.runs))
	for i, run := range s.runs {
		spans[i] = run.Span
	}
	return spans
}

func (s *Siblings) closeTo(depth, end int) {
	for len(s.open) > 0 && s.open[len(s.open)-1].depth > depth {
		n := s.open[len(s.open)-1]
		s.open = s.open[:len(s.open)-1]
		if n.wrappable {
			s.add(rewrite.Span{Start: n.start, End: end})
		}
	}
}

// add takes a node that has just ended, in place of the runs within it.
func (s *Siblings) add(span rewrite.Span) {
	for len(s.regions) > 0 && s.regions[0].Room.End < span.End {
		s.regions = s.regions[1:]
	}
	if len(s.regions) == 0 {
		return
	}
	region := s.regions[0]
	if span.Start < region.Room.Start || span.End <= region.Content.Start || span.Start >= region.Content.End {
		return
	}
	for len(s.runs) > 0 && s.runs[len(s.runs)-1].Start >= span.Start {
		s.runs = s.runs[:len(s.runs)-1]
	}
	run := siblingRun{Span: span, parent: -1, room: region.Room.Start}
	if len(s.open) > 0 {
		run.parent = s.open[len(s.open)-1].start
	}
	if n := len(s.runs); n > 0 && s.runs[n-1].parent == run.parent && s.runs[n-1].room == run.room {
		s.runs[n-1].End = span.End
		return
	}
	s.runs = append(s.runs, run)
}
