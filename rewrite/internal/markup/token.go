// Package markup reads HTML and XML as a stream of tokens with offsets. It adds
// the context that a parser would supply: each element's namespace, whether its
// content is markup, and whether a browser keeps the tag at all.
package markup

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
	t.Kind, t.Start, t.Name, t.Namespace, t.element, t.attrs = Text, t.End, "", HTML, nil, t.attrs[:0]
	t.Literal, t.CDATA, t.Dropped, t.Leaf, t.selfClosing = false, false, false, false, false
}

// Raw returns the token's bytes.
func (t *Token) Raw() []byte { return t.source[t.Start:t.End] }

// Content returns the span of a text token without its CDATA markers.
func (t *Token) Content() (start, end int) {
	if !t.CDATA {
		return t.Start, t.End
	}
	start, end = t.Start+len("<![CDATA["), t.End
	if end-start >= len("]]>") && string(t.source[end-len("]]>"):end]) == "]]>" {
		end -= len("]]>")
	}
	return start, end
}

// IsSpace reports whether c is white space in HTML and CSS.
func IsSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

// SkipSpace returns the first offset from i on that holds no white space.
func SkipSpace(text []byte, i int) int {
	for i < len(text) && IsSpace(text[i]) {
		i++
	}
	return i
}

// EqualFold reports whether text is lower, ignoring ASCII case only.
func EqualFold(text []byte, lower string) bool {
	if len(text) != len(lower) {
		return false
	}
	for i, c := range text {
		if toLower(c) != lower[i] {
			return false
		}
	}
	return true
}

// HasPrefixFold reports whether text begins with lower, ignoring ASCII case.
func HasPrefixFold(text []byte, lower string) bool {
	return len(text) >= len(lower) && EqualFold(text[:len(lower)], lower)
}

// AppendLower appends text to dst with ASCII letters in lower case.
func AppendLower(dst, text []byte) []byte {
	for _, c := range text {
		dst = append(dst, toLower(c))
	}
	return dst
}

func toLower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
