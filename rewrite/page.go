package rewrite

import (
	"bytes"

	"github.com/relink/relink/rewrite/internal/markup"
)

// page finds the references of one HTML or XML document: the top one, a srcdoc,
// or the inside of a conditional comment.
type page struct {
	*scan
	layer *layer
	xml   bool
	depth int

	outer       base  // what holds before <base>
	own         *base // what holds after it, once looked for
	passedBase  bool
	objectBase  base  // of the <object> or <applet> being read
	commentFrom *page // set inside a conditional comment, where only VML counts
}

func (p *page) read(visit func(*Token)) {
	scanner := markup.NewScanner(p.layer.text, p.xml)
	defer scanner.Release()
	tok := &scanner.Token
	visited := Token{Token: tok}
	for p.err == nil && scanner.Next() {
		first := len(p.refs)
		switch {
		case tok.Dropped:
		case p.commentFrom != nil:
			if tok.Kind == markup.StartTag && isVML(tok) {
				p.tag(tok)
			}
		case tok.Kind == markup.StartTag:
			p.tag(tok)
		case tok.Kind == markup.Text && tok.Name == "style" && tok.Namespace <= markup.SVG:
			p.styleText(tok)
		case tok.Kind == markup.Comment && !p.xml:
			p.conditionalComment(tok)
		case tok.Kind == markup.Instruction && tok.Name == "xml-stylesheet":
			if href := tok.Attr("href"); href != nil {
				p.attribute(tok, href, &attributeRule{attribute: "href", role: Load, use: AsStyleSheet})
			}
		}
		if visit != nil && p.err == nil {
			visited.Refs, visited.Base, visited.Document = p.refs[first:], p.currentBase().url, p.document
			visit(&visited)
		}
	}
}

func (p *page) tag(tok *markup.Token) {
	attrs := tok.Attrs()
	if len(attrs) == 0 {
		return
	}
	if isObject(tok) {
		p.objectBase = p.codebase(tok)
	}
	rules := rulesFor(tok)
	var used uint64 // by rule: a repeated attribute is ignored
	for i := range attrs {
		for n, rule := range rules {
			if !tok.NameIs(&attrs[i], rule.attribute) {
				continue
			}
			if used&(1<<n) == 0 {
				used |= 1 << n
				p.attribute(tok, &attrs[i], rule)
			}
			break
		}
	}
}

func attributePlaces(a *markup.Attr, outer places) places {
	switch a.Quote {
	case '"':
		return inDoubleAttribute.then(outer)
	case '\'':
		return inSingleAttribute.then(outer)
	}
	return inBareAttribute.then(asWholeBareValue.then(outer))
}

func (p *page) attribute(tok *markup.Token, a *markup.Attr, rule *attributeRule) {
	span := Span{a.ValueStart, a.ValueEnd}
	switch raw := p.layer.text[span.Start:span.End]; {
	case rule.shape == declarations && bytes.IndexByte(raw, '(') < 0 && bytes.IndexByte(raw, '&') < 0:
		return
	case rule.shape == refresh && !markup.EqualFold(tok.Value("http-equiv"), "refresh"):
		return
	case rule.use == AsBase && tok.Name == "base" && (p.passedBase || !isBaseElement(tok)):
		return
	}
	value := p.layer.decoded(span, attributePlaces(a, p.layer.places))
	ref := Ref{Element: tok.Name, Attribute: rule.attribute, Role: rule.role, Use: rule.use, places: value.places}
	switch rule.shape {
	case oneURL:
		if tok.Name == "link" && rule.attribute == "href" && tok.Namespace == markup.HTML {
			ref.Role, ref.Use = linkPurpose(tok)
		}
		ref.Whole = p.layer.inDocument(Span{a.Start, a.End})
		p.addURL(tok, &value, Span{0, len(value.text)}, &ref)
		if rule.use == AsBase && tok.Name == "base" {
			p.own, p.passedBase = p.elementBase(tok), true
		}
	case spaceList:
		p.addItems(tok, &value, &ref, inSpaceList, splitList(value.text, markup.IsSpace))
	case commaList:
		p.addItems(tok, &value, &ref, inCommaList, splitList(value.text, isComma))
	case srcset:
		p.addItems(tok, &value, &ref, inSrcset, splitSrcset(value.text))
	case refresh:
		p.addItems(tok, &value, &ref, inRefresh, splitRefresh(value.text))
	case declarations:
		p.css(&value, ref, p.currentBase())
	case nestedHTML:
		p.srcdoc(value)
	}
}

func (p *page) addItems(tok *markup.Token, value *layer, ref *Ref, list place, items []item) {
	ref.places = list.then(value.places)
	for _, item := range items {
		ref.Whole = value.inDocument(item.whole)
		p.addURL(tok, value, item.url, ref)
	}
}

func (p *page) addURL(tok *markup.Token, value *layer, span Span, ref *Ref) {
	span = trimURL(value.text, span)
	ref.Value, ref.Span = cleanURL(value.text[span.Start:span.End]), value.inDocument(span)
	p.add(ref, p.baseFor(tok, ref))
}

func (p *page) srcdoc(value layer) {
	if p.depth >= p.MaxNesting {
		p.err = ErrNesting
		return
	}
	nested := page{scan: p.scan, layer: &value, depth: p.depth + 1, outer: p.currentBase()}
	nested.read(nil)
}

func (p *page) styleText(tok *markup.Token) {
	start, end := tok.Content()
	sheet := p.layer.inner(Span{start, end})
	if !tok.Literal {
		sheet = p.layer.decoded(Span{start, end}, inMarkupText.then(p.layer.places))
	}
	p.css(&sheet, Ref{Element: "style"}, p.currentBase())
}

// conditionalComment reads <!--[if ...]> ... <![endif]--> as Word and Outlook do.
func (p *page) conditionalComment(tok *markup.Token) {
	raw := tok.Raw()
	if !markup.HasPrefixFold(raw, "<!--[if") || !bytes.Contains(raw, []byte("<v:")) && !bytes.Contains(raw, []byte("<V:")) {
		return
	}
	// Without the closing marker, no new value can take it away.
	end := tok.Start + len(bytes.TrimRight(raw, "-!>"))
	inside := p.layer.inner(Span{tok.Start + len("<!--"), end})
	nested := page{scan: p.scan, layer: &inside, outer: p.currentBase(), commentFrom: p}
	nested.read(nil)
}
