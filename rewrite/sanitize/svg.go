package sanitize

import (
	"bytes"
	"slices"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
)

// SVG returns an SVG file, in UTF-8, that runs nothing and loads nothing even
// as a document of its own. Pictures in data: URLs and hyperlinks that [LinkURL]
// allows stay. Charset is the label that came with the file, or "".
func SVG(src []byte, charset string) ([]byte, error) {
	inert, err := Saved(src, rewrite.SyntaxXML, &SavedOptions{Scan: rewrite.Options{Charset: charset}})
	if err != nil {
		return nil, err
	}
	return inert.Fill(func(gap *Gap) (string, bool) {
		ref := &gap.Ref
		if ref.Role == rewrite.Load {
			return ref.URL, IsPassiveData(ref)
		}
		if gap.Kind != AttributeGap {
			return "", false
		}
		if ref.IsFragment() {
			return ref.Value, true
		}
		return LinkURL(ref.URL)
	}), nil
}

// inlineSVG writes the still pictures that stand in the HTML of mail. It leaves
// out animation, scripts, and the elements within which a parser reads HTML:
// <foreignObject>, <title> and <desc>. A <style> is its caller's to handle.
//
// Give it every token of the SVG namespace, and call close before writing any
// other token. A parser is then never inside SVG when it meets HTML.
type inlineSVG struct {
	// common appends the attributes that SVG shares with HTML, such as id, class and style.
	common func(out []byte, t *rewrite.Token) []byte
	// id returns what an element's id has become.
	id func(name string) string
	// image returns the URL for a picture, or false to leave it out.
	image func(ref *rewrite.Ref) (string, bool)
	// link appends the attributes of a hyperlink.
	link func(out []byte, ref *rewrite.Ref) []byte

	open    []openSVGElement
	scratch []byte
}

type openSVGElement struct {
	name    string // as the scanner reports it
	written string // empty if the element is left out, with all that it holds
}

// maxInlineSVGDepth is where browsers stop nesting elements.
const maxInlineSVGDepth = 512

func (s *inlineSVG) token(out []byte, t *rewrite.Token) []byte {
	switch t.Kind {
	case rewrite.StartTagToken:
		return s.startTag(out, t)
	case rewrite.EndTagToken:
		return s.endTag(out, t.Name)
	case rewrite.TextToken:
		return s.text(out, t)
	default:
		return out
	}
}

// close ends the elements that are still open.
func (s *inlineSVG) close(out []byte) []byte { return s.closeFrom(out, 0) }

func (s *inlineSVG) closeFrom(out []byte, depth int) []byte {
	for _, element := range slices.Backward(s.open[depth:]) {
		if element.written != "" {
			out = appendEndTag(out, element.written)
		}
	}
	s.open = s.open[:depth]
	return out
}

// parent returns the written name of the innermost open element, or "".
func (s *inlineSVG) parent() string {
	if len(s.open) == 0 {
		return ""
	}
	return s.open[len(s.open)-1].written
}

// nameFor returns the name under which an element may be written here, or "".
func (s *inlineSVG) nameFor(name string) string {
	if len(s.open) > 0 && s.parent() == "" {
		return ""
	}
	return inlineSVGElements()[name]
}

func (s *inlineSVG) startTag(out []byte, t *rewrite.Token) []byte {
	if len(s.open) == maxInlineSVGDepth || len(s.open) == 0 && t.Name != "svg" {
		return out
	}
	name := s.nameFor(t.Name)
	if !t.Leaf {
		s.open = append(s.open, openSVGElement{name: t.Name, written: name})
	}
	if name == "" {
		return out
	}
	out = append(out, '<')
	out = append(out, name...)
	out = s.attributes(out, t)
	out = s.href(out, t)
	out = s.common(out, t)
	if t.Leaf {
		return append(out, "/>"...)
	}
	return append(out, '>')
}

func (s *inlineSVG) endTag(out []byte, name string) []byte {
	for depth, element := range slices.Backward(s.open) {
		if element.name == name {
			return s.closeFrom(out, depth)
		}
	}
	return out
}

func (s *inlineSVG) text(out []byte, t *rewrite.Token) []byte {
	if s.parent() == "" {
		return out
	}
	start, end := t.Content()
	if t.Literal {
		return appendEscaped(out, t.Document.Text[start:end], inLiteral)
	}
	return appendEscaped(out, t.Document.Text[start:end], inText)
}

func (s *inlineSVG) attributes(out []byte, t *rewrite.Token) []byte {
	attrs := t.Attrs()
	for i := range attrs {
		s.scratch = ascii.AppendLower(s.scratch[:0], attrs[i].Name)
		name, allowed := inlineSVGAttributes()[string(s.scratch)]
		if !allowed {
			continue
		}
		value := t.ValueOf(&attrs[i])
		id, rest, isReference := cutLocalReference(value)
		if !isPlainCSSValue(rest) {
			continue
		}
		if isReference {
			value = slices.Concat([]byte("url(#"+s.id(id)+")"), rest)
		}
		out = appendQuoted(out, name, value, inAttribute)
	}
	return out
}

func (s *inlineSVG) href(out []byte, t *rewrite.Token) []byte {
	at := slices.IndexFunc(t.Refs, func(ref rewrite.Ref) bool { return isHrefAttribute(ref.Attribute) })
	if at < 0 {
		return out
	}
	ref := &t.Refs[at]
	switch {
	case t.Name == "a":
		return s.link(out, ref)
	case ref.IsFragment() && t.Name != "image":
		return appendQuoted(out, "href", []byte("#"+s.id(ref.Value[1:])), inAttribute)
	case !takesSVGImage(t.Name):
		return out
	}
	url, ok := s.image(ref)
	if !ok {
		return out
	}
	return appendURLAttribute(out, "href", url)
}

func isHrefAttribute(name string) bool { return name == "href" || name == "xlink:href" }

// cutLocalReference reads a url(#id) at the start of a value. Without one, rest is the whole value.
func cutLocalReference(value []byte) (id string, rest []byte, ok bool) {
	trimmed := bytes.TrimSpace(value)
	if !ascii.HasPrefixFold(trimmed, "url(") {
		return "", value, false
	}
	inside, rest, closed := bytes.Cut(trimmed[len("url("):], []byte(")"))
	name, isFragment := bytes.CutPrefix(bytes.Trim(inside, ` "'`), []byte("#"))
	if !closed || !isFragment || bytes.ContainsAny(name, "\"'(\\; \t\r\n\f\x00") {
		return "", value, false
	}
	return string(name), rest, true
}

func appendQuoted[Name string | []byte](out []byte, name Name, value []byte, place *escapes) []byte {
	out = openAttribute(out, name)
	out = appendEscaped(out, value, place)
	return append(out, '"')
}

func appendEndTag(out []byte, name string) []byte {
	out = append(out, "</"...)
	out = append(out, name...)
	return append(out, '>')
}
