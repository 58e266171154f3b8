package site

import "strconv"

// writeMessagePage writes the page around an article: the way back, the neighbours and the thread.
func (c *collection) writeMessagePage(out *markup, e *entry, a *article, policy string, writeArticle func() error) error {
	class := "mail"
	if a.isWebPage {
		class = "saved"
	}
	c.startPage(out, layout{title: a.title, root: toRoot, policy: policy, class: class})
	out.add(`<div class="trail">`)
	if a.parent == nil {
		c.writePlaces(out, e)
		writeNeighbours(out, e)
	} else {
		out.add(`<p>Attached to <a href="{}{}.html"><bdi>{}</bdi></a></p>`, toRoot, a.parent.stem, a.parent.title)
	}
	out.add("</div>\n")
	if err := writeArticle(); err != nil {
		return err
	}
	if a.parent == nil {
		writePlaceInThread(out, e)
	}
	endPage(out)
	return nil
}

func (c *collection) writePlaces(out *markup, e *entry) {
	out.add(`<nav class="places" aria-label="Lists with this message"><a href="{}{}#m{}">← Back to list</a>`, toRoot, e.listPage, e.id)
	for _, folder := range e.folders {
		out.add(`<a class="label" href="{}{}" dir="auto">{}</a>`, toRoot, c.folders[folder].first, folder)
	}
	out.add("</nav>")
}

func writeNeighbours(out *markup, e *entry) {
	if e.previous == nil && e.next == nil {
		return
	}
	link := func(text, relation string, target *entry) {
		if target == nil {
			out.add(`<a>{}</a>`, text)
		} else {
			out.add(`<a rel="{}" href="{}{}.html" title="{}">{}</a>`, relation, toRoot, target.stem, target.title, text)
		}
	}
	out.add(`<nav class="steps" aria-label="Messages by date">`)
	link("Previous", "prev", e.previous)
	link("Next", "next", e.next)
	out.add("</nav>")
}

// writePlaceInThread shows the messages around one, and the one that it answers. The whole of
// a long thread on each of its pages would make the site grow with the square of its length.
func writePlaceInThread(out *markup, e *entry) {
	const reach = 4
	rows := e.thread
	if len(rows) < 2 {
		return
	}
	start := max(min(e.threadPosition-reach, len(rows)-2*reach-1), 0)
	end := min(start+2*reach+1, len(rows))
	parent := rows[e.threadPosition].Parent
	shallowest := rows[e.threadPosition].Depth
	for _, row := range rows[start:end] {
		shallowest = min(shallowest, row.Depth)
	}
	if parent >= 0 {
		shallowest = min(shallowest, rows[parent].Depth)
	}

	writePlace := func(row threadRow) {
		out.add(`<li aria-level="{}" class="{}">`, strconv.Itoa(row.Depth+1), indentClass(row.Depth-shallowest))
		if row.entry == e {
			out.add(`<a aria-current="page">`)
		} else {
			out.add(`<a href="{}{}.html">`, toRoot, row.stem)
		}
		out.add(`<bdi class="who">{}</bdi> `, row.sender)
		endRow(out, row.entry)
	}
	out.add(`<nav class="thread" aria-labelledby="thread"><h2 id="thread">Thread <small>Message {} of {}</small>`+
		` <a href="{}{}#m{}">Whole thread</a></h2><ol class="tree">`, number(e.threadPosition+1), number(len(rows)), toRoot, e.threadPage, e.id)
	if parent >= 0 && parent < start {
		writePlace(rows[parent])
	}
	for _, row := range rows[start:end] {
		writePlace(row)
	}
	out.add("</ol></nav>\n")
}
