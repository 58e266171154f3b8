package sanitize

import (
	"bytes"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite/internal/css"
)

func (c *cssWriter) isImageSet(function css.Token) bool {
	return string(withoutVendor(c.lowerName(function))) == "image-set"
}

// allowed reports whether every token may be copied, and whether their brackets match.
func (c *cssWriter) allowed(tokens []css.Token, functions map[string]bool, isValue bool) bool {
	closers, inSet := make([]lex.TokenType, 0, 8), false
	for _, tok := range tokens {
		switch raw := c.lexer.Raw(tok); tok.Type {
		case lex.FunctionToken:
			name := string(withoutVendor(c.lowerName(tok)))
			// Within image-set a string is a URL, so no function may bring one in.
			if name == "image-set" && isValue && len(closers) == 0 {
				inSet = true
			} else if !functions[name] || inSet && name != "type" {
				return false
			}
			closers = append(closers, lex.RightParenthesisToken)
		case lex.LeftParenthesisToken:
			if inSet {
				return false
			}
			closers = append(closers, lex.RightParenthesisToken)
		case lex.LeftBracketToken:
			if inSet {
				return false
			}
			closers = append(closers, lex.RightBracketToken)
		case lex.RightParenthesisToken, lex.RightBracketToken:
			if len(closers) == 0 || closers[len(closers)-1] != tok.Type {
				return false
			}
			closers = closers[:len(closers)-1]
			inSet = inSet && len(closers) > 0
		case lex.URLToken:
			if !isValue {
				return false
			}
		case lex.DelimToken:
			if len(raw) != 1 || bytes.IndexByte([]byte("!%&*+-./<=>|~"), raw[0]) < 0 {
				return false
			}
		case lex.DimensionToken:
			if bytes.IndexByte(raw, '\\') >= 0 {
				return false
			}
		case lex.AtKeywordToken, lex.BadStringToken, lex.BadURLToken, lex.SemicolonToken:
			return false
		default:
		}
	}
	return len(closers) == 0
}

func (c *cssWriter) plainToken(out []byte, tok css.Token) []byte {
	switch raw := c.lexer.Raw(tok); tok.Type {
	case lex.WhitespaceToken:
		return append(out, ' ')
	case lex.IdentToken, lex.CustomPropertyNameToken:
		return appendName(out, css.Unescape(raw))
	case lex.FunctionToken:
		return append(appendName(out, c.lexer.Name(tok)), '(')
	case lex.HashToken:
		return appendEscaped(append(out, '#'), css.Unescape(raw[1:]), inCSSName)
	case lex.StringToken:
		start, end, _ := c.lexer.Content(tok)
		text := css.Unescape(raw[start-tok.Start : end-tok.Start])
		return append(appendEscaped(append(out, '"'), text, inCSSString), '"')
	case lex.LeftParenthesisToken: // It must not turn the name before it into a function.
		return append(out, " ("...)
	case lex.DelimToken:
		if raw[0] == '<' { // It must not start a tag.
			return append(out, "< "...)
		}
		return append(out, raw...)
	default: // numbers and punctuation
		return append(out, raw...)
	}
}

// appendName writes an identifier so that it reads as one, even if it was an escaped digit or hyphen.
func appendName(out, name []byte) []byte {
	rest := bytes.TrimPrefix(name, []byte("-"))
	switch {
	case len(rest) == 0:
		return append(out, `\-`...)
	case '0' <= rest[0] && rest[0] <= '9':
		out, name = append(append(out, name[:len(name)-len(rest)]...), '\\', '3', rest[0], ' '), rest[1:]
	}
	return appendEscaped(out, name, inCSSName)
}
