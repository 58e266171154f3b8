package outline

import "strings"

// Markdown writes lines as CommonMark, with GitHub's tables and strikethrough.
// All syntax comes from the lines' structure: their text is escaped wherever it could be read as any.
func Markdown(lines []Line) []byte {
	w := markdownWriter{out: make([]byte, 0, likelySize(lines))}
	for len(lines) > 0 {
		block := lines[:1]
		w.separate(&lines[0])
		switch lines[0].Kind {
		case Row:
			block = sameBlock(lines)
			w.table(block)
		case Code:
			block = sameBlock(lines)
			w.code(block)
		case Rule:
			// Hyphens would join a list marker, or make a heading of the line above.
			w.write(lines[0].In, "***")
		case Heading:
			w.write(lines[0].In, strings.Repeat("#", int(lines[0].Level))+" ")
			w.out = appendInline(w.out, &lines[0])
		case Paragraph, Label:
			w.write(lines[0].In, "")
			w.out = appendInline(w.out, &lines[0])
		}
		w.last = &block[len(block)-1]
		lines = lines[len(block):]
	}
	if w.last != nil {
		w.out = append(w.out, '\n')
	}
	return w.out
}

type markdownWriter struct {
	margin
	out  []byte // without the end of its last line
	last *Line
}

// write begins a line.
func (w *markdownWriter) write(in *Container, text string) {
	w.out = w.appendMarks(w.out, in)
	w.out = append(w.out, text...)
}

func (w *markdownWriter) writeNext(in *Container, text string) {
	w.out = append(w.out, '\n')
	w.write(in, text)
}

func isProse(line *Line) bool { return line.Kind == Paragraph || line.Kind == Label }

// separate ends the last line in a way that keeps the next one apart from it.
func (w *markdownWriter) separate(next *Line) {
	if w.last == nil {
		return
	}
	adjoins := next.Gap == 0 && isProse(w.last) && isProse(next)
	switch {
	case adjoins && next.In == w.last.In:
		w.out = append(w.out, "  \n"...)
	case adjoins && continuesList(w.last.In, next.In):
		w.out = append(w.out, '\n')
	default:
		w.out = append(w.out, '\n')
		w.out = w.appendBlankLines(w.out, next.In, 1)
	}
}

// continuesList reports whether the next line starts an item that may directly follow a line of an item.
func continuesList(last, next *Container) bool {
	if last == nil || next == nil || last.IsQuote || next.IsQuote {
		return false
	}
	if next.Parent == last {
		// Only such a list can interrupt a paragraph.
		return !next.Ordered || next.Number == 1
	}
	for sibling := last; sibling != nil && sibling != next; sibling = sibling.Parent {
		if sibling.Parent == next.Parent {
			return !sibling.IsQuote && sibling.Ordered == next.Ordered
		}
	}
	return false
}

func (w *markdownWriter) code(lines []Line) {
	longest := 2
	for i := range lines {
		longest = max(longest, longestRun(lines[i].Text, '`'))
	}
	fence := strings.Repeat("`", longest+1)
	in := lines[0].In
	w.write(in, fence)
	for i := range lines {
		w.out = append(w.out, '\n')
		if i > 0 {
			w.out = w.appendBlankLines(w.out, in, lines[i].Gap)
		}
		w.write(in, lines[i].Text)
	}
	w.writeNext(in, fence)
}

func longestRun(text string, c byte) int {
	longest, length := 0, 0
	for i := range len(text) {
		if text[i] != c {
			length = 0
			continue
		}
		length++
		longest = max(longest, length)
	}
	return longest
}

func (w *markdownWriter) table(rows []Line) {
	in := rows[0].In
	table := rows[0].Table
	w.write(in, "|")
	written := 0
	if table.HasHeader {
		written = w.cells(&rows[0])
		rows = rows[1:]
	}
	w.out = append(w.out, strings.Repeat("  |", table.Columns-written)...)
	w.writeNext(in, "|"+strings.Repeat(" --- |", table.Columns))
	for i := range rows {
		w.writeNext(in, "|")
		// Missing cells are legal, and filling up every row of a very wide table would be quadratic.
		const maxFilled = 32
		missing := table.Columns - w.cells(&rows[i])
		w.out = append(w.out, strings.Repeat("  |", min(missing, maxFilled))...)
	}
}

// cells writes a row up to its last cell with content, and returns how many cells that is.
func (w *markdownWriter) cells(row *Line) int {
	cells := row.cells()
	for i := range cells {
		w.out = append(w.out, ' ')
		w.out = appendInline(w.out, &cells[i])
		w.out = append(w.out, " |"...)
	}
	return len(cells)
}
