package site

import (
	_ "embed"

	"github.com/relink/relink/mhtml/site/internal/search"
)

//go:embed site.css
var styleSheet string

// The files at the top of a site.
const (
	indexPage   = "index.html"
	threadsPage = "threads.html"
	foldersPage = "folders.html"
	searchPage  = "search.html"
	styleFile   = "site.css"
	scriptFile  = search.Folder + "search.js"
)

// The content security policies. On a file: page, 'self' matches nothing.
const (
	ownFiles    = "'self' file:"
	anyPolicy   = "base-uri 'none'; form-action " + ownFiles + "; "
	plainPolicy = anyPolicy + "default-src 'none'; img-src data:; style-src " + ownFiles

	searchPolicy = plainPolicy + "; script-src " + ownFiles

	// messagePolicy ends with the sources of pictures and fonts, so that remotePolicy can add to them.
	messagePolicy = anyPolicy + "script-src 'none'; object-src 'none'; frame-src " + ownFiles +
		"; style-src 'unsafe-inline' " + ownFiles + "; default-src data: " + ownFiles
	remotePolicy = messagePolicy + " http: https:"
)

// layout is what differs between pages above their content.
type layout struct {
	title  string
	root   string // leads from the page to the top of the site
	tab    string // the page of the main navigation to mark, if any
	policy string
	class  string
}

func (c *collection) startPage(out *markup, l layout) {
	out.add(`<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="`)
	out.add(l.policy)
	out.add(`"><meta name="referrer" content="no-referrer"><meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width,initial-scale=1"><title>{} – {}</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="{}`+styleFile+`"><body class="{}"><a class="skip" href="#main">Skip to content</a>
<header class="top"><a class="name" href="{}`+indexPage+`" dir="auto">{}</a><nav aria-label="Views">`,
		l.title, c.options.Title, l.root, l.class, l.root, c.options.Title)
	tab := func(text, page string) {
		if page == l.tab {
			out.add(`<a href="{}{}" aria-current="true">{}</a>`, l.root, page, text)
		} else {
			out.add(`<a href="{}{}">{}</a>`, l.root, page, text)
		}
	}
	tab("Messages", indexPage)
	if c.threads != nil {
		tab("Threads", threadsPage)
	}
	if len(c.folders) > 0 {
		tab("Folders", foldersPage)
	}
	out.add(`</nav><form role="search" action="{}`+searchPage+`"><input id="query" name="q" type="search" placeholder="Search" aria-label="Search"></form></header>
<main id="main">`, l.root)
}

func endPage(out *markup) { out.add("</main></body></html>\n") }
