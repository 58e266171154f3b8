package sanitize

import (
	"bytes"
	"strings"
	"sync"

	"github.com/relink/relink/rewrite/internal/markup"
)

// nestingRule says how an HTML parser nests an element. One that is not listed loses its tags and keeps its content.
type nestingRule uint8

const (
	unlisted nestingRule = iota

	// The tree does not track these: their tags cannot close a block.
	emptyElement
	inlineElement
	paragraphElement
	rubyElement

	// A parser opens these again after a block that they were left open in.
	formattingElement

	blockElement
	divElement // a block through which a list item closes the one before it
	headingElement
	listElement
	itemElement
	termElement
	buttonElement
	marqueeElement

	// The parts of a table come last.
	tableElement
	captionElement
	columnElement
	rowGroupElement
	rowElement
	cellElement
)

// allowedElement is what the allowlist says of one name.
type allowedElement struct {
	name    string // as it is written out
	nesting nestingRule
}

var elementNames = [...]string{
	emptyElement:     "area br hr img input source wbr",
	inlineElement:    "abbr acronym audio bdi bdo cite data del dfn ins kbd label legend map mark meter picture progress q rp rt samp span sub sup time var video",
	paragraphElement: "p",
	rubyElement:      "ruby",

	formattingElement: "a b big code em font i nobr s small strike strong tt u",

	blockElement:   "article aside blockquote center details dir dl fieldset figcaption figure footer header hgroup main menu nav pre section summary",
	divElement:     "address div",
	headingElement: "h1 h2 h3 h4 h5 h6",
	listElement:    "ol ul",
	itemElement:    "li",
	termElement:    "dd dt",
	buttonElement:  "button",
	marqueeElement: "marquee",

	tableElement:    "table",
	captionElement:  "caption",
	columnElement:   "col colgroup",
	rowGroupElement: "tbody tfoot thead",
	rowElement:      "tr",
	cellElement:     "td th",
}

var allowedElements = sync.OnceValue(func() *markup.Table[*allowedElement] {
	all := map[string]*allowedElement{}
	for nesting, names := range elementNames {
		for name := range strings.FieldsSeq(names) {
			all[name] = &allowedElement{name, nestingRule(nesting)}
		}
	}
	for _, name := range []string{"listing", "plaintext", "xmp"} {
		all[name] = all["pre"]
	}
	all["image"] = all["img"]
	return markup.NewTable(all, &allowedElement{})
})

// isPlainAttribute allows, on any element, the attributes that hold no URL, no code and no name that needs a scope.
func isPlainAttribute(name []byte) bool {
	switch string(name) {
	case "abbr", "align", "alink", "alt", "aria-hidden", "aria-label", "aria-level", "aria-roledescription", "axis", "bgcolor",
		"border", "bordercolor", "bordercolordark", "bordercolorlight", "bottommargin", "cellpadding", "cellspacing", "char",
		"charoff", "checked", "clear", "color", "cols", "colspan", "compact", "controls", "coords", "datetime", "dir", "face",
		"frame", "height", "hidden", "hspace", "label", "lang", "leftmargin", "link", "marginheight", "marginwidth", "max",
		"media", "min", "multiple", "noshade", "nowrap", "open", "placeholder", "reversed", "rightmargin", "role", "rows",
		"rowspan", "rules", "scope", "selected", "shape", "size", "sizes", "span", "start", "summary", "text", "title",
		"topmargin", "type", "valign", "value", "vlink", "vspace", "width":
		return true
	}
	return false
}

// isDataAttribute allows data-*, but for the names that this package gives a meaning.
func isDataAttribute(name []byte) bool {
	rest, isData := bytes.CutPrefix(name, []byte("data-"))
	if !isData || len(rest) == 0 || bytes.HasPrefix(rest, []byte("relink")) {
		return false
	}
	return len(bytes.Trim(rest, "abcdefghijklmnopqrstuvwxyz0123456789-_.")) == 0
}

// isLinkScheme allows the schemes, besides the web's, whose programs ask the user before they act.
func isLinkScheme(scheme string) bool {
	switch scheme {
	case "mailto", "ftp", "news", "xmpp",
		"tel", "sms", "fax", "callto", "sip", "sips", "skype", "facetime", "facetime-audio",
		"webcal", "webcals", "geo", "maps",
		"conf", "gotomeeting", "lync", "msteams", "wbx", "webex", "webexteams", "zoommtg", "zoomphonecall", "zoomus":
		return true
	}
	return false
}

// isAllowedProperty allows a custom property, and one whose name, after any
// vendor prefix, is one of these words or begins with one and a hyphen.
func isAllowedProperty(name []byte) bool {
	family, _, _ := bytes.Cut(withoutVendor(name), []byte("-"))
	switch string(family) {
	case "accent", "align", "alignment", "all", "animation", "appearance", "aspect", "backdrop", "backface", "background",
		"baseline", "block", "border", "bottom", "box", "break", "caption", "clear", "clip", "color", "column", "columns",
		"contain", "container", "content", "counter", "cursor", "direction", "display", "dominant", "empty", "fill", "filter",
		"flex", "float", "flood", "font", "gap", "grid", "hanging", "height", "hyphens", "image", "inline", "inset",
		"isolation", "justify", "left", "letter", "line", "list", "margin", "marker", "mask", "max", "min", "mix", "object",
		"opacity", "order", "orphans", "outline", "overflow", "padding", "page", "paint", "perspective", "place", "position",
		"print", "quotes", "right", "rotate", "row", "ruby", "scale", "shape", "size", "src", "stop", "stroke", "supported",
		"tab", "table", "text", "top", "transform", "transition", "translate", "unicode", "vector", "vertical", "visibility",
		"white", "widows", "width", "word", "writing", "z", "zoom":
		return true
	}
	return bytes.HasPrefix(name, []byte("--"))
}

// isValueFunction allows the functions that compute a value. None of them loads
// anything or reads the document. image-set is handled apart.
func isValueFunction(name []byte) bool {
	switch string(name) {
	case "blur", "brightness", "calc", "circle", "clamp", "color", "color-mix", "color-stop", "conic-gradient", "contrast",
		"counter", "counters", "cubic-bezier", "drop-shadow", "ellipse", "env", "fit-content", "format", "from", "gradient",
		"grayscale", "hsl", "hsla", "hue-rotate", "hwb", "inset", "invert", "lab", "lch", "light-dark", "linear",
		"linear-gradient", "local", "matrix", "matrix3d", "max", "min", "minmax", "oklab", "oklch", "opacity", "perspective",
		"polygon", "radial-gradient", "rect", "repeat", "repeating-conic-gradient", "repeating-linear-gradient",
		"repeating-radial-gradient", "rgb", "rgba", "rotate", "rotate3d", "rotatex", "rotatey", "rotatez", "saturate", "scale",
		"scale3d", "scalex", "scaley", "sepia", "skew", "skewx", "skewy", "steps", "tech", "to", "translate", "translate3d",
		"translatex", "translatey", "translatez", "type", "var":
		return true
	}
	return false
}

// isPreludeFunction allows the functions that may stand in a selector or a condition.
func isPreludeFunction(name []byte) bool {
	switch string(name) {
	case "and", "calc", "dir", "has", "is", "lang", "not", "nth-child", "nth-last-child", "nth-last-of-type", "nth-of-type",
		"or", "selector", "where":
		return true
	}
	return false
}

// withoutVendor drops a prefix such as "-webkit-".
func withoutVendor(name []byte) []byte {
	if len(name) < 2 || name[0] != '-' {
		return name
	}
	vendor, rest, found := bytes.Cut(name[1:], []byte("-"))
	if !found || len(vendor) == 0 {
		return name
	}
	return rest
}
