package sanitize

import (
	"bytes"
	"strings"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite/internal/css"
)

// tokenContext is the part of a statement that some tokens stand in.
type tokenContext uint8

const (
	inPrelude tokenContext = iota
	inValue
)

func (c *cssWriter) isImageSet(tok css.Token) bool {
	return tok.Type == lex.FunctionToken && string(withoutVendor(c.lowerName(tok))) == "image-set"
}

// allowed reports whether every token may be copied, and whether their brackets match.
func (c *cssWriter) allowed(tokens []css.Token, context tokenContext) bool {
	closers := make([]lex.TokenType, 0, 8)
	// Within image-set a string is a URL, so no function or bracket may bring one in.
	inImageSet := false
	for _, tok := range tokens {
		switch tok.Type {
		case lex.FunctionToken:
			if context == inValue && len(closers) == 0 && c.isImageSet(tok) {
				inImageSet = true
			} else if !c.allowedFunction(tok, context, inImageSet) {
				return false
			}
			closers = append(closers, lex.RightParenthesisToken)
		case lex.LeftParenthesisToken:
			if inImageSet {
				return false
			}
			closers = append(closers, lex.RightParenthesisToken)
		case lex.LeftBracketToken:
			if inImageSet {
				return false
			}
			closers = append(closers, lex.RightBracketToken)
		case lex.RightParenthesisToken, lex.RightBracketToken:
			last := len(closers) - 1
			if last < 0 || closers[last] != tok.Type {
				return false
			}
			closers = closers[:last]
			inImageSet = inImageSet && last > 0
		default:
			if !c.allowedAlone(tok, context) {
				return false
			}
		}
	}
	return len(closers) == 0
}

func (c *cssWriter) allowedFunction(tok css.Token, context tokenContext, inImageSet bool) bool {
	name := withoutVendor(c.lowerName(tok))
	switch {
	case inImageSet:
		return string(name) == "type"
	case context == inValue:
		return isValueFunction(name)
	}
	return isPreludeFunction(name)
}

// allowedAlone judges a token that is no bracket.
func (c *cssWriter) allowedAlone(tok css.Token, context tokenContext) bool {
	switch tok.Type {
	case lex.URLToken:
		return context == inValue
	case lex.DelimToken:
		raw := c.lexer.Raw(tok)
		return len(raw) == 1 && strings.IndexByte("!%&*+-./<=>|~", raw[0]) >= 0
	case lex.DimensionToken:
		return bytes.IndexByte(c.lexer.Raw(tok), '\\') < 0
	case lex.AtKeywordToken, lex.BadStringToken, lex.BadURLToken, lex.SemicolonToken:
		return false
	default:
		return true
	}
}

func (c *cssWriter) isDelim(tok css.Token, delim byte) bool {
	return tok.Type == lex.DelimToken && c.lexer.Raw(tok)[0] == delim
}

// content returns the decoded text of a string, a URL or an identifier.
func (c *cssWriter) content(tok css.Token) []byte {
	raw := c.lexer.Raw(tok)
	if tok.Type == lex.StringToken || tok.Type == lex.URLToken {
		start, end, _ := c.lexer.Content(tok)
		raw = raw[start-tok.Start : end-tok.Start]
	}
	return css.Unescape(raw)
}

func (c *cssWriter) appendTokens(out []byte, tokens []css.Token) []byte {
	for _, tok := range tokens {
		out = c.appendToken(out, tok)
	}
	return out
}

// appendToken writes an allowed token, other than a URL, afresh.
func (c *cssWriter) appendToken(out []byte, tok css.Token) []byte {
	raw := c.lexer.Raw(tok)
	switch tok.Type {
	case lex.WhitespaceToken:
		return append(out, ' ')
	case lex.IdentToken, lex.CustomPropertyNameToken:
		return appendName(out, css.Unescape(raw))
	case lex.FunctionToken:
		out = appendName(out, c.lexer.Name(tok))
		return append(out, '(')
	case lex.HashToken:
		out = append(out, '#')
		return appendEscaped(out, css.Unescape(raw[1:]), inCSSName)
	case lex.StringToken:
		return appendString(out, c.content(tok))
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

func appendString(out, text []byte) []byte {
	out = append(out, '"')
	out = appendEscaped(out, text, inCSSString)
	return append(out, '"')
}

// appendName writes an identifier so that it reads as one, even if it was an escaped digit or hyphen.
func appendName(out, name []byte) []byte {
	rest, hasHyphen := bytes.CutPrefix(name, []byte("-"))
	if len(rest) == 0 {
		return append(out, `\-`...)
	}
	if hasHyphen {
		out = append(out, '-')
	}
	if ascii.IsDigit(rest[0]) {
		out = append(out, '\\', '3', rest[0], ' ')
		rest = rest[1:]
	}
	return appendEscaped(out, rest, inCSSName)
}
