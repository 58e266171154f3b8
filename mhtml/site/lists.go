package site

import (
	"slices"
	"strconv"
	"time"

	"github.com/relink/relink/mhtml/site/internal/search"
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

// addThreadList adds the pages of all threads, which come oldest first. A long thread is cut into pieces.
func (c *collection) addThreadList(threads [][]threadRow) *list {
	var pieces [][]threadRow
	for _, rows := range threads {
		start := len(pieces)
		pieces = slices.AppendSeq(pieces, slices.Chunk(rows, 2*rowsPerPage))
		slices.Reverse(pieces[start:]) // Pages show the last item first.
	}
	l := &list{title: "Threads", summary: counted(len(threads), "thread"), first: threadsPage, stem: listsFolder + "threads", tab: threadsPage}
	l.cut(len(pieces), func(item int) int { return len(pieces[item]) }, func(item int) time.Time { return pieces[item][0].thread[0].date })
	for page := range l.pageCount() {
		name := l.pageName(page)
		for _, rows := range pieces[l.starts[page]:l.starts[page+1]] {
			for _, row := range rows {
				row.threadPage = name
			}
		}
		c.addListPage(l, page, func(out *markup, root string) {
			for item := l.starts[page+1] - 1; item >= l.starts[page]; item-- {
				l.writeYearAnchor(out, item)
				writeThread(out, root, pieces[item])
			}
		})
	}
	return l
}

// writeThread writes a thread, or a piece of a long one.
func writeThread(out *markup, root string, rows []threadRow) {
	whole := rows[0].thread
	out.add(`<section class="thread"><h2><bdi>{}</bdi>`, whole[0].title)
	if rows[0].threadPosition > 0 {
		out.add(` <small>continued</small>`)
	} else if len(whole) > 1 {
		out.add(` <small>{}</small>`, counted(len(whole), "message"))
	}
	out.add(`</h2><ol class="tree">`)
	for _, row := range rows {
		out.add(`<li id="m{}" aria-level="{}" class="{}"><a href="{}{}.html"><bdi class="who">{}</bdi> `,
			row.id, strconv.Itoa(row.Depth+1), indentClass(row.Depth), root, row.stem, row.sender)
		endRow(out, row.entry)
	}
	out.add("</ol></section>\n")
}

// indentClass returns the class that indents an answer. The deepest ones share one.
func indentClass(depth int) string {
	classes := [...]string{"d0", "d1", "d2", "d3", "d4", "d5", "d6"}
	return classes[min(depth, len(classes)-1)]
}

func (c *collection) writeFolders(out *markup) {
	c.startPage(out, layout{title: "Folders", tab: foldersPage, policy: plainPolicy})
	out.add(`<div class="heading"><div><h1>Folders</h1><p class="quiet">{}</p></div></div>`, counted(len(c.folders), "folder"))
	all := sortedFolders(c.folders)
	c.writeFolderRows(out, slices.DeleteFunc(slices.Clone(all), isApart))
	apart := slices.DeleteFunc(all, func(folder string) bool { return !isApart(folder) })
	if len(apart) > 0 {
		out.add(`<h2 class="month">Kept out of the other lists</h2>`)
		c.writeFolderRows(out, apart)
	}
	endPage(out)
}

func (c *collection) writeFolderRows(out *markup, folders []string) {
	if len(folders) == 0 {
		return
	}
	out.add(`<ul class="folders">`)
	for _, folder := range folders {
		l := c.folders[folder]
		out.add("<li><a href=\"{}\"><bdi>{}</bdi> <span class=\"when\">{}</span></a></li>\n", l.first, folder, l.summary)
	}
	out.add("</ul>\n")
}

func (c *collection) writeSearchPage(out *markup) {
	c.startPage(out, layout{title: "Search", policy: searchPolicy})
	out.add(`<div class="heading"><div><h1>Search</h1><p class="quiet" id="status" role="status"></p></div><a id="apart" hidden></a></div>
<ol class="rows" id="results"></ol>
<button id="more" hidden>Show more</button>
<noscript><div class="empty"><h2>The search needs JavaScript</h2><p>Every other page works without it.</p></div></noscript>
<div class="empty" id="help"><h2>Search senders, subjects and text</h2>
<p>A message must hold all your words. Three letters or more also find longer words that begin so.</p>
<p>Narrow a word with <kbd>from:alice</kbd> or <kbd>subject:invoice</kbd>.</p></div>
<script src="{}"></script>`, scriptFile)
	endPage(out)
}

func writeSearchRows(out *markup, entries []*entry) {
	rows := make([]string, len(entries))
	for i, e := range entries {
		writeRow(out, "", e)
		rows[i] = string(out.bytes)
		out.bytes = out.bytes[:0]
	}
	out.bytes = append(out.bytes, search.RowsFile(rows)...)
}
