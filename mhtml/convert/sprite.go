package convert

import (
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// spritePrefix keeps the ids of a sprite apart from the page's.
func spritePrefix(p *mhtml.Part) string { return "relink-" + p.Section() + "-" }

// useSprite copies an SVG file into the page, as browsers let <use> load neither a data: URL nor a local file.
func (c *converter) useSprite(d *document, l *mhtml.Link) error {
	sprite := l.Target
	if syntax, ok := sprite.Syntax(l); !ok || syntax != rewrite.SyntaxXML || l.Fragment() == "" {
		if sprite == d.Part {
			d.setFragment(l, "#"+strings.TrimPrefix(l.Fragment(), "#"))
		} else {
			d.setURL(l, "#")
		}
		return nil
	}
	d.setURL(l, "#"+spritePrefix(sprite)+l.Fragment()[1:])
	if d.sprites[sprite] || c.openSprites[sprite] {
		return nil
	}
	if d.sprites == nil {
		d.sprites = map[*mhtml.Part]bool{}
	}
	d.sprites[sprite], c.openSprites[sprite] = true, true
	defer delete(c.openSprites, sprite)
	_, text, err := c.convert(sprite, l, asSprite)
	if text == nil || err != nil {
		return err
	}
	// With display:none, its gradients and masks would not paint.
	d.tail.add(literal(`<div aria-hidden="true" style="position:absolute;width:0;height:0;overflow:hidden">`), piece{rope: text}, literal("</div>"))
	return c.spend(text.size)
}

// visitSprite keeps the root element alone, and prefixes each id.
func (c *cleaner) visitSprite(t *rewrite.Token) {
	switch {
	case t.Kind == rewrite.StartTagToken:
		if id := t.Attr("id"); id != nil {
			c.document.insert(id.ValueStart, spritePrefix(c.part))
		}
		if !t.Leaf {
			c.spriteDepth++
		}
	case t.Kind == rewrite.EndTagToken:
		c.spriteDepth--
	case c.spriteDepth <= 0:
		c.remove(t)
	}
}
