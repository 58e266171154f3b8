package outline

import (
	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
)

// LinkURLs makes a link of each URL that stands in the text of a line. Resolve
// returns the text to show in its place, and the URL to link to or "".
func LinkURLs(lines []Line, resolve func(rewrite.Ref) (text, url string)) {
	l := linker{resolve: resolve}
	for i := range lines {
		if ascii.StringHoldsAny(lines[i].Text, ".:") {
			l.link(&lines[i])
		}
	}
}

// linker rebuilds lines. It keeps its memory from one to the next, since most hold no URL and stay as they are.
type linker struct {
	builder
	resolve func(rewrite.Ref) (text, url string)
	source  []byte
	pieces  []Run
}

func (l *linker) link(line *Line) {
	l.source = append(l.source[:0], line.Text...)
	l.pieces = line.appendPieces(l.pieces[:0])
	l.clear()
	hasURL := false
	for _, piece := range l.pieces {
		text := l.source[piece.Start:piece.End]
		copied := 0
		for ref := range rewrite.FindURLs(text) {
			l.add(text[copied:ref.Span.Start], piece)
			l.addURL(ref, piece)
			copied = ref.Span.End
			hasURL = true
		}
		l.add(text[copied:], piece)
	}
	if hasURL {
		l.fill(line)
	}
}

// add appends text with the marks of a piece.
func (l *linker) add(text []byte, piece Run) {
	piece.Start = len(l.text)
	l.text = append(l.text, text...)
	piece.End = len(l.text)
	if len(text) > 0 || piece.Picture != nil {
		l.mark(piece)
	}
}

func (l *linker) addURL(ref rewrite.Ref, piece Run) {
	shown, url := l.resolve(ref)
	if piece.Link == nil && url != "" {
		piece.Link = &Link{URL: url}
	}
	l.add([]byte(collapsed([]byte(shown))), piece)
}
