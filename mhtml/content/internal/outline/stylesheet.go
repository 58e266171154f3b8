package outline

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite"
)

// styleSheet holds the rules that hide or show elements on a desktop screen.
//
// It understands tags, classes, ids and ancestors. A rule with any other selector
// hides nothing, so text is kept where there is doubt.
type styleSheet struct {
	// rules are filed under the last name in their selector, such as ".note", "#top" or "p".
	rules map[string][]*rule
	count int
	// ancestors counts the open elements that have each name which some rule asks of an ancestor.
	ancestors map[string]*int
	lent      []*int

	skipsNext bool // the style element being read is for other media

	key     []byte
	matched []*rule
}

type rule struct {
	own, ancestors []string // the names that the element and those around it must have
	specificity    int
	order          int
	style          style
}

// These bound the work for one element.
const (
	maxRulesPerName  = 16
	maxSelectorNames = 8
	maxClasses       = 32
)

// enter returns an element's style. It makes the element an ancestor until leave is called with the count.
func (sheet *styleSheet) enter(tok *rewrite.Token) (s style, count int) {
	if sheet.rules != nil {
		count = sheet.apply(tok, &s)
	}
	if declarations := tok.Value("style"); declarations != nil {
		s.declareAll(declarations)
	}
	return s, count
}

func (sheet *styleSheet) leave(count int) {
	for _, open := range sheet.lent[len(sheet.lent)-count:] {
		*open--
	}
	sheet.lent = sheet.lent[:len(sheet.lent)-count]
}

func (sheet *styleSheet) apply(tok *rewrite.Token, s *style) (lentCount int) {
	names := elementNames{tag: tok.Name, id: tok.Value("id"), classes: tok.Value("class")}
	firstLent := len(sheet.lent)
	sheet.matched = sheet.matched[:0]
	sheet.lookUp(&names, append(sheet.key[:0], tok.Name...))
	if len(names.id) > 0 {
		sheet.lookUp(&names, append(sheet.keyWith('#'), names.id...))
	}
	seen := 0
	for class := range bytes.FieldsSeq(names.classes) {
		if seen++; seen > maxClasses {
			break
		}
		sheet.lookUp(&names, append(sheet.keyWith('.'), class...))
	}
	slices.SortFunc(sheet.matched, func(a, b *rule) int {
		return cmp.Or(a.specificity-b.specificity, a.order-b.order)
	})
	for _, r := range sheet.matched {
		for p, v := range r.style.values {
			if v != unset {
				s.set(property(p), v, r.style.important[p])
			}
		}
	}
	for _, open := range sheet.lent[firstLent:] {
		*open++
	}
	return len(sheet.lent) - firstLent
}

func (sheet *styleSheet) keyWith(prefix byte) []byte { return append(sheet.key[:0], prefix) }

// lookUp collects the matching rules that are filed under one of an element's names.
func (sheet *styleSheet) lookUp(names *elementNames, key []byte) {
	sheet.key = key
	for _, r := range sheet.rules[string(key)] {
		if sheet.matches(r, names) {
			sheet.matched = append(sheet.matched, r)
		}
	}
	if open := sheet.ancestors[string(key)]; open != nil {
		sheet.lent = append(sheet.lent, open)
	}
}

func (sheet *styleSheet) matches(r *rule, names *elementNames) bool {
	for _, name := range r.ancestors {
		if *sheet.ancestors[name] == 0 {
			return false
		}
	}
	for _, name := range r.own {
		if !names.has(name) {
			return false
		}
	}
	return true
}

type elementNames struct {
	tag         string
	id, classes []byte
}

func (n *elementNames) has(name string) bool {
	switch name[0] {
	case '#':
		return string(n.id) == name[1:]
	case '.':
		for class := range bytes.FieldsSeq(n.classes) {
			if string(class) == name[1:] {
				return true
			}
		}
		return false
	}
	return n.tag == name
}

// add reads a sheet.
func (sheet *styleSheet) add(text []byte) {
	if !mayHideOrShow(text) {
		return
	}
	parser := css.NewParser(parse.NewInputString(string(text)), false)
	var selectors []selector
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
				selectors = parseSelectors(selectors[:0], parser.Values())
				declared = style{}
				inRule = true
			}
		case css.DeclarationGrammar:
			if _, ok := propertyNamed(data); ok && inRule && skipDepth == 0 && len(selectors) > 0 {
				declared.declare(data, joined(parser.Values()))
			}
		case css.EndAtRuleGrammar, css.EndRulesetGrammar:
			if depth == skipDepth {
				skipDepth = 0
			} else if inRule && skipDepth == 0 {
				sheet.addRules(selectors, &declared)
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

func (sheet *styleSheet) addRules(selectors []selector, declared *style) {
	if declared.values == [propertyCount]value{} {
		return
	}
	if sheet.rules == nil {
		sheet.rules = map[string][]*rule{}
		sheet.ancestors = map[string]*int{}
	}
	for _, sel := range selectors {
		r := &rule{own: sel.own, ancestors: sel.ancestors, specificity: sel.specificity, order: sheet.count, style: *declared}
		if sel.approximate {
			r.style.keepOnlyWhatShows()
		}
		if r.style.values == [propertyCount]value{} {
			continue
		}
		for _, name := range r.ancestors {
			if sheet.ancestors[name] == nil {
				sheet.ancestors[name] = new(int)
			}
		}
		sheet.count++
		key := r.own[len(r.own)-1]
		sheet.rules[key] = withRule(sheet.rules[key], r)
	}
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
