package sanitize

import (
	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/css"
)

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
