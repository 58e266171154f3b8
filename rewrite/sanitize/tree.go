package sanitize

import "slices"

// maxOpenElements bounds the open blocks, and the open formatting elements of
// one cell. Chromium nests no deeper either.
const maxOpenElements = 512

// tree writes tags so that they cannot reach beyond the box that holds them.
//
// A parser lets a stray </div>, <td> or <li> close elements of the page around
// the box, and carries an unclosed <b> on past it. The tree therefore tracks what
// the output has opened, as the HTML standard's tree construction does (13.2.6).
// It drops the tags that match nothing, and writes the end tags that a parser
// would imply, so that the parser's idea of the open blocks stays the same as its own.
type tree struct {
	out     []byte
	blocks  []openBlock
	formats []openFormat
	rubies  int
}

type openBlock struct {
	*allowedElement
	table       int // the index of the innermost table, or -1
	firstFormat int // formatting elements before this index lie outside the innermost cell
}

type openFormat struct {
	*allowedElement
	depth int // the number of blocks around it
}

// A parser supplies these when a row or a cell stands without them. They have no name, and so get no end tag.
var (
	impliedRowGroup = &allowedElement{nesting: rowGroupElement}
	impliedRow      = &allowedElement{nesting: rowElement}
)

// top returns the innermost block. Outside all blocks, it returns one that stands for the box.
func (t *tree) top() openBlock {
	if len(t.blocks) == 0 {
		return openBlock{table: -1}
	}
	return t.blocks[len(t.blocks)-1]
}

func (t *tree) nestingAt(index int) nestingRule {
	if index < 0 || index >= len(t.blocks) {
		return unlisted
	}
	return t.blocks[index].nesting
}

// betweenCells reports whether the innermost table has no open cell or caption.
func (t *tree) betweenCells() bool {
	table := t.top().table
	return table >= 0 && t.nestingAt(table+1) != captionElement && t.nestingAt(table+3) != cellElement
}

// open closes what an element's start tag would close, and reports whether the caller may write that tag.
func (t *tree) open(e *allowedElement) bool {
	switch e.nesting {
	case unlisted:
		return false
	case emptyElement, inlineElement:
		return true
	case rubyElement:
		t.rubies++
		return true
	case paragraphElement:
		t.closeRubies()
		return true
	case formattingElement:
		t.openFormat(e)
		return true
	default:
	}
	t.closeRubies()
	if e.nesting > tableElement {
		return t.openTablePart(e)
	}
	for len(t.blocks) >= maxOpenElements {
		t.closeFrom(len(t.blocks) - 1)
	}
	t.closeBefore(e)
	t.push(e)
	return true
}

// closeBefore closes the element that a new block cannot stand in.
func (t *tree) closeBefore(e *allowedElement) {
	last := len(t.blocks) - 1
	switch e.nesting {
	case headingElement:
		if t.nestingAt(last) == headingElement {
			t.closeFrom(last)
		}
	case itemElement, termElement:
		for t.nestingAt(last) == divElement {
			last--
		}
		if t.nestingAt(last) == e.nesting {
			t.closeFrom(last)
		}
	case buttonElement:
		t.closeBlock(e)
	case tableElement:
		if t.betweenCells() {
			t.closeFrom(t.top().table)
		}
	default:
	}
}

func (t *tree) openTablePart(e *allowedElement) bool {
	table := t.top().table
	if table < 0 {
		return false
	}
	parent := table
	if e.nesting == rowElement || e.nesting == cellElement {
		parent = t.ensureChild(parent, impliedRowGroup)
	}
	if e.nesting == cellElement {
		parent = t.ensureChild(parent, impliedRow)
	}
	t.closeFrom(parent + 1)
	if e.nesting != columnElement {
		t.push(e)
	}
	return true
}

// ensureChild makes sure that the block within a parent is of the implied one's kind, and returns its index.
func (t *tree) ensureChild(parent int, implied *allowedElement) int {
	child := parent + 1
	if t.nestingAt(child) != implied.nesting {
		t.closeFrom(child)
		t.push(implied)
	}
	return child
}

func (t *tree) push(e *allowedElement) {
	block := t.top()
	block.allowedElement = e
	if e.nesting == tableElement {
		block.table = len(t.blocks)
	}
	if endsFormatting(e.nesting) {
		block.firstFormat = len(t.formats)
	}
	t.blocks = append(t.blocks, block)
}

// endsFormatting reports whether formatting elements neither enter nor leave an element.
func endsFormatting(nesting nestingRule) bool {
	return nesting == cellElement || nesting == captionElement || nesting == marqueeElement
}

// close handles an end tag of the input.
func (t *tree) close(e *allowedElement) {
	switch e.nesting {
	case unlisted, emptyElement:
	case inlineElement, paragraphElement: // A parser looks for these no further than the nearest block.
		t.writeEndTag(e.name)
	case rubyElement:
		t.rubies = max(t.rubies-1, 0)
		t.writeEndTag(e.name)
	case formattingElement:
		t.closeFormat(e)
	case columnElement:
		if e.name == "colgroup" && t.betweenCells() {
			t.writeEndTag(e.name)
		}
	case tableElement, captionElement, rowGroupElement, rowElement, cellElement:
		t.closeTablePart(e)
	default:
		t.closeBlock(e)
	}
}

func (t *tree) closeBlock(e *allowedElement) {
	for i, block := range slices.Backward(t.blocks) {
		// The end tag of any heading closes any other.
		if block.allowedElement == e || block.nesting == headingElement && e.nesting == headingElement {
			t.closeFrom(i)
			return
		}
		if block.nesting >= marqueeElement || block.nesting == listElement && e.nesting == itemElement {
			return
		}
	}
}

func (t *tree) closeTablePart(e *allowedElement) {
	table := t.top().table
	if table < 0 {
		return
	}
	const levels = 4 // table, row group, row, cell
	for i := table; i < min(table+levels, len(t.blocks)); i++ {
		block := t.blocks[i].allowedElement
		if block == e {
			t.closeFrom(i)
			return
		}
		if block == impliedRow && e.name == "tr" || block == impliedRowGroup && e.name == "tbody" {
			t.closeFrom(i)
			t.writeEndTag(e.name)
			return
		}
	}
}

// closeFrom closes the block at an index and all within it.
func (t *tree) closeFrom(index int) {
	for len(t.blocks) > index {
		block := t.top()
		t.blocks = t.blocks[:len(t.blocks)-1]
		if endsFormatting(block.nesting) {
			t.formats = t.formats[:block.firstFormat]
		}
		if block.name != "" {
			t.writeEndTag(block.name)
		}
	}
	for i := len(t.formats) - 1; i >= 0 && t.formats[i].depth > index; i-- {
		t.formats[i].depth = index
	}
}

func (t *tree) openFormat(e *allowedElement) {
	if e.name == "a" || e.name == "nobr" { // These do not nest.
		t.closeFormat(e)
	}
	if len(t.formats)-t.top().firstFormat >= maxOpenElements {
		t.closeFormat(t.formats[len(t.formats)-1].allowedElement)
	}
	t.formats = append(t.formats, openFormat{e, len(t.blocks)})
}

// closeFormat leaves a misnested formatting element to the parser's adoption
// agency algorithm, which never closes a block.
func (t *tree) closeFormat(e *allowedElement) {
	top := t.top()
	for i := len(t.formats) - 1; i >= top.firstFormat; i-- {
		format := t.formats[i]
		if format.allowedElement != e {
			continue
		}
		if top.table >= format.depth {
			return // A parser ignores the end tag of an element outside the table.
		}
		// One end tag carries the element past at most eight blocks. Two of them may be paragraphs, which are not tracked.
		const blocksPerTag = 8
		for range (len(t.blocks)-format.depth+2)/blocksPerTag + 1 {
			t.writeEndTag(e.name)
		}
		t.formats = slices.Delete(t.formats, i, i+1)
		return
	}
}

// closeRubies keeps blocks out of <ruby>, where an <rt> would close a list item.
func (t *tree) closeRubies() {
	for ; t.rubies > 0; t.rubies-- {
		t.writeEndTag("ruby")
	}
}

// closeAll closes everything that the end tag of the box would not.
func (t *tree) closeAll() {
	for {
		last := len(t.formats) - 1
		switch {
		case last >= t.top().firstFormat && t.formats[last].depth == len(t.blocks):
			t.closeFormat(t.formats[last].allowedElement)
		case len(t.blocks) > 0:
			t.closeFrom(len(t.blocks) - 1)
		default:
			return
		}
	}
}

func (t *tree) writeEndTag(name string) { t.out = appendEndTag(t.out, name) }
