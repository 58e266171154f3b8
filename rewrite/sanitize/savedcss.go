package sanitize

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
)

// cssFilter copies the CSS of a saved page. CSS can load only through a function
// or an at-rule, so each of those must be on the allowlist. Any other gets a
// name that no browser knows, which makes the browser drop it.
//
// Saved pages hold megabytes of CSS, so the filter makes no tokens. It stops at
// the bytes that can begin a string, a comment, an escape, a function or a rule.
type cssFilter struct {
	*savedWriter
	text   []byte
	origin *rewrite.Ref // the element, attribute and base of its references
	place  *escapes     // nil for raw text

	stops        stopFinder
	copied       int // the text before this offset is written
	nameFloor    int // no name reaches back past this offset
	escapeEnd    int // the offset after the last escape
	setDepth     int // the open brackets, from that of an image-set() on
	fontEnd      int // the end of the last @font-face
	conditionEnd int // the end of the last @supports condition, whose URLs load nothing
	namespaceEnd int // the end of the last @namespace, whose URL is a name
	statementEnd int // the next "{", "}" or ";", once looked for
}

// unknownName spoils the name of a function or an at-rule.
const unknownName = "-unknown-"

// styleSheet writes rules. No script will define a custom element, so each counts as defined.
func (w *savedWriter) styleSheet(text []byte, origin *rewrite.Ref, place *escapes) {
	if mentionsDefined(text) {
		text = bytes.ReplaceAll(text, []byte(definedClass), []byte(":nth-child(n)"))
	}
	w.css(text, origin, place)
}

const definedClass = ":defined"

// definedPlaces has a bit for each place at which a byte stands in the word.
var definedPlaces = func() (places [256]uint8) {
	for i := range len(definedClass) {
		places[definedClass[i]] |= 1 << i
	}
	return places
}()

// mentionsDefined is a quicker bytes.Contains, which would stop at every ":" of a sheet.
// Wherever the word stands, two of its letters follow each other at a multiple of the stride.
func mentionsDefined(text []byte) bool {
	const stride = len(definedClass) - 1
	for rest := text; len(rest) > stride; rest = rest[stride:] {
		if definedPlaces[rest[stride-1]]<<1&definedPlaces[rest[stride]] == 0 {
			continue
		}
		if bytes.Contains(rest[:min(len(rest), 2*stride)], []byte(definedClass)) {
			return true
		}
	}
	return false
}

func (w *savedWriter) css(text []byte, origin *rewrite.Ref, place *escapes) {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, []byte("\ufffd"))
	}
	f := cssFilter{savedWriter: w, text: text, origin: origin, place: place, escapeEnd: -1}
	for at := f.nextStop(0); at < len(text); {
		at = f.nextStop(f.step(at))
	}
	f.replace(len(text), len(text), "")
}

// rareStops are the stops besides the brackets of functions.
const rareStops = `"'/\@[<&`

// stopFinder remembers where each stop is next, so that a vector search passes over the text once for each.
type stopFinder struct {
	bracket, closingBracket int
	rare                    [len(rareStops)]int
	nearestRare             int
}

func (f *cssFilter) nextStop(from int) int {
	s := &f.stops
	if s.bracket <= from {
		s.bracket = ascii.IndexFrom(f.text, from, '(')
	}
	if s.nearestRare <= from {
		s.nearestRare = len(f.text)
		for i := range s.rare {
			if s.rare[i] <= from {
				s.rare[i] = ascii.IndexFrom(f.text, from, rareStops[i])
			}
			s.nearestRare = min(s.nearestRare, s.rare[i])
		}
	}
	next := min(s.bracket, s.nearestRare)
	if f.setDepth == 0 {
		return next
	}
	if s.closingBracket <= from {
		s.closingBracket = ascii.IndexFrom(f.text, from, ')')
	}
	return min(next, s.closingBracket)
}

// replace writes the text up to start, and then something else for the text up to end.
func (f *cssFilter) replace(start, end int, with string) {
	if f.place == nil {
		f.Text = append(f.Text, f.text[f.copied:start]...)
		f.Text = append(f.Text, with...)
	} else {
		f.Text = appendEscaped(f.Text, f.text[f.copied:start], f.place)
		f.Text = appendEscaped(f.Text, with, f.place)
	}
	f.copied = end
	f.nameFloor = max(f.nameFloor, end)
}

func (f *cssFilter) byteAt(at int) byte {
	if at < len(f.text) {
		return f.text[at]
	}
	return 0
}

// step deals with what begins at a stop, and returns the offset after it.
func (f *cssFilter) step(at int) int {
	switch f.text[at] {
	case '"', '\'':
		if f.setDepth > 0 {
			return f.quotedURL(at, rewrite.AsImage)
		}
		return f.copyString(at)
	case '/':
		return f.comment(at)
	case '\\':
		f.escapeEnd = f.escape(at)
		return f.escapeEnd
	case '(':
		return f.function(at)
	case ')':
		f.setDepth = max(f.setDepth-1, 0)
	case '@':
		return f.atRule(at)
	case '[':
		f.renameAttribute(at+1, true)
	case '<':
		return f.lessThan(at)
	case '&':
		next := f.byteAt(at + 1)
		if next == '#' || isCSSNameByte(next) { // In SVG it would begin a character reference.
			f.replace(at+1, at+1, "/**/")
		}
	}
	return at + 1
}

// lessThan keeps a "<" from beginning a tag.
func (f *cssFilter) lessThan(at int) int {
	if bytes.HasPrefix(f.text[at:], []byte("<!--")) {
		f.replace(at, at+len("<!--"), " ")
		return at + len("<!--")
	}
	next := f.byteAt(at + 1)
	if next != '=' && next != ' ' {
		f.replace(at+1, at+1, " ")
	}
	return at + 1
}

func (f *cssFilter) comment(at int) int {
	if f.byteAt(at+1) != '*' {
		return at + 1
	}
	end := skipPast(f.text, at+len("/*"), "*/")
	f.replace(at, end, "/**/")
	return end
}

// markupEscape returns the CSS escape for a byte that markup would give a meaning, or "".
func markupEscape(c byte) string {
	switch c {
	case '<':
		return `\3c `
	case '&':
		return `\26 `
	}
	return ""
}

func (f *cssFilter) escape(at int) int {
	end := at + cssEscapeLength(f.text[at:])
	with := markupEscape(f.byteAt(at + 1))
	if with != "" {
		f.replace(at, end, with)
	}
	return end
}

func isCSSNewline(c byte) bool { return c == '\n' || c == '\r' || c == '\f' }

func (f *cssFilter) copyString(start int) int {
	quote := f.text[start]
	for at := start + 1; at < len(f.text); {
		c := f.text[at]
		switch {
		case c == quote:
			return at + 1
		case c == '\\':
			at = f.escape(at)
			continue
		case isCSSNewline(c):
			// The line's end breaks the string. Closing it here leaves no parser in doubt.
			f.replace(at, at, string(quote)+unknownName+"()")
			return at
		case c == '<' || c == '&':
			f.replace(at, at+1, markupEscape(c))
		}
		at++
	}
	return len(f.text)
}
