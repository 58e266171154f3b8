package rewrite

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite/internal/markup"
)

// base is a base URL and what set it.
type base struct {
	url  string
	kind BaseKind
}

// baseFor picks the base that a browser uses: loads start as they are parsed,
// while links and forms are resolved when used, by which time <base> is known.
func (p *page) baseFor(tok *markup.Token, ref *Ref) base {
	switch {
	case ref.Role == Load && ref.Use != AsBase && isObject(tok):
		return p.objectBase
	case ref.Role == Load || ref.Use == AsBase || isMetadata(tok):
		return p.currentBase()
	case p.Shallow && (!ref.IsRelative() || ref.IsFragment()): // No base can change where it leads.
		return p.currentBase()
	}
	return p.finalBase()
}

func isObject(tok *markup.Token) bool { return tok.Name == "object" || tok.Name == "applet" }

func isMetadata(tok *markup.Token) bool {
	return tok.Name == "link" || tok.Name == "head" || tok.Name == "html" || tok.Name == "meta"
}

// baseFrom returns the base that an attribute's value sets, or outer if it cannot be one.
func (p *page) baseFrom(value []byte, kind BaseKind, outer base) base {
	ref := cleanURL(value)
	if ref == "" {
		return outer
	}
	url := p.resolve(outer.url, ref)
	if !CanBeBase(url) {
		return outer
	}
	return base{url, kind}
}

// useBaseElement makes a <base> the page's own.
func (p *page) useBaseElement(tok *markup.Token) {
	p.ownBase = p.baseFrom(tok.Value("href"), ElementBase, p.outerBase)
	p.knowsOwnBase = true
}

// passBase makes a <base> hold from here on.
func (p *page) passBase(tok *markup.Token) {
	p.guessedWrong = p.guessesBase && p.knowsOwnBase
	p.useBaseElement(tok)
	p.passedBase = true
}

// currentBase returns the base at the point that reading has come to.
func (p *page) currentBase() base {
	if p.passedBase {
		return p.ownBase
	}
	return p.outerBase
}

// finalBase returns the base of the whole page. It looks ahead for <base>, once.
func (p *page) finalBase() base {
	if p.commentOf != nil {
		return p.commentOf.finalBase()
	}
	if !p.knowsOwnBase {
		p.findOwnBase()
	}
	return p.ownBase
}

func (p *page) findOwnBase() {
	p.ownBase = p.outerBase
	p.knowsOwnBase = true
	if p.guessesBase || !mayHoldBase(p.layer.text, p.xml) {
		return
	}
	scanner := markup.NewScanner(p.layer.text, p.xml)
	defer scanner.Release()
	scanner.DeferTree()
	for scanner.Next() {
		if isBaseElement(&scanner.Token) {
			p.useBaseElement(&scanner.Token)
			return
		}
	}
}

// mayHoldBase rules out most documents without reading their markup.
func mayHoldBase(text []byte, xml bool) bool {
	if xml {
		return bytes.Contains(text, []byte("base"))
	}
	// Tags are too close together for a search that stops at each.
	for at := 0; at+ascii.WordSize < len(text); at += ascii.WordSize {
		openings := ascii.WordAt(text, at).Equal('<') & ascii.WordAt(text, at+1).Lower().Equal('b')
		for ; openings != 0; openings &= openings - 1 {
			name := text[at+openings.First()+len("<"):]
			if ascii.HasPrefixFold(name, "base") && !ascii.HasPrefixFold(name, "basefont") {
				return true
			}
		}
	}
	return false // The last word has no room for a <base> with an href.
}

func isBaseElement(tok *markup.Token) bool {
	return tok.Kind == markup.StartTag && tok.Name == "base" && tok.Namespace == markup.HTML &&
		!tok.InTemplate && !tok.Dropped && tok.Attr("href") != nil
}
