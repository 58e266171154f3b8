// Package history tells the lines that a reply quotes from those that its sender wrote.
//
// Clients quote in two ways. Some mark each quoted line, with ">" or a blockquote,
// usually below an attribution such as "On Monday, Ann wrote:". The sender may
// answer between and below such quotes. Others write a separator or a header
// block, and the earlier message follows unmarked to the end. Answers that are
// typed into it show only by the sender's name in brackets, or by a remark above it.
//
// Where the signs are in doubt a line counts as the sender's own: history that is
// shown costs a little room, but an answer that is hidden is lost.
package history

import (
	"iter"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/content/internal/outline"
)

// Range is the lines from Start up to but not including End.
type Range struct{ Start, End int }

// Find returns the quoted history among the lines of one body, with its attributions.
// The ranges are in order and do not touch. Sender is called only where the name matters.
func Find(lines []outline.Line, purpose Purpose, sender func() Name) []Range {
	f := finder{lines: lines, purpose: purpose, sender: sender, seeksAnswers: true}
	for i := 0; i < len(lines); {
		i = f.step(i)
	}
	return f.found
}

// Own yields the lines that [Find] leaves, apart from an unmarked message with answers
// in it. It looks only a little further than the caller reads.
func Own(lines []outline.Line, purpose Purpose) iter.Seq[*outline.Line] {
	// A quote takes in at most this many lines above it: a rule and an attribution of three.
	const reach = 4
	return func(yield func(*outline.Line) bool) {
		f := finder{lines: lines, purpose: purpose}
		seen := 0
		passed := 0 // ranges
		for i := range lines {
			for seen < min(i+reach+1, len(lines)) {
				seen = f.step(seen)
			}
			for passed < len(f.found) && f.found[passed].End <= i {
				passed++
			}
			isHistory := passed < len(f.found) && f.found[passed].Start <= i
			if !isHistory && !yield(&lines[i]) {
				return
			}
		}
	}
}

type finder struct {
	lines   []outline.Line
	purpose Purpose
	sender  func() Name
	found   []Range

	// seeksAnswers holds up to the first unmarked message. Answers in those below it are history themselves.
	seeksAnswers bool
	// attributed says that an earlier quote had an attribution, which holds for the later ones too.
	attributed bool
	// personalMark starts quoted lines too, once it has been seen below an attribution.
	personalMark string
	// nextQuote is the first quoted line after the one last asked about, or the number of lines.
	nextQuote int
}

// step looks at line i, and returns the next line to look at.
func (f *finder) step(i int) int {
	switch {
	case f.purpose == Forward:
		return len(f.lines) // Outlook sets out a forwarded message just like a quoted one.
	case f.isQuoted(i):
		return f.quote(i)
	}
	return f.unquoted(i)
}

func (f *finder) mark(start, end int) {
	if start >= end {
		return
	}
	if n := len(f.found); n > 0 && f.found[n-1].End >= start {
		f.found[n-1].End = end
		return
	}
	f.found = append(f.found, Range{start, end})
}

// ownStart returns the first line that no range has passed.
func (f *finder) ownStart() int {
	if len(f.found) == 0 {
		return 0
	}
	return f.found[len(f.found)-1].End
}

// text returns a line's text without quote marks and without the marks of direction that clients put into dates.
func (f *finder) text(i int) string {
	text := f.lines[i].Text
	for text != "" && (text[0] == '>' || text[0] == ' ') {
		text = text[1:]
	}
	if text != "" && isVisibleASCII(text[0]) && isVisibleASCII(text[len(text)-1]) {
		return text
	}
	return strings.TrimFunc(text, isBlank)
}

func isVisibleASCII(c byte) bool { return '!' <= c && c <= '~' }

// quote deals with the quoted lines from start on, and returns the line after them.
func (f *finder) quote(start int) int {
	end := start
	cited := false
	for ; end < len(f.lines) && f.isQuoted(end); end++ {
		quote := f.lines[end].OuterQuote()
		cited = cited || quote == nil || quote.Cited
	}
	if isForwardMark(f.text(start)) {
		return end
	}
	first, attributed := f.attributionAbove(start)
	f.attributed = f.attributed || attributed || f.opensWithAttribution(start)
	isLast := end == len(f.lines)
	switch {
	case f.attributed:
	case cited && (f.purpose != Original || isLast):
	case f.purpose == Reply && isLast:
	default:
		return end // A quotation, or a shell prompt.
	}
	f.mark(first, end)
	return end
}

func (f *finder) opensWithAttribution(i int) bool {
	return f.introductionEnd(i) > i || isAttribution(f.text(i), f.lines[i].ClientMark)
}

// unquoted deals with a line that has no quote marks, and returns the next line to look at.
func (f *finder) unquoted(i int) int {
	if f.isPlainProse(i) {
		f.learnMark(i+1, false)
		return i + 1
	}
	if isForwardMark(f.text(i)) {
		return len(f.lines)
	}
	if end := f.pastedHeaderEnd(i); end > i {
		return end
	}
	end := f.introductionEnd(i)
	if end == i {
		f.learnMark(i+1, false)
		return i + 1
	}
	f.learnMark(end, true)
	start := f.introductionStart(i)
	f.nextQuote = max(f.nextQuote, end)
	for f.nextQuote < len(f.lines) && !f.isQuoted(f.nextQuote) {
		f.nextQuote++
	}
	if f.introducesMarkedQuote(end) {
		f.attributed = true
		f.mark(start, end)
		return end
	}
	if start == 0 {
		return len(f.lines) // The message is a form or a report, or forwards without a note.
	}
	if f.seeksAnswers && f.holdsAnswers(start, end) {
		f.seeksAnswers = false
		return end
	}
	f.mark(start, len(f.lines))
	return len(f.lines)
}

// isPlainProse spares most lines the closer look: they have no label, no frame, and not the end of an attribution.
func (f *finder) isPlainProse(i int) bool {
	text := f.text(i)
	if text == "" || !ascii.IsAlphanumeric(text[0]) || f.lines[i].Kind == outline.Row || endsLikeAttribution(text) {
		return false
	}
	start, _ := findColon(text)
	return start < 0
}

// introducesMarkedQuote reports whether the introduction that ends at a line belongs to the
// next marked quote. A greeting may stand between them, but no other introduction.
func (f *finder) introducesMarkedQuote(end int) bool {
	const greetingLines = 3
	switch {
	case f.nextQuote == len(f.lines):
		return false
	case f.nextQuote == end:
		return true
	case f.nextQuote > end+greetingLines || !isAttribution(f.text(end-1), false):
		return false
	}
	_, hasOwn := f.attributionAbove(f.nextQuote)
	return !hasOwn && !f.opensWithAttribution(f.nextQuote)
}

// introductionEnd returns the end of what surely introduces an earlier message at
// line i: a separator, a header block or both, or a full attribution. It returns i if there is none.
func (f *finder) introductionEnd(i int) int {
	text := f.text(i)
	if isSeparator(text) {
		return max(i+1, f.headerBlockEnd(i+1, true))
	}
	if end := f.headerBlockEnd(i, f.isSetOff(i)); end > i {
		return end
	}
	if !endsLikeAttribution(text) {
		return i
	}
	_, joined := f.unwrapped(i)
	if isFullAttribution(joined, f.lines[i].ClientMark, f.purpose) {
		return i + 1
	}
	return i
}

// introductionStart takes in the lines that an introduction was wrapped from, and the rule above it.
func (f *finder) introductionStart(i int) int {
	start, text := f.unwrapped(i)
	if beginsWithOwnWords(text) {
		return i + 1
	}
	if start > f.ownStart() && f.isRule(start-1) {
		start--
	}
	return start
}

// attributionAbove returns the first line of the attribution above a quote, or the quote's own.
func (f *finder) attributionAbove(quote int) (first int, ok bool) {
	last := quote - 1
	if last < f.ownStart() || f.isQuoted(last) {
		return quote, false
	}
	_, text := f.unwrapped(last)
	if !isAttribution(text, f.lines[last].ClientMark) {
		return quote, false
	}
	return f.introductionStart(last), true
}

// unwrapped joins a line to the one or two above it, if they are an attribution that was too long for one.
func (f *finder) unwrapped(last int) (first int, text string) {
	text = f.text(last)
	joined := text
	for i := last - 1; i >= max(last-2, f.ownStart()) && f.lines[i+1].Gap == 0 && !f.isQuoted(i); i-- {
		above := f.text(i)
		if hasOpeningAndDate(joined) || len(above)+len(joined) > maxAttribution || endsSentence(above) {
			break
		}
		joined = above + " " + joined
		if isWrappedStart(above, joined) {
			return i, joined
		}
	}
	return last, text
}

func (f *finder) isRule(i int) bool {
	const shortest = 8
	text := f.text(i)
	return f.lines[i].Kind == outline.Rule || len(text) >= shortest && strings.Trim(text, "-_=") == ""
}

// isSetOff reports whether a client has drawn a line above line i, or marked it.
func (f *finder) isSetOff(i int) bool { return f.isSetOffInHTML(i) || i > 0 && f.isRule(i-1) }

func (f *finder) isSetOffInHTML(i int) bool {
	return f.lines[i].ClientMark || f.lines[i].BelowBorder || i > 0 && f.lines[i-1].Kind == outline.Rule
}
