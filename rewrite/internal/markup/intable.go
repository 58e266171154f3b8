package markup

// startInMode applies the table and template insertion modes to a start tag
// (HTML standard, 13.2.6.4.9 to 18). It reports whether to process the tag again.
func (t *tree) startInMode(tok *Token, e *element) (again bool) {
	position := t.nearest(setsMode)
	context := &t.nodes[position]
	mode := context.mode
	switch {
	case mode == inTemplate && e.traits&belongsInHead == 0:
		context.mode = modeForParent(e)
		return true
	case mode == inColumnGroup && e.name == "col":
		tok.Leaf = true
	case mode == inColumnGroup && e != templateElement:
		return t.closeContext(tok, position)
	case mode == inCell && e.rule == tablePart:
		t.closeTablePart(position)
		return true
	case mode == inTable || mode == inTableBody || mode == inRow:
		return t.startInTable(tok, e, position)
	default:
		t.startInBody(tok, e)
	}
	return false
}

// modeForParent returns the mode in which a tag can be inserted as it is.
// A template takes this mode from its first tag.
func modeForParent(e *element) mode {
	switch {
	case e.rule != tablePart:
		return inBody
	case e.name == "col":
		return inColumnGroup
	case e.name == "tr":
		return inTableBody
	case e.name == "td" || e.name == "th":
		return inRow
	}
	return inTable
}

// closeContext closes the table part that cannot hold a tag. Where a template
// stands in for that part, the tag is dropped.
func (t *tree) closeContext(tok *Token, position int32) (again bool) {
	if t.nodes[position].element == templateElement {
		tok.Dropped = true
		return false
	}
	t.popThrough(position)
	return true
}

func (t *tree) startInTable(tok *Token, e *element, position int32) (again bool) {
	switch {
	case e.rule == tablePart:
		return t.startTablePart(tok, e, position)
	case e == tableElement:
		table := t.inTableScope(e)
		t.popThrough(table)
		tok.Dropped = table == 0
		return table > 0
	case e == formElement:
		t.admitForm(tok) // The standard drops it in a template too, but Chromium keeps it.
	case e.name == "input" && isHiddenInput(tok):
		tok.Leaf = true
	default:
		t.startInBody(tok, e)
	}
	return false
}

// startTablePart takes one step toward the tag's proper parent: it closes a part, opens a missing one, or inserts the tag.
func (t *tree) startTablePart(tok *Token, e *element, position int32) (again bool) {
	have := t.nodes[position].mode
	want := modeForParent(e)
	// The modes from inTable to inRow are in the order of nesting.
	if have != inTable && (want == inColumnGroup || want < have) {
		return t.closeContext(tok, position)
	}
	t.popThrough(position + 1)
	switch {
	case have == want && e.mode == inCell:
		t.pushWithMarker(e)
	case have == want:
		t.pushHTML(e)
	case want == inColumnGroup:
		t.pushHTML(colgroupElement)
	case have == inTable:
		t.pushHTML(tbodyElement)
	default:
		t.pushHTML(trElement)
	}
	return have != want
}

func (t *tree) closeTablePart(position int32) {
	if position > 0 && t.mode() == inCell {
		t.clearToMarker()
	}
	t.popThrough(position)
}

// endInMode applies the table and template insertion modes to an end tag.
func (t *tree) endInMode(e *element) {
	mode := t.mode()
	switch {
	case e == templateElement:
		t.closeWithMarker(t.find(e))
	case mode == inTemplate || e.name == "col":
		// The tag is ignored.
	case mode == inColumnGroup:
		if t.currentIs(colgroupElement) {
			t.pop()
			t.endInMode(e)
		}
	case e == tableElement && mode != inBody && t.inTableScope(e) == 0:
		// Rows and captions that stand directly in a template still close.
		context := t.nodes[t.nearest(setsMode)].element
		if context != templateElement && context.name != "td" && context.name != "th" {
			t.closeTablePart(t.find(templateElement) + 1)
		}
	case e == tableElement || e.rule == tablePart:
		t.closeTablePart(t.inTableScope(e))
	default:
		t.endInBody(e)
	}
}
