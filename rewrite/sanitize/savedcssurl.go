package sanitize

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/css"
)

// What stands in a gap until it is filled. An image that fails leaves the rest
// of its declaration valid. A sheet that fails can keep an SVG frame loading
// for ever, so an @import is made invalid instead.
const (
	noCSSResource = "url('data:,')"
	noCSSImport   = "none"
)

func (f *cssFilter) useAt(at int) rewrite.Use {
	if at < f.fontEnd {
		return rewrite.AsFont
	}
	return rewrite.AsImage
}

// importRule deals with an @import, whose name ends at an offset.
func (f *cssFilter) importRule(start, nameEnd int) int {
	at := ascii.SkipSpace(f.text, nameEnd)
	for bytes.HasPrefix(f.text[at:], []byte("/*")) {
		at = ascii.SkipSpace(f.text, skipPast(f.text, at+len("/*"), "*/"))
	}
	c := f.byteAt(at)
	isString := c == '"' || c == '\''
	if !isString && !ascii.HasPrefixFold(f.text[at:], "url(") {
		f.replace(start+1, start+1, unknownName)
		f.nameFloor = nameEnd
		return nameEnd
	}
	f.replace(start, at, "@import ")
	if isString {
		return f.quotedURL(at, rewrite.AsStyleSheet)
	}
	return f.url(at, at+len("url"), rewrite.AsStyleSheet)
}

// stringEnd returns the offset of the quote or line end that ends a string, or the end of the text.
func (f *cssFilter) stringEnd(start int) int {
	quote := f.text[start]
	rest := f.text[start+1:]
	n := bytes.IndexByte(rest, quote)
	if n >= 0 && !ascii.HoldsAny(rest[:n], "\\\n\r\f") {
		return start + 1 + n
	}
	at := start + 1
	for at < len(f.text) && f.text[at] != quote && !isCSSNewline(f.text[at]) {
		at += f.characterLength(at)
	}
	return at
}

// bareURLEnd returns the offset of the ")" that ends a URL without quotes, or the end of the text.
func (f *cssFilter) bareURLEnd(start int) int {
	n := bytes.IndexByte(f.text[start:], ')')
	if n >= 0 && !ascii.HoldsAny(f.text[start:start+n], `\`) {
		return start + n
	}
	at := start
	for at < len(f.text) && f.text[at] != ')' {
		at += f.characterLength(at)
	}
	return at
}

func (f *cssFilter) characterLength(at int) int {
	if f.text[at] == '\\' {
		return cssEscapeLength(f.text[at:])
	}
	return 1
}

// cssEscapeLength measures the escape that text begins with (CSS Syntax 3, 4.3.7).
func cssEscapeLength(text []byte) int {
	const maxDigits = 6
	digits := text[1:min(len(text), 1+maxDigits)]
	length := 1 + len(digits) - len(bytes.TrimLeft(digits, "0123456789abcdefABCDEF"))
	switch {
	case bytes.HasPrefix(text[length:], []byte("\r\n")):
		return length + len("\r\n")
	case length < len(text) && (length == 1 || ascii.IsSpace(text[length])):
		return length + 1
	}
	return length
}

// quotedURL deals with a string that stands for a URL.
func (f *cssFilter) quotedURL(start int, use rewrite.Use) int {
	valueEnd := f.stringEnd(start)
	if isCSSNewline(f.byteAt(valueEnd)) {
		return f.badURL(start, valueEnd)
	}
	end := min(valueEnd+1, len(f.text))
	f.replace(start, start, " ") // A name before the string must not join the "url" that replaces it.
	f.reference(rewrite.Span{Start: start, End: end}, f.text[start+1:valueEnd], use)
	return end
}

// url deals with a url(), given the offsets of its name and its "(".
func (f *cssFilter) url(start, bracket int, use rewrite.Use) int {
	valueStart := ascii.SkipSpace(f.text, bracket+1)
	var valueEnd, closer int
	quote := f.byteAt(valueStart)
	if quote == '"' || quote == '\'' {
		valueEnd = f.stringEnd(valueStart)
		valueStart++
		closer = f.bareURLEnd(valueEnd)
		if len(bytes.TrimSpace(f.text[valueEnd:closer])) > 1 {
			return f.badURL(start, min(closer+1, len(f.text)))
		}
	} else {
		valueEnd = f.bareURLEnd(valueStart)
		closer = valueEnd
	}
	end := min(closer+1, len(f.text))
	f.reference(rewrite.Span{Start: start, End: end}, f.text[valueStart:valueEnd], use)
	return end
}

func (f *cssFilter) badURL(start, end int) int {
	f.replace(start, end, unknownName+"()")
	return end
}

// reference replaces a URL with a gap, unless it can load nothing.
func (f *cssFilter) reference(whole rewrite.Span, raw []byte, use rewrite.Use) {
	f.replace(whole.Start, whole.End, "")
	value := bytes.TrimSpace(css.Unescape(raw))
	gap := Gap{Kind: CSSGap, Before: "url('", After: "')", InTemplate: f.inTemplate, InImageSet: f.setDepth > 0}
	unfilled := noCSSResource
	switch {
	case use == rewrite.AsStyleSheet:
		unfilled = noCSSImport
	case whole.Start < f.namespaceEnd && f.setDepth == 0:
		f.Text = append(f.Text, "'"+gap.Escape(string(value))+"'"...)
		return
	case bytes.HasPrefix(value, []byte("#")):
		f.Text = append(f.Text, gap.Before+gap.Escape("#"+f.IDPrefix+string(value[1:]))+gap.After...)
		return
	}
	gap.Span = rewrite.Span{Start: len(f.Text), End: len(f.Text) + len(unfilled)}
	f.Text = append(f.Text, unfilled...)
	if len(value) == 0 || whole.Start < f.conditionEnd || f.overLimit() {
		return
	}
	gap.Ref = f.Scan.NewRef(value, f.origin.Base)
	gap.Ref.Use = use
	gap.Ref.Element = f.origin.Element
	gap.Ref.Attribute = f.origin.Attribute
	f.urlBytes += int64(len(gap.Ref.URL))
	f.addGap(&gap)
}
