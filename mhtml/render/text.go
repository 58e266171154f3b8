package render

import (
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/scratch"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// maxQuoteLevels is how many levels get a bar of their own. Deeper ones keep their marks.
const maxQuoteLevels = 10

// addText adds a part as plain text, with its URLs as links and its quotes indented.
func (r *renderer) addText(p *mhtml.Part) {
	lines, err := content.Lines(p)
	r.fail(err)
	first := firstText(lines)
	if first == "" {
		return
	}
	if first == "-----BEGIN PGP MESSAGE-----" {
		r.addNotice(encryptedNotice)
	}
	r.legibleBodies++
	r.hasText = true
	size := 0
	for _, line := range lines {
		size += len(line.Text) + 1
	}
	w := textWriter{renderer: r, part: p, maxSize: 1<<20 + 4*size}
	w.out = scratch.Buffer(r.message, size+size/4+256)
	w.run = scratch.Buffer(r.message, size)
	w.out = append(w.out, `<div class="relink-text">`...)
	written := 0
	if r.FoldQuotes {
		for _, history := range r.content.TextHistory(p, lines) {
			w.writeLines(lines[written:history.Start])
			w.out = append(w.out, sanitize.FoldStart...)
			w.writeLines(lines[history.Start:history.End])
			w.out = append(w.out, "</details>"...)
			written = history.End
		}
	}
	w.writeLines(lines[written:])
	r.add(append(w.out, "</div>\n"...))
}

// firstText returns the first line that is not blank, trimmed, or "".
func firstText(lines []content.Line) string {
	for _, line := range lines {
		text := strings.TrimSpace(line.Text)
		if text != "" {
			return text
		}
	}
	return ""
}

type textWriter struct {
	*renderer
	part  *mhtml.Part
	out   []byte
	level int
	// maxSize bounds the markup for bars. Past it, quotes keep their marks.
	maxSize int
	run     []byte // the lines that wait to be written, all of one level
}

// writeLines writes whole lines and leaves no quote open.
func (w *textWriter) writeLines(lines []content.Line) {
	for _, line := range lines {
		level := min(line.Quote, maxQuoteLevels)
		if len(w.out) > w.maxSize {
			level = 0
		}
		if level != w.level {
			w.changeLevel(level)
		}
		for range line.Quote - level {
			w.run = append(w.run, "> "...)
		}
		w.run = append(w.run, line.Text...)
		w.run = append(w.run, '\n')
	}
	w.changeLevel(0)
}

func (w *textWriter) changeLevel(level int) {
	if len(w.run) > 0 {
		w.out = append(w.out, "<pre>\n"...) // A parser drops this line break, and so keeps the text's own.
		w.out = w.appendLinkedText(w.out, w.part, w.run)
		w.out = append(w.out, "</pre>"...)
		w.run = w.run[:0]
	}
	for ; w.level > level; w.level-- {
		w.out = append(w.out, "</blockquote>"...)
	}
	for ; w.level < level; w.level++ {
		w.out = append(w.out, `<blockquote type="cite" dir="auto">`...)
	}
}

// appendLinkedText appends text of a part with its URLs as links.
func (r *renderer) appendLinkedText(out []byte, p *mhtml.Part, text []byte) []byte {
	written := 0
	for ref := range rewrite.FindURLs(text) {
		url := ref.URL
		shown := ref.Value
		if r.Links != nil {
			url = r.outsideURL(p.Link(ref))
		}
		if url != ref.URL {
			shown = ref.Escape(url)
		}
		href, ok := sanitize.LinkURL(url)
		if !ok {
			continue
		}
		out = sanitize.AppendText(out, text[written:ref.Span.Start])
		out = appendLink(out, href, shown)
		written = ref.Span.End
	}
	return sanitize.AppendText(out, text[written:])
}

func appendLink(out []byte, href, text string) []byte {
	out = append(out, `<a href="`...)
	out = sanitize.AppendText(out, href)
	out = append(out, `" target="_blank" rel="noopener noreferrer">`...)
	out = sanitize.AppendText(out, text)
	return append(out, "</a>"...)
}
