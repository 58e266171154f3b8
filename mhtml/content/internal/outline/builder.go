package outline

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
)

// format is what the open elements say about the text within them.
type format struct {
	in       *Container
	link     *Link
	kind     Kind
	level    uint8
	emphasis Emphasis
}

// builder gathers text into lines, and collapses white space as a browser does.
type builder struct {
	lines []Line

	line    Line // its Text and Runs are in text and runs until it ends
	text    []byte
	runs    []Run
	started bool
	spaced  bool         // a space is due before the next content
	apart   bool         // so is one, unless punctuation follows
	propped bool         // a no-break space keeps the line from vanishing
	token   rewrite.Span // the token being read
}

// maxLinkPieces bounds how many lines repeat the URL of a link that spans blocks.
const maxLinkPieces = 4

// endLine ends the line, if it has content.
func (b *builder) endLine() {
	b.spaced = false
	if !b.started && b.propped {
		b.line.Gap = max(b.line.Gap, 1)
	}
	b.propped = false
	if !b.started {
		b.clear()
		return
	}
	b.fill(&b.line)
	if len(b.lines) == cap(b.lines) {
		const fewestLines = 16
		b.lines = slices.Grow(b.lines, max(len(b.lines), fewestLines)) // Append would grow by only a quarter.
	}
	b.lines = append(b.lines, b.line)
	b.line = Line{}
	b.clear()
}

// fill gives a line a copy of the content so far.
func (b *builder) fill(line *Line) {
	line.Text = string(b.text)
	line.Runs = slices.Clone(b.runs)
}

// clear drops the content so far.
func (b *builder) clear() {
	b.text = b.text[:0]
	b.runs = b.runs[:0]
	b.started = false
}

// endParagraph ends the line and leaves a blank one.
func (b *builder) endParagraph() {
	b.endLine()
	b.line.Gap = max(b.line.Gap, 1)
}

// breakLine is a line break, of which the second in a row leaves a blank line.
func (b *builder) breakLine(f *format) {
	switch {
	case b.started:
		b.endLine()
	case f.kind == Code:
		b.endLine()
		b.line.Gap++
	default:
		b.endParagraph()
	}
}

// beginContent prepares for text or a picture. It returns the link that covers it, or nil.
func (b *builder) beginContent(f *format) *Link {
	if !b.started {
		b.started = true
		b.line.In = f.in
		b.line.Kind = f.kind
		b.line.Level = f.level
		b.line.Source.Start = b.token.Start
	} else if b.spaced {
		b.addSpace(f)
	}
	b.spaced = false
	b.apart = false
	b.line.Source.End = b.token.End
	if f.link == nil {
		return nil
	}
	if last := b.lastRun(); last == nil || last.Link != f.link {
		f.link.pieces++
	}
	if f.link.pieces > maxLinkPieces {
		return nil
	}
	return f.link
}

// lastRun returns the run at the very end of the text, or nil.
func (b *builder) lastRun() *Run {
	if len(b.runs) == 0 || b.runs[len(b.runs)-1].End != len(b.text) {
		return nil
	}
	return &b.runs[len(b.runs)-1]
}

// addSpace adds a space that has only the marks which the text on both its sides has.
func (b *builder) addSpace(f *format) {
	last := b.lastRun()
	space := Run{Start: len(b.text), End: len(b.text) + 1}
	b.text = append(b.text, ' ')
	if last == nil {
		return
	}
	if last.Link == f.link {
		space.Link = f.link
	}
	if last.Emphasis == f.emphasis {
		space.Emphasis = f.emphasis
	}
	b.mark(space)
}

func (b *builder) mark(run Run) {
	if run.Link != nil || run.Emphasis != 0 || run.Picture != nil {
		b.runs = appendRun(b.runs, run)
	}
}

func (b *builder) addWords(words []byte, f *format) {
	if b.apart && strings.IndexByte(".,:;/)", words[0]) < 0 {
		b.spaced = true
	}
	link := b.beginContent(f)
	start := len(b.text)
	b.text = append(b.text, words...)
	b.mark(Run{Start: start, End: len(b.text), Link: link, Emphasis: f.emphasis})
}

func (b *builder) addPicture(picture Picture, f *format) {
	b.spaced = true
	link := b.beginContent(f)
	b.mark(Run{Start: len(b.text), End: len(b.text), Link: link, Picture: &picture})
	b.spaced = true
}

func (b *builder) addRule(f *format) {
	b.endParagraph()
	b.beginContent(&format{in: f.in, kind: Rule})
	b.endParagraph()
}

// addText adds text whose white space collapses.
func (b *builder) addText(text []byte, f *format) {
	for len(text) > 0 {
		if length := wordsLength(text); length > 0 {
			b.addWords(text[:length], f)
			text = text[length:]
			continue
		}
		if length := ascii.SkipSpace(text, 0); length > 0 {
			b.spaced = true
			text = text[length:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case unicode.IsSpace(r):
			b.spaced = true
			b.propped = b.propped || r == '\u00a0'
		case r == utf8.RuneError:
			b.addWords([]byte("\ufffd"), f)
		case isJoiner(r) && b.started && !b.spaced:
			b.addWords(text[:size], f)
		}
		text = text[size:]
	}
}

// addPreformatted adds text that keeps its spaces and line breaks.
func (b *builder) addPreformatted(text []byte, f *format) {
	for line := range bytes.Lines(text) {
		line, hasBreak := bytes.CutSuffix(line, []byte("\n"))
		cleaned := bytes.TrimRight(line, " \r")
		if !ascii.ValidPrint(cleaned) {
			cleaned = []byte(Clean(string(line)))
		}
		if len(cleaned) > 0 {
			b.addWords(cleaned, f)
		}
		if hasBreak {
			b.breakLine(f)
			continue
		}
		// Spaces that end a token stand before the next one's text.
		spaces := line[len(bytes.TrimRight(line, " \t")):]
		b.text = append(b.text, spaces...)
	}
}

// wordsLength returns the length of the visible characters that text begins with,
// single spaces between them included.
func wordsLength(text []byte) int {
	end := 0
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c > ' ' && c < unicode.MaxASCII:
			i++
		case c == ' ' && i == end && i > 0:
			i++
			continue
		default:
			r, size := utf8.DecodeRune(text[i:])
			if r < utf8.RuneSelf || !isVisible(r) {
				return end
			}
			i += size
		}
		end = i
	}
	return end
}

// isVisible leaves out the characters with which senders pad a preheader.
func isVisible(r rune) bool {
	switch r {
	case utf8.RuneError, '\u00ad', '\u034f', '\u200b', '\u2060', '\u2800', '\ufeff':
		return false
	}
	return !isJoiner(r) && !unicode.IsSpace(r) && !unicode.IsControl(r)
}

// isJoiner holds for the invisible characters that matter within a word, as in Persian or in an emoji.
func isJoiner(r rune) bool { return r == '\u200c' || r == '\u200d' }
