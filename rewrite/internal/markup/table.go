package markup

// startInMode applies the table and template insertion modes to a start tag
// (HTML standard, 13.2.6.4.9 to 18). It reports whether to process the tag again.
func (t *tree) startInMode(tok *Token, e *element) (again bool) {
	at := t.nearest(setsMode)
	context := &t.nodes[at]
	switch mode := context.mode; {
	case mode == inTemplate && e.traits&belongsInHead == 0:
		context.mode = templateMode(e)
		return true
	case mode == inColumnGroup && e.name == "col":
		tok.Leaf = true
	case mode == inColumnGroup && e != templateElement:
		return t.closeContext(tok, at)
	case mode == inCell && e.rule == tablePart:
		t.closeTablePart(at)
		return true
	case mode == inTable || mode == inTableBody || mode == inRow:
		return t.startInTable(tok, e, at)
	default:
		t.startInBody(tok, e)
	}
	return false
}

// templateMode is the mode that a template's first tag puts it in.
func templateMode(e *element) mode {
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
func (t *tree) closeContext(tok *Token, at int32) (again bool) {
	if tok.Dropped = t.nodes[at].element == templateElement; !tok.Dropped {
		t.popThrough(at)
	}
	return !tok.Dropped
}

func (t *tree) startInTable(tok *Token, e *element, at int32) (again bool) {
	switch {
	case e.rule == tablePart:
		return t.startTablePart(tok, e, at)
	case e == tableElement:
		table := t.inTableScope(e)
		t.popThrough(table)
		tok.Dropped = table == 0
		return table > 0
	case e == formElement:
		tok.Dropped = t.formPointer && !tok.InTemplate // The standard drops it in a template too, but Chromium keeps it.
		t.formPointer = t.formPointer || !tok.InTemplate
	case e.name == "input" && isHiddenInput(tok):
		tok.Leaf = true
	default:
		t.startInBody(tok, e)
	}
	return false
}

func (t *tree) startTablePart(tok *Token, e *element, at int32) (again bool) {
	have, want := t.nodes[at].mode, templateMode(e)
	if have != inTable && (want == inColumnGroup || want < have) {
		return t.closeContext(tok, at)
	}
	t.popThrough(at + 1)
	switch {
	case have == want && e.mode == inCell:
		t.pushMarked(e)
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

func (t *tree) closeTablePart(at int32) {
	if at > 0 && t.mode() == inCell {
		t.clearToMarker()
	}
	t.popThrough(at)
}

func (t *tree) endInMode(e *element) {
	switch mode := t.mode(); {
	case e == templateElement:
		if at := t.find(e); at > 0 {
			t.popThrough(at)
			t.clearToMarker()
		}
	case mode == inTemplate || e.name == "col":
	case mode == inColumnGroup:
		if t.currentIs(colgroupElement) {
			t.pop()
			t.endInMode(e)
		}
	case e == tableElement && mode != inBody && t.inTableScope(e) == 0:
		// Rows and captions that stand directly in a template still close.
		if context := t.nodes[t.nearest(setsMode)].element; context != templateElement && context.name != "td" && context.name != "th" {
			t.closeTablePart(t.find(templateElement) + 1)
		}
	case e == tableElement || e.rule == tablePart:
		t.closeTablePart(t.inTableScope(e))
	default:
		t.endInBody(e)
	}
}
