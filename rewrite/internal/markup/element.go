package markup

import "strings"

// rule is how the "in body" insertion mode treats a tag (HTML standard, 13.2.6.4.7).
type rule uint8

const (
	ordinary rule = iota
	block
	heading
	listItem
	formatter
	marking // applet, marquee, object
	voidInline
	voidPlain
	rawText
	tablePart
	particular // has a rule of its own
)

type traits uint16

const (
	boundsScope traits = 1 << iota
	special
	stopsItemSearch
	setsMode
	startsForeign
	leavesForeign
	impliedEnd
	belongsInHead
	endsFramesetOK
	htmlIntegration
	textIntegration
)

// indexedTraits is how many of the traits above the stack keeps an index for.
const indexedTraits = 5

// element is an interned tag name.
type element struct {
	name   string
	id     int32
	rule   rule
	traits traits
	mode   mode
}

var knownElements = buildElements()

var (
	aElement        = knownElements["a"]
	buttonElement   = knownElements["button"]
	colgroupElement = knownElements["colgroup"]
	ddElement       = knownElements["dd"]
	dtElement       = knownElements["dt"]
	formElement     = knownElements["form"]
	liElement       = knownElements["li"]
	olElement       = knownElements["ol"]
	optgroupElement = knownElements["optgroup"]
	optionElement   = knownElements["option"]
	pElement        = knownElements["p"]
	rtcElement      = knownElements["rtc"]
	rubyElement     = knownElements["ruby"]
	selectElement   = knownElements["select"]
	tableElement    = knownElements["table"]
	tbodyElement    = knownElements["tbody"]
	templateElement = knownElements["template"]
	trElement       = knownElements["tr"]
	ulElement       = knownElements["ul"]
	headingElements = []*element{
		knownElements["h1"], knownElements["h2"], knownElements["h3"],
		knownElements["h4"], knownElements["h5"], knownElements["h6"],
	}
)

func buildElements() map[string]*element {
	elements := map[string]*element{}
	each := func(names string, set func(*element)) {
		for name := range strings.FieldsSeq(names) {
			if elements[name] == nil {
				elements[name] = &element{name: name, id: int32(len(elements))}
			}
			set(elements[name])
		}
	}
	const blocks = `address article aside blockquote center details dir div dl fieldset figcaption figure
		footer header hgroup listing main menu nav ol p pre search section summary ul `
	const headings = "h1 h2 h3 h4 h5 h6 "
	const tableParts = "caption col colgroup tbody td tfoot th thead tr "
	for kind, names := range [...]string{
		block:      blocks + "dialog",
		heading:    headings,
		listItem:   "li dd dt",
		formatter:  "a b big code em font i nobr s small strike strong tt u",
		marking:    "applet marquee object",
		voidInline: "area br embed img image keygen wbr",
		voidPlain:  "base basefont bgsound link meta param source track",
		rawText:    "iframe noembed noframes plaintext script style textarea title xmp",
		tablePart:  tableParts,
		particular: `body button form frame frameset head hr html input math noscript optgroup option
			rb rp rt rtc select svg table template`,
	} {
		each(names, func(e *element) { e.rule = rule(kind) })
	}
	for trait, names := range map[traits]string{
		boundsScope: "applet caption marquee object select table td template th",
		special: blocks + headings + tableParts +
			"applet button dd dt form li marquee noscript object select table template",
		leavesForeign: headings + `b big blockquote body br center code dd div dl dt em embed head hr i img li
			listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var`,
		impliedEnd:    "dd dt li optgroup option p rb rp rt rtc",
		belongsInHead: "base basefont bgsound link meta noframes script style template title",
		endsFramesetOK: `applet area body br button dd dt embed hr iframe image img keygen li listing marquee
			object pre select table template textarea wbr xmp`,
	} {
		each(names, func(e *element) { e.traits |= trait })
	}
	for mode, names := range map[mode]string{
		inTable: "table", inTableBody: "tbody tfoot thead", inRow: "tr", inCell: "caption td th",
		inColumnGroup: "colgroup", inTemplate: "template",
	} {
		each(names, func(e *element) { e.mode, e.traits = mode, e.traits|setsMode })
	}
	for name, e := range elements {
		if e.traits&special != 0 && name != "address" && name != "div" && name != "p" {
			e.traits |= stopsItemSearch
		}
	}
	return elements
}
