package outline

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/rewrite"
)

// table remembers which lines are in which cell, so that at its end they can be
// made into rows. Only a table that holds no other is rebuilt, so each line moves once.
type table struct {
	in        *Container
	firstLine int
	cells     []cell
	rows      int
	inRow     bool

	holdsTable   bool
	presentation bool // its sender says that it is for layout
	bordered     bool
	spreadsheet  bool
}

type cell struct {
	first, end          int // its lines
	row, column         int
	rowSpan, columnSpan int
	isHeader            bool
}

func (c *cell) isEmpty() bool { return c.first == c.end }

func (r *Reader) startTablePart(e *element, tok *rewrite.Token) {
	switch {
	case e.role == tableRole:
		if e.table != nil {
			e.table.holdsTable = true
		}
		role := tok.Value("role")
		e.table = &table{
			in:           e.in,
			firstLine:    len(r.lines),
			presentation: bytes.EqualFold(role, []byte("presentation")) || bytes.EqualFold(role, []byte("none")),
			bordered:     tok.Attr("border") != nil && number(tok, "border", 1) > 0,
			spreadsheet:  r.Spreadsheet,
		}
	case e.table == nil || e.table.inCell():
		// Only XHTML can have a row or a cell anywhere else.
		e.role = blockRole
	case e.role == rowRole:
		e.table.startRow()
	default:
		e.table.startCell(tok, len(r.lines))
	}
}

func (t *table) startRow() {
	t.rows++
	t.inRow = true
}

const stillOpen = -1

func (t *table) inCell() bool { return len(t.cells) > 0 && t.cells[len(t.cells)-1].end == stillOpen }

func (t *table) startCell(tok *rewrite.Token, firstLine int) {
	if !t.inRow {
		t.startRow()
	}
	t.cells = append(t.cells, cell{
		first:      firstLine,
		end:        stillOpen,
		row:        t.rows,
		rowSpan:    max(number(tok, "rowspan", 1), 1),
		columnSpan: max(number(tok, "colspan", 1), 1),
		isHeader:   tok.Name == "th",
	})
}

func (t *table) endCell(endLine int) { t.cells[len(t.cells)-1].end = endLine }

// finish replaces the table's lines, which are the last ones, with what it should be read as.
func (t *table) finish(lines []Line) []Line {
	if t.holdsTable || len(t.cells) < 2 || len(lines)-t.firstLine < 2 {
		return lines
	}
	rebuilt := make([]Line, 0, len(lines)-t.firstLine)
	rebuilt = t.appendOutsideCells(rebuilt, lines)
	if t.holdsData(lines) && t.placeCells() {
		rebuilt = t.appendRows(rebuilt, lines)
	} else {
		rebuilt = t.appendBlocks(rebuilt, lines)
	}
	return append(lines[:t.firstLine], rebuilt...)
}

// appendOutsideCells appends the caption and any stray text, which browsers show above the table.
func (t *table) appendOutsideCells(out, lines []Line) []Line {
	next := t.firstLine
	for _, c := range t.cells {
		out = append(out, lines[next:c.first]...)
		next = c.end
	}
	return append(out, lines[next:]...)
}

// filledRows yields the cells with content, row by row.
func (t *table) filledRows(yield func([]cell) bool) {
	var row []cell
	for i, c := range t.cells {
		if !c.isEmpty() {
			row = append(row, c)
		}
		endsRow := i == len(t.cells)-1 || t.cells[i+1].row != c.row
		if !endsRow || len(row) == 0 {
			continue
		}
		if !yield(row) {
			return
		}
		row = row[:0]
	}
}

// holdsData tells a table of data from one that only places things on a page.
func (t *table) holdsData(lines []Line) bool {
	if t.presentation {
		return false
	}
	rows, wideRows := 0, 0
	hasHeaders := false
	longestCell := 0
	hasBlocks := false
	for row := range t.filledRows {
		withText := 0
		for _, c := range row {
			content := lines[c.first:c.end]
			if HasText(content) {
				withText++
			}
			hasHeaders = hasHeaders || c.isHeader
			longestCell = max(longestCell, len(content))
			hasBlocks = hasBlocks || slices.ContainsFunc(content, func(l Line) bool { return l.Kind != Paragraph || l.In != t.in })
		}
		rows++
		if withText > 1 {
			wideRows++
		}
	}
	switch {
	case wideRows == 0:
		return false
	case t.spreadsheet:
		return true
	case rows < 2:
		return false
	case hasHeaders || t.bordered:
		return longestCell <= 12
	}
	return !hasBlocks && longestCell <= 3 && wideRows >= 2 && 2*wideRows >= rows
}

// placeCells gives each cell its column, and drops the columns in which no content starts.
// It reports false for a grid that would be far larger than the markup that describes it.
func (t *table) placeCells() bool {
	budget := 32*len(t.cells) + 4096
	var takenThrough []int // the last row that a cell from above covers, by column
	var used []int
	column := 0
	for i := range t.cells {
		c := &t.cells[i]
		if i > 0 && t.cells[i-1].row != c.row {
			column = 0
		}
		start := column
		for column < len(takenThrough) && takenThrough[column] >= c.row {
			column++
		}
		c.column = column
		column += c.columnSpan
		budget -= column - start
		if budget < 0 {
			return false
		}
		for len(takenThrough) < column {
			takenThrough = append(takenThrough, 0)
		}
		for covered := c.column; covered < column; covered++ {
			takenThrough[covered] = c.row + c.rowSpan - 1
		}
		if !c.isEmpty() {
			used = append(used, c.column)
		}
	}
	slices.Sort(used)
	used = slices.Compact(used)
	for i := range t.cells {
		t.cells[i].column, _ = slices.BinarySearch(used, t.cells[i].column)
	}
	return true
}

func (t *table) appendRows(out, lines []Line) []Line {
	shared := &Table{}
	firstRow := len(out)
	for row := range t.filledRows {
		joined := joiner{line: Line{Kind: Row, In: t.in, Table: shared}}
		column := 0
		for _, c := range row {
			joined.text.WriteString(strings.Repeat("\t", c.column-column))
			joined.add(lines[c.first:c.end])
			column = c.column
		}
		shared.Columns = max(shared.Columns, column+1)
		if len(out) == firstRow {
			shared.HasHeader = isHeaderRow(row, lines)
		}
		out = append(out, joined.finish())
	}
	out[firstRow].Gap = 1
	// With two columns and no sign of a header, the rows are names and values.
	shared.HasHeader = shared.HasHeader || shared.Columns > 2
	return out
}

func isHeaderRow(row []cell, lines []Line) bool {
	for _, c := range row {
		runs := lines[c.first].Runs
		if !c.isHeader && (len(runs) == 0 || runs[0].Emphasis&Bold == 0) {
			return false
		}
	}
	return true
}

// appendBlocks keeps each cell as a block. A row of short cells, such as a label
// and an amount or a bullet and its text, stays on one line.
func (t *table) appendBlocks(out, lines []Line) []Line {
	afterJoined := false
	for row := range t.filledRows {
		if !t.fitsOneLine(row, lines) {
			for _, c := range row {
				out = append(out, lines[c.first:c.end]...)
			}
			afterJoined = false
			continue
		}
		joined := joiner{line: Line{In: t.in}}
		if !afterJoined {
			joined.line.Gap = 1
		}
		for i, c := range row {
			if i > 0 {
				joined.text.WriteByte(' ')
			}
			joined.add(lines[c.first:c.end])
		}
		out = append(out, joined.finish())
		afterJoined = true
	}
	return out
}

func (t *table) fitsOneLine(row []cell, lines []Line) bool {
	const short = 60
	long := 0
	for _, c := range row {
		line := &lines[c.first]
		if c.end-c.first > 1 || line.Kind != Paragraph || line.In != t.in {
			return false
		}
		if len(line.Text) > short {
			long++
		}
	}
	return len(row) > 1 && long <= 1
}

// joiner makes one line out of several.
type joiner struct {
	line Line
	text strings.Builder
}

// add appends lines with a space between them.
func (j *joiner) add(lines []Line) {
	for i := range lines {
		line := &lines[i]
		if i > 0 {
			j.text.WriteByte(' ')
		}
		for _, run := range line.Runs {
			j.line.Runs = append(j.line.Runs, run.movedBy(j.text.Len()))
		}
		j.text.WriteString(strings.ReplaceAll(line.Text, "\t", " "))
		if j.line.Source.End == 0 {
			j.line.Source.Start = line.Source.Start
			j.line.ClientMark = line.ClientMark
			j.line.BelowBorder = line.BelowBorder
		}
		j.line.Source.End = line.Source.End
	}
}

func (j *joiner) finish() Line {
	j.line.Text = j.text.String()
	return j.line
}
