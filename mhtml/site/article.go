package site

import (
	"cmp"
	"io"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/convert"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/render"
)

// article is the part of a page that depends on one message alone: its headers, its body and its files.
type article struct {
	stem      string
	title     string
	isWebPage bool
	parent    *article // the message that it is attached to, or nil
	markup    span     // where a Writer keeps it
}

// articleMaker makes the articles of one message and of the messages attached to it.
type articleMaker struct {
	*Options
	// filesFolder is where pictures and attachments go.
	filesFolder string
	// putFile takes a file by its path in the site. It may be given the same one again.
	putFile func(name string, content io.WriterTo) error
	// putArticle must not keep the markup.
	putArticle func(*article, *markup) error
	// isServed adds what only a server has time or means for: the link report, and remote pictures on request.
	isServed    bool
	allowRemote bool

	result   mailbox.Result
	attached int
	err      error // the first failure in a callback
}

func (m *articleMaker) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// makeAll makes the articles of an entry.
func (m *articleMaker) makeAll(e *entry, r *reading) error {
	return m.makeArticle(&article{stem: e.stem, title: e.title}, r)
}

func (m *articleMaker) makeArticle(a *article, r *reading) error {
	a.isWebPage = r.content.IsWebPage()
	msg := r.content.Message()
	links := m.Links
	if m.Embed != nil {
		var err error
		msg, err = m.Embed(msg, links, &m.result)
		if err != nil {
			return err
		}
		links = nil
	}
	page, err := render.HTML(msg, m.renderOptions(links))
	if err != nil {
		return cmp.Or(m.err, err)
	}
	if a.parent == nil {
		m.result.Dangling = page.Dangling
	}

	out := newMarkup()
	defer out.release()
	out.add(`<article><header><h1 dir="auto">{}</h1>`, a.title)
	if a.isWebPage {
		m.writeOrigin(out, a, r)
	} else {
		writeFields(out, r)
	}
	m.writeAttachments(out, a, asSent(page, r))
	m.writeNotices(out, page, a.isWebPage)
	out.add("</header>\n")
	if a.isWebPage {
		m.writeFrame(out, a, msg, links)
	}
	m.writeBody(out, page)
	out.add(`<footer>`)
	if m.isServed {
		writeReport(out, page.Content().Message())
	}
	writeAllHeaders(out, r.top())
	out.add("</footer></article>\n")
	if m.err != nil {
		return m.err
	}
	return m.putArticle(a, out)
}

func (m *articleMaker) renderOptions(links mhtml.Policy) *render.Options {
	opts := &render.Options{
		Fragment:      true,
		Scope:         "m",
		CheckPictures: true,
		Links:         links,
		FileURL: func(f render.File) string {
			isSanitized := !f.Download && f.MediaType == "image/svg+xml"
			name, _ := m.store(f, isSanitized)
			return toRoot + name
		},
	}
	if m.allowRemote {
		opts.Remote = render.AllowRemote
	}
	return opts
}

// writeBody writes the message's own markup. A saved web page has it only for printing, which a frame would cut short.
func (m *articleMaker) writeBody(out *markup, page *render.Page) {
	isHTML := func(body content.Body) bool { return body.Kind == content.HTML }
	if slices.ContainsFunc(page.Content().Bodies, isHTML) {
		out.add(`<div class="body designed">`)
	} else {
		out.add(`<div class="body plain">`)
	}
	_, err := page.WriteTo(out)
	m.fail(err)
	out.add("</div>\n")
}

// savedPageName is that of the first page that package convert makes of an archive.
func savedPageName(a *article) string { return a.stem + "/index.html" }

// writeFrame shows a saved web page as package convert makes it, in a folder of its own.
func (m *articleMaker) writeFrame(out *markup, a *article, msg *mhtml.Message, links mhtml.Policy) {
	folder, err := convert.Dir(msg, &convert.Options{
		Links:       links,
		AllowRemote: m.allowRemote,
		InFrame:     true,
		FileURL: func(f render.File) string {
			name, _ := m.store(f, false)
			return rootFrom(savedPageName(a)) + name
		},
	})
	if err != nil {
		m.fail(err)
		return
	}
	for name, file := range folder.Files() {
		m.fail(m.putFile(a.stem+"/"+name, file))
	}
	out.add(`<iframe title="The saved page" src="{}" sandbox="`+sandboxRights+`"></iframe>`, m.savedPageURL(a))
}

func (m *articleMaker) savedPageURL(a *article) string {
	if m.allowRemote {
		return toRoot + savedPageName(a) + "?" + remoteKey + "=" + remoteValue
	}
	return toRoot + savedPageName(a)
}

// sandboxRights are those of a saved web page. It needs its origin to load its pictures from file:, and can run no script.
const sandboxRights = "allow-same-origin allow-popups allow-popups-to-escape-sandbox allow-downloads"
