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
	declaredBelow int
	inTemplate    bool
}

func (x *xmlTree) startTag(tok *Token, name []byte) {
	e := xmlElement{declaredBelow: len(x.declared)}
	attrs := tok.Attrs()
	for _, a := range attrs {
		if rest, ok := bytes.CutPrefix(a.Name, []byte("xmlns")); ok && (len(rest) == 0 || rest[0] == ':') {
			x.bind(string(bytes.TrimPrefix(rest, []byte(":"))), string(tok.source[a.ValueStart:a.ValueEnd]))
		}
	}
	for i, a := range attrs {
		if prefix, ok := bytes.CutSuffix(a.Name, []byte(":href")); ok && x.lookup(prefix) == xlinkNamespace {
			attrs[i].Name = xlinkHref
		}
	}
	prefix, local, prefixed := bytes.Cut(name, []byte(":"))
	if !prefixed {
		prefix, local = nil, name
	}
	e.name, e.namespace = string(local), namespaceOf(x.lookup(prefix))
	tok.Name, tok.Namespace, tok.Leaf = e.name, e.namespace, tok.SelfClosing()
	e.inTemplate = tok.InTemplate || e.namespace == HTML && e.name == "template"
	x.open = append(x.open, e)
	if tok.Leaf {
		x.pop()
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
	if uris := x.bindings[string(prefix)]; len(uris) > 0 {
		return uris[len(uris)-1]
	}
	return ""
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
		tok.Name, tok.Namespace = e.name, e.namespace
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
	x.open, x.declared = x.open[:len(x.open)-1], x.declared[:e.declaredBelow]
}
