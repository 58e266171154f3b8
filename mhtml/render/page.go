package render

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"net"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/body"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// WriteTo writes the page.
func (p *Page) WriteTo(w io.Writer) (int64, error) {
	pieces := net.Buffers(slices.Clone(p.pieces))
	return pieces.WriteTo(w)
}

// Bytes returns the page.
func (p *Page) Bytes() []byte { return bytes.Join(p.pieces, nil) }

// assemble joins the items. The first HTML part sets the layout mode, and the
// page's colours too if it leads. A later one keeps its colours on a box of its own.
func (r *renderer) assemble(items []body.Item, pages []*sanitize.Page) {
	if r.err != nil {
		return
	}
	outer := &sanitize.Page{Doctype: "<!DOCTYPE html>"}
	if first := slices.IndexFunc(pages, func(p *sanitize.Page) bool { return p != nil }); first == 0 {
		outer = pages[0]
	} else if first > 0 {
		outer.Doctype = pages[first].Doctype
	}
	var styles, content [][]byte
	for i, item := range items {
		switch page := pages[i]; {
		case page == outer:
			styles, content = append(styles, page.Styles), append(content, page.Body)
		case page != nil:
			styles, content = append(styles, page.Styles), append(content, page.Box()...)
		default:
			content = append(content, r.plainItem(item))
		}
	}
	if len(r.rules) > 0 {
		styles = append(styles, []byte("<style>"), r.rules, []byte("</style>"))
	}
	r.page.Policy = r.policy()
	head := `<head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="` + r.page.Policy + `">` +
		`<meta name="referrer" content="no-referrer"><meta http-equiv="x-dns-prefetch-control" content="off">` +
		`<meta name="viewport" content="width=device-width,initial-scale=1"><title>` + html.EscapeString(r.message.Top().Header("Subject")) + "</title>\n"
	r.page.pieces = slices.Concat([][]byte{[]byte(outer.Doctype + "<html>" + head)}, styles,
		[][]byte{[]byte("</head>"), outer.OpenBody()}, content, [][]byte{[]byte("</body></html>\n")})
	var size int64
	for _, piece := range r.page.pieces {
		size += int64(len(piece))
	}
	r.fail(r.account.Fits(size))
}

func (r *renderer) plainItem(item body.Item) []byte {
	p := item.Part
	switch {
	case item.Kind == body.Heading:
		return body.AppendHeading(nil, p)
	case item.Kind == body.Text:
		return body.AppendText(nil, p, func(url string) (string, bool) {
			link := &mhtml.Link{Ref: &rewrite.Ref{Value: url, URL: url, Role: rewrite.Hyperlink}, Part: p}
			return sanitize.LinkURL(r.outside(link))
		})
	case r.shown[p] != nil:
		return nil
	}
	url := r.show(p, p.DetectType()).url
	if r.PartURL != nil {
		url = html.EscapeString(url)
	}
	return fmt.Appendf(make([]byte, 0, len(url)+128), `<div><img style="max-width:100%%" alt="%s" src="%s"></div>`+"\n", html.EscapeString(p.Filename()), url)
}
