package markup

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
)

// Attr is an attribute with its offsets, which x/net/html does not give.
type Attr struct {
	Name                 []byte // as written, except that in XML the XLink prefix is always "xlink"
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
	if len(a.Name) != len(name) {
		return false
	}
	if t.xml {
		return string(a.Name) == name
	}
	return ascii.EqualFold(a.Name, name)
}

// ValueOf returns the decoded value of one of the token's attributes.
func (t *Token) ValueOf(a *Attr) []byte { return Unescape(t.source[a.ValueStart:a.ValueEnd], nil) }

// Value returns the decoded value of the named attribute, or nil.
func (t *Token) Value(name string) []byte {
	a := t.Attr(name)
	if a == nil {
		return nil
	}
	return t.ValueOf(a)
}

// SelfClosing reports whether a start tag ends in "/>".
func (t *Token) SelfClosing() bool { return t.selfClosing }

// The kinds of word in a tag that a byte can end.
const (
	endsTagName = 1 << iota
	endsAttrName
	endsBareValue

	endsAnyWord = endsTagName | endsAttrName | endsBareValue
)

var tagDelimiters = [256]uint8{
	' ': endsAnyWord, '\t': endsAnyWord, '\n': endsAnyWord, '\r': endsAnyWord, '\f': endsAnyWord, '>': endsAnyWord,
	'/': endsTagName | endsAttrName,
	'=': endsAttrName,
}

// wordEnd returns the first offset from i on whose byte ends a word of the given kind.
func wordEnd(text []byte, i int, kind uint8) int {
	for i+ascii.WordSize < len(text) {
		i += ascii.WordAt(text, i).BelowLetters().First()
		if tagDelimiters[text[i]]&kind != 0 {
			return i
		}
		i++
	}
	for i < len(text) && tagDelimiters[text[i]]&kind == 0 {
		i++
	}
	return i
}

// readAttrs follows the attribute states of the HTML standard, 13.2.5.32 to 40.
// It returns the offset after the tag, or -1 where text ends inside it.
func (t *Token) readAttrs(text []byte) int {
	for i := t.nameEnd; i < len(text); {
		c := text[i]
		switch {
		case c == '>':
			return i + 1
		case c == '/':
			i++
			t.selfClosing = i < len(text) && text[i] == '>'
		case ascii.IsSpace(c):
			i++
		default:
			end := wordEnd(text, i+1, endsAttrName)
			t.attrs = append(t.attrs, Attr{Name: text[i:end], Start: i, End: end, ValueStart: end, ValueEnd: end})
			i = ascii.SkipSpace(text, end)
			if i < len(text) && text[i] == '=' {
				attr := &t.attrs[len(t.attrs)-1]
				attr.readValue(text, ascii.SkipSpace(text, i+1))
				i = attr.End
			}
		}
	}
	return -1
}

// readValue extends the attribute over the value that begins at start.
func (a *Attr) readValue(text []byte, start int) {
	if start == len(text) || !ascii.IsQuote(text[start]) {
		a.ValueStart = start
		a.ValueEnd = wordEnd(text, start, endsBareValue)
		a.End = a.ValueEnd
		return
	}
	a.Quote = text[start]
	a.ValueStart = start + 1
	length := bytes.IndexByte(text[a.ValueStart:], a.Quote)
	if length < 0 {
		a.End = len(text)
		return
	}
	a.ValueEnd = a.ValueStart + length
	a.End = a.ValueEnd + 1
}
