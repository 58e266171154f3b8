package sanitize

import (
	"bytes"
	"strings"

	"github.com/relink/relink/rewrite/internal/markup"
)

// treatment is what becomes of an element. One that is not listed loses its tags and keeps its content.
type treatment uint8

const (
	unwrapped treatment = iota
	kept
	keptVoid
	keptOptionalEnd
)

// element is what the allowlist says of one name.
type element struct {
	treatment treatment
	name      string // as it is written out
	number    uint8  // the same for the same name
}

var elements = func() *markup.Table[element] {
	all := map[string]element{}
	for how, names := range [...]string{
		kept: `a abbr acronym address article aside audio b bdi bdo big blockquote center cite code data del details
			dfn dir div dl em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup i ins kbd label
			legend main map mark marquee menu nav nobr ol picture pre q ruby s samp section small span strike strong
			sub summary sup table time tt u ul var video`,
		keptVoid:        "area br col hr img source wbr",
		keptOptionalEnd: "caption colgroup dd dt li p rp rt tbody td tfoot th thead tr",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = element{treatment(how), name, uint8(len(all))}
		}
	}
	all["listing"], all["plaintext"], all["xmp"] = all["pre"], all["pre"], all["pre"]
	return markup.NewTable(all, element{})
}()

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

// isPlainAttribute allows the attributes that hold neither URLs nor code, on any element.
func isPlainAttribute(name []byte) bool {
	switch string(name) {
	case "abbr", "align", "alink", "alt", "aria-hidden", "aria-label", "axis", "bgcolor", "border", "bordercolor",
		"bordercolordark", "bordercolorlight", "bottommargin", "cellpadding", "cellspacing", "char", "charoff", "class",
		"clear", "color", "cols", "colspan", "compact", "controls", "coords", "datetime", "dir", "face", "frame",
		"headers", "height", "hidden", "hspace", "id", "lang", "leftmargin", "link", "marginheight", "marginwidth",
		"media", "name", "noshade", "nowrap", "open", "reversed", "rightmargin", "role", "rowspan", "rules", "scope",
		"shape", "size", "sizes", "span", "start", "summary", "text", "title", "topmargin", "type", "valign", "value",
		"vlink", "vspace", "width":
		return true
	}
	return false
}

// propertyFamilies allows a property whose name, after any vendor prefix, is one of these or begins with one and a hyphen.
var propertyFamilies = set(`align animation appearance aspect backface background block border bottom box break caption
	clear clip color column columns contain container content counter cursor direction display empty filter flex float
	font gap grid hanging height hyphens image inline inset isolation justify left letter line list margin mask max min
	mix object opacity order orphans outline overflow padding page perspective place position print quotes right rotate
	row ruby scale size src supported tab table text top transform transition translate unicode vertical visibility white
	widows width word writing z zoom`)

// functions compute values. None of them loads anything or reads the document, and image-set is handled apart.
var functions = set(`blur brightness calc circle clamp color color-mix color-stop conic-gradient contrast counter counters
	cubic-bezier drop-shadow ellipse env fit-content format from gradient grayscale hsl hsla hue-rotate hwb inset invert
	lab lch light-dark linear linear-gradient local matrix matrix3d max min minmax oklab oklch opacity perspective polygon
	radial-gradient rect repeat repeating-conic-gradient repeating-linear-gradient repeating-radial-gradient rgb rgba
	rotate rotate3d rotatex rotatey rotatez saturate scale scale3d scalex scaley sepia skew skewx skewy steps tech to
	translate translate3d translatex translatey translatez type var`)

// preludeFunctions may stand in a selector or a condition.
var preludeFunctions = set(`and calc dir has is lang not nth-child nth-last-child nth-last-of-type nth-of-type or selector where`)

// blockRules are the at-rules that are kept, besides @import.
var blockRules = set("container font-face keyframes layer media page supports")

// withoutVendor drops a prefix such as "-webkit-".
func withoutVendor(name []byte) []byte {
	if len(name) > 1 && name[0] == '-' {
		if i := bytes.IndexByte(name[1:], '-'); i > 0 {
			return name[i+2:]
		}
	}
	return name
}

func isAllowedProperty(name []byte) bool {
	family, _, _ := bytes.Cut(withoutVendor(name), []byte("-"))
	return propertyFamilies[string(family)] || bytes.HasPrefix(name, []byte("--"))
}
