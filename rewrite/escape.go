package rewrite

import (
	"strings"
	"sync"

	"github.com/relink/relink/internal/uri"
)

// place is a syntax that a new value must not break out of.
type place byte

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
	inCalendarText
	asWholeBareValue // where an empty value would let the next attribute take its place
)

func (p place) isCSS() bool { return p <= inSingleCSSString }

// places lists the syntaxes around a value, innermost first, a byte for each.
// It is a string so that references can share it.
type places string

// inside returns the places of a value that stands in p, which stands in outer.
func (p place) inside(outer places) places {
	// Go allocates nothing for a string of one byte.
	single := places([]byte{byte(p)})
	if outer == "" {
		return single
	}
	return single + outer
}

func (ps places) startWith(p place) bool { return ps != "" && place(ps[0]) == p }

// escape writes url for each of the places in turn.
func (ps places) escape(url string) string {
	url = uri.Escape(url, controls)
	for i := range len(ps) {
		url = place(ps[i]).escape(url, ps[i+1:])
	}
	return url
}

func (p place) escape(url string, outer places) string {
	switch {
	case p == inBareCSSURL && strings.ContainsAny(url, ` "'()`):
		return quoteForCSS(url, outer)
	case p == inSrcset:
		return escapeEndCommas(p.escapeCharacters(url))
	case p == asWholeBareValue && url == "":
		return `""`
	case p == asWholeBareValue && strings.HasSuffix(url, "--"): // With the tag's ">" it would end a conditional comment.
		return strings.TrimSuffix(url, "-") + "&#45;"
	}
	return p.escapeCharacters(url)
}

// quoteForCSS picks the quote that an enclosing attribute does not use.
func quoteForCSS(url string, outer places) string {
	if outer.startWith(inSingleAttribute) {
		return `"` + inDoubleCSSString.escapeCharacters(url) + `"`
	}
	return "'" + inSingleCSSString.escapeCharacters(url) + "'"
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

// No URL can hold a control character: browsers drop or percent-encode them.
var controls = uri.NewMode(func(c byte) bool { return c < ' ' || c == 0x7f })

// escaping is what a place does with the characters that mean something in it.
type escaping struct {
	percentEncoded *uri.Mode // where the syntax has no escape for them, or none that is safe in a style element
	replaced       *strings.Replacer
}

// newEscaping takes the bytes to percent-encode, and pairs of a byte and its replacement.
func newEscaping(percentEncoded string, pairs ...string) escaping {
	var e escaping
	if percentEncoded != "" {
		e.percentEncoded = uri.Only(percentEncoded)
	}
	if len(pairs) > 0 {
		e.replaced = strings.NewReplacer(pairs...)
	}
	return e
}

var escapings = sync.OnceValue(func() []escaping {
	return []escaping{
		inBareCSSURL:      newEscaping(`<>`, `\`, `\\`),
		inDoubleCSSString: newEscaping(`<>"`, `\`, `\\`),
		inSingleCSSString: newEscaping(`<>'`, `\`, `\\`),
		inDoubleAttribute: newEscaping("", "&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;"),
		inSingleAttribute: newEscaping("", "&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;"),
		inBareAttribute:   newEscaping("", "&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#39;", "`", "&#96;", " ", "&#32;"),
		inMarkupText:      newEscaping("", "&", "&amp;", "<", "&lt;", ">", "&gt;"),
		inSpaceList:       newEscaping(" "),
		inCommaList:       newEscaping(" ,"),
		inSrcset:          newEscaping(" "),
		inRefresh:         newEscaping(`'"`),
		inCalendarText:    newEscaping("", `\`, `\\`, ",", `\,`, ";", `\;`),
		asWholeBareValue:  {},
	}
})

func (p place) escapeCharacters(url string) string {
	e := &escapings()[p]
	if e.percentEncoded != nil {
		url = uri.Escape(url, e.percentEncoded)
	}
	if e.replaced != nil {
		url = e.replaced.Replace(url)
	}
	return url
}
