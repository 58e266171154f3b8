package rewrite

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite/internal/markup"
)

// page finds the references of one HTML or XML document: the top one, a srcdoc,
// or the inside of a conditional comment.
type page struct {
	*scan
	layer *layer
	xml   bool
	depth int // of srcdoc within srcdoc

	withText       bool // URLs that are written out count too
	visibleTextEnd int  // where the text that has been searched for them ends

	outerBase    base // what holds before <base>
	ownBase      base // what holds after it
	knowsOwnBase bool
	passedBase   bool
	guessesBase  bool // outerBase stands in for ownBase until a <base> shows that to be wrong
	guessedWrong bool
	objectBase   base // of the <object> or <applet> being read

	commentOf *page // the page that holds this one as a conditional comment
}

// read finds the references.
func (p *page) read() {
	scanner := markup.NewScanner(p.layer.text, p.xml)
	defer scanner.Release()
	scanner.DeferTree()
	if p.withText {
		for p.err == nil && scanner.Next() {
			p.readCurrent(scanner)
		}
		return
	}
	for p.err == nil && scanner.Skim(ruleAttributes) {
		p.readCurrent(scanner)
	}
}

// readAndVisit is read that also shows each token to Options.Visit.
func (p *page) readAndVisit() {
	scanner := markup.NewScanner(p.layer.text, p.xml)
	defer scanner.Release()
	if p.Shallow {
		scanner.DeferTree()
	}
	if p.Skip != nil {
		scanner.AssumeTables()
	}
	visited := Token{Token: &scanner.Token, Document: p.document, Base: p.currentBase().url}
	for p.err == nil {
		if p.Skip != nil {
			scanner.Skip(p.Skip)
		}
		if !scanner.Next() {
			return
		}
		firstRef := len(p.refs)
		passedBase := p.passedBase
		p.readCurrent(scanner)
		if p.err != nil {
			return
		}
		if p.passedBase != passedBase {
			visited.Base = p.currentBase().url
		}
		if len(p.refs) == firstRef {
			p.Visit(&visited)
			continue
		}
		visited.Refs = p.refs[firstRef:]
		p.Visit(&visited)
		visited.Refs = nil
		if p.AttributesOnly {
			clear(p.refs)
			p.refs = p.refs[:0]
		}
	}
}

// readCurrent adds the references of the scanner's token, unless a browser discards that.
func (p *page) readCurrent(scanner *markup.Scanner) {
	if scanner.Token.Dropped {
		return
	}
	firstRef := len(p.refs)
	p.readToken(&scanner.Token)
	if len(p.refs) > firstRef && scanner.IsDropped() {
		p.refs = p.refs[:firstRef]
	}
}

func (p *page) readToken(tok *markup.Token) {
	switch {
	case p.commentOf != nil:
		p.readTokenInComment(tok)
	case tok.Kind == markup.StartTag:
		p.readTag(tok)
	case p.AttributesOnly && tok.Kind != markup.Instruction:
	case tok.Kind == markup.Text && isStyle(tok):
		p.readStyle(tok)
	case tok.Kind == markup.Text && p.withText && isVisibleText(tok):
		p.readVisibleText(tok)
	case tok.Kind == markup.Comment && !p.xml:
		p.readConditionalComment(tok)
	case tok.Kind == markup.Instruction && tok.Name == "xml-stylesheet":
		href := tok.Attr("href")
		if href != nil {
			p.readAttribute(tok, href, &attributeRule{attribute: "href", role: Load, use: AsStyleSheet})
		}
	}
}

func isStyle(tok *markup.Token) bool {
	return tok.Name == "style" && (tok.Namespace == markup.HTML || tok.Namespace == markup.SVG)
}

func (p *page) readTag(tok *markup.Token) {
	attrs := tok.Attrs()
	if len(attrs) == 0 {
		return
	}
	if isObject(tok) {
		p.objectBase = p.baseFrom(tok.Value("codebase"), Codebase, p.currentBase())
	}
	rules := rulesFor(tok)
	var applied uint64 // a bit for each rule, since a browser ignores a repeated attribute
	for i := range attrs {
		n := -1
		if ruleAttributes.Passes(&attrs[i]) {
			n = ruleIndex(rules, tok, &attrs[i])
		}
		if n >= 0 && applied&(1<<n) == 0 {
			applied |= 1 << n
			p.readAttribute(tok, &attrs[i], rules[n])
		}
		if p.withText {
			p.readTextAttribute(tok, &attrs[i])
		}
	}
}

// ruleIndex returns the index of the first rule for an attribute, or -1.
func ruleIndex(rules []*attributeRule, tok *markup.Token, a *markup.Attr) int {
	for i, rule := range rules {
		if tok.NameIs(a, rule.attribute) {
			return i
		}
	}
	return -1
}

// valueOf returns the layer for an attribute's value.
func (p *page) valueOf(a *markup.Attr) layer {
	return p.layer.decoded(between(a.ValueStart, a.ValueEnd), attributePlaces(a, p.layer.places))
}

func attributePlaces(a *markup.Attr, outer places) places {
	switch a.Quote {
	case '"':
		return inDoubleAttribute.inside(outer)
	case '\'':
		return inSingleAttribute.inside(outer)
	}
	return inBareAttribute.inside(asWholeBareValue.inside(outer))
}

// mayHoldRefs rules out the attributes whose rule does not apply after all.
func (p *page) mayHoldRefs(tok *markup.Token, a *markup.Attr, rule *attributeRule) bool {
	switch {
	case p.AttributesOnly && (rule.shape == declarations || rule.shape == nestedHTML):
		return false
	case rule.shape == declarations: // A URL needs a bracket, which may be written as a character reference.
		raw := p.layer.text[a.ValueStart:a.ValueEnd]
		return ascii.HoldsAny(raw, "(&")
	case rule.shape == refresh:
		return ascii.EqualFold(tok.Value("http-equiv"), "refresh")
	case rule.use == AsBase && tok.Name == "base":
		return !p.passedBase && isBaseElement(tok)
	case rule.shape == oneURL:
		return !p.ignores(p.layer.text[a.ValueStart:a.ValueEnd])
	}
	return true
}

func (p *page) readAttribute(tok *markup.Token, a *markup.Attr, rule *attributeRule) {
	if !p.mayHoldRefs(tok, a, rule) {
		return
	}
	value := p.valueOf(a)
	ref := Ref{Element: tok.Name, Attribute: rule.attribute, Role: rule.role, Use: rule.use, places: value.places}
	switch rule.shape {
	case oneURL:
		if tok.Name == "link" && rule.attribute == "href" && tok.Namespace == markup.HTML {
			ref.Role, ref.Use = linkPurpose(tok)
		}
		ref.Whole = p.layer.inDocument(between(a.Start, a.End))
		p.addURL(tok, &value, value.all(), &ref)
		if rule.use == AsBase && tok.Name == "base" {
			p.passBase(tok)
		}
	case spaceList:
		p.addItems(tok, &value, &ref, inSpaceList, splitList(value.text, ascii.IsSpace))
	case commaList:
		p.addItems(tok, &value, &ref, inCommaList, splitList(value.text, isComma))
	case srcset:
		p.addItems(tok, &value, &ref, inSrcset, splitSrcset(value.text))
	case refresh:
		p.addItems(tok, &value, &ref, inRefresh, splitRefresh(value.text))
	case declarations:
		p.readCSS(&value, ref, p.currentBase())
	case nestedHTML:
		p.readSrcdoc(value)
	}
}

func (p *page) addItems(tok *markup.Token, value *layer, ref *Ref, list place, items []item) {
	ref.places = list.inside(value.places)
	for _, item := range items {
		if p.ignores(value.text[item.url.Start:item.url.End]) {
			continue
		}
		ref.Whole = value.inDocument(item.whole)
		p.addURL(tok, value, item.url, ref)
	}
}

func (p *page) addURL(tok *markup.Token, value *layer, span Span, ref *Ref) {
	span = trimURL(value.text, span)
	ref.Value = cleanURL(value.text[span.Start:span.End])
	ref.Span = value.inDocument(span)
	p.add(ref, p.baseFor(tok, ref))
}

func (p *page) readSrcdoc(value layer) {
	if p.depth >= p.MaxNesting {
		p.err = ErrNesting
		return
	}
	nested := page{scan: p.scan, layer: &value, depth: p.depth + 1, outerBase: p.currentBase(), withText: p.withText}
	nested.read()
}

func (p *page) readStyle(tok *markup.Token) {
	content := between(tok.Content())
	sheet := p.layer.inner(content)
	if !tok.Literal {
		sheet = p.layer.decoded(content, inMarkupText.inside(p.layer.places))
	}
	p.readCSS(&sheet, Ref{Element: "style"}, p.currentBase())
}

// readConditionalComment reads <!--[if ...]> ... <![endif]-->, which Word and Outlook show.
func (p *page) readConditionalComment(tok *markup.Token) {
	raw := tok.Raw()
	if !ascii.HasPrefixFold(raw, "<!--[if") {
		return
	}
	withText := p.withText && bytes.Contains(raw, []byte("://"))
	if !withText && !bytes.Contains(raw, []byte("<v:")) && !bytes.Contains(raw, []byte("<V:")) {
		return
	}
	// The closing "-->" is left out, so that no value can reach into it and lose it when replaced.
	end := tok.Start + len(bytes.TrimRight(raw, "-!>"))
	inside := p.layer.inner(between(tok.Start+len("<!--"), end))
	nested := page{scan: p.scan, layer: &inside, depth: p.depth, outerBase: p.currentBase(), withText: withText, commentOf: p}
	nested.read()
}

// readTokenInComment takes the references of VML as they are. No browser acts on those of other markup, so they count as text.
func (p *page) readTokenInComment(tok *markup.Token) {
	if tok.Kind == markup.StartTag && isVML(tok) {
		p.readTag(tok)
		return
	}
	if !p.withText {
		return
	}
	wasInert := p.isInert
	p.isInert = true
	switch {
	case tok.Kind == markup.StartTag && tok.Name != "base":
		p.readTag(tok)
	case tok.Kind == markup.Text && isStyle(tok):
		p.readStyle(tok)
	case tok.Kind == markup.Text && isVisibleText(tok):
		p.readVisibleText(tok)
	}
	p.isInert = wasInert
}
