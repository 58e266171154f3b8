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
	switch string(doctype) { // Most are spelled so, and parsing would show in the time of a short mail.
	case "<!DOCTYPE html>", "<!doctype html>", "<!DOCTYPE HTML>",
		`<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-transitional.dtd">`,
		`<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-strict.dtd">`:
		return false
	case `<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.0 Transitional//EN">`, `<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">`:
		return true
	}
	root, err := html.Parse(strings.NewReader(respelled(doctype) + "<p><table>"))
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

// respelled returns a doctype of the same mode that the library judges as the standard does (13.2.6.4.1).
// It would take an upper-case name, a space before the ">" or a missing system identifier for quirks.
func respelled(doctype []byte) string {
	text := string(ascii.AppendLower(nil, doctype))
	text = strings.TrimRight(strings.TrimSuffix(text, ">"), " \t\n\f\r")
	hasOneID := strings.Count(text, `"`)+strings.Count(text, "'") == 2
	needsSystemID := strings.Contains(text, "html 4.01 transitional//") || strings.Contains(text, "html 4.01 frameset//")
	if hasOneID && strings.Contains(text, "public") && !needsSystemID {
		text += ` ""`
	}
	return text + ">"
}
