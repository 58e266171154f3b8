package outline

import (
	"strings"
	"unicode"

	textwidth "golang.org/x/text/width"

	"github.com/relink/relink/internal/uri"
)

// Text writes lines as plain text. Each ends in a line feed.
func Text(lines []Line) []byte {
	w := textWriter{out: make([]byte, 0, likelySize(lines))}
	for len(lines) > 0 {
		if len(w.out) > 0 {
			w.out = w.appendBlankLines(w.out, lines[0].In, lines[0].Gap)
		}
		if lines[0].Kind == Row {
			rows := sameBlock(lines)
			w.table(rows)
			lines = lines[len(rows):]
			continue
		}
		w.out = w.appendMarks(w.out, lines[0].In)
		w.out = w.appendLine(w.out, &lines[0])
		w.out = append(w.out, '\n')
		lines = lines[1:]
	}
	return w.out
}

// likelySize estimates the bytes that lines take as text or as Markdown.
func likelySize(lines []Line) int {
	size := 0
	for i := range lines {
		line := &lines[i]
		size += len(line.Text) + len("  \n") + len("> ")*line.In.depth()
		var link *Link
		for _, run := range line.Runs {
			if run.Link != nil && run.Link != link {
				link = run.Link
				size += len(link.URL) + len("[]()")
			}
		}
	}
	return size
}

type textWriter struct {
	margin
	out      []byte
	lastLink *Link // whose URL has been written
}

func (w *textWriter) appendLine(out []byte, line *Line) []byte {
	if line.Kind == Rule {
		return append(out, "----"...)
	}
	if len(line.Runs) == 0 {
		return append(out, line.Text...)
	}
	pieces := line.appendPieces(make([]Run, 0, usualPieces))
	for runs := range byLink(pieces) {
		start := len(out)
		link := runs[0].Link
		for _, run := range runs {
			out = append(out, line.Text[run.Start:run.End]...)
			if run.Picture != nil {
				out = appendPictureText(out, run.Picture, link != nil)
			}
		}
		if link != nil && link != w.lastLink && !statesURL(string(out[start:]), link.URL) {
			out = appendURLText(out, link.URL)
			w.lastLink = link
		}
	}
	return out
}

func appendPictureText(out []byte, picture *Picture, inLink bool) []byte {
	alt := picture.Alt
	if alt == "" {
		alt = "picture"
	}
	out = append(out, "["+alt+"]"...)
	if picture.URL != "" && uri.Scheme(picture.URL) != "data" && (!picture.AsLink || !inLink) {
		out = appendURLText(out, picture.URL)
	}
	return out
}

// appendURLText delimits a URL as RFC 3986 appendix C advises.
func appendURLText(out []byte, url string) []byte {
	out = append(out, " <"...)
	out = uri.AppendEscaped(out, Clean(url), inAngleBrackets)
	return append(out, '>')
}

var inAngleBrackets = uri.Only("<> \t")

// statesURL reports whether a link's text already gives its URL, perhaps without the scheme.
func statesURL(text, url string) bool {
	text = strings.TrimSuffix(strings.Trim(text, "<>"), "/")
	url = strings.TrimSuffix(url, "/")
	scheme, ok := strings.CutSuffix(url, text)
	switch scheme {
	case "", "http://", "https://", "mailto:", "tel:":
		return ok
	}
	return false
}

// maxColumnWidth keeps one long cell from pushing the other rows apart.
const maxColumnWidth = 40

func (w *textWriter) table(rows []Line) {
	texts := make([][]string, len(rows))
	widths := make([]int, rows[0].Table.Columns)
	for i := range rows {
		for column, cell := range rows[i].cells() {
			text := string(w.appendLine(nil, &cell))
			texts[i] = append(texts[i], text)
			if cellWidth := displayWidth(text); cellWidth <= maxColumnWidth {
				widths[column] = max(widths[column], cellWidth)
			}
		}
	}
	for _, row := range texts {
		w.out = w.appendMarks(w.out, rows[0].In)
		for column, text := range row {
			w.out = append(w.out, text...)
			if column < len(row)-1 {
				padding := max(widths[column]-displayWidth(text), 0) + 2
				w.out = append(w.out, strings.Repeat(" ", padding)...)
			}
		}
		w.out = append(w.out, '\n')
	}
}

// displayWidth counts the columns that text takes in a fixed-width font.
func displayWidth(text string) int {
	columns := 0
	for _, r := range text {
		switch {
		case r <= unicode.MaxLatin1:
			columns++
		case unicode.Is(unicode.Mn, r):
		case isWide(r):
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

func isWide(r rune) bool {
	kind := textwidth.LookupRune(r).Kind()
	return kind == textwidth.EastAsianWide || kind == textwidth.EastAsianFullwidth
}
