package sanitize

import (
	"bytes"

	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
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
		s.bracket = markup.IndexFrom(f.text, from, '(')
	}
	if s.nearestRare <= from {
		s.nearestRare = len(f.text)
		for i := range s.rare {
			if s.rare[i] <= from {
				s.rare[i] = markup.IndexFrom(f.text, from, rareStops[i])
			}
			s.nearestRare = min(s.nearestRare, s.rare[i])
		}
	}
	next := min(s.bracket, s.nearestRare)
	if f.setDepth == 0 {
		return next
	}
	if s.closingBracket <= from {
		s.closingBracket = markup.IndexFrom(f.text, from, ')')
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
		if next := f.byteAt(at + 1); next == '#' || isCSSNameByte(next) { // In SVG it would begin a character reference.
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
	if next := f.byteAt(at + 1); next != '=' && next != ' ' {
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
	if with := markupEscape(f.byteAt(at + 1)); with != "" {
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

func isCSSNameByte(c byte) bool { return markup.IsAlphanumeric(c) || c == '-' || c == '_' }

func cssNameStart(text []byte, end int) int {
	start := end
	for start > 0 && isCSSNameByte(text[start-1]) {
		start--
	}
	return start
}

func cssNameEnd(text []byte, start int) int {
	end := start
	for end < len(text) && isCSSNameByte(text[end]) {
		end++
	}
	return end
}

// cssFunctionOf looks up a function's name, which may have a vendor prefix.
func cssFunctionOf(name []byte) cssFunctionKind {
	switch string(name) { // Nine in ten are one of these.
	case "var":
		return substitutingFunction
	case "", "calc", "not", "rgb", "rgba":
		return plainFunction
	}
	var buffer [32]byte
	name = markup.AppendLower(buffer[:0], name)
	switch {
	case string(name) == "url":
		return urlFunction
	case bytes.HasPrefix(name, []byte("--")): // The sheet's own @function.
		return substitutingFunction
	}
	return savedFunctions()[string(withoutVendor(name))]
}

// function deals with the name before a "(".
func (f *cssFilter) function(bracket int) int {
	start := f.nameFloor + cssNameStart(f.text[f.nameFloor:], bracket-f.nameFloor)
	name := f.text[start:bracket]
	kind := cssFunctionOf(name)
	if start <= f.escapeEnd || start > 0 && f.text[start-1] >= 0x80 { // The name is longer than it looks.
		kind = unknownFunction
	}
	if kind == urlFunction {
		return f.url(start, bracket, f.useAt(start))
	}
	inSet := f.setDepth > 0
	if inSet || kind == imageSetFunction {
		f.setDepth++
	}
	switch {
	case kind == typeFunction && inSet:
		return f.mediaType(bracket + 1)
	case kind == unknownFunction || kind == typeFunction || kind == substitutingFunction && inSet:
		f.replace(bracket, bracket, unknownName)
	case kind == substitutingFunction && markup.EqualFold(name, "attr"):
		f.renameAttribute(bracket+1, false)
	}
	return bracket + 1
}

// mediaType passes the argument of type(), the one string in an image-set() that is no URL.
func (f *cssFilter) mediaType(at int) int {
	at = markup.SkipSpace(f.text, at)
	if c := f.byteAt(at); c == '"' || c == '\'' {
		return f.copyString(at)
	}
	return at
}

func (f *cssFilter) atRule(at int) int {
	end := cssNameEnd(f.text, at+1)
	var buffer [32]byte
	name := markup.AppendLower(buffer[:0], f.text[at+1:end])
	if string(name) == "import" {
		return f.importRule(at, end)
	}
	switch savedAtRules()[string(withoutVendor(name))] {
	case "":
		f.replace(at+1, at+1, unknownName)
	case "font-face":
		if at >= f.fontEnd {
			f.fontEnd = skipPast(f.text, end, "}")
		}
	case "supports", "document":
		f.conditionEnd = f.endOfStatement(end)
	case "namespace":
		f.namespaceEnd = f.endOfStatement(end)
	}
	f.nameFloor = end
	return end
}

func (f *cssFilter) endOfStatement(from int) int {
	if f.statementEnd <= from {
		f.statementEnd = len(f.text)
		if n := bytes.IndexAny(f.text[from:], "{};"); n >= 0 {
			f.statementEnd = from + n
		}
	}
	return f.statementEnd
}

// renameAttribute follows the renaming of an unknown attribute, in a selector or in attr().
func (f *cssFilter) renameAttribute(at int, inBrackets bool) {
	start := markup.SkipSpace(f.text, at)
	end := cssNameEnd(f.text, start)
	var buffer [32]byte
	name := markup.AppendLower(buffer[:0], f.text[start:end])
	if f.Scripts || len(name) == 0 || isAuthorsAttribute(name) || savedAttributes()[string(name)].kind != unknownAttribute {
		return
	}
	hasPrefix := f.byteAt(end) == '|' && f.byteAt(end+1) != '=' || bytes.HasPrefix(name, []byte("xml")) || string(name) == "xlink"
	isGridLine := inBrackets && f.byteAt(f.endOfStatement(end)) != '{' && f.byteAt(end) != '='
	if hasPrefix || isGridLine || f.byteAt(end) == '(' {
		return
	}
	f.replace(start, start, unknownAttributePrefix)
}

// isPlainCSSValue reports whether a value has no escape, and no function that takes a URL.
func isPlainCSSValue(value []byte) bool {
	if bytes.ContainsAny(value, "\\\x00") {
		return false
	}
	for at, c := range value {
		if c != '(' {
			continue
		}
		kind := cssFunctionOf(value[cssNameStart(value, at):at])
		if kind != plainFunction && kind != substitutingFunction {
			return false
		}
	}
	return true
}
