package markup

import "strings"

// rule is how the "in body" insertion mode treats a tag (HTML standard, 13.2.6.4.7).
type rule uint8

const (
	ordinary   rule = iota
	block           // closes an open paragraph
	heading         // h1 to h6
	listItem        // closes the item before it
	formatting      // is reopened after something else has closed it
	addsMarker      // keeps formatting from outside from being reopened inside it
	voidInline      // has no content, and reopens formatting
	voidPlain       // has no content
	rawText         // its content is not markup
	tablePart       // is dropped outside a table
	ownRule         // see startByOwnRule
)

// traits are the groups of elements that tree construction asks about.
type traits uint16

const (
	boundsScope     traits = 1 << iota // hides the elements below it from "in scope"
	special                            // the standard's "special" category
	stopsItemSearch                    // hides an open li, dd or dt from a new one
	setsMode                           // decides the insertion mode
	startsForeign                      // an svg or math element whose parent is HTML
	leavesForeign                      // its start tag closes open SVG and MathML
	impliedEnd                         // closed by "generate implied end tags"
	belongsInHead
	endsFramesetOK    // after it, a frameset can no longer replace the body
	htmlIntegration   // an HTML integration point
	textIntegration   // a MathML text integration point
	changesReading    // it bears on how later tags are read, or is read as another
	droppedOutOfPlace // as table parts are too
)

// The stack keeps an index for the traits up to startsForeign.
const (
	indexedTraits    = 5
	indexedTraitMask = 1<<indexedTraits - 1
)

// element is an interned tag name.
type element struct {
	name   string
	id     int32 // its index in tables
	rule   rule
	traits traits
	mode   mode // the one that it sets
}

var knownElements = buildElements()

var (
	aElement        = knownElements["a"]
	bodyElement     = knownElements["body"]
	htmlElement     = knownElements["html"]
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

const (
	blockNames = `address article aside blockquote center details dir div dl fieldset figcaption figure
		footer header hgroup listing main menu nav ol p pre search section summary ul `
	headingNames   = "h1 h2 h3 h4 h5 h6 "
	rawTextNames   = "iframe noembed noframes plaintext script style textarea title xmp "
	tablePartNames = "caption col colgroup tbody td tfoot th thead tr "
)

var namesByRule = [...]string{
	// Any other name is ordinary too. These are common, and quicker to look up for being listed.
	ordinary: `abbr audio canvas circle cite defs del g ins kbd label legend line mark o:p path picture polygon
		q rect samp stop symbol time use video`,
	block:      blockNames + "dialog",
	heading:    headingNames,
	listItem:   "li dd dt",
	formatting: "a b big code em font i nobr s small strike strong tt u",
	addsMarker: "applet marquee object",
	voidInline: "area br embed img image keygen wbr",
	voidPlain:  "base basefont bgsound link meta param source track",
	rawText:    rawTextNames,
	tablePart:  tablePartNames,
	ownRule: `body button form frame frameset head hr html input math noscript optgroup option
		rb rp rt rtc select svg table template`,
}

var namesByTrait = map[traits]string{
	boundsScope: "applet caption marquee object select table td template th",
	special: blockNames + headingNames + tablePartNames +
		"applet button dd dt form li marquee noscript object select table template",
	leavesForeign: headingNames + `b big blockquote body br center code dd div dl dt em embed head hr i img li
		listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var`,
	impliedEnd:        "dd dt li optgroup option p rb rp rt rtc",
	changesReading:    rawTextNames + tablePartNames + "form frameset image math svg table template",
	droppedOutOfPlace: "frame head select",
	belongsInHead:     "base basefont bgsound link meta noframes script style template title",
	endsFramesetOK: `applet area body br button dd dt embed hr iframe image img keygen li listing marquee
		object pre select table template textarea wbr xmp`,
}

var namesByMode = [...]string{
	inTable:       "table",
	inTableBody:   "tbody tfoot thead",
	inRow:         "tr",
	inCell:        "caption td th",
	inColumnGroup: "colgroup",
	inTemplate:    "template",
}

func buildElements() map[string]*element {
	elements := make(map[string]*element, 128)
	named := func(name string) *element {
		if elements[name] == nil {
			elements[name] = &element{name: name, id: int32(len(elements))}
		}
		return elements[name]
	}
	for r, names := range namesByRule {
		for name := range strings.FieldsSeq(names) {
			named(name).rule = rule(r)
		}
	}
	for trait, names := range namesByTrait {
		for name := range strings.FieldsSeq(names) {
			named(name).traits |= trait
		}
	}
	for m, names := range namesByMode {
		for name := range strings.FieldsSeq(names) {
			named(name).mode = mode(m)
			named(name).traits |= setsMode
		}
	}
	for name, e := range elements {
		if e.traits&special != 0 && name != "address" && name != "div" && name != "p" {
			e.traits |= stopsItemSearch
		}
	}
	return elements
}
