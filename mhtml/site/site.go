// Package site turns a collection of mail and saved web pages into pages to read:
// lists by date, thread and folder, a page for each message, and a search.
//
// A [Writer] writes them into a folder that opens from file: with no server. A
// [Server] serves the same pages, and makes each when it is asked for. Both take
// their messages from [mailbox.Run].
//
// # Safety
//
// The search page runs the site's one script, and holds no markup of a message. No
// other page may run any. No page requests anything from the network, and no attachment
// opens as a live document.
//
// # Limits
//
// Memory grows with the number of messages and files, not with their size. What is
// larger waits in one temporary file.
package site

import (
	"cmp"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

// Options adjusts a site. A nil *Options means the defaults.
type Options struct {
	// Title stands at the top of each page. By default it is "Mail".
	Title string
	// Parse adjusts how each message is read.
	Parse *mhtml.Options
	// Links changes each link that leads out of a message, as [mhtml.Unwrap] and [mhtml.Map] do.
	Links mhtml.Policy
	// Embed, if set, returns a message with its remote pictures and with Links applied, as EmbedForReading
	// in package embed does. It may add warnings and counts to the result. It changes no page's name.
	Embed func(msg *mhtml.Message, links mhtml.Policy, result *mailbox.Result) (*mhtml.Message, error)
	// Hosts are the names under which a [Server] may be reached, besides localhost and the loopback addresses.
	Hosts []string
}

func (o *Options) withDefaults() Options {
	var options Options
	if o != nil {
		options = *o
	}
	options.Title = cmp.Or(options.Title, "Mail")
	return options
}
