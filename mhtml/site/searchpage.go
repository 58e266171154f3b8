package site

import (
	"slices"

	"github.com/relink/relink/mhtml/site/internal/search"
)

// arrangeSearch ranks the results: the newest first, and then Spam and Trash.
func (c *collection) arrangeSearch(main, apart []*entry) error {
	ranked := slices.Concat(apart, main)
	slices.Reverse(ranked)
	for rank, e := range ranked {
		e.rank = rank
	}
	for entries := range slices.Chunk(ranked, search.RowsPerFile) {
		name := search.RowsName(entries[0].rank / search.RowsPerFile)
		c.addPage(name, func(out *markup) { writeSearchRows(out, entries) })
	}
	c.addPage(searchPage, c.writeSearchPage)
	c.addPage(scriptFile, func(out *markup) { out.add(search.Script) })

	ranks := make([]int, len(c.entries))
	for i, e := range c.entries {
		ranks[i] = e.rank
	}
	return c.index.Finish(ranks, len(main))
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
