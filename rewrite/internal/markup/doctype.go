package markup

import (
	"strings"

	"golang.org/x/net/html"
)

// doctype decides quirks mode, in which a table does not close a paragraph.
type doctype struct {
	raw     []byte
	closed  bool // a doctype would no longer count
	decided bool
	isQuirk bool
}

// see reports whether a doctype counts.
func (d *doctype) see(raw []byte) bool {
	if d.closed {
		return false
	}
	d.raw, d.closed = raw, true
	return true
}

func (d *doctype) quirks() bool {
	if !d.decided {
		d.decided, d.isQuirk = true, d.raw == nil || IsQuirksDoctype(d.raw)
	}
	return d.isQuirk
}

// IsQuirksDoctype asks the library's parser, which holds the list of legacy doctypes.
func IsQuirksDoctype(doctype []byte) bool {
	if EqualFold(doctype, "<!doctype html>") {
		return false
	}
	root, err := html.Parse(strings.NewReader(string(doctype) + "<p><table>"))
	if err != nil {
		return true
	}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == "table" {
			return n.Parent.Data == "p"
		}
	}
	return true
}
