package outline

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/relink/relink/rewrite"
)

// styleSheet holds the rules that hide or show elements on a desktop screen.
//
// It understands tags, classes, ids and ancestors. A rule with any other selector
// hides nothing, so text is kept where there is doubt.
type styleSheet struct {
	// names holds those that the rules look up, such as ".note", "#top" or "p".
	names map[string]*nameUse
	count int        // of rules
	lent  []*nameUse // the names of the open elements that some rule asks of an ancestor

	skipsNext bool // the style element being read is for other media

	key     []byte
	matched []*rule
}

// nameUse is what a sheet knows of one name.
type nameUse struct {
	rules      []*rule // whose selector ends with it
	isAncestor bool    // some rule asks it of an ancestor
	open       int     // the elements that have it, counted since then
}

type rule struct {
	own         []string   // the names that the element must have
	ancestors   []*nameUse // those that elements around it must have
	specificity int
	order       int
	style       style
}

// These bound the work for one element.
const (
	maxRulesPerName  = 16
	maxSelectorNames = 8
	maxClasses       = 32
)

// enter returns an element's style. It makes the element an ancestor until leave is called with the count.
func (sheet *styleSheet) enter(tok *rewrite.Token) (s style, count int) {
	if sheet.names != nil {
		count = sheet.apply(tok, &s)
	}
	if declarations := tok.Value("style"); declarations != nil {
		s.declareAll(declarations)
	}
	return s, count
}

func (sheet *styleSheet) leave(count int) {
	for _, name := range sheet.lent[len(sheet.lent)-count:] {
		name.open--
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
		seen++
		if seen > maxClasses {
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
	for _, name := range sheet.lent[firstLent:] {
		name.open++
	}
	return len(sheet.lent) - firstLent
}

func (sheet *styleSheet) keyWith(prefix byte) []byte { return append(sheet.key[:0], prefix) }

// lookUp collects the matching rules that are filed under one of an element's names.
func (sheet *styleSheet) lookUp(names *elementNames, key []byte) {
	sheet.key = key
	name := sheet.names[string(key)]
	if name == nil {
		return
	}
	for _, r := range name.rules {
		if r.matches(names) {
			sheet.matched = append(sheet.matched, r)
		}
	}
	if name.isAncestor {
		sheet.lent = append(sheet.lent, name)
	}
}

func (r *rule) matches(names *elementNames) bool {
	for _, name := range r.ancestors {
		if name.open == 0 {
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
