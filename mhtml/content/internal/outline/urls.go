package outline

import (
	"strings"

	"github.com/relink/relink/rewrite"
)

// LinkURLs makes a link of each URL that stands in the text of a line. Resolve
// returns the text to show in its place, and the URL to link to or "".
func LinkURLs(lines []Line, resolve func(rewrite.Ref) (text, url string)) {
	for i := range lines {
		if strings.ContainsAny(lines[i].Text, ":.") {
			lines[i].linkURLs(resolve)
		}
	}
}

func (l *Line) linkURLs(resolve func(rewrite.Ref) (text, url string)) {
	var b builder
	add := func(text string, run Run) {
		run.Start = len(b.text)
		b.text = append(b.text, text...)
		run.End = len(b.text)
		if text != "" || run.Picture != nil {
			b.mark(run)
		}
	}
	for runs := range l.segments {
		for _, run := range runs {
			text := l.Text[run.Start:run.End]
			copied := 0
			for ref := range rewrite.FindURLs([]byte(text)) {
				add(text[copied:ref.Span.Start], run)
				copied = ref.Span.End
				shown, url := resolve(ref)
				linked := run
				if run.Link == nil && url != "" {
					linked.Link = &Link{URL: url}
				}
				add(collapsed([]byte(shown)), linked)
			}
			add(text[copied:], run)
		}
	}
	l.Text = string(b.text)
	l.Runs = b.line.Runs
}
