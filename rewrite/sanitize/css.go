package sanitize

import (
	"bytes"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/css"
)

// CSS returns a style sheet, in UTF-8, with only what the allowlist permits. It can stand inside <style>.
func CSS(src []byte, opts *Options) ([]byte, error) {
	opts, err := opts.withDefaults(len(src))
	if err != nil {
		return nil, err
	}
	text, _ := rewrite.Decode(src, rewrite.SyntaxCSS, &opts.Scan)
	c := cssWriter{Options: opts}
	c.hasOwnFonts = opts.Scope != "" // Another sheet may define them.
	out := c.appendSheet(nil, text, opts.Scan.Base)
	if c.spent > opts.Scan.MaxOutput {
		return nil, rewrite.ErrOutputSize
	}
	return validUTF8(out), nil
}

// cssWriter copies CSS one statement at a time, and leaves out a statement if any token in it is not allowed.
type cssWriter struct {
	*Options
	lexer     *css.Lexer
	statement []css.Token
	name      []byte

	place         cssPlace
	inDarkElement bool // the <style> applies only in a dark scheme
	isConditional bool // the <style> does not apply on every screen
	inQuirksBox   bool // the document is written for quirks mode, and the page around its box may not be in it
	hasOwnFonts   bool // the document may define fonts, which have scoped names

	sawURL bool
	seen   cssFeatures
	spent  int64 // on URLs and imported sheets
}

// cssPlace is where the CSS being read stands.
type cssPlace struct {
	base    string
	element string // of a style attribute
	tracker bool
}

// cssFeatures is what a document's CSS does that the rest of the page must allow for.
type cssFeatures struct {
	darkText       bool // a rule for a dark scheme sets a text colour
	darkBackground bool
	rootSelector   bool // a rule may give <html> a background
	positioning    bool
	hidden         hiddenNames
}

// cssBlock says what may stand between two braces.
type cssBlock struct {
	kind      cssBlockKind
	isDark    bool
	selectors []byte // of a rule that stands in no other
}

type cssBlockKind uint8

const (
	ruleList        cssBlockKind = iota // a sheet, or a conditional rule within one
	styleBlock                          // declarations and nested rules
	keyframeList                        // the inside of @keyframes
	declarationList                     // a keyframe, @page or a style attribute
	fontFace
)

// read fills c.statement up to the ";", "{" or "}" that ends it, and returns that one's type.
// It leaves out white space at both ends.
func (c *cssWriter) read() lex.TokenType {
	c.statement = c.statement[:0]
	depth := 0
	afterSpace := false
	for {
		tok := c.lexer.Next()
		switch tok.Type {
		case lex.ErrorToken, lex.LeftBraceToken, lex.RightBraceToken:
			return tok.Type
		case lex.WhitespaceToken, lex.CommentToken, lex.CDOToken, lex.CDCToken:
			afterSpace = len(c.statement) > 0
			continue
		case lex.SemicolonToken:
			if depth <= 0 {
				return tok.Type
			}
		default:
		}
		if afterSpace {
			c.statement = append(c.statement, css.Token{Type: lex.WhitespaceToken})
			afterSpace = false
		}
		depth += depthChange(tok.Type)
		c.statement = append(c.statement, tok)
	}
}

// depthChange returns 1 for a token that opens a bracket, and -1 for one that closes it.
func depthChange(kind lex.TokenType) int {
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
	c.name = ascii.AppendLower(c.name[:0], c.lexer.Name(tok))
	return c.name
}

func (c *cssWriter) appendSheet(out, text []byte, base string) []byte {
	c.place = cssPlace{base: base}
	c.lexer = css.NewLexer(text)
	defer c.lexer.Release()
	open := append(make([]cssBlock, 0, 8), cssBlock{kind: ruleList, isDark: c.inDarkElement})
	for end := lex.SemicolonToken; end != lex.ErrorToken && c.spent <= c.Scan.MaxOutput; {
		end = c.read()
		block := open[len(open)-1]
		switch {
		case end == lex.LeftBraceToken:
			withPrelude, inner, ok := c.appendPrelude(out, block)
			if ok {
				inner.selectors = nil
				if len(open) == 1 && inner.kind == styleBlock && !c.isConditional {
					inner.selectors = text[c.statement[0].Start:c.statement[len(c.statement)-1].End]
				}
				out = withPrelude
				out = append(out, '{')
				open = append(open, inner)
			} else {
				c.skipBlock()
			}
		case block.kind != ruleList && block.kind != keyframeList:
			out = c.appendDeclaration(out, block)
		case len(open) == 1 && c.startsWithRule("import"):
			out = c.appendImportRule(out)
		}
		if end == lex.RightBraceToken && len(open) > 1 {
			out = append(out, "}\n"...)
			open = open[:len(open)-1]
		}
	}
	return append(out, bytes.Repeat([]byte("}"), len(open)-1)...)
}

// appendDeclarations copies the value of a style attribute.
func (c *cssWriter) appendDeclarations(out, text []byte) []byte {
	c.lexer = css.NewLexer(text)
	defer c.lexer.Release()
	for end := lex.SemicolonToken; end != lex.ErrorToken && c.spent <= c.Scan.MaxOutput; {
		end = c.read()
		if end == lex.LeftBraceToken {
			c.skipBlock()
		} else {
			out = c.appendDeclaration(out, cssBlock{kind: declarationList})
		}
	}
	return out
}

func (c *cssWriter) startsWithRule(name string) bool {
	return len(c.statement) > 0 && c.statement[0].Type == lex.AtKeywordToken && c.lexer.Is(c.statement[0], name)
}

// appendPrelude copies what stands before a "{", and says what kind of block follows.
func (c *cssWriter) appendPrelude(out []byte, outer cssBlock) (_ []byte, inner cssBlock, ok bool) {
	tokens := c.statement
	if len(tokens) == 0 || outer.kind == declarationList || outer.kind == fontFace {
		return out, outer, false
	}
	if tokens[0].Type == lex.AtKeywordToken && outer.kind != keyframeList {
		return c.appendAtRule(out, outer)
	}
	if !c.allowed(tokens, inPrelude) {
		return out, outer, false
	}
	inner = outer
	if outer.kind == keyframeList {
		inner.kind = declarationList
		return c.appendTokens(out, tokens), inner, true
	}
	inner.kind = styleBlock
	if c.Scope == "" {
		c.seen.rootSelector = c.seen.rootSelector || c.mayMatchRoot(tokens)
		return c.appendTokens(out, tokens), inner, true
	}
	out, ok = c.appendScopedSelectors(out, tokens, outer.kind == styleBlock)
	return out, inner, ok
}

func (c *cssWriter) mayMatchRoot(selectors []css.Token) bool {
	return c.hasIdent(selectors, "html") || c.hasIdent(selectors, "root")
}

func (c *cssWriter) hasIdent(tokens []css.Token, name string) bool {
	for _, tok := range tokens {
		if tok.Type == lex.IdentToken && c.lexer.Is(tok, name) {
			return true
		}
	}
	return false
}

// appendAtRule holds the allowlist of at-rules that have a block.
func (c *cssWriter) appendAtRule(out []byte, outer cssBlock) (_ []byte, inner cssBlock, ok bool) {
	keyword := c.statement[0]
	tokens := trimSpace(c.statement[1:])
	if !c.allowed(tokens, inPrelude) {
		return out, outer, false
	}
	inner = outer
	definesName := false
	switch string(withoutVendor(c.lowerName(keyword))) {
	case "media":
		inner.isDark = outer.isDark || c.hasIdent(tokens, "dark")
	case "supports", "container":
	case "layer":
		definesName = true
	case "keyframes":
		inner.kind = keyframeList
		definesName = true
	case "font-face":
		inner.kind = fontFace
	case "page":
		if c.Scope != "" { // It would apply to the whole page.
			return out, outer, false
		}
		inner.kind = declarationList
	default:
		return out, outer, false
	}
	out = append(out, '@')
	out = appendEscaped(out, c.lowerName(keyword), inCSSName)
	out = append(out, ' ')
	if !definesName || c.Scope == "" {
		return c.appendTokens(out, tokens), inner, true
	}
	for _, tok := range tokens {
		out = c.appendScopedName(out, tok)
	}
	return out, inner, true
}

func (c *cssWriter) appendDeclaration(out []byte, block cssBlock) []byte {
	tokens := c.statement
	if len(tokens) < 3 || tokens[0].Type != lex.IdentToken && tokens[0].Type != lex.CustomPropertyNameToken {
		return out
	}
	afterName := trimSpace(tokens[1:])
	if len(afterName) < 2 || afterName[0].Type != lex.ColonToken {
		return out
	}
	value := trimSpace(afterName[1:])
	property := c.lowerName(tokens[0])
	isDisplay := string(property) == "display"
	if !isAllowedProperty(property) || !c.allowed(value, inValue) {
		return out
	}
	if isDisplay && block.selectors != nil {
		c.seen.hidden.noteDisplay(block.selectors, c.hasIdent(value, "none"))
	}
	out = c.appendToken(out, tokens[0])
	out = append(out, ':')
	if c.Scope == "" && !block.isDark {
		out = c.appendValue(out, value, block)
	} else {
		out = c.appendValueOf(out, tokens[0], value, block)
	}
	return append(out, ';')
}

// appendValueOf is appendValue where the property matters: in a box and in dark rules.
func (c *cssWriter) appendValueOf(out []byte, property css.Token, value []css.Token, block cssBlock) []byte {
	scoped := c.Scope != ""
	switch string(withoutVendor(c.lowerName(property))) {
	case "color":
		c.seen.darkText = c.seen.darkText || block.isDark
	case "background", "background-color":
		c.seen.darkBackground = c.seen.darkBackground || block.isDark
	case "position":
		c.seen.positioning = c.seen.positioning || c.hasIdent(value, "absolute") || c.hasIdent(value, "fixed")
	case "animation", "animation-name":
		if scoped && !c.holdsURL(value) {
			return c.appendScopedAnimations(out, value)
		}
	case "font-family":
		if scoped && block.kind == fontFace {
			return c.appendScopedFamily(out, value)
		}
		if c.hasOwnFonts && !c.holdsURL(value) {
			return c.appendFamilies(out, value, false)
		}
	case "font":
		if c.hasOwnFonts && !c.holdsURL(value) {
			return c.appendFamilies(out, value, true)
		}
	}
	if c.inQuirksBox && !c.holdsURL(value) {
		return c.appendQuirkyValue(out, property, value)
	}
	return c.appendValue(out, value, block)
}

func trimSpace(tokens []css.Token) []css.Token {
	if len(tokens) > 0 && tokens[0].Type == lex.WhitespaceToken {
		tokens = tokens[1:]
	}
	last := len(tokens) - 1
	if last >= 0 && tokens[last].Type == lex.WhitespaceToken {
		tokens = tokens[:last]
	}
	return tokens
}
