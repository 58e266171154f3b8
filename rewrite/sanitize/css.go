package sanitize

import (
	"bytes"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/css"
	"github.com/relink/relink/rewrite/internal/markup"
)

// CSS returns a style sheet, in UTF-8, with only what the allowlist permits. It can stand inside <style>.
func CSS(src []byte, opts *Options) ([]byte, error) {
	opts = opts.withDefaults(len(src))
	text, _ := rewrite.Decode(src, rewrite.SyntaxCSS, &opts.Scan)
	c := cssWriter{Options: opts}
	out := c.sheet(nil, text, opts.Scan.Base)
	if c.spent > opts.Scan.MaxOutput {
		return nil, rewrite.ErrOutputSize
	}
	return validUTF8(out), nil
}

// cssWriter copies CSS one statement at a time, and takes a statement back if any token in it is not allowed.
type cssWriter struct {
	*Options
	lexer     *css.Lexer
	statement []css.Token
	name      []byte
	base      string
	element   string // of a style attribute
	hidden    bool
	loaded    bool  // the text held a URL
	spent     int64 // on URLs and imported sheets
}

// read fills c.statement up to the ";", "{" or "}" that ends it, and returns that one's type.
func (c *cssWriter) read() lex.TokenType {
	c.statement = c.statement[:0]
	for depth := 0; ; {
		switch tok := c.lexer.Next(); tok.Type {
		case lex.ErrorToken, lex.LeftBraceToken, lex.RightBraceToken:
			return tok.Type
		case lex.WhitespaceToken, lex.CommentToken, lex.CDOToken, lex.CDCToken:
			if n := len(c.statement); n > 0 && c.statement[n-1].Type != lex.WhitespaceToken {
				c.statement = append(c.statement, css.Token{Type: lex.WhitespaceToken})
			}
		default:
			if tok.Type == lex.SemicolonToken && depth <= 0 {
				return tok.Type
			}
			depth += nesting(tok.Type)
			c.statement = append(c.statement, tok)
		}
	}
}

func nesting(kind lex.TokenType) int {
	switch kind {
	case lex.FunctionToken, lex.LeftParenthesisToken, lex.LeftBracketToken:
		return 1
	case lex.RightParenthesisToken, lex.RightBracketToken:
		return -1
	default:
		return 0
	}
}

func (c *cssWriter) skipBlock() {
	for depth := 1; depth > 0; {
		switch c.lexer.Next().Type {
		case lex.LeftBraceToken:
			depth++
		case lex.RightBraceToken:
			depth--
		case lex.ErrorToken:
			return
		default:
		}
	}
}

// lowerName returns a token's name in lower case, valid until the next call.
func (c *cssWriter) lowerName(tok css.Token) []byte {
	c.name = markup.AppendLower(c.name[:0], c.lexer.Name(tok))
	return c.name
}

func (c *cssWriter) sheet(out, text []byte, base string) []byte {
	c.lexer, c.base, c.element, c.hidden = css.NewLexer(text), base, "", false
	defer c.lexer.Release()
	depth, use := 0, rewrite.AsImage
	for end := lex.SemicolonToken; end != lex.ErrorToken && c.spent <= c.Scan.MaxOutput; {
		switch end = c.read(); {
		case end == lex.LeftBraceToken:
			var ok bool
			if out, ok = c.prelude(out); !ok {
				c.skipBlock()
				continue
			}
			if use, depth = rewrite.AsImage, depth+1; c.startsWithRule("font-face") {
				use = rewrite.AsFont
			}
		case depth > 0:
			out = c.declaration(out, use)
		case c.startsWithRule("import"):
			out = c.importRule(out)
		}
		if end == lex.RightBraceToken && depth > 0 {
			out, depth, use = append(out, "}\n"...), depth-1, rewrite.AsImage
		}
	}
	return append(out, bytes.Repeat([]byte("}"), depth)...)
}

// declarations copies the value of a style attribute.
func (c *cssWriter) declarations(out, text []byte) []byte {
	c.lexer = css.NewLexer(text)
	defer c.lexer.Release()
	for end := lex.SemicolonToken; end != lex.ErrorToken && c.spent <= c.Scan.MaxOutput; {
		if end = c.read(); end == lex.LeftBraceToken {
			c.skipBlock()
		} else {
			out = c.declaration(out, rewrite.AsImage)
		}
	}
	return out
}

func (c *cssWriter) startsWithRule(name string) bool {
	return len(c.statement) > 0 && c.statement[0].Type == lex.AtKeywordToken && c.lexer.Is(c.statement[0], name)
}

// prelude copies a selector or the head of an at-rule, with its "{".
func (c *cssWriter) prelude(out []byte) ([]byte, bool) {
	tokens, start := c.statement, len(out)
	if len(tokens) == 0 {
		return out, false
	}
	if tokens[0].Type == lex.AtKeywordToken {
		name := c.lowerName(tokens[0])
		if !blockRules[string(withoutVendor(name))] {
			return out, false
		}
		out, tokens = append(appendEscaped(append(out, '@'), name, inCSSName), ' '), tokens[1:]
	}
	out, ok := c.condition(out, tokens)
	if !ok {
		return out[:start], false
	}
	return append(out, '{'), true
}

func (c *cssWriter) condition(out []byte, tokens []css.Token) (_ []byte, ok bool) {
	if !c.allowed(tokens, preludeFunctions, false) {
		return out, false
	}
	for _, tok := range tokens {
		out = c.plainToken(out, tok)
	}
	return out, true
}

func (c *cssWriter) declaration(out []byte, use rewrite.Use) []byte {
	tokens := c.statement
	if len(tokens) < 3 || tokens[0].Type != lex.IdentToken && tokens[0].Type != lex.CustomPropertyNameToken {
		return out
	}
	value := trimSpace(tokens[1:])
	if len(value) < 2 || value[0].Type != lex.ColonToken || !isAllowedProperty(c.lowerName(tokens[0])) || !c.allowed(value[1:], functions, true) {
		return out
	}
	out = append(c.plainToken(out, tokens[0]), ':')
	depth, setDepth := 0, 0
	for _, tok := range trimSpace(value[1:]) {
		if depth += nesting(tok.Type); tok.Type == lex.FunctionToken && c.isImageSet(tok) {
			setDepth = depth
		} else if depth < setDepth {
			setDepth = 0
		}
		if tok.Type == lex.URLToken || tok.Type == lex.StringToken && setDepth > 0 && depth == setDepth {
			out = c.url(out, tok, use)
		} else {
			out = c.plainToken(out, tok)
		}
	}
	return append(out, ';')
}

func trimSpace(tokens []css.Token) []css.Token {
	if len(tokens) > 0 && tokens[0].Type == lex.WhitespaceToken {
		tokens = tokens[1:]
	}
	if n := len(tokens); n > 0 && tokens[n-1].Type == lex.WhitespaceToken {
		tokens = tokens[:n-1]
	}
	return tokens
}
