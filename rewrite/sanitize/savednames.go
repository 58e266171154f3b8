package sanitize

import (
	"bytes"
	"strings"
	"sync"

	"github.com/relink/relink/rewrite/internal/markup"
)

// savedElementKind is how [Saved] writes an element.
type savedElementKind uint8

const (
	unknownElement savedElementKind = iota
	ordinaryElement
	voidElement
	enclosingElement // left open, it would hide what follows the page
	omittedElement   // with its raw text
	styleElement
	scriptElement
	linkElement
	metaElement
)

type savedElement struct {
	kind savedElementKind
	name string // as it is written
}

const (
	savedHTMLElements = `a abbr acronym address article aside b bdi bdo big blink blockquote body button caption center cite
		code colgroup data datalist dd del details dfn dialog dir div dl dt em fieldset figcaption figure font footer form
		frameset h1 h2 h3 h4 h5 h6 head header hgroup html i ins kbd label legend li listing main map mark marquee menu meter
		nav nobr ol optgroup option output p picture pre progress q rb rp rt rtc ruby s samp search section selectedcontent
		slot small span strike strong sub summary sup tbody td tfoot th thead time tr tt u ul var `
	savedSVGElements    = svgPictureElements + svgAnimationElements + "desc foreignObject metadata mpath view "
	savedMathMLElements = `annotation annotation-xml maction menclose merror mfenced mfrac mi mmultiscripts mn mo mover mpadded
		mphantom mprescripts mroot mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none
		semantics `
)

var savedElementsByName = sync.OnceValue(func() map[string]savedElement {
	all := map[string]savedElement{}
	for kind, names := range [...]string{
		ordinaryElement:  savedHTMLElements + savedSVGElements + savedMathMLElements,
		voidElement:      "area base basefont br col embed frame hr img input source track wbr",
		enclosingElement: "audio canvas iframe math object select svg table template textarea title video",
		omittedElement:   "bgsound keygen noembed noframes param",
		styleElement:     "style",
		scriptElement:    "script",
		linkElement:      "link",
		metaElement:      "meta",
	} {
		for lower, name := range spellings(names) {
			all[lower] = savedElement{kind: savedElementKind(kind), name: name}
		}
	}
	all["plaintext"] = all["pre"]
	all["xmp"] = all["pre"]
	return all
})

var savedElements = sync.OnceValue(func() *markup.Table[savedElement] {
	return markup.NewTable(savedElementsByName(), savedElement{})
})

// savedAttributeKind is how [Saved] writes an attribute, on whichever element it stands.
type savedAttributeKind uint8

const (
	unknownAttribute savedAttributeKind = iota
	plainAttribute
	idAttribute
	cssAttribute
	animatedNameAttribute
	animatedValueAttribute
	scriptAttribute  // it matters only where scripts run
	urlAttribute     // it becomes a gap
	omittedAttribute // it has no use away from the web
)

type savedAttribute struct {
	kind savedAttributeKind
	name string // as it is written
}

const (
	savedHTMLAttributes = `abbr accept accept-charset accesskey align alink allowfullscreen allowtransparency alt
		autocapitalize autocomplete autofocus autoplay axis behavior bgcolor border bordercolor bordercolordark
		bordercolorlight bottommargin cellpadding cellspacing char charoff checked class clear cols colspan command commandfor
		compact content contenteditable controls coords datetime decoding default dir dirname disabled download draggable
		enctype enterkeyhint exportparts face fetchpriority for form frame frameborder framespacing headers hidden high
		hreflang hspace inert inputmode is ismap itemprop itemref itemscope itemtype kind label lang leftmargin link list loading
		loop low marginheight marginwidth maxlength media minlength multiple muted name noresize noshade novalidate nowrap
		open optimum part pattern placeholder playsinline popover popovertarget popovertargetaction preload property
		readonly referrerpolicy rel required rev reversed rightmargin role rows rowspan rules scope scrollamount scrolldelay
		scrolling selected shadowrootclonable shadowrootdelegatesfocus shadowrootmode shape size sizes slot span spellcheck
		srclang start step summary tabindex target text title topmargin translate valign value vlink vspace wrap `
	savedMathMLAttributes = `accent accentunder alttext columnalign columnlines columnspacing columnspan depth displaystyle
		encoding fence largeop linethickness lspace mathbackground mathcolor mathsize mathvariant maxsize minsize movablelimits
		notation rowalign rowlines rowspacing rspace scriptlevel separator stretchy symmetric voffset `

	// gapAttributes may hold a URL, which the caller decides on.
	gapAttributes = "action background cite data formaction href longdesc poster src srcdoc srcset usemap xlink:href "
)

var savedAttributes = sync.OnceValue(func() map[string]savedAttribute {
	all := map[string]savedAttribute{}
	for kind, names := range [...]string{
		plainAttribute:         savedHTMLAttributes + savedMathMLAttributes + svgPlainAttributes + svgTimingAttributes,
		idAttribute:            "id",
		cssAttribute:           "style " + svgPresentationAttributes,
		animatedNameAttribute:  "attributeName",
		animatedValueAttribute: svgAnimationValues,
		scriptAttribute:        "allow async defer nomodule sandbox",
		urlAttribute:           gapAttributes,
		omittedAttribute: `archive attributionsrc charset classid codebase crossorigin dynsrc http-equiv
			imagesrcset integrity lowsrc manifest nonce ping pluginspage profile xml:base xmlns`,
	} {
		for lower, name := range spellings(names) {
			all[lower] = savedAttribute{kind: savedAttributeKind(kind), name: name}
		}
	}
	// Chromium saves shadow roots under names of its own.
	all["shadowmode"] = all["shadowrootmode"]
	all["shadowdelegatesfocus"] = all["shadowrootdelegatesfocus"]
	return all
})

// gapOpener returns the start of an attribute that may hold a URL, or "" for any other.
func gapOpener(name string) string {
	if name == "href" { // Nine in ten are.
		return ` href="`
	}
	return gapOpeners()[name]
}

var gapOpeners = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for name := range strings.FieldsSeq(gapAttributes) {
		all[name] = " " + name + `="`
	}
	return all
})

// These prefixes take the meaning from a name that the allowlist does not know.
// A selector for such an attribute gets the same prefix, and so still matches.
const (
	unknownElementPrefix   = "relink-"
	unknownAttributePrefix = "_"
)

// isAuthorsAttribute reports whether a lower-case name is of a kind that no browser will ever act on.
func isAuthorsAttribute(name []byte) bool {
	return bytes.HasPrefix(name, []byte("data-")) || bytes.HasPrefix(name, []byte("aria-")) ||
		bytes.HasPrefix(name, []byte(unknownAttributePrefix))
}

// isAuthorsElement reports whether a name is that of a custom element, or has a prefix such as Word's "o:".
func isAuthorsElement(name string) bool { return strings.ContainsAny(name, "-:") }

// isXMLName reports whether a name can stand in XML without a namespace declaration.
func isXMLName[Name string | []byte](name Name) bool {
	for i := range len(name) {
		if !isCSSNameByte(name[i]) && name[i] != '.' {
			return false
		}
	}
	return len(name) > 0 && name[0] > '9'
}

// isHTMLName reports whether a name from a tag can be written as it is.
func isHTMLName[Name string | []byte](name Name) bool {
	for i := range len(name) {
		c := name[i]
		if c <= ' ' || c == '"' || c == '\'' || c == '<' || c == '=' {
			return false
		}
	}
	return len(name) > 0
}

const (
	// savedValueFunctions compute a value from their arguments, and take no string for a URL.
	savedValueFunctions = `abs acos anchor anchor-size annotation asin atan atan2 blur brightness calc calc-size character-variant circle
		clamp color color-mix color-stop conic-gradient contrast contrast-color cos counter counters cross-fade cubic-bezier
		drop-shadow ellipse exp fit-content format from gradient grayscale hsl hsla hue-rotate hwb hypot inset invert lab lch
		light-dark linear linear-gradient local log matrix matrix3d max min minmax mod oklab oklch opacity ornaments paint path
		perspective polygon pow progress radial-gradient ray rect rem repeat repeating-conic-gradient repeating-linear-gradient
		repeating-radial-gradient rgb rgba rotate rotate3d rotatex rotatey rotatez round saturate scale scale3d scalex scaley
		scalez scroll sepia shape sibling-count sibling-index sign sin skew skewx skewy sqrt steps styleset stylistic
		superellipse swash symbols tan tech to translate translate3d translatex translatey translatez view xywh `
	// savedSelectorFunctions stand in selectors and conditions.
	savedSelectorFunctions = `active-view-transition-type any cue dir font-format font-tech has highlight host host-context is
		lang layer matches media not nth-child nth-last-child nth-last-of-type nth-of-type part picker scroll-button
		scroll-state selector slotted state style supports url-prefix view-transition-group view-transition-image-pair
		view-transition-new view-transition-old where `
	// savedSubstitutingFunctions can stand for a string, which within image-set() would be a URL.
	savedSubstitutingFunctions = "attr constant env if var"
)

type cssFunctionKind uint8

const (
	unknownFunction cssFunctionKind = iota
	plainFunction
	substitutingFunction
	urlFunction
	imageSetFunction
	typeFunction
)

var savedFunctions = sync.OnceValue(func() map[string]cssFunctionKind {
	all := map[string]cssFunctionKind{"": plainFunction} // A bracket with no name only groups.
	for kind, names := range [...]string{
		plainFunction:        savedValueFunctions + savedSelectorFunctions,
		substitutingFunction: savedSubstitutingFunctions,
		imageSetFunction:     "image-set",
		typeFunction:         "type",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = cssFunctionKind(kind)
		}
	}
	return all
})

// savedAtRules are kept, besides @import.
var savedAtRules = sync.OnceValue(func() map[string]string {
	return spellings(`annotation bottom-center bottom-left bottom-right character-variant container counter-style document
		font-face font-feature-values font-palette-values function keyframes layer media namespace ornaments page position-try
		property scope starting-style styleset stylistic supports swash top-center top-left top-right view-transition viewport`)
})
