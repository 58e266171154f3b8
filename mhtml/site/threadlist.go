package site

import (
	"slices"
	"strconv"
	"time"

	"github.com/relink/relink/mhtml/site/internal/thread"
)

// threadRow is a message in its thread.
type threadRow struct {
	*entry
	thread.Place
}

// arrangeThreads threads the mail that is not in Spam or Trash.
func (c *collection) arrangeThreads() {
	var mail []*entry
	var messages []*thread.Message
	for _, e := range c.entries {
		if e.threading != nil && !e.apart {
			mail = append(mail, e)
			messages = append(messages, e.threading)
		}
	}
	var threads [][]threadRow
	for _, places := range thread.Sort(messages) {
		rows := make([]threadRow, len(places))
		for position, place := range places {
			e := mail[place.Index]
			e.thread = rows
			e.threadPosition = position
			rows[position] = threadRow{entry: e, Place: place}
		}
		threads = append(threads, rows)
	}
	if len(threads) > 0 {
		c.threads = c.addThreadList(threads)
	}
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
