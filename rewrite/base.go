package rewrite

import (
	"bytes"

	"github.com/relink/relink/rewrite/internal/markup"
)

// baseFor picks the base that a browser uses: loads start as they are parsed,
// while links and forms are resolved when used, by which time <base> is known.
func (p *page) baseFor(tok *markup.Token, ref *Ref) base {
	switch {
	case ref.Use != AsBase && isObject(tok) && ref.Role == Load:
		return p.objectBase
	case ref.Role == Load || ref.Use == AsBase || tok.Name == "link" || tok.Name == "head" || tok.Name == "html" || tok.Name == "meta":
		return p.currentBase()
	}
	return p.finalBase()
}

func isObject(tok *markup.Token) bool { return tok.Name == "object" || tok.Name == "applet" }

func (p *page) codebase(tok *markup.Token) base {
	b := p.currentBase()
	if codebase := cleanURL(tok.Value("codebase")); codebase != "" {
		if url := p.resolve(b.url, codebase); CanBeBase(url) {
			return base{url, Codebase}
		}
	}
	return b
}

func (p *page) currentBase() base {
	if p.passedBase {
		return *p.own
	}
	return p.outer
}

// finalBase looks ahead for <base>, once.
func (p *page) finalBase() base {
	if p.commentFrom != nil {
		return p.commentFrom.finalBase()
	}
	if p.own == nil {
		p.own = &p.outer
		if mentionsBase(p.layer.text, p.xml) {
			scanner := markup.NewScanner(p.layer.text, p.xml)
			defer scanner.Release()
			for scanner.Next() {
				if isBaseElement(&scanner.Token) {
					p.own = p.elementBase(&scanner.Token)
					break
				}
			}
		}
	}
	return *p.own
}

func mentionsBase(text []byte, xml bool) bool {
	if xml {
		return bytes.Contains(text, []byte("base"))
	}
	for {
		i := bytes.IndexByte(text, '<')
		if i < 0 {
			return false
		}
		if text = text[i+1:]; markup.HasPrefixFold(text, "base") && !markup.HasPrefixFold(text, "basef") {
			return true
		}
	}
}

func isBaseElement(tok *markup.Token) bool {
	return tok.Kind == markup.StartTag && tok.Name == "base" && tok.Namespace == markup.HTML &&
		!tok.InTemplate && !tok.Dropped && tok.Attr("href") != nil
}

func (p *page) elementBase(tok *markup.Token) *base {
	if href := cleanURL(tok.Value("href")); href != "" {
		if url := p.resolve(p.outer.url, href); CanBeBase(url) {
			return &base{url, ElementBase}
		}
	}
	return &p.outer
}
