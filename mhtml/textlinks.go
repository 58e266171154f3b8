package mhtml

import (
	"bytes"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree"
	"github.com/relink/relink/rewrite"
)

// RewriteText returns the part's content, in its own charset, with the URLs that are
// written out in its text replaced as the policy says. No other link changes. It serves
// programs that show a part, and so pays no heed to signatures or to Options.TextLinks.
func (p *Part) RewriteText(policy Policy) ([]byte, error) {
	d, err := p.Scan(&ScanOptions{TextLinks: true})
	if err != nil {
		return nil, err
	}
	if d == nil {
		return p.Content()
	}
	return d.rewriteText(policy)
}

func (d *Document) rewriteText(policy Policy) ([]byte, error) {
	account := d.Part.message.newAccount()
	var edits []rewrite.Edit
	for i := range d.Links {
		l := &d.Links[i]
		if !l.InText() {
			continue
		}
		url, changed := ask(policy, l)
		if !changed {
			continue
		}
		if err := account.Spend(int64(len(url))); err != nil {
			return nil, err
		}
		edits = append(edits, l.Edit(url))
	}
	edits, _ = d.source().Edits(edits)
	if len(edits) == 0 {
		return d.body.Content, nil
	}
	return rewrite.Splice(d.body.Content, edits), nil
}

// textSyntax returns the syntax of a part whose only links are URLs in text.
func (p *Part) textSyntax() (rewrite.Syntax, bool) {
	switch p.MediaType {
	case "text/calendar", "application/ics":
		return rewrite.SyntaxCalendar, true
	case "text/plain":
		if strings.EqualFold(p.Param("format"), "flowed") && strings.EqualFold(p.Param("delsp"), "yes") {
			return rewrite.SyntaxFlowed, true
		}
		return rewrite.SyntaxText, true
	}
	return 0, false
}

// isMessageText reports whether a part is text that the message says, and not a file that it
// carries or a resource of a page. A calendar always is: mail programs act on attached ones too.
func (p *Part) isMessageText() bool {
	syntax, isText := p.textSyntax()
	if !isText || syntax == rewrite.SyntaxCalendar {
		return isText
	}
	isResource := p.Parent != nil && p.Parent.MediaType == "multipart/related" && !p.isPage()
	return !isResource && !p.IsAttachment() && p.Filename() == ""
}

// signedSpan returns the stretch of the document's text that a signature covers.
func (d *Document) signedSpan() rewrite.Span {
	whole := rewrite.Span{End: len(d.Text)}
	switch {
	case d.Part.IsSigned():
		return whole
	case d.Syntax == rewrite.SyntaxCSS || d.Syntax == rewrite.SyntaxXML || !mimetree.IsClearSigned(d.Text):
		return rewrite.Span{}
	case d.Syntax == rewrite.SyntaxHTML: // What was signed may be the markup, or the text that it shows.
		return whole
	}
	// Signed text can quote other signed text, so it runs from the first mark to the last.
	// What stands around it, such as a mailing list's footer, is not signed.
	start := bytes.Index(d.Text, []byte("BEGIN PGP SIGNED MESSAGE-----"))
	end := bytes.LastIndex(d.Text, []byte("END PGP SIGNATURE-----"))
	if end < bytes.LastIndex(d.Text, []byte("BEGIN PGP SIGNATURE-----")) {
		end = len(d.Text)
	}
	return rewrite.Span{Start: start, End: end}
}
