package sanitize

import (
	"bytes"

	lex "github.com/tdewolff/parse/v2/css"

	"github.com/relink/relink/rewrite/internal/css"
)

// appendQuirkyValue copies a value that holds no URL, and spells out what only quirks mode
// understands: a colour without its "#", and a length without its "px" (Quirks Mode standard, 3.1 and 3.2).
func (c *cssWriter) appendQuirkyValue(out []byte, property css.Token, value []css.Token) []byte {
	name := c.lowerName(property)
	takesColor := bytes.HasSuffix(name, []byte("color"))
	takesLength := takesUnitlessLength(name)
	depth := 0
	for _, tok := range value {
		depth += depthChange(tok.Type)
		raw := c.lexer.Raw(tok)
		switch {
		case depth == 0 && takesColor && isHexColor(raw):
			out = append(out, '#')
			out = append(out, raw...)
		case depth == 0 && takesLength && tok.Type == lex.NumberToken:
			out = append(out, raw...)
			out = append(out, "px"...)
		default:
			out = c.appendToken(out, tok)
		}
	}
	return out
}

func isHexColor(digits []byte) bool {
	return (len(digits) == 3 || len(digits) == 6) && len(bytes.Trim(digits, "0123456789abcdefABCDEF")) == 0
}

func takesUnitlessLength(property []byte) bool {
	switch string(property) {
	case "font-size", "letter-spacing", "word-spacing", "text-indent", "top", "right", "bottom", "left", "border-spacing":
		return true
	}
	return bytes.HasPrefix(property, []byte("margin")) || bytes.HasPrefix(property, []byte("padding")) ||
		bytes.HasSuffix(property, []byte("width")) || bytes.HasSuffix(property, []byte("height")) && string(property) != "line-height"
}
