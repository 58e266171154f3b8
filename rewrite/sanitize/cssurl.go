package sanitize

import (
	"slices"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/css"
)

// appendValue copies the allowed value of a declaration, with each URL as the options say.
func (c *cssWriter) appendValue(out []byte, value []css.Token, block cssBlock) []byte {
	use := rewrite.AsImage
	if block.kind == fontFace {
		use = rewrite.AsFont
	}
	depth := 0
	inImageSet := false // It stands only at the top level.
	for _, tok := range value {
		depth += depthChange(tok.Type)
		inImageSet = depth > 0 && (inImageSet || c.isImageSet(tok))
		if tok.Type == lex.URLToken || tok.Type == lex.StringToken && inImageSet && depth == 1 {
			out = c.appendURLToken(out, tok, use)
		} else {
			out = c.appendToken(out, tok)
		}
	}
	return out
}

// holdsURL reports whether only appendValue may write a value.
func (c *cssWriter) holdsURL(value []css.Token) bool {
	return slices.ContainsFunc(value, func(tok css.Token) bool { return tok.Type == lex.URLToken || c.isImageSet(tok) })
}

func (c *cssWriter) ref(tok css.Token, use rewrite.Use) *rewrite.Ref {
	ref := c.Scan.NewRef(c.content(tok), c.place.base)
	ref.Use = use
	ref.Element = c.place.element
	if ref.Element != "" {
		ref.Attribute = "style"
	}
	c.sawURL = true
	c.spent += int64(len(c.place.base))
	return &ref
}

func (c *cssWriter) appendURLToken(out []byte, tok css.Token, use rewrite.Use) []byte {
	ref := c.ref(tok, use)
	if ref.IsFragment() && takesSVGElement(c.lowerName(c.statement[0])) {
		return c.appendURLValue(out, c.anchor(ref.Value))
	}
	url, ok := c.load(ref, c.place.tracker)
	switch {
	case ok:
		return c.appendURLValue(out, url)
	case use == rewrite.AsFont:
		return append(out, `local("")`...) // The other sources stay valid.
	}
	return append(out, " none "...)
}

// takesSVGElement reports whether url(#id) in a property names an element, as opposed to loading the page itself.
func takesSVGElement(property []byte) bool {
	switch string(property) {
	case "fill", "stroke", "clip-path", "filter", "marker", "marker-start", "marker-mid", "marker-end":
		return true
	}
	return false
}

func (c *cssWriter) appendURLValue(out []byte, url string) []byte {
	c.spent += int64(len(url))
	out = append(out, ' ')
	if isPlaceholder(url) {
		return append(out, url...)
	}
	out = append(out, `url("`...)
	out = appendURL(out, url, inCSSString)
	return append(out, `")`...)
}

func (c *cssWriter) appendImportRule(out []byte) []byte {
	tokens := trimSpace(c.statement[1:])
	if len(tokens) == 0 || tokens[0].Type != lex.URLToken && tokens[0].Type != lex.StringToken {
		return out
	}
	condition := trimSpace(tokens[1:])
	if !c.allowed(condition, inPrelude) {
		return out
	}
	return c.appendImport(out, c.ref(tokens[0], rewrite.AsStyleSheet), c.appendTokens(nil, condition))
}

// appendImport copies in a sheet that the caller has, or else refers to one that the caller allows.
func (c *cssWriter) appendImport(out []byte, ref *rewrite.Ref, media []byte) []byte {
	if c.Sheet != nil {
		if text, ok := c.Sheet(*ref); ok {
			return c.appendImported(out, text, media)
		}
	}
	// In a box the caller is still asked, so that it learns of the sheet.
	url, ok := c.load(ref, false)
	if !ok || c.Scope != "" {
		return out
	}
	out = append(out, "@import"...)
	out = c.appendURLValue(out, url)
	out = append(out, ' ')
	out = append(out, media...)
	return append(out, ";\n"...)
}

func (c *cssWriter) appendImported(out, text, media []byte) []byte {
	c.spent += int64(len(text))
	// The sheet is not read again, so assume that it does these.
	c.hasOwnFonts = c.Scope != ""
	c.seen.rootSelector = true
	if len(media) == 0 {
		return append(out, text...)
	}
	out = append(out, "@media "...)
	out = append(out, media...)
	out = append(out, '{')
	out = append(out, text...)
	return append(out, '}')
}
