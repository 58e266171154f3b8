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

func (c *cssWriter) ref(tok css.Token, use rewrite.Use) *rewrite.Ref {
	start, end, _ := c.lexer.Content(tok)
	ref := c.Scan.NewRef(css.Unescape(c.lexer.Raw(tok)[start-tok.Start:end-tok.Start]), c.base)
	if ref.Use, ref.Element = use, c.element; c.element != "" {
		ref.Attribute = "style"
	}
	c.loaded, c.spent = true, c.spent+int64(len(c.base))
	return &ref
}

func (c *cssWriter) url(out []byte, tok css.Token, use rewrite.Use) []byte {
	url, ok := c.load(c.ref(tok, use), c.hidden)
	switch {
	case ok:
		return c.appendURL(out, url)
	case use == rewrite.AsFont:
		return append(out, `local("")`...) // The other sources stay valid.
	}
	return append(out, " none "...)
}

func (c *cssWriter) appendURL(out []byte, url string) []byte {
	c.spent += int64(len(url))
	return append(appendURL(append(out, ` url("`...), url, inCSSString), `")`...)
}

func (c *cssWriter) importRule(out []byte) []byte {
	tokens := trimSpace(c.statement[1:])
	if len(tokens) == 0 || tokens[0].Type != lex.URLToken && tokens[0].Type != lex.StringToken {
		return out
	}
	media, ok := c.condition(nil, trimSpace(tokens[1:]))
	if !ok {
		return out
	}
	return c.importSheet(out, c.ref(tokens[0], rewrite.AsStyleSheet), media)
}

// importSheet copies in a sheet that the caller has, or else refers to one that the caller allows.
func (c *cssWriter) importSheet(out []byte, ref *rewrite.Ref, media []byte) []byte {
	if c.Sheet != nil {
		if text, ok := c.Sheet(*ref); ok {
			if c.spent += int64(len(text)); len(media) == 0 {
				return append(out, text...)
			}
			return append(append(append(append(append(out, "@media "...), media...), '{'), text...), '}')
		}
	}
	if url, ok := c.load(ref, false); ok {
		out = append(append(append(c.appendURL(append(out, "@import"...), url), ' '), media...), ";\n"...)
	}
	return out
}
