package markup

import "bytes"

const xlinkNamespace = "http://www.w3.org/1999/xlink"

var xlinkHref = []byte("xlink:href")

// xmlTree tracks the open elements of an XML document and their namespace bindings.
type xmlTree struct {
	open     []xmlElement
	bindings map[string][]string // by prefix, innermost last
	declared []string            // prefixes, in the order bound
}

type xmlElement struct {
	name          string
	namespace     Namespace
	declaredBelow int // how many prefixes its ancestors have bound
	inTemplate    bool
}

func (x *xmlTree) startTag(tok *Token, name []byte) {
	e := xmlElement{declaredBelow: len(x.declared)}
	x.bindPrefixes(tok)
	x.renameXLinks(tok.attrs)

	prefix, local, hasPrefix := bytes.Cut(name, []byte(":"))
	if !hasPrefix {
		prefix = nil
		local = name
	}
	e.name = string(local)
	e.namespace = namespaceOf(x.lookup(prefix))
	e.inTemplate = tok.InTemplate || e.namespace == HTML && e.name == "template"
	x.open = append(x.open, e)

	x.describe(tok)
	tok.Leaf = tok.SelfClosing()
	if tok.Leaf {
		x.pop()
	}
}

// bindPrefixes applies a tag's xmlns attributes.
func (x *xmlTree) bindPrefixes(tok *Token) {
	for _, a := range tok.attrs {
		keyword, prefix, _ := bytes.Cut(a.Name, []byte(":"))
		if string(keyword) == "xmlns" {
			x.bind(string(prefix), string(tok.source[a.ValueStart:a.ValueEnd]))
		}
	}
}

// renameXLinks gives XLink's href its usual prefix, whichever the document chose.
func (x *xmlTree) renameXLinks(attrs []Attr) {
	for i := range attrs {
		prefix, isHref := bytes.CutSuffix(attrs[i].Name, []byte(":href"))
		if isHref && x.lookup(prefix) == xlinkNamespace {
			attrs[i].Name = xlinkHref
		}
	}
}

func (x *xmlTree) inTemplate() bool { return len(x.open) > 0 && x.open[len(x.open)-1].inTemplate }

func (x *xmlTree) bind(prefix, uri string) {
	if x.bindings == nil {
		x.bindings = map[string][]string{}
	}
	x.bindings[prefix] = append(x.bindings[prefix], uri)
	x.declared = append(x.declared, prefix)
}

func (x *xmlTree) lookup(prefix []byte) string {
	uris := x.bindings[string(prefix)]
	if len(uris) == 0 {
		return ""
	}
	return uris[len(uris)-1]
}

func namespaceOf(uri string) Namespace {
	switch uri {
	case "http://www.w3.org/1999/xhtml", "&ns_xhtml;":
		return HTML
	case "http://www.w3.org/2000/svg", "&ns_svg;": // Illustrator declares its namespaces as entities.
		return SVG
	case "http://www.w3.org/1998/Math/MathML":
		return MathML
	}
	return Unknown
}

// describe names the innermost open element in tok.
func (x *xmlTree) describe(tok *Token) {
	if len(x.open) > 0 {
		e := x.open[len(x.open)-1]
		tok.Name = e.name
		tok.Namespace = e.namespace
	}
}

func (x *xmlTree) pop() {
	if len(x.open) == 0 {
		return
	}
	e := x.open[len(x.open)-1]
	for _, prefix := range x.declared[e.declaredBelow:] {
		x.bindings[prefix] = x.bindings[prefix][:len(x.bindings[prefix])-1]
	}
	x.open = x.open[:len(x.open)-1]
	x.declared = x.declared[:e.declaredBelow]
}
