package outline

import (
	"bytes"
	"strconv"

	"github.com/relink/relink/internal/ascii"
)

// property is one of the few CSS properties that bear on the text.
type property uint8

const (
	display property = iota
	visibility
	opacity
	fontSize
	width
	height
	maxWidth
	maxHeight
	overflow
	position
	offset // left or top
	whiteSpace
	border
	borderTop
	propertyCount
)

// value is a class of values that have the same effect on the text.
type value uint8

const (
	unset value = iota
	other
	hidden
	zero // or too small to read
	block
	flex
	inlineBlock
	preserved
	outOfFlow
	offScreen
	absent
	present
)

// style holds the declarations that have won so far.
type style struct {
	values    [propertyCount]value
	important [propertyCount]bool

	wordLevel  int // of a list item in Word's markup
	wordMarker bool
}

func (s *style) get(p property) value { return s.values[p] }

func (s *style) isEmpty() bool { return s.values == [propertyCount]value{} }

// set applies a declaration that outranks the earlier ones, unless those are important.
func (s *style) set(p property, v value, important bool) {
	if important || !s.important[p] {
		s.values[p] = v
		s.important[p] = important
	}
}

// isRemoved reports whether nothing within the element can be seen.
func (s *style) isRemoved() bool {
	hasNoRoom := s.get(width) == zero || s.get(height) == zero || s.get(maxWidth) == zero || s.get(maxHeight) == zero
	return s.get(display) == hidden || s.get(opacity) == zero ||
		hasNoRoom && s.get(overflow) == hidden ||
		s.get(position) == outOfFlow && s.get(offset) == offScreen
}

// declareAll reads a style attribute. Mail has one on most elements, and no value
// that matters here holds a string or a URL, so it is split without a CSS tokenizer.
func (s *style) declareAll(declarations []byte) {
	for declaration := range bytes.SplitSeq(declarations, []byte(";")) {
		if name, text, ok := bytes.Cut(declaration, []byte(":")); ok {
			s.declare(name, text)
		}
	}
}

func (s *style) declare(name, text []byte) {
	var buffer [len("border-top-style")]byte
	name = bytes.TrimSpace(name)
	if len(name) > len(buffer) {
		return
	}
	for i, c := range name {
		buffer[i] = ascii.ToLower(c)
	}
	if string(buffer[:len(name)]) == "mso-list" {
		s.declareWordList(text)
		return
	}
	p, ok := propertyNamed(buffer[:len(name)])
	if !ok {
		return
	}
	text, priority, _ := bytes.Cut(text, []byte("!"))
	s.set(p, classify(p, bytes.TrimSpace(text)), len(priority) > 0)
}

func (s *style) declareWordList(text []byte) {
	s.wordMarker = bytes.EqualFold(bytes.TrimSpace(text), []byte("ignore"))
	if _, after, ok := bytes.Cut(text, []byte("level")); ok && len(after) > 0 && '1' <= after[0] && after[0] <= '9' {
		s.wordLevel = int(after[0] - '0')
	}
}

func propertyNamed(name []byte) (property, bool) {
	switch string(name) {
	case "display":
		return display, true
	case "visibility":
		return visibility, true
	case "opacity":
		return opacity, true
	case "font-size", "font":
		return fontSize, true
	case "width":
		return width, true
	case "height":
		return height, true
	case "max-width":
		return maxWidth, true
	case "max-height":
		return maxHeight, true
	case "overflow", "overflow-y":
		return overflow, true
	case "position":
		return position, true
	case "left", "top":
		return offset, true
	case "white-space":
		return whiteSpace, true
	case "border", "border-left":
		return border, true
	case "border-top", "border-top-style":
		return borderTop, true
	}
	return 0, false
}

func classify(p property, text []byte) value {
	switch p {
	case opacity, fontSize, width, height, maxWidth, maxHeight, offset:
		return classifyNumber(p, text)
	case border, borderTop:
		if bytes.Contains(text, []byte("solid")) {
			return present
		}
		return absent
	default:
		return classifyKeyword(p, string(bytes.ToLower(text)))
	}
}

func classifyKeyword(p property, keyword string) value {
	switch keyword {
	case "none", "hidden", "collapse", "clip":
		return hidden
	case "block", "table", "list-item", "table-row":
		return block
	case "flex", "grid":
		return flex
	case "inline-block", "inline-flex", "table-cell":
		return inlineBlock
	case "pre", "pre-wrap", "pre-line", "break-spaces":
		return preserved
	case "absolute", "fixed":
		return outOfFlow
	case "inherit":
		if p != display {
			return unset
		}
	}
	return other
}

func classifyNumber(p property, text []byte) value {
	unit := bytes.TrimLeft(text, "+-.0123456789")
	digits := text[:len(text)-len(unit)]
	// Most values are told from the ones that matter by their first digit.
	if len(digits) == 0 || digits[0] > '1' {
		return other
	}
	n, err := strconv.ParseFloat(string(digits), 64)
	switch {
	case err != nil:
		return other
	case p == offset && n <= -999:
		return offScreen
	case n == 0 || 0 < n && n <= 1 && p != opacity && bytes.EqualFold(unit, []byte("px")):
		return zero
	}
	return other
}
