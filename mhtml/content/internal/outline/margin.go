package outline

import "strconv"

// margin writes the marks of quotes and list items before each line, which plain text and Markdown share.
type margin struct {
	// previous is the innermost container of the last line. It and those around it have had their marker.
	previous *Container
}

// appendMarks appends the marks before a line in a container.
func (m *margin) appendMarks(out []byte, in *Container) []byte {
	out = appendMarks(out, in, common(m.previous, in))
	m.previous = in
	return out
}

// appendBlankLines appends lines that are blank but for the marks of what goes on around them.
func (m *margin) appendBlankLines(out []byte, next *Container, count int) []byte {
	shared := common(m.previous, next)
	for range count {
		start := len(out)
		out = appendMarks(out, shared, shared)
		for len(out) > start && out[len(out)-1] == ' ' {
			out = out[:len(out)-1]
		}
		out = append(out, '\n')
	}
	return out
}

// appendMarks gives an item its marker if it lies within begun, and otherwise an indent as wide.
func appendMarks(out []byte, c, begun *Container) []byte {
	if c == nil {
		return out
	}
	out = appendMarks(out, c.Parent, begun)
	if c.IsQuote {
		return append(out, "> "...)
	}
	start := len(out)
	if c.Ordered {
		out = strconv.AppendInt(out, int64(c.Number), 10)
		out = append(out, ". "...)
	} else {
		out = append(out, "- "...)
	}
	if c.Depth <= begun.depth() {
		for i := start; i < len(out); i++ {
			out[i] = ' '
		}
	}
	return out
}

// sameBlock returns the lines at the front that belong to one table or one piece of code.
func sameBlock(lines []Line) []Line {
	first := &lines[0]
	count := 1
	for count < len(lines) && lines[count].Kind == first.Kind && lines[count].Table == first.Table && lines[count].In == first.In {
		count++
	}
	return lines[:count]
}
