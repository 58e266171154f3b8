package content

import (
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// Line is a line of plain text, or a whole paragraph of format=flowed text.
type Line struct {
	// Text is valid UTF-8, without the line end and the quote marks.
	Text string
	// Quote is the number of ">" marks that stood before the text.
	Quote int
}

// Lines reads a part as plain text. It joins the lines that format=flowed has broken.
func Lines(p *mhtml.Part) ([]Line, error) {
	decoded, _ := rewrite.Decode(p.Body(), rewrite.SyntaxHTML, p.RewriteOptions(nil))
	text := strings.ToValidUTF8(string(decoded), "\ufffd")
	if strings.EqualFold(p.Param("format"), "flowed") {
		return flowedLines(text, strings.EqualFold(p.Param("delsp"), "yes")), nil
	}
	return fixedLines(text), nil
}

func fixedLines(text string) []Line {
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	for raw := range strings.Lines(text) {
		lines = append(lines, cutQuoteMarks(strings.TrimRight(raw, "\r\n")))
	}
	return lines
}

// cutQuoteMarks reads marks as clients write them outside format=flowed, in a
// row or with a space after each.
func cutQuoteMarks(text string) Line {
	if strings.HasPrefix(text, ">From ") {
		return Line{Text: text} // An mbox escaped the word; nobody quoted it.
	}
	line := Line{Text: text}
	for strings.HasPrefix(line.Text, ">") {
		line.Quote++
		line.Text = strings.TrimPrefix(line.Text[1:], " ")
	}
	return line
}

// flowedLines is RFC 3676 section 4.
func flowedLines(text string, deleteSpace bool) []Line {
	var lines []Line
	var pieces []string // of the paragraph being joined
	depth := 0
	endParagraph := func() {
		if len(pieces) > 0 {
			lines = append(lines, Line{Text: strings.Join(pieces, ""), Quote: depth})
			pieces = pieces[:0]
		}
	}
	for raw := range strings.Lines(text) {
		raw = strings.TrimRight(raw, "\r\n")
		piece := strings.TrimLeft(raw, ">")
		marks := len(raw) - len(piece)
		piece = strings.TrimPrefix(piece, " ")
		isSignature := piece == "-- "
		if marks != depth || isSignature {
			endParagraph()
		}
		depth = marks
		continues := !isSignature && strings.HasSuffix(piece, " ")
		if continues && deleteSpace {
			piece = strings.TrimSuffix(piece, " ")
		}
		pieces = append(pieces, piece)
		if !continues {
			endParagraph()
		}
	}
	endParagraph()
	return lines
}
