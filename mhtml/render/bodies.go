package render

import (
	"bytes"
	"io"
	"slices"
	"strconv"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/scratch"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// block is a stretch of the page's body. One of its fields is set.
type block struct {
	text     []byte      // sanitized or our own, with placeholders
	picture  *mhtml.Part // to show here unless an HTML body displays it
	replaced io.WriterTo // from Options.Replace
}

func (r *renderer) add(text []byte) {
	if r.spend(len(text)) {
		r.blocks = append(r.blocks, block{text: text})
	}
}

func (r *renderer) addBodies() {
	if r.Headers {
		r.addHeaderBlock(r.message.Top())
	}
	mayOwn := r.firstBodyMayOwnDocument()
	depth := 0
	for _, body := range r.content.Bodies {
		if r.err != nil {
			return
		}
		outside := body.Depth
		if body.Kind == content.Forwarded {
			outside--
		}
		r.endForwarded(depth - outside)
		depth = body.Depth
		r.addBody(body, mayOwn)
	}
	r.endForwarded(depth)
	r.placePictures()
}

func (r *renderer) addBody(body content.Body, mayOwn bool) {
	switch body.Kind {
	case content.HTML:
		before := r.legibleBodies
		r.addHTML(body.Part, nil, mayOwn)
		if r.legibleBodies == before && body.Alternative != nil {
			r.addText(body.Alternative)
		}
	case content.Text:
		r.addText(body.Part)
	case content.Image:
		r.blocks = append(r.blocks, block{picture: body.Part})
	case content.Forwarded:
		r.startForwarded(body.Part)
	case content.Invitation:
		r.addInvitation(body.Part)
	case content.Encrypted:
		r.addNotice(encryptedNotice)
	}
}

// firstBodyMayOwnDocument reports whether the page holds only one HTML body and its sender's
// pictures. The document is then its box, and it looks exactly as it would in a browser.
func (r *renderer) firstBodyMayOwnDocument() bool {
	bodies := r.content.Bodies
	if r.Fragment || r.Headers || r.Downloads || r.Replace != nil || len(bodies) == 0 || bodies[0].Kind != content.HTML {
		return false
	}
	return !slices.ContainsFunc(bodies[1:], func(body content.Body) bool { return body.Kind != content.Image })
}

// addHTML adds an HTML body or a frame.
func (r *renderer) addHTML(p *mhtml.Part, from *mhtml.Link, mayOwn bool) {
	page := r.sanitize(p, from, mayOwn)
	if page == nil {
		return
	}
	if !page.Blank {
		r.legibleBodies++
	}
	r.scanned[p] = page.Source
	if r.boxes <= 1 { // It is the first.
		r.doctype = page.Doctype
	}
	if r.Replace != nil {
		r.addReplaced(p)
		return
	}
	r.spend(len(page.Styles))
	r.styles = append(r.styles, page.Styles)
	if mayOwn && !page.Blank {
		r.owner = page
		r.add(page.Body)
	} else {
		for _, text := range page.Box() {
			r.add(text)
		}
	}
	if page.Blank {
		r.addFrames(p, page.Source)
	}
}

// sanitize returns a part as a document of its own, or else as a box. It returns nil once the page has failed.
func (r *renderer) sanitize(p *mhtml.Part, from *mhtml.Link, mayOwn bool) *sanitize.Page {
	body := r.htmlOf(p)
	var history []rewrite.Span
	if r.FoldQuotes {
		var err error
		history, err = r.content.HTMLHistory(p, r.Links)
		r.fail(err)
	}
	run := func(scope string) *sanitize.Page {
		opts := r.sanitizeOptions(p, from, scope)
		opts.XHTML = isXHTML(p, body)
		opts.Fold = history
		opts.Buffer = scratch.Buffer(r.message, sanitize.LikelySize(len(body)))
		page, err := sanitize.HTML(body, opts)
		r.fail(err)
		if r.err != nil {
			return nil
		}
		return page
	}
	if mayOwn {
		page := run("")
		if page == nil || !page.Blank {
			return page
		}
		// Something will be shown beside it after all, which its rules must not reach.
		r.page.Unshown = nil
	}
	r.boxes++
	return run(r.Scope + "-b" + strconv.Itoa(r.boxes))
}

// htmlOf returns an HTML body with the links in its text changed as Options.Links says.
func (r *renderer) htmlOf(p *mhtml.Part) []byte {
	if r.Links == nil {
		return r.bodyOf(p)
	}
	body, err := p.RewriteText(r.Links)
	r.fail(err)
	return body
}

// isXHTML reports whether to read a part as XML. Without its namespace a browser would show none of its elements.
func isXHTML(p *mhtml.Part, body []byte) bool {
	if p.MediaType != "application/xhtml+xml" {
		return false
	}
	text, _ := rewrite.Decode(body, rewrite.SyntaxXML, scanOptions(p, nil))
	return bytes.Contains(text, []byte("http://www.w3.org/1999/xhtml"))
}

func (r *renderer) addReplaced(p *mhtml.Part) {
	markup, err := r.Replace(p)
	r.fail(err)
	if err == nil {
		r.blocks = append(r.blocks, block{replaced: markup})
	}
	r.hasOtherContent = true // A script may draw what the markup lacks.
}

// addFrames adds, in order, what a page with nothing of its own holds in frames, or
// the sheets of a workbook. Each part is shown once.
func (r *renderer) addFrames(p *mhtml.Part, source *rewrite.Document) {
	r.frames.Skip(p)
	sheets := content.Sheets(p, source.Text)
	for _, sheet := range sheets {
		r.addTitle(sheet.Name)
		r.addFrame(sheet.Link)
	}
	if sheets != nil {
		return
	}
	for _, ref := range source.Refs {
		if ref.Use == rewrite.AsFrame && r.err == nil {
			r.addFrame(p.Link(ref))
		}
	}
}

func (r *renderer) addFrame(l *mhtml.Link) {
	if l.Target == nil {
		r.addFrameNotice(l)
		return
	}
	_, _, err := r.frames.Follow(l.Target, func() (struct{}, error) {
		r.addFramedPart(l)
		return struct{}{}, nil
	})
	r.fail(err)
}

// addFramedPart leaves a part that it cannot show among the attachments.
func (r *renderer) addFramedPart(l *mhtml.Link) {
	p := l.Target
	mediaType := p.DetectType()
	switch {
	case !p.IsLeaf():
	case p.IsHTML() || mediaType == "text/html":
		r.displayed[p] = true
		r.addHTML(p, l, false)
	case mediaType == "text/plain":
		r.displayed[p] = true
		r.addText(p)
	case isShowable(mediaType):
		r.blocks = append(r.blocks, block{picture: p})
	}
}

// placePictures fills in the pictures that stand between the bodies, now that it is known which ones the HTML displays.
func (r *renderer) placePictures() {
	for i := range r.blocks {
		b := &r.blocks[i]
		if b.picture != nil && !r.isInElement(b.picture) && r.err == nil {
			b.text = r.pictureMarkup(b.picture)
		}
	}
}

func (r *renderer) pictureMarkup(p *mhtml.Part) []byte {
	f := r.shown(p, rewrite.AsImage)
	if f.refusal != "" {
		r.page.Unshown = append(r.page.Unshown, Picture{Alt: content.Filename(p), Reason: f.refusal})
		return nil
	}
	r.legibleBodies++
	margin := "8px" // as the other bodies have
	if r.owner != nil {
		margin = "0"
	}
	out := []byte(`<div style="margin:` + margin + `"><img style="max-width:100%" alt="`)
	out = sanitize.AppendText(out, p.Filename())
	out = append(out, `" src="`...)
	out = r.appendFileURL(out, f)
	return append(out, "\"></div>\n"...)
}

// appendFileURL appends a file's URL within a double-quoted attribute of our own markup.
func (r *renderer) appendFileURL(out []byte, f *file) []byte {
	url := r.urlOf(f, inAttribute, "")
	if f.data != nil {
		return append(out, url...) // a placeholder
	}
	return sanitize.AppendText(out, url)
}
