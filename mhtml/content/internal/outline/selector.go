package outline

import (
	"strings"

	"github.com/tdewolff/parse/v2/css"
)

// selector is a CSS selector reduced to names, such as ".note", "#top" or "p".
type selector struct {
	own, ancestors []string
	specificity    int
	// approximate says that a part was not understood, so the names match more than the selector does.
	approximate bool
	// unusable says that it holds only while the reader acts, or picks no element.
	unusable bool
}

// parseSelectors returns the usable selectors of a list.
func parseSelectors(tokens []css.Token) []selector {
	var selectors []selector
	var sel selector
	for len(tokens) > 0 {
		if tokens[0].TokenType != css.CommaToken {
			tokens = tokens[sel.read(tokens):]
			continue
		}
		selectors = sel.appendTo(selectors)
		sel = selector{}
		tokens = tokens[1:]
	}
	return sel.appendTo(selectors)
}

func (sel *selector) appendTo(selectors []selector) []selector {
	if sel.unusable || len(sel.own) == 0 || len(sel.own)+len(sel.ancestors) > maxSelectorNames {
		return selectors
	}
	return append(selectors, *sel)
}

// The weights of the parts of a selector.
const (
	tagWeight   = 1
	classWeight = 1 << 8
	idWeight    = 1 << 16
)

// read takes one simple selector or combinator, and returns how many tokens that was.
func (sel *selector) read(tokens []css.Token) int {
	text := string(tokens[0].Data)
	switch kind := tokens[0].TokenType; {
	case kind == css.IdentToken:
		sel.addName(strings.ToLower(text), tagWeight)
	case kind == css.HashToken:
		sel.addName(text, idWeight)
	case text == "." && len(tokens) > 1 && tokens[1].TokenType == css.IdentToken:
		sel.addName("."+string(tokens[1].Data), classWeight)
		return 2
	case kind == css.WhitespaceToken || text == ">":
		sel.approximate = sel.approximate || text == ">"
		sel.descend()
	case text == "+" || text == "~":
		sel.approximate = true
		sel.own = nil
	case kind == css.LeftBracketToken:
		return sel.readAttribute(tokens)
	case kind == css.ColonToken && len(tokens) > 1:
		return 1 + sel.readPseudo(tokens[1:])
	case text != "*":
		sel.unusable = true
	}
	return 1
}

func (sel *selector) addName(name string, weight int) {
	// A backslash lets a class hold any character, as in "md\:block".
	sel.own = append(sel.own, strings.ReplaceAll(name, `\`, ""))
	sel.unusable = sel.unusable || sel.own[len(sel.own)-1] == ""
	sel.specificity += weight
}

func (sel *selector) descend() {
	for _, name := range sel.own {
		// Every element is within these, though the document need not have their tags.
		if name != "html" && name != "body" {
			sel.ancestors = append(sel.ancestors, name)
		}
	}
	sel.own = nil
}

// readAttribute understands [class=name], which mail uses in place of .name.
func (sel *selector) readAttribute(tokens []css.Token) int {
	length := groupLength(tokens)
	class, isClass := strings.CutPrefix(string(joined(tokens[:length])), "[class=")
	if isClass {
		sel.addName("."+strings.Trim(class, `"']`), classWeight)
	} else {
		sel.approximate = true
		sel.specificity += classWeight
	}
	return length
}

func (sel *selector) readPseudo(tokens []css.Token) int {
	sel.approximate = true
	sel.specificity += classWeight
	switch strings.ToLower(string(tokens[0].Data)) {
	case ":", "before", "after", "hover", "focus", "focus-within", "focus-visible", "active", "target":
		sel.unusable = true
	}
	return groupLength(tokens)
}

// groupLength returns the number of tokens up to the bracket that closes the first, or 1 if that opens none.
func groupLength(tokens []css.Token) int {
	depth := 0
	for i, tok := range tokens {
		switch tok.TokenType {
		case css.LeftBracketToken, css.LeftParenthesisToken, css.FunctionToken:
			depth++
		case css.RightBracketToken, css.RightParenthesisToken:
			depth--
		default:
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return len(tokens)
}
