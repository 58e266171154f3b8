package sanitize

import (
	"bytes"
	"slices"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite/internal/css"
)

// The names of fonts, animations and layers hold for a whole page, so a box's get its prefix.

// appendScopedName gives the prefix to an identifier or a string, and copies any other token.
func (c *cssWriter) appendScopedName(out []byte, tok css.Token) []byte {
	switch tok.Type {
	case lex.IdentToken, lex.CustomPropertyNameToken, lex.StringToken:
		out = c.appendPrefix(out)
		return appendEscaped(out, c.content(tok), inCSSName)
	default:
		return c.appendToken(out, tok)
	}
}

// appendScopedAnimations copies the value of animation or animation-name.
func (c *cssWriter) appendScopedAnimations(out []byte, value []css.Token) []byte {
	depth := 0
	for _, tok := range value {
		depth += depthChange(tok.Type)
		if depth > 0 || tok.Type == lex.IdentToken && isAnimationKeyword(c.lowerName(tok)) {
			out = c.appendToken(out, tok)
		} else {
			out = c.appendScopedName(out, tok)
		}
	}
	return out
}

func isAnimationKeyword(name []byte) bool {
	switch string(name) {
	case "alternate", "alternate-reverse", "auto", "backwards", "both", "ease", "ease-in", "ease-in-out", "ease-out", "forwards",
		"important", "infinite", "linear", "none", "normal", "paused", "reverse", "running", "step-end", "step-start":
		return true
	}
	return isGlobalKeyword(name)
}

func isGlobalKeyword(name []byte) bool {
	switch string(name) {
	case "inherit", "initial", "revert", "revert-layer", "unset":
		return true
	}
	return false
}

// mayDefineFont reports whether a document seems to hold an @font-face with a source.
// Word writes many without. A wrong "no" only costs the document its font.
func mayDefineFont(src []byte) bool {
	for {
		_, after, found := bytes.Cut(src, []byte("@"))
		if !found {
			return false
		}
		src = after
		if !ascii.HasPrefixFold(src, "font-face") {
			continue
		}
		var rule []byte
		rule, src, _ = bytes.Cut(src, []byte("}"))
		if bytes.IndexByte(rule, '(') >= 0 {
			return true
		}
	}
}

// appendScopedFamily writes a font family's name, which may be several words, with the prefix.
func (c *cssWriter) appendScopedFamily(out []byte, family []css.Token) []byte {
	name := c.appendPrefix(make([]byte, 0, 64))
	for _, tok := range family {
		if tok.Type == lex.WhitespaceToken {
			name = append(name, ' ')
		} else {
			name = append(name, c.content(tok)...)
		}
	}
	return appendString(out, name)
}

// appendFamilies copies the value of font-family, or of the font shorthand. Each
// family is preceded by its scoped name, which applies if the document defines it.
func (c *cssWriter) appendFamilies(out []byte, value []css.Token, shorthand bool) []byte {
	var priority []css.Token
	bang := slices.IndexFunc(value, func(tok css.Token) bool { return c.isDelim(tok, '!') })
	if bang >= 0 {
		priority = value[bang:]
		value = value[:bang]
	}
	first := true
	for item := range splitAtCommas(value) {
		if !first {
			out = append(out, ',')
		}
		start := c.familyStart(item)
		isBareShorthand := shorthand && first && start == 0 // With no size, it is a keyword.
		out = c.appendTokens(out, item[:start])
		family := item[start:]
		if len(family) > 0 && !isBareShorthand && !isGlobalKeyword(c.lowerName(family[0])) {
			out = c.appendScopedFamily(out, family)
			out = append(out, ',')
		}
		out = c.appendTokens(out, family)
		first = false
	}
	return c.appendTokens(out, priority)
}

// familyStart returns the index of the string, or of the words, that end an item.
func (c *cssWriter) familyStart(item []css.Token) int {
	start := len(item)
	if start > 0 && item[start-1].Type == lex.StringToken {
		return start - 1
	}
	for i, tok := range slices.Backward(item) {
		if tok.Type == lex.WhitespaceToken {
			continue
		}
		if tok.Type != lex.IdentToken || c.lexer.Is(tok, "normal") { // "normal" is a line height.
			break
		}
		start = i
	}
	return start
}
