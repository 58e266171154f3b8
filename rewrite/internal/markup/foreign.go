package markup

import "github.com/relink/relink/internal/ascii"

// This file holds the rules for SVG and MathML inside HTML (HTML standard, 13.2.6.5).

func (t *tree) inForeign() bool {
	n := t.current()
	return n.namespace != HTML && n.traits&(htmlIntegration|textIntegration) == 0
}

func (t *tree) leaveForeign() {
	for t.inForeign() {
		t.pop()
	}
}

// takesForeign is the tree construction dispatcher for a start tag.
func (t *tree) takesForeign(e *element) bool {
	n := t.current()
	switch {
	case n.namespace == HTML || n.traits&htmlIntegration != 0:
		return false
	case n.traits&textIntegration != 0:
		return e.name == "mglyph" || e.name == "malignmark"
	default:
		return e.name != "svg" || n.namespace != MathML || n.element.name != "annotation-xml"
	}
}

func breaksOut(tok *Token, e *element) bool {
	if e.name == "font" {
		return tok.Attr("color") != nil || tok.Attr("face") != nil || tok.Attr("size") != nil
	}
	return e.traits&leavesForeign != 0
}

func (t *tree) pushForeign(tok *Token, e *element, namespace Namespace) {
	tok.Namespace = namespace
	tok.Leaf = tok.SelfClosing()
	if tok.Leaf {
		return
	}
	n := node{element: e, namespace: namespace, traits: foreignTraits(tok)}
	if t.current().namespace == HTML {
		n.traits |= startsForeign
	}
	t.push(n)
}

func foreignTraits(tok *Token) traits {
	const barrier = boundsScope | special | stopsItemSearch
	if tok.Namespace == SVG {
		if tok.Name == "foreignobject" || tok.Name == "desc" || tok.Name == "title" {
			return barrier | htmlIntegration
		}
		return 0
	}
	switch tok.Name {
	case "mi", "mo", "mn", "ms", "mtext":
		return barrier | textIntegration
	case "annotation-xml":
		encoding := tok.Value("encoding")
		if ascii.EqualFold(encoding, "text/html") || ascii.EqualFold(encoding, "application/xhtml+xml") {
			return barrier | htmlIntegration
		}
		return barrier
	}
	return 0
}

// endForeign reports whether the tag has closed an SVG or MathML element.
func (t *tree) endForeign(tok *Token, e *element) bool {
	if e == pElement || e.name == "br" {
		t.leaveForeign()
		return false
	}
	position := unlessBelow(t.findIn(e, SVG), t.nearest(startsForeign))
	if position == 0 {
		return false
	}
	tok.Namespace = t.nodes[position].namespace
	t.popThrough(position)
	return true
}
