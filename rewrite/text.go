package rewrite

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite/internal/markup"
)

// readText adds the URLs that are written out in a layer. Ref says where that stands.
func (s *scan) readText(l *layer, ref Ref) {
	for span := range urlSpans(l.text) {
		s.addInText(l, span, ref)
	}
}

func (s *scan) readPlainText(l *layer) {
	joined := l.without(hardBreaks(l.text))
	s.readText(&joined, Ref{})
}

func (s *scan) addInText(l *layer, span Span, ref Ref) {
	ref = refInText(l, span, ref)
	s.record(&ref)
}

// mayHoldURL rules out most of a page's text before it is decoded. Each opening of a URL holds
// a colon or "w.", unless a <wbr> or a character reference hides that.
func mayHoldURL(raw []byte) bool {
	if len(raw) <= len(bareHostPrefix) {
		return false
	}
	if ascii.HoldsAny(raw, ":<") {
		return true
	}
	for i := ascii.IndexFrom(raw, 1, '.'); i < len(raw); i = ascii.IndexFrom(raw, i+1, '.') {
		if ascii.ToLower(raw[i-1]) == 'w' {
			return true
		}
	}
	for i := ascii.IndexFrom(raw, 0, '&'); i < len(raw); i = ascii.IndexFrom(raw, i+1, '&') {
		if mayHideOpening(raw[i:]) {
			return true
		}
	}
	return false
}

func mayHideOpening(reference []byte) bool {
	return bytes.HasPrefix(reference, []byte("&#")) ||
		bytes.HasPrefix(reference, []byte("&colon;")) ||
		bytes.HasPrefix(reference, []byte("&period;"))
}

// textAttributes hold URLs for people to read. Outlook puts the URL that it has wrapped in both.
var textAttributes = []string{"title", "originalsrc"}

func (p *page) readTextAttribute(tok *markup.Token, a *markup.Attr) {
	for _, name := range textAttributes {
		if tok.NameIs(a, name) {
			value := p.valueOf(a)
			p.readText(&value, Ref{Element: tok.Name, Attribute: name})
		}
	}
}

func isVisibleText(tok *markup.Token) bool {
	return !tok.Literal && tok.Namespace != markup.Unknown && tok.Name != "script" && tok.Name != "style"
}

// readVisibleText reads a text token, and those that only <wbr> separates from it:
// Gmail strews that tag through long URLs.
func (p *page) readVisibleText(tok *markup.Token) {
	if tok.Start < p.visibleTextEnd {
		return
	}
	end := tok.End
	if tok.Name == "" { // It is not raw text, where <wbr> would be no tag.
		end = endAfterWordBreaks(p.layer.text, end)
	}
	p.visibleTextEnd = end
	raw := p.layer.inner(between(tok.Start, end))
	if !mayHoldURL(raw.text) {
		return
	}
	joined := raw.without(wordBreaks(raw.text))
	text := joined.decoded(joined.all(), inMarkupText.inside(p.layer.places))
	p.readText(&text, Ref{})
}

// wordBreakLength measures the <wbr> that text begins with, or returns 0.
func wordBreakLength(text []byte) int {
	for _, tag := range []string{"<wbr>", "<wbr/>", "<wbr />"} {
		if ascii.HasPrefixFold(text, tag) {
			return len(tag)
		}
	}
	return 0
}

// endAfterWordBreaks returns where the next markup other than <wbr> starts.
func endAfterWordBreaks(text []byte, end int) int {
	for wordBreakLength(text[end:]) > 0 {
		end = ascii.IndexFrom(text, end+1, '<')
	}
	return end
}

func wordBreaks(text []byte) []Span {
	var spans []Span
	for i := ascii.IndexFrom(text, 0, '<'); i < len(text); i = ascii.IndexFrom(text, i+1, '<') {
		length := wordBreakLength(text[i:])
		if length > 0 {
			spans = append(spans, between(i, i+length))
		}
	}
	return spans
}
