package content

import (
	"cmp"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/history"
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
	text, err := p.Text()
	if err != nil {
		return nil, err
	}
	if p.MediaType == "text/enriched" {
		return fixedLines(withoutEnrichment(text)), nil
	}
	if strings.EqualFold(p.Param("format"), "flowed") {
		return flowedLines(text, strings.EqualFold(p.Param("delsp"), "yes")), nil
	}
	return fixedLines(text), nil
}

func fixedLines(text string) []Line {
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	for raw := range strings.Lines(text) {
		lines = append(lines, cutQuoteMarks(withoutLineEnd(raw)))
	}
	return lines
}

// withoutLineEnd is strings.TrimRight, which would build a set of the two bytes for each line.
func withoutLineEnd(line string) string {
	end := len(line)
	for end > 0 && (line[end-1] == '\n' || line[end-1] == '\r') {
		end--
	}
	return line[:end]
}

// cutQuoteMarks reads marks as clients write them outside format=flowed, in a
// row or with a space after each.
func cutQuoteMarks(text string) Line {
	// An mbox escapes "From", and GroupWise puts its attribution between arrows.
	if !strings.HasPrefix(text, ">") || strings.HasPrefix(text, ">From ") || history.IsBetweenArrows(text) {
		return Line{Text: text}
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
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	var pieces []string // of the paragraph being joined
	depth := 0
	endParagraph := func() {
		if len(pieces) > 0 {
			lines = append(lines, Line{Text: strings.Join(pieces, ""), Quote: depth})
			pieces = pieces[:0]
		}
	}
	for raw := range strings.Lines(text) {
		raw = withoutLineEnd(raw)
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

// withoutEnrichment is the minimal reading of text/enriched (RFC 1896).
func withoutEnrichment(text string) string {
	var out strings.Builder
	open := map[string]int{} // commands
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for text != "" {
		piece := text[:1]
		rest := text[1:]
		switch {
		case strings.HasPrefix(text, "<<"):
			rest = text[2:]
		case piece == "<":
			var command string
			command, rest, _ = strings.Cut(rest, ">")
			if name, closes := strings.CutPrefix(strings.ToLower(command), "/"); closes {
				open[name]--
			} else {
				open[name]++
			}
			piece = ""
		case piece == "\n" && open["nofill"] <= 0:
			// One line break is a space, and each further one is a line break.
			rest = strings.TrimLeft(text, "\n")
			piece = cmp.Or(text[1:len(text)-len(rest)], " ")
		}
		if open["param"] <= 0 {
			out.WriteString(piece)
		}
		text = rest
	}
	return out.String()
}
