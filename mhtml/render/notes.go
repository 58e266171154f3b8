package render

import (
	"strconv"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/rewrite/sanitize"
)

// This file writes what relink itself says on a page. It stands outside every box, where no body's rules reach it.

const encryptedNotice = "This message is encrypted. Open it in a mail program that has the key."

func (r *renderer) addNote(markup []byte) {
	r.hasNotes = true
	r.add(markup)
}

// openRow begins a name and its value within a <dl>.
func openRow(out []byte, name string) []byte {
	out = append(out, "<dt>"...)
	out = append(out, name...)
	return append(out, `:</dt><dd dir="auto">`...)
}

func (r *renderer) addHeaderBlock(top *mhtml.Part) {
	fields := content.MainFields(top)
	if len(fields) == 0 {
		return
	}
	out := []byte(`<dl class="relink-note relink-fields relink-headers">`)
	for _, field := range fields {
		out = openRow(out, field.Name)
		out = sanitize.AppendText(out, field.Value)
		out = append(out, "</dd>"...)
	}
	r.addNote(append(out, "</dl>\n"...))
}

// startForwarded opens the bar that runs beside a forwarded message, and shows where that message ends.
func (r *renderer) startForwarded(top *mhtml.Part) {
	r.addNote([]byte(`<div class="relink-forwarded"><div class="relink-note relink-label">Forwarded message</div>`))
	r.addHeaderBlock(top)
	r.hasOtherContent = true
}

func (r *renderer) endForwarded(count int) {
	for range count {
		r.addNote([]byte("</div>\n"))
	}
}

func (r *renderer) addNotice(text string) {
	out := sanitize.AppendText([]byte(`<p class="relink-note relink-notice">`), text)
	r.addNote(append(out, "</p>\n"...))
	r.hasOtherContent = true
}

func (r *renderer) addTitle(text string) {
	out := sanitize.AppendText([]byte(`<h2 class="relink-note relink-title" dir="auto">`), text)
	r.addNote(append(out, "</h2>\n"...))
}

// addFrameNotice stands for a frame that the message does not hold.
func (r *renderer) addFrameNotice(l *mhtml.Link) {
	url, isWeb := sanitize.WebURL(r.outsideURL(l))
	if !isWeb {
		r.addNotice("The message does not include the frame " + l.Value + ".")
		return
	}
	out := appendLink([]byte(`<p class="relink-note relink-notice">A frame on the web was not loaded: `), url, url)
	r.addNote(append(out, "</p>\n"...))
	r.hasOtherContent = true
}

// explainBlankPage says why there is nothing to read, if there is not.
func (r *renderer) explainBlankPage() {
	if r.legibleBodies > 0 || r.hasOtherContent {
		return
	}
	text := "This message has no text."
	if len(r.page.Unshown) > 0 {
		text = "This message has no text, and its pictures are not shown. " + r.page.Unshown[0].Reason.Explain()
	}
	const maxNames = 10
	attachments := r.page.Attachments
	if len(attachments) > 0 && !r.Downloads {
		var names []string
		for _, a := range attachments[:min(len(attachments), maxNames)] {
			names = append(names, a.Filename)
		}
		if len(attachments) > maxNames {
			names = append(names, strconv.Itoa(len(attachments)-maxNames)+" more")
		}
		text += " Attached: " + strings.Join(names, ", ")
	}
	r.addNotice(text)
}

func (r *renderer) addDownloads() {
	if len(r.page.Attachments) == 0 {
		return
	}
	out := []byte(`<div class="relink-note relink-downloads"><div class="relink-label">Attachments</div><ul>`)
	for _, a := range r.page.Attachments {
		out = append(out, `<li><a download="`...)
		out = sanitize.AppendText(out, a.Filename)
		out = append(out, `" href="`...)
		out = r.appendFileURL(out, r.download(a.Part))
		out = append(out, `">`...)
		out = sanitize.AppendText(out, a.Filename)
		out = append(out, "</a></li>"...)
	}
	r.addNote(append(out, "</ul></div>\n"...))
}

// addInvitation shows the events of a calendar.
func (r *renderer) addInvitation(p *mhtml.Part) {
	calendar, err := content.ReadCalendar(p)
	if err != nil {
		r.fail(err)
		return
	}
	for _, event := range calendar.Events {
		fields := event.Fields()
		description := strings.TrimSpace(event.Description)
		// An invitation's other bodies repeat its description.
		if description != "" && len(r.content.Bodies) == 1 {
			fields = append(fields, content.Field{Name: "Details", Value: description})
		}
		out := []byte(`<div class="relink-note relink-invitation"><div class="relink-label">`)
		out = append(out, invitationLabel(calendar.Method)...)
		out = append(out, `</div><h2 dir="auto">`...)
		out = sanitize.AppendText(out, event.Title)
		out = append(out, `</h2><dl class="relink-fields">`...)
		for _, field := range fields {
			out = openRow(out, field.Name)
			out = r.appendLinkedText(out, p, []byte(field.Value))
			out = append(out, "</dd>"...)
		}
		r.addNote(append(out, "</dl></div>\n"...))
		r.hasOtherContent = true
	}
}

// invitationLabel names a calendar by its method (RFC 5546 section 1.4).
func invitationLabel(method string) string {
	switch method {
	case "REQUEST":
		return "Invitation"
	case "REPLY":
		return "Reply to an invitation"
	}
	return "Event"
}
