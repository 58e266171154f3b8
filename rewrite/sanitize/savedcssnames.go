package sanitize

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
)

func isCSSNameByte(c byte) bool { return ascii.IsAlphanumeric(c) || c == '-' || c == '_' }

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
	name = ascii.AppendLower(buffer[:0], name)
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
	case kind == substitutingFunction && ascii.EqualFold(name, "attr"):
		f.renameAttribute(bracket+1, false)
	}
	return bracket + 1
}

// mediaType passes the argument of type(), the one string in an image-set() that is no URL.
func (f *cssFilter) mediaType(at int) int {
	at = ascii.SkipSpace(f.text, at)
	c := f.byteAt(at)
	if c == '"' || c == '\'' {
		return f.copyString(at)
	}
	return at
}

func (f *cssFilter) atRule(at int) int {
	end := cssNameEnd(f.text, at+1)
	var buffer [32]byte
	name := ascii.AppendLower(buffer[:0], f.text[at+1:end])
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
		n := bytes.IndexAny(f.text[from:], "{};")
		if n >= 0 {
			f.statementEnd = from + n
		}
	}
	return f.statementEnd
}

// renameAttribute follows the renaming of an unknown attribute, in a selector or in attr().
func (f *cssFilter) renameAttribute(at int, inBrackets bool) {
	start := ascii.SkipSpace(f.text, at)
	end := cssNameEnd(f.text, start)
	var buffer [32]byte
	name := ascii.AppendLower(buffer[:0], f.text[start:end])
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
