package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
)

// inlineWriter writes one line or table cell as Markdown.
type inlineWriter struct {
	out   []byte
	start int // of the line in out
	line  *Line
	// marker is the offset in the line's text of a character that would make the line a block of another kind, or -1.
	marker int
}

func newInlineWriter(out []byte, line *Line) inlineWriter {
	w := inlineWriter{out: out, start: len(out), line: line, marker: -1}
	if line.Kind != Row {
		w.marker = blockMarker(line.Text)
	}
	return w
}

// finish returns the output without the white space that ends the line.
func (w *inlineWriter) finish() []byte {
	for len(w.out) > w.start && (w.out[len(w.out)-1] == ' ' || w.out[len(w.out)-1] == '\t') {
		w.out = w.out[:len(w.out)-1]
	}
	return w.out
}

func appendInline(out []byte, line *Line) []byte {
	if len(line.Runs) == 0 {
		return appendUnmarked(out, line)
	}
	w := newInlineWriter(out, line)
	pieces := line.appendPieces(make([]Run, 0, usualPieces))
	for runs := range byLink(pieces) {
		if link := runs[0].Link; link != nil {
			w.link(runs, link.URL)
		} else {
			w.runs(runs, false)
		}
	}
	return w.finish()
}

// appendUnmarked appends a line that has no runs.
func appendUnmarked(out []byte, line *Line) []byte {
	w := newInlineWriter(out, line)
	w.text(0, len(line.Text))
	return w.finish()
}

// blockMarker finds what would open a quote, heading or list, or underline the line above.
func blockMarker(text string) int {
	if text != "" && strings.IndexByte(">#-+=:", text[0]) >= 0 {
		return 0
	}
	rest := strings.TrimLeftFunc(text, isDigit)
	if rest == text || rest == "" || rest[0] != '.' && rest[0] != ')' {
		return -1
	}
	if len(rest) > 1 && rest[1] != ' ' && rest[1] != '\t' {
		return -1
	}
	return len(text) - len(rest)
}

func (w *inlineWriter) link(runs []Run, url string) {
	text := w.line.Text[runs[0].Start:runs[len(runs)-1].End]
	if len(runs) == 1 && text == url && isAutolink(url) {
		w.out = append(w.out, "<"+url+">"...)
		return
	}
	w.openBracket()
	w.runs(runs, true)
	w.destination(url)
}

// isAutolink reports whether a URL means itself between angle brackets.
func isAutolink(url string) bool {
	isWeb := strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
	return isWeb && uri.CountEscapes(url, inDestination) == 0 && !strings.Contains(url, ";")
}

// openBracket starts a link. An exclamation mark before it would make it an image.
func (w *inlineWriter) openBracket() {
	if len(w.out) > w.start && w.out[len(w.out)-1] == '!' {
		w.out = append(w.out[:len(w.out)-1], `\!`...)
	}
	w.out = append(w.out, '[')
}

var inDestination = uri.Only(" \t<>\\|\"`")

func (w *inlineWriter) destination(url string) {
	url = uri.Escape(Clean(url), inDestination)
	w.out = append(w.out, "]("...)
	for i := range len(url) {
		if url[i] == '(' || url[i] == ')' {
			w.out = append(w.out, '\\')
		}
		w.out = append(w.out, url[i])
		if startsReference(url[i:]) {
			w.out = append(w.out, "amp;"...)
		}
	}
	w.out = append(w.out, ')')
}

// startsReference reports whether text begins with something like "&copy;" or "&#169;".
func startsReference(text string) bool {
	if text[0] != '&' {
		return false
	}
	name := strings.TrimLeftFunc(text[1:], func(r rune) bool { return r == '#' || r < utf8.RuneSelf && isWordRune(r) })
	return strings.HasPrefix(name, ";")
}

func (w *inlineWriter) runs(runs []Run, inLink bool) {
	end := runs[len(runs)-1].End
	for _, run := range runs {
		if run.Picture != nil {
			w.picture(run.Picture, inLink)
			continue
		}
		opener, closer := w.delimiters(run, end)
		w.out = append(w.out, opener...)
		if opener == "`" {
			w.out = append(w.out, w.line.Text[run.Start:run.End]...)
		} else {
			w.text(run.Start, run.End)
		}
		w.out = append(w.out, closer...)
	}
}

func (w *inlineWriter) picture(picture *Picture, inLink bool) {
	alt := picture.Alt
	if alt == "" && picture.AsLink {
		alt = "picture"
	}
	// Links do not nest.
	if picture.URL == "" || picture.AsLink && inLink {
		w.out = appendUnmarked(w.out, &Line{Text: alt, Kind: Heading})
		return
	}
	if picture.AsLink {
		w.openBracket()
	} else {
		w.out = append(w.out, "!["...)
	}
	w.out = appendUnmarked(w.out, &Line{Text: alt})
	w.destination(picture.URL)
}

// delimiters returns the marks for a run's emphasis. Markdown reads them only at
// the edges of words, so a run that starts or ends anywhere else goes without.
func (w *inlineWriter) delimiters(run Run, segmentEnd int) (opener, closer string) {
	text := w.line.Text[run.Start:run.End]
	if run.Emphasis == 0 || text != strings.TrimSpace(text) {
		return "", ""
	}
	if len(w.out) > w.start && w.out[len(w.out)-1] != ' ' && w.out[len(w.out)-1] != '[' {
		return "", ""
	}
	if run.End < segmentEnd {
		last, _ := utf8.DecodeLastRuneInString(text)
		next := w.line.Text[run.End]
		if next != ' ' && (!isWordRune(last) || strings.IndexByte(".,:;!?)", next) < 0) {
			return "", ""
		}
	}
	// Nothing can be escaped in a code span, yet tables and link definitions are found first.
	if run.Emphasis&Monospace != 0 && !strings.ContainsAny(text, "`|") && !strings.Contains(text, "]:") {
		return "`", "`"
	}
	if run.Emphasis&Bold != 0 && w.line.Kind != Heading {
		opener = "**"
	}
	if run.Emphasis&Italic != 0 {
		opener += "*"
	}
	// Some parsers count an escaped tilde with the ones that follow it.
	if run.Emphasis&Struck != 0 && !strings.HasSuffix(text, "~") {
		return "~~" + opener, opener + "~~"
	}
	return opener, opener
}

// text writes a piece of the line's text so that it means itself.
func (w *inlineWriter) text(start, end int) {
	text := w.line.Text
	i := start
	// An indent would be dropped, or make the line code.
	for indenting := len(w.out) == w.start; indenting && i < end && (text[i] == ' ' || text[i] == '\t'); i++ {
		w.out = append(w.out, "\u00a0"...)
	}
	copied := i
	for ; i < end; i++ {
		if i == w.marker || mayBeSyntax[text[i]] && w.isSyntax(i, start, end) {
			w.out = append(w.out, text[copied:i]...)
			w.out = append(w.out, '\\')
			copied = i
		}
	}
	w.out = append(w.out, text[copied:end]...)
}

var mayBeSyntax = ascii.SetOf("\\`*[]<~|$#}&_")

// isSyntax reports whether one of those characters could be read as markup where it stands in the piece from start to end.
func (w *inlineWriter) isSyntax(i, start, end int) bool {
	text := w.line.Text
	switch text[i] {
	case '#':
		return w.line.Kind == Heading
	case '}':
		// Some dialects read braces at the end of a heading as its attributes.
		return w.line.Kind == Heading && i == len(text)-1
	case '&':
		return startsReference(text[i:])
	case '_':
		// Within a word it is never emphasis.
		before, _ := utf8.DecodeLastRuneInString(text[start:i])
		after, _ := utf8.DecodeRuneInString(text[i+1 : end])
		return !isWordRune(before) || !isWordRune(after)
	}
	return true
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
