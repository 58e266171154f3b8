package outline

import (
	"bytes"
	"strconv"

	"github.com/relink/relink/rewrite"
)

func (r *Reader) link(tok *rewrite.Token) *Link {
	ref, ok := reference(tok, "href")
	if !ok {
		return nil
	}
	url := r.resolver.Hyperlink(ref)
	if url == "" {
		return nil
	}
	return &Link{URL: url}
}

func (r *Reader) image(e *element, tok *rewrite.Token, s *style) {
	if e.invisible || isSpacer(tok, s) {
		return
	}
	picture := Picture{Alt: collapsed(tok.Value("alt"))}
	if ref, ok := reference(tok, "src"); ok {
		picture = r.resolver.Picture(ref, picture.Alt)
	} else if ref, ok := reference(tok, "srcset"); ok {
		picture = r.resolver.Picture(ref, picture.Alt)
	}
	if picture.Alt != "" || picture.URL != "" {
		r.addPicture(picture, &e.format)
	}
}

// isSpacer holds for tracking pixels and for images that only keep a layout apart.
func isSpacer(tok *rewrite.Token, s *style) bool {
	const large = 3
	return number(tok, "width", large) < large || number(tok, "height", large) < large || s.get(width) == zero || s.get(height) == zero
}

func (r *Reader) input(e *element, tok *rewrite.Token) {
	switch string(bytes.ToLower(tok.Value("type"))) {
	case "hidden", "password", "file", "image":
	case "checkbox", "radio":
		if tok.Attr("checked") != nil {
			r.addText([]byte("[x]"), &e.format)
		}
	default:
		r.addText(tok.Value("value"), &e.format)
	}
}

func (r *Reader) frame(e *element, tok *rewrite.Token) {
	if e.invisible || number(tok, "width", 1) == 0 || number(tok, "height", 1) == 0 {
		return
	}
	var lines []Line
	if markup := tok.Value("srcdoc"); markup != nil {
		lines = r.resolver.InlineFrame(markup, tok.Base)
	} else if ref, ok := reference(tok, "src"); ok {
		lines = r.resolver.Frame(ref)
	} else if ref, ok := reference(tok, "data"); ok {
		lines = r.resolver.Frame(ref)
	}
	if len(lines) == 0 {
		return
	}
	r.endParagraph()
	lines[0].Gap = 1
	for i := range lines {
		lines[i].Source = r.token
	}
	r.lines = append(r.lines, lines...)
	if e.table != nil {
		e.table.holdsTable = true
	}
	// What an object holds is shown only where its data is missing.
	e.removed = tok.Name == "object"
}

// reference returns the first reference in one of a tag's attributes.
func reference(tok *rewrite.Token, attribute string) (rewrite.Ref, bool) {
	for i := range tok.Refs {
		if ref := &tok.Refs[i]; ref.Attribute == attribute && ref.Element == tok.Name {
			return *ref, true
		}
	}
	return rewrite.Ref{}, false
}

// number reads the whole number that an attribute begins with.
func number(tok *rewrite.Token, attribute string, fallback int) int {
	const maxDigits = 8
	value := bytes.TrimSpace(tok.Value(attribute))
	if len(value) == 0 {
		return fallback
	}
	rest := bytes.TrimLeft(value, "0123456789")
	digits := value[:len(value)-len(rest)]
	if len(digits) == 0 || len(digits) > maxDigits {
		return fallback
	}
	n, _ := strconv.Atoi(string(digits)) // They are few enough.
	return n
}

// collapsed returns text as it would stand on a line of its own.
func collapsed(text []byte) string {
	if wordsLength(text) == len(text) {
		return string(text)
	}
	var b builder
	b.addText(text, &format{})
	return string(b.text)
}
