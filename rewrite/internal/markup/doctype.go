package markup

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/relink/relink/internal/ascii"
)

// doctype decides quirks mode, in which a table does not close a paragraph.
type doctype struct {
	raw      []byte
	tooLate  bool // content has begun, so a doctype would no longer count
	decided  bool
	isQuirks bool
}

// accept records a doctype, and reports whether it counts.
func (d *doctype) accept(raw []byte) bool {
	if d.tooLate {
		return false
	}
	d.raw = raw
	d.tooLate = true
	return true
}

// quirks reports whether the document is in quirks mode. Few documents need the answer.
func (d *doctype) quirks() bool {
	if !d.decided {
		d.isQuirks = d.raw == nil || IsQuirksDoctype(d.raw)
		d.decided = true
	}
	return d.isQuirks
}

// IsQuirksDoctype reports whether a doctype selects quirks mode. The library's parser
// holds the list of legacy doctypes, and shows the mode by where it puts a table.
func IsQuirksDoctype(doctype []byte) bool {
	if ascii.EqualFold(doctype, "<!doctype html>") {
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
