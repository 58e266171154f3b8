// Package outline reduces a document to the lines that a reader sees, and writes
// those as plain text or as Markdown.
//
// The lines are a flat list. Each points to the quote or list item around it, so
// no step recurses, and the work is linear however deeply the input nests.
package outline

import (
	"iter"
	"strings"
	"unicode"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
)

// Kind is the type of a line.
type Kind uint8

// The kinds of line.
const (
	Paragraph Kind = iota
	Heading
	Code  // a line of preformatted text
	Rule  // a horizontal rule, which has no text
	Row   // a row of a data table, with a tab between cells
	Label // a line about the message, such as a header field
)

// Line is text up to a line break or the edge of a block.
type Line struct {
	// Text is valid UTF-8 with no control character but the tab.
	Text string
	// Runs are the links, emphasis and pictures, in order. They do not overlap.
	Runs []Run

	In    *Container // nil at the top level
	Table *Table     // of a Row
	// Source reaches from the first to the last token of the line's content, in its HTML document.
	Source rewrite.Span

	Gap   int // blank lines before it
	Kind  Kind
	Level uint8 // of a Heading, from 1

	// ClientMark says that the line opens an element which some mail client puts before a quote.
	ClientMark bool
	// BelowBorder says that the line opens an element with a top border.
	BelowBorder bool
}

// Run is a piece of a line's text that is marked in some way, or a picture, which covers no text.
type Run struct {
	Start, End int
	Link       *Link
	Picture    *Picture
	Emphasis   Emphasis
}

// Emphasis is a set of ways to stress text.
type Emphasis uint8

// The kinds of emphasis.
const (
	Bold Emphasis = 1 << iota
	Italic
	Struck
	Monospace
)

// Link is a hyperlink. The runs of one link share it.
type Link struct {
	URL string

	pieces int // how often it has been taken up again after a break
}

// Picture is an image.
type Picture struct {
	Alt string
	URL string // empty if it is not to be shown or linked
	// AsLink keeps a viewer from loading the URL until the reader asks for it.
	AsLink bool
}

// Table is what the rows of a data table share.
type Table struct {
	Columns   int
	HasHeader bool // its first row names the columns
}

// Container is a quote or a list item.
type Container struct {
	Parent *Container
	Depth  int // from 1

	IsQuote bool
	// Cited says that the quote is marked as one of earlier mail, and is not just set off.
	Cited bool

	Ordered bool
	Number  int
}

// maxDepth bounds containers within containers, since each line repeats the marks of all of them.
const maxDepth = 24

// Within puts the container into a parent. Past the greatest depth it returns the parent.
func (c *Container) Within(parent *Container) *Container {
	if parent.depth() >= maxDepth {
		return parent
	}
	c.Parent = parent
	c.Depth = parent.depth() + 1
	return c
}

func (c *Container) depth() int {
	if c == nil {
		return 0
	}
	return c.Depth
}

// OuterQuote returns the outermost quote around the line, or nil.
func (l *Line) OuterQuote() *Container {
	var quote *Container
	for c := l.In; c != nil; c = c.Parent {
		if c.IsQuote {
			quote = c
		}
	}
	return quote
}

// common returns the innermost container that holds both a and b.
func common(a, b *Container) *Container {
	for a != b {
		if a.depth() > b.depth() {
			a = a.Parent
		} else {
			b = b.Parent
		}
	}
	return a
}

// Quotes turns the quote depths of successive lines of plain text into containers.
type Quotes struct{ current *Container }

// At returns the container for the next line, which has depth quote marks.
func (q *Quotes) At(depth int) *Container {
	depth = min(depth, maxDepth)
	for q.current.depth() > depth {
		q.current = q.current.Parent
	}
	for q.current.depth() < depth {
		q.current = (&Container{IsQuote: true, Cited: true}).Within(q.current)
	}
	return q.current
}

// Clean makes any text fit for a [Line], with no space at its end.
func Clean(text string) string {
	if ascii.ValidPrint(text) {
		return strings.TrimRight(text, " ")
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return r
		case isLineBreak(r):
			return ' '
		case unicode.IsControl(r):
			return -1
		}
		return r
	}, text)
	return strings.TrimRightFunc(text, unicode.IsSpace)
}

func isLineBreak(r rune) bool {
	return '\n' <= r && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// HasText reports whether any of the lines holds text, as opposed to pictures and rules.
func HasText(lines []Line) bool {
	for i := range lines {
		if strings.TrimSpace(lines[i].Text) != "" {
			return true
		}
	}
	return false
}

// appendRun adds a run, or lengthens the last one if the new one continues it.
func appendRun(runs []Run, run Run) []Run {
	if len(runs) == 0 || run.Picture != nil {
		return append(runs, run)
	}
	last := &runs[len(runs)-1]
	if last.Picture != nil || last.End != run.Start || last.Link != run.Link || last.Emphasis != run.Emphasis {
		return append(runs, run)
	}
	last.End = run.End
	return runs
}

// appendPieces appends the line's runs together with the unmarked text between them.
func (l *Line) appendPieces(pieces []Run) []Run {
	end := 0
	for _, run := range l.Runs {
		if run.Start > end {
			pieces = append(pieces, Run{Start: end, End: run.Start})
		}
		pieces = append(pieces, run)
		end = run.End
	}
	if end < len(l.Text) {
		pieces = append(pieces, Run{Start: end, End: len(l.Text)})
	}
	return pieces
}

// usualPieces is how many pieces of a line fit on the stack.
const usualPieces = 8

// byLink yields pieces in groups that share a link or have none.
func byLink(pieces []Run) iter.Seq[[]Run] {
	return func(yield func([]Run) bool) {
		for rest := pieces; len(rest) > 0; {
			count := 1
			for count < len(rest) && rest[count].Link == rest[0].Link {
				count++
			}
			if !yield(rest[:count]) {
				return
			}
			rest = rest[count:]
		}
	}
}

// cells divides a Row into one line for each cell.
func (l *Line) cells() []Line {
	var cells []Line
	runs := l.Runs
	start := 0
	for text := range strings.SplitSeq(l.Text, "\t") {
		cell := Line{Text: text, Kind: Row}
		for len(runs) > 0 && runs[0].End <= start+len(text) {
			cell.Runs = append(cell.Runs, runs[0].movedBy(-start))
			runs = runs[1:]
		}
		cells = append(cells, cell)
		start += len(text) + len("\t")
	}
	return cells
}

func (r Run) movedBy(distance int) Run {
	r.Start += distance
	r.End += distance
	return r
}
