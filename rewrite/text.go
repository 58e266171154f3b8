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
	joined := l.without(breaksInBrackets(l.text))
	s.readText(&joined, Ref{})
}

func (s *scan) addInText(l *layer, span Span, ref Ref) {
	ref = refInText(l, span, ref)
	s.record(&ref)
}

// mayHoldURL rules out most short texts before they are decoded.
func mayHoldURL(raw []byte) bool { return bytes.ContainsAny(raw, ":.&") }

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

// softBreaks finds where flowed text with DelSp=yes goes on in the next line (RFC 3676
// section 4). Each span holds the space, the line end, and the next line's quote marks and stuffing.
func softBreaks(text []byte) []Span {
	var spans []Span
	openDepth := -1 // the quote depth of the line before, if that was flowed
	breakStart := 0
	lineStart := 0
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = bytes.TrimPrefix(content, []byte(" "))
		contentStart := lineStart + len(line) - len(content)
		content = bytes.TrimRight(content, "\r\n")

		isSignature := string(content) == "-- "
		if depth == openDepth && !isSignature {
			spans = append(spans, between(breakStart, contentStart))
		}
		openDepth = -1
		if !isSignature && bytes.HasSuffix(content, []byte(" ")) {
			openDepth = depth
			breakStart = contentStart + len(content) - len(" ")
		}
		lineStart += len(line)
	}
	return spans
}

// breaksInBrackets finds the line ends inside URLs that stand between angle brackets
// (RFC 3986 appendix C), each with the quote marks and the indent of the next line.
func breaksInBrackets(text []byte) []Span {
	var spans []Span
	for i := ascii.IndexFrom(text, 0, '<'); i < len(text); i = ascii.IndexFrom(text, i+1, '<') {
		if ascii.HasPrefixFold(text[i:], "<https://") || ascii.HasPrefixFold(text[i:], "<http://") {
			spans = append(spans, breaksUpToBracket(text, i+1)...)
		}
	}
	return spans
}

// breaksUpToBracket returns nothing unless one word, broken only by line ends, leads to a closing bracket.
func breaksUpToBracket(text []byte, start int) []Span {
	var spans []Span
	for {
		wordLength := bytes.IndexAny(text[start:], "<> \t\r\n")
		if wordLength <= 0 {
			return nil
		}
		end := start + wordLength
		if text[end] == '>' {
			return spans
		}
		nextLine, isLineEnd := bytes.CutPrefix(bytes.TrimLeft(text[end:], " \r"), []byte("\n"))
		nextLine = bytes.TrimLeft(nextLine, "> \t")
		if !isLineEnd || ascii.HasPrefixFold(nextLine, "https://") || ascii.HasPrefixFold(nextLine, "http://") {
			return nil
		}
		start = len(text) - len(nextLine)
		spans = append(spans, between(end, start))
	}
}
