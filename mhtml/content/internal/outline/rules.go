package outline

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// add reads a sheet.
func (sheet *styleSheet) add(text []byte) {
	if !mayHideOrShow(text) {
		return
	}
	parser := css.NewParser(parse.NewInputString(string(text)), false)
	var selectorList []css.Token // Most rules declare nothing that matters, and need it never parsed.
	var declared style
	depth := 0     // of blocks
	skipDepth := 0 // of the outermost block that does not apply, or 0
	inRule := false
	for {
		grammar, _, data := parser.Next()
		switch grammar {
		case css.ErrorGrammar:
			if !parser.HasParseError() {
				return
			}
		case css.BeginAtRuleGrammar, css.BeginRulesetGrammar:
			depth++
			switch {
			case skipDepth > 0:
			case inRule || grammar == css.BeginAtRuleGrammar && !atRuleApplies(string(data), parser.Values()):
				skipDepth = depth
			case grammar == css.BeginRulesetGrammar:
				selectorList = append(selectorList[:0], parser.Values()...)
				declared = style{}
				inRule = true
			}
		case css.DeclarationGrammar:
			_, matters := propertyNamed(data)
			if matters && inRule && skipDepth == 0 {
				declared.declare(data, joined(parser.Values()))
			}
		case css.EndAtRuleGrammar, css.EndRulesetGrammar:
			if depth == skipDepth {
				skipDepth = 0
			} else if inRule && skipDepth == 0 {
				sheet.addRules(selectorList, &declared)
				inRule = false
			}
			depth--
		default:
		}
	}
}

// mayHideOrShow spares the parser most sheets in personal mail.
func mayHideOrShow(text []byte) bool {
	for _, word := range []string{"display", "DISPLAY", "hidden", "opacity", "visibility", "font-size:0", "font-size: 0"} {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}

func joined(tokens []css.Token) []byte {
	var text []byte
	for _, tok := range tokens {
		text = append(text, tok.Data...)
	}
	return text
}

func atRuleApplies(name string, prelude []css.Token) bool {
	return name == "@layer" || name == "@media" && mediaApplies(string(joined(prelude)))
}

// mediaApplies reports whether a media query list certainly holds on a desktop screen.
func mediaApplies(queries string) bool {
	const screenWidth = 1280
	for query := range strings.SplitSeq(strings.ToLower(queries), ",") {
		words := strings.FieldsFunc(query, func(r rune) bool { return r <= ' ' || r == '(' || r == ')' || r == ':' })
		doubtful := slices.ContainsFunc(words, func(word string) bool {
			switch word {
			case "only", "screen", "all", "and", "min-width", "min-device-width":
				return false
			}
			length, err := strconv.ParseFloat(strings.TrimRight(word, "pxrem"), 64)
			if strings.HasSuffix(word, "em") {
				length *= 16
			}
			return err != nil || length > screenWidth
		})
		if !doubtful {
			return true
		}
	}
	return false
}

func (sheet *styleSheet) addRules(selectorList []css.Token, declared *style) {
	if declared.isEmpty() {
		return
	}
	for _, sel := range parseSelectors(selectorList) {
		r := &rule{own: sel.own, specificity: sel.specificity, order: sheet.count, style: *declared}
		if sel.approximate {
			r.style.keepOnlyWhatShows()
		}
		if r.style.isEmpty() {
			continue
		}
		for _, name := range sel.ancestors {
			ancestor := sheet.use(name)
			ancestor.isAncestor = true
			r.ancestors = append(r.ancestors, ancestor)
		}
		sheet.count++
		last := sheet.use(r.own[len(r.own)-1])
		last.rules = withRule(last.rules, r)
	}
}

func (sheet *styleSheet) use(name string) *nameUse {
	if sheet.names == nil {
		sheet.names = map[string]*nameUse{}
	}
	if sheet.names[name] == nil {
		sheet.names[name] = &nameUse{}
	}
	return sheet.names[name]
}

// withRule adds a rule to those of one name. Where they are too many, it keeps only those that hide nothing.
func withRule(rules []*rule, r *rule) []*rule {
	if len(rules) < maxRulesPerName {
		return append(rules, r)
	}
	if shown := r.style.get(display); shown != unset && shown != hidden {
		for _, earlier := range rules {
			earlier.style.keepOnlyWhatShows()
		}
	}
	return rules
}

// keepOnlyWhatShows drops all but the declarations that can make an element visible again.
func (s *style) keepOnlyWhatShows() {
	for p, v := range s.values {
		switch {
		case v == hidden || v == zero || v == offScreen || v == preserved:
			s.values[p] = unset
		case v != unset:
			s.values[p] = other
		}
	}
}
