package convert

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// placement is where a document will stand in the output.
type placement uint8

const (
	standalone placement = iota // a file or a data: URL of its own
	firstPage                   // the same, and it must be HTML
	inSrcdoc
	inFirstPage // after another part's markup
	asSprite
)

// document is a page or sheet being converted.
type document struct {
	*mhtml.Document
	placement placement
	edits     []edit
	markup    markup
	head      rope // goes first in the page
	tail      rope // goes last

	sprites map[*mhtml.Part]bool
	sharing
}

type edit struct {
	rewrite.Span
	with piece
}

func (d *document) replace(span rewrite.Span, with piece) {
	d.edits = append(d.edits, edit{span, with})
}

func (d *document) insert(at int, text string) {
	d.replace(rewrite.Span{Start: at, End: at}, literal(text))
}

func (d *document) setURL(l *mhtml.Link, url string) { d.replace(l.Span, literal(l.Escape(url))) }

// isHTML reports whether an HTML parser will read the output.
func (d *document) isHTML() bool {
	return d.Syntax == rewrite.SyntaxHTML || d.Syntax == rewrite.SyntaxXML && d.placement != standalone
}

func (d *document) sortEdits() {
	slices.SortStableFunc(d.edits, func(a, b edit) int {
		return cmp.Or(a.Start-b.Start, min(a.End-a.Start, 1)-min(b.End-b.Start, 1), b.End-a.End)
	})
}

// open scans a part. It returns nil for one that is no document.
func (c *converter) open(p *mhtml.Part, scan mhtml.ScanOptions, placement placement) (*document, error) {
	d := &document{placement: placement}
	syntax, _ := p.Syntax(scan.From)
	cleaner := cleaner{converter: c, document: d, part: p, xml: syntax == rewrite.SyntaxXML && scan.HTML == nil}
	scan.Visit = cleaner.visit
	var err error
	if d.Document, err = p.Scan(&scan); d.Document == nil {
		return nil, err
	}
	if d.Syntax == rewrite.SyntaxCSS && bytes.HasPrefix(d.Text, []byte(`@charset "`)) {
		d.replace(rewrite.Span{End: bytes.IndexByte(d.Text, ';') + 1}, piece{})
	}
	return d, nil
}

// finish returns the document with its edits made. An edit within an earlier one is dropped.
func (c *converter) finish(d *document) *rope {
	out := &rope{pieces: make([]piece, 0, 2*len(d.edits)+4)}
	if d.markup.unsafeDoctype {
		return out
	}
	if d.Syntax != rewrite.SyntaxCSS {
		d.defineShared()
		c.addHead(d)
	}
	d.sortEdits()
	copied := 0
	for _, e := range d.edits {
		if e.Start >= copied {
			out.add(piece{bytes: d.Text[copied:e.Start]}, e.with)
			copied = e.End
		}
	}
	return out.add(piece{bytes: d.Text[copied:]}, piece{rope: &d.tail})
}

// addHead declares the charset and the policy before anything that they govern.
func (c *converter) addHead(d *document) {
	head := &rope{}
	if d.isHTML() && d.placement != inFirstPage && d.placement != asSprite {
		if d.markup.headAt > charsetWindow && d.placement != inSrcdoc {
			d.edits = slices.Insert(d.edits, 0, edit{with: literal("\ufeff")})
		}
		if d.Syntax == rewrite.SyntaxXML { // XML has no quirks mode.
			head.add(literal("<!DOCTYPE html>"))
		}
		head.add(literal(c.declarations()))
	}
	// Other edits at the same place hold markup, which must come after.
	at := rewrite.Span{Start: d.markup.headAt, End: d.markup.headAt}
	d.edits = slices.Insert(d.edits, 0, edit{at, piece{rope: head.add(piece{rope: &d.head})}})
}

func (c *converter) declarations() string {
	const charset = `<meta charset="utf-8">`
	sources := c.format.policy()
	if sources == "" || c.AllowScripts && c.AllowRemote {
		return charset
	}
	if c.AllowRemote {
		sources += " http: https:"
	}
	scripts := "'none'"
	if c.AllowScripts {
		scripts = sources + " 'unsafe-inline' 'unsafe-eval'"
	}
	return charset + `<meta http-equiv="Content-Security-Policy" content="default-src ` + sources + "; style-src " + sources +
		" 'unsafe-inline'; script-src " + scripts + `; base-uri 'none'"><meta http-equiv="x-dns-prefetch-control" content="off">`
}

// convert is open, resolve and finish. It returns nil for a part that is no document.
func (c *converter) convert(p *mhtml.Part, from *mhtml.Link, placement placement) (*document, *rope, error) {
	d, err := c.open(p, mhtml.ScanOptions{From: from}, placement)
	if d == nil {
		return nil, nil, err
	}
	if err := c.resolve(d); err != nil {
		return nil, nil, err
	}
	text := c.finish(d)
	return d, text, c.fits(text.size)
}
