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

func (d *doctype) see(raw []byte) {
	if !d.closed {
		d.raw, d.closed = raw, true
	}
}

func (d *doctype) quirks() bool {
	if !d.decided {
		d.decided, d.isQuirk = true, d.raw == nil || parsesInQuirksMode(string(d.raw))
	}
	return d.isQuirk
}

// parsesInQuirksMode asks the library's parser, which holds the list of legacy doctypes.
func parsesInQuirksMode(doctype string) bool {
	root, err := html.Parse(strings.NewReader(doctype + "<p><table>"))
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
