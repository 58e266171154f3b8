package site

import (
	"time"
)

// addDateList adds the pages of a list of messages, which come oldest first.
func (c *collection) addDateList(l *list, entries []*entry) *list {
	l.summary = counted(len(entries), "message")
	l.cut(len(entries), func(int) int { return 1 }, func(item int) time.Time { return entries[item].date })
	for page := range l.pageCount() {
		name := l.pageName(page)
		for _, e := range entries[l.starts[page]:l.starts[page+1]] {
			e.listPage = name // The list of all messages is added last.
		}
		c.addListPage(l, page, func(out *markup, root string) { c.writeMonths(out, root, l, page, entries) })
	}
	return l
}

func (c *collection) addListPage(l *list, page int, writeRows func(out *markup, root string)) {
	name := l.pageName(page)
	root := rootFrom(name)
	c.addPage(name, func(out *markup) {
		c.startPage(out, layout{title: l.title, root: root, tab: l.tab, policy: plainPolicy})
		out.add(`<div class="heading"><div><h1 dir="auto">{}</h1><p class="quiet">{}`, l.title, l.summary)
		if l.pageCount() > 1 {
			out.add(", page {} of {}", number(l.pageCount()-page), number(l.pageCount()))
		}
		out.add("</p></div>")
		l.writePager(out, root, page, "Pages")
		out.add("</div>\n")
		l.writeYears(out, root)
		writeRows(out, root)
		l.writePager(out, root, page, "Pages, after the list")
		endPage(out)
	})
}

// writeMonths writes a page of messages, the newest first, under a heading for each month.
func (c *collection) writeMonths(out *markup, root string, l *list, page int, entries []*entry) {
	if len(entries) == 0 {
		c.writeEmptyList(out)
		return
	}
	newest := l.starts[page+1] - 1
	month := 0
	for item := newest; item >= l.starts[page]; item-- {
		e := entries[item]
		// Senders' time zones can put a later month among earlier ones. It gets no heading.
		if item == newest || monthOf(e.date) < month {
			if item != newest {
				out.add("</ol>\n")
			}
			month = monthOf(e.date)
			l.writeYearAnchor(out, item)
			out.add(`<h2 class="month">{}</h2><ol class="rows">`, monthName(e.date))
		}
		writeRow(out, root, e)
	}
	out.add("</ol>\n")
}

func monthOf(date time.Time) int {
	year, month, _ := date.Date()
	return year*12 + int(month)
}

func monthName(date time.Time) string {
	if date.IsZero() {
		return "No date"
	}
	return date.Format("January 2006")
}

func (c *collection) writeEmptyList(out *markup) {
	if len(c.entries) == 0 {
		out.add(`<div class="empty"><h2>No messages</h2><p>The input holds no mail and no saved web page.</p></div>`)
		return
	}
	out.add(`<div class="empty"><h2>Only Spam and Trash</h2><p>Those messages are kept apart, under <a href="{}">Folders</a>.</p></div>`, foldersPage)
}

// writeRow writes a message as every list by date shows it.
func writeRow(out *markup, root string, e *entry) {
	out.add(`<li id="m{}"><a href="{}{}.html"><bdi class="who">{}</bdi> <bdi class="what">{}</bdi> `, e.id, root, e.stem, e.sender, e.title)
	endRow(out, e)
}

// endRow writes a message's mark for attachments, date and snippet.
func endRow(out *markup, e *entry) {
	out.add(`<span class="when">`)
	if e.attachments > 0 {
		label := counted(e.attachments, "attachment")
		out.add(`<span class="clip" role="img" aria-label="{}" title="{}"></span>`, label, label)
	}
	out.add("{}</span> <bdi class=\"snippet\">{}</bdi></a></li>\n", e.day, e.snippet)
}
