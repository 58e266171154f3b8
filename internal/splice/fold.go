package splice

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// foldWidth is the most bytes that RFC 5545 section 3.1 wants in a line.
const foldWidth = 75

// fold breaks the lines that edits would make too long. Where the writer of the
// text let a line be longer than foldWidth, that line is not folded.
func fold(text []byte, edits []Edit) {
	lineBreak := "\r\n "
	if !bytes.Contains(text, []byte("\r\n")) {
		lineBreak = "\n "
	}
	var line Span // of the text, around the last offset that was asked for
	lineAt := func(offset int) Span {
		if offset > line.End || line.End == 0 {
			line = lineAround(text, offset)
		}
		return line
	}
	column := 0 // in the output
	previousEnd := 0
	for i := range edits {
		e := &edits[i]
		first := lineAt(e.Start)
		if first.Start > previousEnd {
			column = e.Start - first.Start
		} else {
			column += e.Start - previousEnd
		}
		previousEnd = e.End

		// What follows on the line must fit too, as far as the next edit, which can fold again.
		followingEnd := lineAt(e.End).End
		if i+1 < len(edits) {
			followingEnd = min(followingEnd, edits[i+1].Start)
		}
		if first.End-first.Start <= foldWidth+tolerance {
			e.Text, column = foldText(e.Text, column, max(followingEnd-e.End, 0), lineBreak)
		}
	}
}

// tolerance allows for writers that fold, but at a few bytes more.
const tolerance = 3

// lineAround returns the line that holds an offset, without its line end.
func lineAround(text []byte, offset int) Span {
	start := bytes.LastIndexByte(text[:offset], '\n') + 1
	length := bytes.IndexAny(text[offset:], "\r\n")
	if length < 0 {
		return Span{start, len(text)}
	}
	return Span{start, offset + length}
}

// foldText folds text that starts at a column, and leaves room for following bytes after it.
// It also returns the column at which the text ends.
func foldText(text string, column, following int, lineBreak string) (string, int) {
	var out strings.Builder
	for _, r := range text {
		if column+utf8.RuneLen(r) > foldWidth {
			out.WriteString(lineBreak)
			column = len(" ")
		}
		out.WriteRune(r)
		column += utf8.RuneLen(r)
	}
	if following > 0 && column+following > foldWidth {
		out.WriteString(lineBreak)
		column = len(" ")
	}
	return out.String(), column
}
