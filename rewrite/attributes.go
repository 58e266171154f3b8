package rewrite

import (
	"strings"

	"github.com/relink/relink/rewrite/internal/markup"
)

// shape is how an attribute's value holds its references.
type shape uint8

const (
	oneURL shape = iota
	spaceList
	commaList
	srcset
	refresh      // the content of <meta http-equiv=refresh>
	declarations // CSS
	nestedHTML   // srcdoc
)

// attributeRule describes one attribute that holds references.
type attributeRule struct {
	elements  string // separated by spaces; "svg:" and "v:" mark SVG and Office VML, "*" is any element
	attribute string
	shape     shape
	role      Role
	use       Use
}

// attributeRules lists every attribute that holds a reference. A rule for a named
// element wins over one for "*". The rel of a <link> decides its role: see linkPurpose.
var attributeRules = []attributeRule{
	{"a area", "href", oneURL, Hyperlink, AsAnything},
	{"a area", "ping", spaceList, Other, AsAnything},
	{"applet", "archive", commaList, Load, AsAnything},
	{"applet object", "codebase", oneURL, Other, AsBase},
	{"audio bgsound source track video", "src", oneURL, Load, AsMedia},
	{"base", "href", oneURL, Other, AsBase},
	{"blockquote del ins q", "cite", oneURL, Other, AsAnything},
	{"body col colgroup ilayer layer table tbody td tfoot th thead tr", "background", oneURL, Load, AsImage},
	{"button input", "formaction", oneURL, Other, AsAnything},
	{"command menuitem", "icon", oneURL, Load, AsImage},
	{"embed", "pluginspage", oneURL, Other, AsAnything},
	{"embed frame iframe ilayer layer", "src", oneURL, Load, AsFrame},
	{"form isindex", "action", oneURL, Other, AsAnything},
	{"frame iframe img", "longdesc", oneURL, Hyperlink, AsAnything},
	{"head", "profile", spaceList, Other, AsAnything},
	{"html", "manifest", oneURL, Other, AsAnything},
	{"iframe", "srcdoc", nestedHTML, Load, AsFrame},
	{"img input", "dynsrc", oneURL, Load, AsMedia},
	{"img input", "lowsrc", oneURL, Load, AsImage},
	{"img input", "src", oneURL, Load, AsImage},
	{"img input object", "usemap", oneURL, Other, AsAnything},
	{"img source", "srcset", srcset, Load, AsImage},
	{"link", "href", oneURL, Other, AsAnything},
	{"link", "imagesrcset", srcset, Load, AsImage},
	{"meta", "content", refresh, Hyperlink, AsAnything},
	{"object", "archive", spaceList, Load, AsAnything},
	{"object", "classid", oneURL, Load, AsAnything},
	{"object", "data", oneURL, Load, AsFrame},
	{"script", "src", oneURL, Load, AsScript},
	{"video", "poster", oneURL, Load, AsImage},
	{"*", "itemid", oneURL, Other, AsAnything},
	{"* svg:* math:* v:*", "style", declarations, Load, AsImage},

	{"svg:a", "href", oneURL, Hyperlink, AsAnything},
	{"svg:a", "xlink:href", oneURL, Hyperlink, AsAnything},
	{"svg:script", "href", oneURL, Load, AsScript},
	{"svg:script", "xlink:href", oneURL, Load, AsScript},
	{"svg:*", "href", oneURL, Load, AsImage},
	{"svg:*", "xlink:href", oneURL, Load, AsImage},
	{"svg:*", "clip-path", declarations, Load, AsImage},
	{"svg:*", "cursor", declarations, Load, AsImage},
	{"svg:*", "fill", declarations, Load, AsImage},
	{"svg:*", "filter", declarations, Load, AsImage},
	{"svg:*", "marker-end", declarations, Load, AsImage},
	{"svg:*", "marker-mid", declarations, Load, AsImage},
	{"svg:*", "marker-start", declarations, Load, AsImage},
	{"svg:*", "mask", declarations, Load, AsImage},
	{"svg:*", "stroke", declarations, Load, AsImage},

	{"v:*", "href", oneURL, Hyperlink, AsAnything},
	{"v:*", "o:althref", oneURL, Load, AsImage},
	{"v:*", "o:href", oneURL, Other, AsAnything},
	{"v:*", "src", oneURL, Load, AsImage},
}

// The rules by element, for each family of elements.
var (
	htmlRules = rulesUnder("")
	svgRules  = rulesUnder("svg:")
	mathRules = rulesUnder("math:")
	vmlRules  = rulesUnder("v:")
)

// ruleAttributes rules out most attributes for which there is no rule.
var ruleAttributes = func() *markup.AttrFilter {
	var filter markup.AttrFilter
	for _, rule := range attributeRules {
		filter.Add(rule.attribute)
	}
	return &filter
}()

// rulesUnder returns the rules for one family of elements.
func rulesUnder(prefix string) *markup.Table[[]*attributeRule] {
	byElement := map[string][]*attributeRule{}
	for i, rule := range attributeRules {
		for element := range strings.FieldsSeq(rule.elements) {
			name, hasPrefix := strings.CutPrefix(element, prefix)
			if hasPrefix && !strings.Contains(name, ":") {
				byElement[name] = append(byElement[name], &attributeRules[i])
			}
		}
	}
	anyElement := byElement["*"]
	for name, rules := range byElement {
		byElement[name] = append(rules, anyElement...)
	}
	return markup.NewTable(byElement, anyElement)
}

func isVML(tok *markup.Token) bool { return strings.HasPrefix(tok.Name, "v:") }

// rulesFor returns the rules that can apply to a start tag, the most specific first.
func rulesFor(tok *markup.Token) []*attributeRule {
	switch {
	case tok.Namespace == markup.SVG:
		return svgRules.For(tok)
	case tok.Namespace == markup.MathML:
		return mathRules.For(tok)
	case tok.Namespace == markup.Unknown:
		return nil
	case isVML(tok):
		return vmlRules.For(tok)
	}
	return htmlRules.For(tok)
}

var preloadUses = map[string]Use{
	"style": AsStyleSheet, "image": AsImage, "font": AsFont, "script": AsScript, "audio": AsMedia, "video": AsMedia,
}

// linkPurpose reads what a <link> is for from its rel.
func linkPurpose(tok *markup.Token) (Role, Use) {
	role := Other
	use := AsAnything
	for rel := range strings.FieldsSeq(strings.ToLower(string(tok.Value("rel")))) {
		switch rel {
		case "stylesheet":
			return Load, AsStyleSheet
		case "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon":
			use = AsImage
		case "modulepreload":
			use = AsScript
		case "preload":
			use = preloadUses[strings.ToLower(string(tok.Value("as")))]
		default:
			continue
		}
		role = Load
	}
	return role, use
}
