package markup

import "bytes"

// Attr is an attribute with its offsets, which x/net/html does not give.
type Attr struct {
	Name                 []byte // as written, but for an XLink prefix
	Start, End           int    // the whole attribute
	ValueStart, ValueEnd int    // the value inside its quotes
	Quote                byte   // 0 where the value has none
}

// Attrs returns a start tag's attributes, repeats included. The slice is
// valid until the next token.
func (t *Token) Attrs() []Attr { return t.attrs }

// Attr returns the first attribute with the given lower-case name, or nil.
func (t *Token) Attr(name string) *Attr {
	attrs := t.Attrs()
	for i := range attrs {
		if t.NameIs(&attrs[i], name) {
			return &attrs[i]
		}
	}
	return nil
}

// NameIs reports whether one of the token's attributes has the given lower-case name.
func (t *Token) NameIs(a *Attr, name string) bool {
	return len(a.Name) == len(name) && (string(a.Name) == name || !t.xml && EqualFold(a.Name, name))
}

// ValueOf returns the decoded value of one of the token's attributes.
func (t *Token) ValueOf(a *Attr) []byte { return Unescape(t.source[a.ValueStart:a.ValueEnd], nil) }

// Value returns the decoded value of the named attribute, or nil.
func (t *Token) Value(name string) []byte {
	if a := t.Attr(name); a != nil {
		return t.ValueOf(a)
	}
	return nil
}

// SelfClosing reports whether a start tag ends in "/>".
func (t *Token) SelfClosing() bool { return t.selfClosing }

const (
	endsTagName = 1 << iota
	endsAttrName
	endsBareValue
)

var tagDelimiters = [256]uint8{
	' ': 7, '\t': 7, '\n': 7, '\r': 7, '\f': 7, '>': 7,
	'/': endsTagName | endsAttrName,
	'=': endsAttrName,
}

func skipUntil(text []byte, i int, class uint8) int {
	for i < len(text) && tagDelimiters[text[i]]&class == 0 {
		i++
	}
	return i
}

// lexAttrs follows the attribute states of the HTML standard, 13.2.5.32 to 40.
// It returns the offset after the tag, or -1 where text ends inside it.
func (t *Token) lexAttrs(text []byte) int {
	for i := t.nameEnd; i < len(text); {
		switch c := text[i]; {
		case c == '>':
			return i + 1
		case c == '/':
			i++
			t.selfClosing = i < len(text) && text[i] == '>'
		case IsSpace(c):
			i++
		default:
			end := skipUntil(text, i+1, endsAttrName)
			t.attrs = append(t.attrs, Attr{Name: text[i:end], Start: i, End: end, ValueStart: end, ValueEnd: end})
			if i = SkipSpace(text, end); i < len(text) && text[i] == '=' {
				i = t.attrs[len(t.attrs)-1].lexValue(text, SkipSpace(text, i+1))
			}
		}
	}
	return -1
}

func (a *Attr) lexValue(text []byte, i int) (end int) {
	if i == len(text) || text[i] != '"' && text[i] != '\'' {
		a.End = skipUntil(text, i, endsBareValue)
		a.ValueStart, a.ValueEnd = i, a.End
		return a.End
	}
	a.Quote, a.ValueStart, a.ValueEnd, a.End = text[i], i+1, len(text), len(text)
	if n := bytes.IndexByte(text[i+1:], a.Quote); n >= 0 {
		a.ValueEnd, a.End = i+1+n, i+2+n
	}
	return a.End
}
