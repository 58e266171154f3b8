package convert

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/rewrite"
)

// spritePrefix keeps the ids of a sprite apart from the page's.
func spritePrefix(p *mhtml.Part) string { return "relink-" + p.Section() + "-" }

// useSprite copies an SVG file into the page, as browsers let <use> load neither a data: URL nor a local file.
func (c *converter) useSprite(d *document, l *link) error {
	sprite := l.Target
	syntax, isDocument := documentSyntax(sprite, l)
	if !isDocument || syntax != rewrite.SyntaxXML || l.Fragment() == "" {
		return nil
	}
	d.fill(l, "#"+spritePrefix(sprite)+l.Fragment()[1:])
	if d.sprites[sprite] {
		return nil
	}
	if d.sprites == nil {
		d.sprites = map[*mhtml.Part]bool{}
	}
	d.sprites[sprite] = true
	converted, ok, err := c.sprites.Follow(sprite, func() (*document, error) { return c.convertPart(sprite, l, asSprite) })
	if ok {
		// With display:none, its gradients and masks would not paint.
		const opening = `<div aria-hidden="true" style="position:absolute;width:0;height:0;overflow:hidden">`
		d.tail.Add(rope.Text(opening), rope.Of(&converted.whole), rope.Text("</div>"))
	}
	return err
}
