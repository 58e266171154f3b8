package site

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// rowsPerPage is the least that a page of a list holds, unless it is the only one.
const rowsPerPage = 100

const listsFolder = "lists/"

// list is a series of pages. They are filled and numbered from the oldest
// message on, so new mail changes only the first page, and adds pages before it.
type list struct {
	title   string
	summary string // such as "12 messages"
	first   string // the name of the page with the newest messages
	stem    string // that of the others, without their number
	tab     string // the page of the main navigation that it belongs to
	// starts holds the first item of each page, the oldest first, and then the number of items.
	starts []int
	years  []yearStart // the newest first
}

// yearStart is the newest item of a year.
type yearStart struct {
	year, item, page int
}

// cut divides items into pages. The first page takes what is left over, so it is never nearly empty.
func (l *list) cut(count int, rowsOf func(item int) int, dateOf func(item int) time.Time) {
	l.starts = []int{0}
	rows := 0
	for item := range count {
		rows += rowsOf(item)
		if rows >= rowsPerPage {
			l.starts = append(l.starts, item+1)
			rows = 0
		}
	}
	if len(l.starts) == 1 {
		l.starts = append(l.starts, count)
	}
	l.starts[len(l.starts)-1] = count

	for item := count - 1; item >= 0; item-- {
		date := dateOf(item)
		isNewYear := len(l.years) == 0 || date.Year() < l.years[len(l.years)-1].year
		if isNewYear && !date.IsZero() {
			pagesUpToItem, _ := slices.BinarySearch(l.starts, item+1)
			l.years = append(l.years, yearStart{year: date.Year(), item: item, page: pagesUpToItem - 1})
		}
	}
}

func (l *list) pageCount() int { return len(l.starts) - 1 }

// pageName returns the name of a page, counted from 0 at the oldest.
func (l *list) pageName(page int) string {
	if page == l.pageCount()-1 {
		return l.first
	}
	return l.stem + "-" + strconv.Itoa(page+1) + ".html"
}

// rootFrom returns what leads from a page to the top of the site.
func rootFrom(name string) string { return strings.Repeat("../", strings.Count(name, "/")) }

// writeYearAnchor writes the place that the pager leads to, if an item is the newest of its year.
func (l *list) writeYearAnchor(out *markup, item int) {
	for _, start := range l.years {
		if start.item == item && l.pageCount() > 1 {
			out.add(`<span id="year-{}"></span>`, strconv.Itoa(start.year))
		}
	}
}

// writePager writes the links to the neighbouring pages.
func (l *list) writePager(out *markup, root string, page int, label string) {
	last := l.pageCount() - 1
	if last == 0 {
		return
	}
	link := func(text string, target int) {
		if target == page || target < 0 || target > last {
			out.add(`<a>{}</a>`, text)
		} else {
			out.add(`<a href="{}{}">{}</a>`, root, l.pageName(target), text)
		}
	}
	out.add(`<nav class="steps" aria-label="{}">`, label)
	link("Newest", last)
	link("Newer", page+1)
	link("Older", page-1)
	link("Oldest", 0)
	out.add("</nav>\n")
}

// writeYears writes a link into each year.
func (l *list) writeYears(out *markup, root string) {
	if l.pageCount() == 1 || len(l.years) < 2 {
		return
	}
	out.add(`<nav class="years" aria-label="Years">`)
	for _, start := range l.years {
		year := strconv.Itoa(start.year)
		out.add(`<a href="{}{}#year-{}">{}</a>`, root, l.pageName(start.page), year, year)
	}
	out.add("</nav>\n")
}
