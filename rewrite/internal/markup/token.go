// Package markup reads HTML and XML as a stream of tokens with offsets. It adds
// the context that a parser would supply: each element's namespace, whether its
// content is markup, and whether a browser keeps the tag at all.
package markup

import "bytes"

// Kind is the type of a token.
type Kind uint8

// The kinds of token.
const (
	Text Kind = iota
	StartTag
	EndTag
	Comment
	Doctype
	Instruction // an XML processing instruction
)

// Namespace is the vocabulary that an element belongs to.
type Namespace uint8

// The namespaces that hold references.
const (
	HTML Namespace = iota
	SVG
	MathML
	Unknown // any other XML namespace
)

// Token is one piece of the input. Successive tokens cover it without gaps.
type Token struct {
	Kind       Kind
	Start, End int

	// Name is a tag's name, in lower case for HTML and without its prefix for
	// XML. For text it names the enclosing element where that is raw or foreign.
	Name      string
	Namespace Namespace

	// Depth counts the elements that are open around the token, apart from html,
	// head and body. A start tag and its end tag stand outside their own element.
	Depth int

	Literal    bool // text in which character references are not decoded
	CDATA      bool // text between <![CDATA[ and ]]>
	Dropped    bool // a tag or text that a browser discards
	InTemplate bool
	InSelect   bool
	Leaf       bool // a start tag that no end tag closes

	source      []byte
	nameEnd     int
	xml         bool
	element     *element
	selfClosing bool
	attrs       []Attr
}

// reset starts a text token where the last one ended.
func (t *Token) reset() {
	t.Kind = Text
	t.Start = t.End
	t.Name = ""
	t.Namespace = HTML
	t.Literal = false
	t.CDATA = false
	t.Dropped = false
	t.Leaf = false
	t.element = nil
	t.selfClosing = false
	t.attrs = t.attrs[:0]
}

// Raw returns the token's bytes.
func (t *Token) Raw() []byte { return t.source[t.Start:t.End] }

// Content returns the span of a text token without its CDATA markers.
func (t *Token) Content() (start, end int) {
	if !t.CDATA {
		return t.Start, t.End
	}
	start = t.Start + len("<![CDATA[")
	content := bytes.TrimSuffix(t.source[start:t.End], []byte("]]>"))
	return start, start + len(content)
}
