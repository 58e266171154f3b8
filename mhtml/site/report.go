package site

import (
	"slices"

	"github.com/relink/relink/mhtml"
)

// writeReport lists a message's links and its defects.
func writeReport(out *markup, msg *mhtml.Message) {
	links, err := msg.Links()
	if err != nil {
		out.add(`<p class="notice">The links cannot be listed: {}</p>`, err.Error())
	}
	writeLinks(out, links)
	defects := msg.Defects()
	if len(defects) == 0 {
		return
	}
	out.add(`<details class="defects"><summary>{} in the message's format</summary><ul>`, counted(len(defects), "defect"))
	for _, defect := range defects {
		where := "Message"
		if defect.Part.Parent != nil {
			where = "Part " + defect.Part.Section()
		}
		out.add(`<li><span class="quiet">{}:</span> {}</li>`, where, string(defect.Kind))
	}
	out.add("</ul></details>\n")
}

// writeLinks lists the broken links first. Each begins with its verdict, so that a narrow screen shows that too.
func writeLinks(out *markup, links []*mhtml.Link) {
	const mostListed = 2000
	if len(links) == 0 {
		return
	}
	var broken, sound []*mhtml.Link
	for _, l := range links {
		if l.Dangling() {
			broken = append(broken, l)
		} else {
			sound = append(sound, l)
		}
	}
	out.add(`<details class="links"><summary>{}`, counted(len(links), "link"))
	if len(broken) > 0 {
		out.add(`, <strong>{} broken</strong>`, number(len(broken)))
	}
	out.add("</summary><ol>")
	for _, l := range slices.Concat(broken, sound)[:min(len(links), mostListed)] {
		writeLink(out, l)
	}
	out.add("</ol>")
	if len(links) > mostListed {
		out.add("<p>The first {} are listed.</p>", number(mostListed))
	}
	out.add("</details>\n")
}

func writeLink(out *markup, l *mhtml.Link) {
	switch {
	case l.Dangling():
		out.add(`<li><strong>Broken</strong>`)
	case l.Target != nil:
		out.add(`<li><span>Part {}, {}</span>`, l.Target.Section(), l.Match.String())
	case l.ToSelf():
		out.add(`<li><span>This page</span>`)
	default:
		out.add(`<li><span>Outside</span>`)
	}
	out.add(`<div><code>{}</code>`, clipped(l.Value, maxURL))
	if l.URL != l.Value {
		out.add(` resolves to <code>{}</code>`, clipped(l.URL, maxURL))
	}
	out.add(`<div class="quiet">{} in part {}`, clipped(l.Where(), maxURL), l.Part.Section())
	if l.IsRelative() && l.Base != "" {
		out.add(`, base from {}`, l.BaseFrom.String())
	}
	out.add("</div></div></li>\n")
}
