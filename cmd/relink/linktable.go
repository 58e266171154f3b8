package main

import (
	"cmp"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/mhtml"
)

const (
	maxCell        = 200 // longer text is cut; --json has all of it
	maxDataURLCell = 40
	maxColumn      = 44 // a longer cell pushes its own row out, and widens no column
)

// writeLinkTable writes nothing for a message that has nothing to list.
func writeLinkTable(out *spool, list *listing) error {
	unused, err := list.message.Unused()
	if err != nil {
		return err
	}
	defects := list.message.Defects()
	if len(list.links)+len(unused)+len(defects) == 0 {
		return nil
	}
	out.add(printable(list.source.Name) + "\n")
	for links := range runs(list.links, samePart) {
		out.addf("\n  Part %s\n", describePart(links[0].Part))
		writePartLinks(out, links)
	}
	writeFindings(out, unused, defects)

	toParts := 0
	for _, l := range list.links {
		if l.Target != nil {
			toParts++
		}
	}
	out.addf("\n  %s: %d to parts, %d dangling; %s; %s\n", plural(len(list.links), "link"), toParts,
		list.dangling, plural(len(unused), "unused part"), plural(len(defects), "defect"))
	if !list.source.Alone() {
		out.add("\n")
	}
	return nil
}

// runs yields the stretches of links that belong with their first.
func runs(links []*mhtml.Link, belong func(first, l *mhtml.Link) bool) iter.Seq[[]*mhtml.Link] {
	return func(yield func([]*mhtml.Link) bool) {
		for len(links) > 0 {
			length := 1
			for length < len(links) && belong(links[0], links[length]) {
				length++
			}
			if !yield(links[:length]) {
				return
			}
			links = links[length:]
		}
	}
}

func samePart(a, b *mhtml.Link) bool { return a.Part == b.Part }

func sameBase(a, b *mhtml.Link) bool { return a.Base == b.Base && a.BaseFrom == b.BaseFrom }

// writePartLinks writes a table for each base, and one for the URLs in text.
func writePartLinks(out *spool, links []*mhtml.Link) {
	inMarkup := make([]*mhtml.Link, 0, len(links))
	var inText []*mhtml.Link
	for _, l := range links {
		if l.InText() {
			inText = append(inText, l)
		} else {
			inMarkup = append(inMarkup, l)
		}
	}
	for group := range runs(inMarkup, sameBase) {
		if group[0].Base == "" {
			out.add("  No base\n")
		} else {
			out.addf("  Base %s (from %s)\n", cell(group[0].Base), group[0].BaseFrom)
		}
		writeLinkRows(out, group)
	}
	if len(inText) > 0 {
		out.add("  In text\n")
		writeLinkRows(out, inText)
	}
}

func writeFindings(out *spool, unused []*mhtml.Part, defects []mhtml.Defect) {
	if len(unused)+len(defects) > 0 {
		out.add("\n")
	}
	for _, p := range unused {
		out.addf("  UNUSED  part %s\n", describePart(p))
	}
	for _, d := range defects {
		where := "message"
		if d.Part.Parent != nil {
			where = "part " + d.Part.Section()
		}
		out.addf("  DEFECT  %s: %s\n", where, d.Kind)
	}
}

func describePart(p *mhtml.Part) string {
	words := []string{p.Section(), cell(p.MediaType)}
	name := cmp.Or(p.Location(), p.Header("Content-Location"), p.Filename())
	if name != "" {
		words = append(words, cell(name))
	}
	if p.ContentID != "" {
		words = append(words, "<"+cell(p.ContentID)+">")
	}
	return strings.Join(words, "  ")
}

type row [5]string

func writeLinkRows(out *spool, links []*mhtml.Link) {
	rows := make([]row, 0, 1+len(links))
	rows = append(rows, row{"WHERE", "ROLE", "NAMES", "VALUE", "RESOLVES TO"})
	for _, l := range links {
		url := ""
		if l.URL != l.Value {
			url = cell(l.URL)
		}
		rows = append(rows, row{cell(l.Where()), l.Role.String(), describeTarget(l), cell(l.Value), url})
	}
	writeRows(out, "    ", rows)
}

func describeTarget(l *mhtml.Link) string {
	switch {
	case l.Target != nil:
		return "part " + l.Target.Section() + ", " + l.Match.String()
	case l.Dangling():
		return "DANGLING"
	}
	return "-"
}

// writeRows aligns cells in columns. Unlike text/tabwriter, it does not let one long URL widen every row.
func writeRows(out *spool, indent string, rows []row) {
	const gap = 2
	var widths [len(row{})]int
	for _, cells := range rows {
		for i, text := range cells {
			width := utf8.RuneCountInString(text)
			if width <= maxColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for _, cells := range rows {
		out.add(indent)
		padding := 0
		for i, text := range cells {
			if text != "" {
				out.add(strings.Repeat(" ", padding))
				out.add(text)
			}
			padding = max(widths[i]-utf8.RuneCountInString(text), 0) + gap
		}
		out.add("\n")
	}
}

func cell(text string) string { return printable(shortened(text)) }

func shortened(text string) string {
	limit := maxCell
	if strings.HasPrefix(text, "data:") {
		limit = maxDataURLCell
	}
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
