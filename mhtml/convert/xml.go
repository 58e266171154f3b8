package convert

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/relink/relink/rewrite"
)

var (
	xmlEncoding = regexp.MustCompile(`encoding\s*=\s*("[^"]*"|'[^']*')`)
	// Entities and default attributes can hold markup that the scanner does not see.
	hiddenMarkup = regexp.MustCompile(`<!ATTLIST|<!ENTITY\s+%|<!ENTITY\s+\S+\s+("[^"]*(<|&|script|\()|'[^']*(<|&|script|\())`)
)

// visitXML cleans what only XML has, and respells XHTML for an HTML parser where one will read it.
func (c *cleaner) visitXML(t *rewrite.Token) {
	d, asHTML := c.document, c.document.placement != standalone
	switch {
	case t.Kind == rewrite.DoctypeToken && asHTML:
		c.remove(t)
	case t.Kind == rewrite.DoctypeToken && !c.sawDoctype:
		c.sawDoctype = true
		d.markup.unsafeDoctype = hiddenMarkup.Match(t.Document.Text[t.Start:])
	case t.Kind == rewrite.InstructionToken:
		c.instruction(t, asHTML)
	case !asHTML:
	case t.CDATA && t.Namespace == rewrite.HTMLNamespace && t.Name != "style" && t.Name != "script":
		start, end := t.Content()
		d.replace(rewrite.Span{Start: t.Start, End: t.End}, literal(html.EscapeString(string(t.Document.Text[start:end]))))
	case t.CDATA && t.Namespace == rewrite.HTMLNamespace:
		start, end := t.Content()
		d.replace(rewrite.Span{Start: t.Start, End: start}, piece{})
		d.replace(rewrite.Span{Start: end, End: t.End}, piece{})
	case t.Kind == rewrite.StartTagToken && t.Leaf && t.Namespace == rewrite.HTMLNamespace && !slices.Contains(voidElements, t.Name):
		d.replace(rewrite.Span{Start: t.End - len("/>"), End: t.End}, literal("></"+t.Name+">"))
	}
}

var voidElements = strings.Fields("area base br col embed frame hr img input link meta param source track wbr")

func (c *cleaner) instruction(t *rewrite.Token, asHTML bool) {
	d := c.document
	switch href := t.Attr("href"); {
	case t.Name == "xml" && !asHTML:
		if at := xmlEncoding.FindSubmatchIndex(t.Raw()); at != nil {
			d.replace(rewrite.Span{Start: t.Start + at[2], End: t.Start + at[3]}, literal(`"utf-8"`))
		}
	case t.Name != "xml-stylesheet" || len(t.Refs) == 0 || t.Attr("type") != nil && string(t.Value("type")) != "text/css":
		c.remove(t) // XSLT can write anything.
	case asHTML:
		d.replace(rewrite.Span{Start: t.Start, End: href.Start}, literal(`<link rel="stylesheet" `))
		d.replace(rewrite.Span{Start: href.End, End: t.End}, literal(">"))
	}
}
