package site

import (
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/rewrite/sanitize"
)

// writeFields writes who wrote a message to whom, and when.
func writeFields(out *markup, r *reading) {
	out.add(`<dl class="fields">`)
	writeAddresses(out, r.top(), "From", r.header.From)
	writeAddresses(out, r.top(), "To", r.header.To)
	writeAddresses(out, r.top(), "Cc", r.header.Cc)
	writeAddresses(out, r.top(), "Bcc", r.header.Bcc)
	if len(r.header.ReplyTo) > 0 {
		writeAddresses(out, r.top(), "Reply-To", r.header.ReplyTo)
	}
	writeDate(out, "Date", r)
	out.add("</dl>\n")
}

// writeAddresses folds the end of a long list away, and says how many that hides.
func writeAddresses(out *markup, top *mhtml.Part, name string, list content.Addresses) {
	const mostUnfolded = 8
	const shownOfMore = 5
	switch {
	case len(list) > mostUnfolded:
		out.add(`<dt>{}</dt><dd><bdi>{}</bdi><details><summary>and {} more, {} in all</summary><bdi>{}</bdi></details></dd>`,
			name, list[:shownOfMore].String(), number(len(list)-shownOfMore), number(len(list)), list[shownOfMore:].String())
	case len(list) > 0:
		out.add(`<dt>{}</dt><dd><bdi>{}</bdi></dd>`, name, list.String())
	case top.Header(name) != "":
		out.add(`<dt>{}</dt><dd><bdi>{}</bdi></dd>`, name, content.AddressText(top, name))
	}
}

// writeDate writes the time on the sender's clock, or the header as it is if that cannot be read.
func writeDate(out *markup, label string, r *reading) {
	text := r.header.Date.Format("Mon, 2 Jan 2006, 15:04 (UTC-07:00)")
	if r.header.Date.IsZero() {
		text = r.top().Header("Date")
	}
	if text != "" {
		out.add(`<dt>{}</dt><dd><bdi>{}</bdi></dd>`, label, text)
	}
}

// writeOrigin writes where and when a web page was saved.
func (m *articleMaker) writeOrigin(out *markup, a *article, r *reading) {
	out.add(`<dl class="fields">`)
	address := r.address()
	if url, isWeb := sanitize.WebURL(address); isWeb {
		out.add(`<dt>Address</dt><dd><a href="{}" target="_blank" rel="noopener noreferrer">{}</a></dd>`, url, clipped(url, maxTitle))
	} else if address != "" {
		out.add(`<dt>Address</dt><dd><bdi>{}</bdi></dd>`, clipped(address, maxTitle))
	}
	writeDate(out, "Saved", r)
	out.add(`</dl><a class="whole" href="{}">Open at full size</a>`, m.savedPageURL(a))
}

func writeAllHeaders(out *markup, top *mhtml.Part) {
	out.add(`<details class="source"><summary>All headers</summary><pre>`)
	for name, value := range top.RawHeaders() {
		if !utf8.ValidString(value) {
			value = strings.ToValidUTF8(value, "\uFFFD")
		}
		out.add("{}: {}\n", name, value)
	}
	out.add("</pre></details>")
}
