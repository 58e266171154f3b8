package rewrite

import (
	"fmt"
	"strings"
)

// place is a syntax that a new value must not break out of.
type place byte

// places lists the syntaxes around a value, innermost first, a byte for each.
type places string

const (
	inBareCSSURL place = iota
	inDoubleCSSString
	inSingleCSSString
	inDoubleAttribute
	inSingleAttribute
	inBareAttribute
	inMarkupText
	inSpaceList
	inCommaList
	inSrcset
	inRefresh
	asWholeBareValue // where an empty value would let the next attribute take its place
)

func (p place) isCSS() bool { return p <= inSingleCSSString }

func (p place) then(outer places) places {
	const each = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b" // so that the common case allocates nothing
	return places(each[p:p+1]) + outer
}

// escaper holds the replacement for each byte that needs one.
type escaper struct {
	special [256]bool
	with    [128]string
}

func newEscaper(format, chars string, pairs ...string) *escaper {
	e := &escaper{}
	for i := range len(chars) {
		e.special[chars[i]], e.with[chars[i]] = true, fmt.Sprintf(format, chars[i])
	}
	for i := 0; i < len(pairs); i += 2 {
		e.special[pairs[i][0]], e.with[pairs[i][0]] = true, pairs[i+1]
	}
	return e
}

func (e *escaper) index(s string) int {
	for i := range len(s) {
		if e.special[s[i]] {
			return i
		}
	}
	return -1
}

func (e *escaper) escape(s string) string {
	i := e.index(s)
	if i < 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s) + 16)
	for ; i >= 0; i = e.index(s) {
		out.WriteString(s[:i])
		out.WriteString(e.with[s[i]])
		s = s[i+1:]
	}
	out.WriteString(s)
	return out.String()
}

const percent, numeric = "%%%02X", "&#%d;"

var (
	// No URL can hold a control character: browsers drop or percent-encode them.
	controls = newEscaper(percent, "\x00\x01\x02\x03\x04\x05\x06\a\b\t\n\v\f\r\x0e\x0f"+
		"\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f\x7f")

	escapers = [...]*escaper{
		inBareCSSURL:      newEscaper(percent, `<>`, `\`, `\\`),
		inDoubleCSSString: newEscaper(percent, `<>"`, `\`, `\\`),
		inSingleCSSString: newEscaper(percent, `<>'`, `\`, `\\`),
		inDoubleAttribute: newEscaper(numeric, "", "&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;"),
		inSingleAttribute: newEscaper(numeric, "'", "&", "&amp;", "<", "&lt;", ">", "&gt;"),
		inBareAttribute:   newEscaper(numeric, " '`", "&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;"),
		inMarkupText:      newEscaper(numeric, "", "&", "&amp;", "<", "&lt;", ">", "&gt;"),
		inSpaceList:       newEscaper(percent, " "),
		inCommaList:       newEscaper(percent, " ,"),
		inSrcset:          newEscaper(percent, " "),
		inRefresh:         newEscaper(percent, `'"`),
		asWholeBareValue:  newEscaper(percent, ""),
	}
)

func (ps places) escape(url string) string {
	url = controls.escape(url)
	for i := range len(ps) {
		switch p := place(ps[i]); {
		case p == inBareCSSURL && strings.ContainsAny(url, ` "'()`):
			if strings.HasPrefix(string(ps[i+1:]), string(inSingleAttribute.then(""))) {
				url = `"` + escapers[inDoubleCSSString].escape(url) + `"`
			} else {
				url = "'" + escapers[inSingleCSSString].escape(url) + "'"
			}
		case p == inSrcset:
			url = escapeEndCommas(escapers[p].escape(url))
		case p == asWholeBareValue && url == "":
			url = `""`
		default:
			url = escapers[p].escape(url)
		}
	}
	return url
}

// escapeEndCommas protects the commas that srcset would take for separators.
func escapeEndCommas(url string) string {
	if rest, ok := strings.CutPrefix(url, ","); ok {
		url = "%2C" + rest
	}
	if rest, ok := strings.CutSuffix(url, ","); ok {
		url = rest + "%2C"
	}
	return url
}
