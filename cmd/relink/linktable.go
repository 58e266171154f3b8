package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

const (
	maxCell     = 200 // longer text is cut; --json has all of it
	maxPadding  = 44  // a longer cell pushes its own row out, and widens no column
	tableIndent = "    "
)

func writeLinkTable(out *bytes.Buffer, m *mailbox.Message, msg *mhtml.Message, documents []*mhtml.Document) error {
	fmt.Fprintln(out, printable(m.Name))
	total, matched := 0, 0
	for _, d := range documents {
		if len(d.Links) > 0 {
			fmt.Fprintf(out, "\n  Part %s\n", describePart(d.Part))
		}
		for rest := d.Links; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Base == rest[0].Base && rest[n].BaseFrom == rest[0].BaseFrom {
				n++
			}
			matched += writeLinkGroup(out, rest[:n])
			total, rest = total+n, rest[n:]
		}
	}
	unused, err := msg.Unused()
	defects := msg.Defects()
	if len(unused)+len(defects) > 0 {
		fmt.Fprintln(out)
	}
	for _, p := range unused {
		fmt.Fprintf(out, "  UNUSED  part %s\n", describePart(p))
	}
	for _, d := range defects {
		where := "message"
		if d.Part.Parent != nil {
			where = "part " + d.Part.Section()
		}
		fmt.Fprintf(out, "  DEFECT  %s: %s\n", where, d.Kind)
	}
	fmt.Fprintf(out, "\n  %s: %d to parts, %d dangling; %s; %s\n", plural(total, "link"), matched,
		countDangling(documents), plural(len(unused), "unused part"), plural(len(defects), "defect"))
	if !m.Alone() {
		fmt.Fprintln(out)
	}
	return err
}

func describePart(p *mhtml.Part) string {
	labels := []string{p.Section(), cell(p.MediaType)}
	if location := cmp.Or(p.Location(), p.Header("Content-Location"), p.Filename()); location != "" {
		labels = append(labels, cell(location))
	}
	if p.ContentID != "" {
		labels = append(labels, "<"+cell(p.ContentID)+">")
	}
	return strings.Join(labels, "  ")
}

// writeLinkGroup writes links that share a base, and returns how many name a part.
func writeLinkGroup(out *bytes.Buffer, links []mhtml.Link) (matched int) {
	if first := links[0]; first.Base == "" {
		fmt.Fprintln(out, "  No base")
	} else {
		fmt.Fprintf(out, "  Base %s (from %s)\n", cell(first.Base), first.BaseFrom)
	}
	rows := [][5]string{{"WHERE", "ROLE", "NAMES", "VALUE", "RESOLVES TO"}}
	for i := range links {
		l := &links[i]
		names, url := "-", ""
		if l.Target != nil {
			names, matched = "part "+l.Target.Section()+", "+l.Match.String(), matched+1
		} else if l.Dangling() {
			names = "DANGLING"
		}
		if l.URL != l.Value {
			url = cell(l.URL)
		}
		rows = append(rows, [5]string{cell(l.Where()), l.Role.String(), names, cell(l.Value), url})
	}
	writeRows(out, rows)
	return matched
}

func writeRows(out *bytes.Buffer, rows [][5]string) {
	var widths [5]int
	for _, row := range rows {
		for i, text := range row {
			if width := utf8.RuneCountInString(text); width <= maxPadding {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for _, row := range rows {
		out.WriteString(tableIndent)
		padding := 0
		for i, text := range row {
			if text != "" {
				out.WriteString(strings.Repeat(" ", padding))
				out.WriteString(text)
			}
			padding = max(widths[i]-utf8.RuneCountInString(text), 0) + 2
		}
		out.WriteByte('\n')
	}
}

func cell(text string) string { return printable(shortened(text)) }

func shortened(text string) string {
	limit := maxCell
	if strings.HasPrefix(text, "data:") {
		limit = maxPadding - 4
	}
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}
