package sanitize

import (
	"iter"
	"slices"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite/internal/css"
)

// splitAtCommas yields the items of a list, without white space around them.
func splitAtCommas(tokens []css.Token) iter.Seq[[]css.Token] {
	return func(yield func([]css.Token) bool) {
		depth := 0
		start := 0
		for i, tok := range tokens {
			depth += depthChange(tok.Type)
			if depth > 0 || tok.Type != lex.CommaToken {
				continue
			}
			if !yield(trimSpace(tokens[start:i])) {
				return
			}
			start = i + 1
		}
		yield(trimSpace(tokens[start:]))
	}
}

// appendScopedSelectors copies an allowed selector list so that it matches only within the box.
// Each selector gains the weight of one class, so their order of precedence stays.
func (c *cssWriter) appendScopedSelectors(out []byte, tokens []css.Token, nested bool) ([]byte, bool) {
	start := len(out)
	for selector := range splitAtCommas(tokens) {
		if len(selector) == 0 {
			return out, false
		}
		if len(out) > start {
			out = append(out, ',')
		}
		isRelative := c.isCombinator(selector[0])
		if isRelative && !nested { // After the scope, it would select the box's neighbours.
			return out, false
		}
		// A nested selector starts from its parent, which is in the box, unless it places the parent itself.
		placesParent := slices.ContainsFunc(selector, func(tok css.Token) bool { return c.isDelim(tok, '&') })
		if !nested || placesParent && !isRelative {
			out = append(out, '.')
			out = append(out, c.Scope...)
			out = append(out, ' ')
		}
		out = c.appendSelector(out, selector)
	}
	return out, true
}

func (c *cssWriter) isCombinator(tok css.Token) bool {
	return tok.Type == lex.ColumnToken || c.isDelim(tok, '>') || c.isDelim(tok, '+') || c.isDelim(tok, '~') || c.isDelim(tok, '|')
}

// appendSelector copies one selector with its names scoped.
//
// The arguments of :is() and its like are held to the box too. They could otherwise
// test the page around it, and report what they find by loading a remote image.
func (c *cssWriter) appendSelector(out []byte, tokens []css.Token) []byte {
	var holdsSelectors []bool // for each open function
	for i := 0; i < len(tokens); i++ {
		tok := tokens[i]
		innermost := len(holdsSelectors) - 1
		switch tok.Type {
		case lex.LeftBracketToken:
			length := bracketLength(tokens[i:])
			out = c.appendAttributeSelector(out, tokens[i:i+length])
			i += length - 1
		case lex.HashToken:
			out = append(out, '#')
			out = c.appendPrefix(out)
			out = appendEscaped(out, c.content(tok)[len("#"):], inCSSName)
		case lex.IdentToken, lex.CustomPropertyNameToken:
			out = c.appendSelectorName(out, tokens[:i], tok)
			if innermost >= 0 && !holdsSelectors[innermost] && c.lexer.Is(tok, "of") { // :nth-child(2 of ...)
				holdsSelectors[innermost] = true
				out = c.appendArgumentScope(append(out, ' '))
			}
		case lex.FunctionToken, lex.LeftParenthesisToken:
			out = c.appendToken(out, tok)
			holdsSelectors = append(holdsSelectors, c.takesSelectors(tok))
			if c.takesSelectors(tok) {
				out = c.appendArgumentScope(out)
			}
		case lex.CommaToken:
			out = append(out, ',')
			if holdsSelectors[innermost] {
				out = c.appendArgumentScope(out)
			}
		case lex.RightParenthesisToken:
			out = append(out, ')')
			holdsSelectors = holdsSelectors[:innermost]
		default:
			out = c.appendToken(out, tok)
		}
	}
	return out
}

// takesSelectors leaves out :has(), whose arguments start from an element in the box.
func (c *cssWriter) takesSelectors(tok css.Token) bool {
	return tok.Type == lex.FunctionToken && (c.lexer.Is(tok, "is") || c.lexer.Is(tok, "where") || c.lexer.Is(tok, "not"))
}

func (c *cssWriter) appendArgumentScope(out []byte) []byte {
	out = append(out, ":where(."...)
	out = append(out, c.Scope...)
	return append(out, ") "...)
}

// bracketLength returns the number of tokens up to the bracket that closes the first.
func bracketLength(tokens []css.Token) int {
	depth := 0
	for i, tok := range tokens {
		depth += depthChange(tok.Type)
		if depth == 0 {
			return i + 1
		}
	}
	return len(tokens)
}

// appendSelectorName copies the name of a class, a pseudo-class or an element.
func (c *cssWriter) appendSelectorName(out []byte, before []css.Token, tok css.Token) []byte {
	var previous css.Token
	if len(before) > 0 {
		previous = before[len(before)-1]
	}
	switch {
	case c.isDelim(previous, '.'):
		if c.Fragment {
			return c.appendScopedName(out, tok)
		}
	case previous.Type == lex.ColonToken:
		if c.lexer.Is(tok, "root") {
			return append(out, "is(relink-html)"...)
		}
	case c.lexer.Is(tok, "html"):
		return append(out, "relink-html"...)
	case c.lexer.Is(tok, "body"):
		return append(out, "relink-body"...)
	}
	return c.appendToken(out, tok)
}

// appendAttributeSelector copies [name], or [name=value] with any operator, so that it matches the scoped attribute.
func (c *cssWriter) appendAttributeSelector(out []byte, tokens []css.Token) []byte {
	how := noNames
	sawName := false
	awaitsValue := false
	atStart := false
	for _, tok := range tokens {
		isText := tok.Type == lex.IdentToken || tok.Type == lex.StringToken
		switch {
		case tok.Type == lex.IdentToken && !sawName:
			sawName = true
			name := c.lowerName(tok)
			how = c.namingOf(name)
			if isDataAttribute(name) {
				out = appendName(out, c.appendDataName(nil, name))
				continue
			}
		case isText && awaitsValue:
			awaitsValue = false
			out = appendString(out, c.appendScopedNames(nil, c.content(tok), how, atStart))
			continue
		case tok.Type == lex.SubstringMatchToken || tok.Type == lex.SuffixMatchToken:
			awaitsValue = true
		case c.isDelim(tok, '=') || tok.Type == lex.IncludeMatchToken || tok.Type == lex.DashMatchToken || tok.Type == lex.PrefixMatchToken:
			awaitsValue = true
			atStart = true
		}
		out = c.appendToken(out, tok)
	}
	return out
}
