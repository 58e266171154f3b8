package sanitize

import (
	"bytes"
	"unicode"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

// undeclared is the length of a side that has none in pixels.
const undeclared = -1

// dimensions is what a tag itself says about an element's size, in pixels.
type dimensions struct {
	width, height       float64
	minWidth            float64
	maxWidth, maxHeight float64
	hidden              bool
}

var noDimensions = dimensions{undeclared, undeclared, undeclared, undeclared, undeclared, false}

// styleDimensions reads the value of a style attribute.
func styleDimensions(style []byte) dimensions {
	d := noDimensions
	if len(style) == 0 {
		return d
	}
	var buffer [len("visibility")]byte
	for declaration := range bytes.SplitSeq(style, []byte(";")) {
		name, value, _ := bytes.Cut(declaration, []byte(":"))
		name = bytes.TrimSpace(name)
		if len(name) > len(buffer) {
			continue
		}
		value, _, _ = bytes.Cut(value, []byte("!"))
		switch string(ascii.AppendLower(buffer[:0], name)) {
		case "width":
			d.width = pixels(value)
		case "height":
			d.height = pixels(value)
		case "min-width":
			d.minWidth = pixels(value)
		case "max-width":
			d.maxWidth = pixels(value)
		case "max-height":
			d.maxHeight = pixels(value)
		case "display", "visibility", "opacity":
			value = bytes.TrimSpace(value)
			d.hidden = d.hidden || ascii.EqualFold(value, "none") || ascii.EqualFold(value, "hidden") || pixels(value) == 0
		}
	}
	return d
}

// pixels reads a length in pixels or points, or returns undeclared.
func pixels(value []byte) float64 {
	start := ascii.SkipSpace(value, 0)
	end := start
	length := 0.0
	for ; end < len(value) && ascii.IsDigit(value[end]); end++ {
		length = 10*length + float64(value[end]-'0')
	}
	for weight := 1.0; end < len(value) && (value[end] == '.' || ascii.IsDigit(value[end])); end++ {
		if ascii.IsDigit(value[end]) {
			weight /= 10
			length += weight * float64(value[end]-'0')
		}
	}
	if end == start {
		return undeclared
	}
	unit := bytes.TrimSpace(value[end:])
	switch {
	case len(unit) == 0 || ascii.EqualFold(unit, "px"):
		return length
	case ascii.EqualFold(unit, "pt"):
		return length * 96 / 72
	}
	return undeclared
}

// side returns the length of a picture's side while it is displayed. A style
// overrides the attribute, unless it is zero: that only hides the picture until a rule shows it.
func side(attribute, style, maximum float64) float64 {
	length := attribute
	if style > 0 || style == 0 && length == undeclared {
		length = style
	}
	if maximum > 0 && (length == undeclared || maximum < length) {
		length = maximum
	}
	return length
}

// pictureDimensions joins a tag's attributes and its style.
func pictureDimensions(t *rewrite.Token) dimensions {
	var width, height, style []byte
	hidden := false
	attrs := t.Attrs()
	for i := len(attrs) - 1; i >= 0; i-- { // Of a repeated attribute the first counts.
		a := &attrs[i]
		switch {
		case t.NameIs(a, "width"):
			width = t.ValueOf(a)
		case t.NameIs(a, "height"):
			height = t.ValueOf(a)
		case t.NameIs(a, "style"):
			style = t.ValueOf(a)
		case t.NameIs(a, "hidden"):
			hidden = true
		}
	}
	d := styleDimensions(style)
	d.hidden = d.hidden || hidden || d.maxWidth == 0 || d.maxHeight == 0
	d.width = side(pixels(width), d.width, d.maxWidth)
	d.height = side(pixels(height), d.height, d.maxHeight)
	return d
}

// IsTracker reports whether a start tag loads images that nobody is meant to see.
//
// That holds where the tag gives a size of at most 3 by 3 pixels. Being hidden
// is not enough, since mail swaps pictures that way for phones: a hidden <img> is
// a tracker only if it has no size, no text, and no class or id for a rule to show it by.
func IsTracker(t *rewrite.Token) bool { return isTracker(t, pictureDimensions(t)) }

func isTracker(t *rewrite.Token, d dimensions) bool {
	const speck = 3
	isImage := t.Name == "img"
	switch {
	case d.width == undeclared && d.height == undeclared:
		return isImage && d.hidden && len(t.Value("alt")) == 0 && t.Attr("class") == nil && t.Attr("id") == nil
	case d.width == undeclared || d.height == undeclared: // The other side follows the image's own shape.
		return isImage && max(d.width, d.height) <= 1
	}
	return d.width == 0 || d.height == 0 || d.width <= speck && d.height <= speck
}

// visibility finds out whether a document shows any text or picture. It stops looking at the first.
type visibility struct {
	showsSomething bool
	hiddenBy       *allowedElement // the open element that is hidden, such as a preheader
	hiddenDepth    int             // the open elements of that name, from that one inwards
}

func (v *visibility) startTag(t *rewrite.Token, e *allowedElement, byRule hiddenNames) {
	switch {
	case v.showsSomething || e.nesting == emptyElement:
	case e == v.hiddenBy:
		v.hiddenDepth++
	case v.hiddenBy == nil && len(t.Attrs()) > 0 && (pictureDimensions(t).hidden || byRule.hides(t)):
		v.hiddenBy = e
		v.hiddenDepth = 1
	}
}

func (v *visibility) endTag(e *allowedElement) {
	if e != v.hiddenBy {
		return
	}
	v.hiddenDepth--
	if v.hiddenDepth == 0 {
		v.hiddenBy = nil
	}
}

func (v *visibility) text(text []byte) {
	if v.showsSomething || v.hiddenBy != nil {
		return
	}
	text = text[ascii.SkipSpace(text, 0):]
	v.showsSomething = bytes.ContainsFunc(markup.Unescape(text, nil), func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Number, unicode.Symbol, unicode.Punct)
	})
}

func (v *visibility) picture() {
	v.showsSomething = v.showsSomething || v.hiddenBy == nil
}
