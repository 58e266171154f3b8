package site

import (
	"slices"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/render"
)

// The query by which a served page asks for its remote pictures.
const (
	remoteKey   = "remote"
	remoteValue = "allow"
)

// maxURL is how much of a URL a notice or the link report shows, in bytes.
const maxURL = 200

// writeNotices says what the page leaves out, and why.
func (m *articleMaker) writeNotices(out *markup, page *render.Page, isWebPage bool) {
	if page.Content().Message().CutOff() {
		out.add(`<p class="notice">The message is cut off, so its end may be missing.</p>`)
	}
	isBlocked := func(b render.Blocked) bool { return !b.Tracker }
	switch {
	case m.allowRemote:
		// Without script, a page cannot know which of them have arrived.
		out.add(`<p class="notice remote">Pictures on the web are allowed here. One that its server does not send stays blank. <a href="?">Block them again</a></p>`)
	case m.isServed && slices.ContainsFunc(page.Blocked, isBlocked):
		out.add(`<p class="notice remote">Loading pictures from the web tells their servers that you are reading. <a href="?{}={}">Load them</a></p>`, remoteKey, remoteValue)
	}
	writeUnshown(out, page.Unshown, isWebPage)
}

// writeUnshown lists the pictures that are not shown, each with its description and its reason.
func writeUnshown(out *markup, pictures []render.Picture, isWebPage bool) {
	const mostListed = 200
	if len(pictures) == 0 {
		return
	}
	out.add(`<details class="notice pictures"><summary>{} not shown: `, counted(len(pictures), "picture"))
	writeReasonCounts(out, pictures)
	out.add("</summary><ol>")
	for _, picture := range pictures[:min(len(pictures), mostListed)] {
		name := "No description"
		if picture.Alt != "" {
			name = "“" + clipped(picture.Alt, maxTitle) + "”"
		}
		out.add(`<li data-reason="{}">`, string(picture.Reason))
		if picture.ID == "" || isWebPage {
			out.add(`<bdi>{}</bdi>`, name)
		} else {
			out.add(`<a href="#{}"><bdi>{}</bdi></a>`, uri.Escape(picture.ID, uri.Component), name)
		}
		out.add(" <span>{}</span> <code>{}</code></li>\n", picture.Reason.Explain(), clipped(picture.URL, maxURL))
	}
	out.add("</ol>")
	if len(pictures) > mostListed {
		out.add("<p>The first {} are listed.</p>", number(mostListed))
	}
	out.add("</details>\n")
}

func writeReasonCounts(out *markup, pictures []render.Picture) {
	counts := map[render.Reason]int{}
	var reasons []render.Reason
	for _, picture := range pictures {
		if counts[picture.Reason] == 0 {
			reasons = append(reasons, picture.Reason)
		}
		counts[picture.Reason]++
	}
	for i, reason := range reasons {
		if i > 0 {
			out.add(", ")
		}
		out.add("{} {}", number(counts[reason]), reasonInBrief(reason))
	}
}

// reasonInBrief reads well after any number.
func reasonInBrief(reason render.Reason) string {
	switch reason {
	case render.MissingPart:
		return "missing"
	case render.NoBase:
		return "on an unknown site"
	case render.LocalFile:
		return "on the sender's computer"
	case render.RemoteBlocked:
		return "on the web"
	case render.Tracker:
		return "for tracking"
	case render.Corrupt:
		return "damaged"
	default:
		return "in an unknown format"
	}
}
