package render

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/scratch"
	"github.com/relink/relink/rewrite/sanitize"
)

const standardsDoctype = "<!DOCTYPE html>"

// In the rules below "$" stands for the element around all bodies.

// textRules style plain text.
const textRules = `$ .relink-text{margin:8px}` +
	`$ .relink-text pre{margin:0;white-space:pre-wrap;overflow-wrap:anywhere;unicode-bidi:plaintext;text-align:start}` +
	`$ .relink-text blockquote{margin:0;padding-inline-start:1ch;border-inline-start:2px solid #8a8f98;color:#40454d}`

// noteRules style what relink itself says.
const noteRules = `$ .relink-note{margin:8px;font:14px/1.45 system-ui,sans-serif;color:#1f2328;overflow-wrap:anywhere}` +
	`$ .relink-label{font-size:12px;font-weight:600;color:#59636e}` +
	`$ .relink-fields{display:grid;grid-template-columns:max-content minmax(0,1fr);gap:2px 12px}` +
	`$ .relink-fields dt{color:#59636e}$ .relink-fields dd{margin:0;justify-self:start;white-space:pre-line}` +
	`$ .relink-headers{padding-bottom:10px;border-bottom:1px solid #d1d9e0}` +
	`$ .relink-forwarded{margin:16px 0 8px 8px;border-inline-start:3px solid #d1d9e0}` +
	`$ .relink-notice,$ .relink-invitation{padding:10px 14px;border:1px solid #d1d9e0;border-radius:6px;background:#f6f8fa}` +
	`$ .relink-title,$ .relink-invitation h2{font-size:17px;font-weight:600}` +
	`$ .relink-invitation h2{margin:0 0 6px}$ .relink-invitation dl{margin:0}` +
	`$ .relink-downloads{padding-top:10px;border-top:1px solid #d1d9e0}$ .relink-downloads ul{margin:4px 0;padding-inline-start:20px}`

// documentRules style a document that no body owns. On paper the body grows
// with a wide box, so that the browser shrinks the page. It grows no further than
// Chromium will shrink A4, or every line of text would lose its end. A percentage
// would not do, since it would count again from the width of the shrunk page.
const documentRules = `body{margin:0;background:Canvas}@media print{body{width:min-content;min-width:100%;max-width:930px}}`

// fragmentStyle inherits nothing from the application's page. The one
// column of its grid keeps wide mail from widening what holds the fragment.
const fragmentStyle = "all:initial;visibility:inherit;direction:ltr;display:grid;grid-template-columns:minmax(0,1fr);" +
	"contain:content;color-scheme:light;color:CanvasText;background:Canvas"

// fragmentRules take back the application's rules for elements: unlike revert, revert-layer
// keeps what attributes such as bgcolor say. On paper a fragment grows as a document's body does.
const fragmentRules = `$ *{all:revert-layer}` +
	`@media print{${display:block!important;width:min-content!important;min-width:100%!important;max-width:930px!important}}`

// assemble joins the styles and the blocks.
func (r *renderer) assemble() {
	page := r.page
	page.Doctype = r.doctype
	page.Policy = r.sources.policy()
	if r.Policy == NoPolicy {
		page.Policy = ""
	} else if r.Policy != "" {
		page.Policy = r.Policy
	}

	// These come first, since they decide which pictures are shared.
	var blocks, bodyStyles, start rope.Rope
	r.expandBlocks(&blocks)
	for _, styles := range r.styles {
		r.expand(&bodyStyles, styles)
	}
	end := r.openWrapper(&start)

	page.Styles = &Markup{}
	page.Styles.text.Add(rope.Text(r.ownStyles()), r.sharedRules(), bodyStyles.AsPiece())
	page.Body = &Markup{}
	page.Body.text.Add(start.AsPiece(), blocks.AsPiece(), end)
	styles := rope.Of(&page.Styles.text)
	whole := &page.whole.text
	if r.Fragment {
		whole.Add(start.AsPiece(), styles, blocks.AsPiece(), end)
	} else {
		whole.Add(rope.Bytes(r.head()), styles, rope.Text("</head>"), rope.Of(&page.Body.text), rope.Text("</html>\n"))
	}
	r.fail(r.account.Fits(whole.Size()))
}

func (r *renderer) expandBlocks(out *rope.Rope) {
	out.Grow(len(r.blocks))
	for _, b := range r.blocks {
		if b.replaced == nil {
			r.expand(out, b.text)
			continue
		}
		size, err := b.replaced.WriteTo(io.Discard)
		r.fail(err)
		out.Add(rope.Of(measured{b.replaced, size}))
	}
}

// measured makes a [rope.Source] of the caller's markup.
type measured struct {
	io.WriterTo
	size int64
}

func (m measured) Size() int64 { return m.size }

// openWrapper adds the start tag of the element around all bodies, and returns its end tag.
func (r *renderer) openWrapper(out *rope.Rope) rope.Piece {
	switch {
	case r.Fragment:
		out.Add(rope.Text(`<section class="relink-fragment ` + r.Scope + `" style="` + fragmentStyle + `">`))
		return rope.Text("</section>\n")
	case r.owner == nil:
		out.Add(rope.Text("<body>"))
	default:
		r.expand(out, r.owner.OpenBody())
	}
	return rope.Text("</body>")
}

// root returns the selector of the element around all bodies.
func (r *renderer) root() string {
	if r.Fragment {
		return "." + r.Scope
	}
	return documentRoot
}

const documentRoot = ":root"

// plainTextStyles are all that most pages without HTML need, and so are made only once.
var plainTextStyles = styleElement(documentRules+textRules, documentRoot)

// ownStyles returns the styles that come before those of the bodies.
func (r *renderer) ownStyles() string {
	rules := ""
	switch {
	case r.Fragment:
		rules = fragmentRules
	case r.owner == nil && r.hasText && !r.hasNotes:
		return plainTextStyles
	case r.owner == nil:
		rules = documentRules
	}
	if r.hasText {
		rules += textRules
	}
	if r.hasNotes {
		rules += noteRules
	}
	return styleElement(rules, r.root())
}

func styleElement(rules, root string) string {
	if rules == "" {
		return ""
	}
	return "<style>" + strings.ReplaceAll(rules, "$", root) + "</style>\n"
}

// head returns a document up to its styles.
func (r *renderer) head() []byte {
	out := append(scratch.Buffer(r.message, 768), r.doctype...)
	out = append(out, `<html><head><meta charset="utf-8">`...)
	if r.page.Policy != "" {
		out = append(out, `<meta http-equiv="Content-Security-Policy" content="`...)
		out = sanitize.AppendText(out, r.page.Policy)
		out = append(out, `">`...)
	}
	out = append(out, `<meta name="referrer" content="no-referrer"><meta http-equiv="x-dns-prefetch-control" content="off">`...)
	out = append(out, `<meta name="viewport" content="width=device-width,initial-scale=1">`...)
	if r.owner != nil {
		out = append(out, r.owner.ColorSchemeTag()...)
	}
	out = append(out, "<title>"...)
	out = sanitize.AppendText(out, r.page.Title)
	return append(out, "</title>\n"...)
}

// hashedScope names a fragment after all that decides its style rules. The hash is
// a cryptographic one, so that no sender can give a message the scope of another.
func (r *renderer) hashedScope() string {
	// Each field follows its length, and a body enters as its own hash.
	fields := make([]byte, 0, 1024)
	add := func(field string) {
		fields = binary.AppendUvarint(fields, uint64(len(field)))
		fields = append(fields, field...)
	}
	addBody := func(p *mhtml.Part) {
		sum := sha256.Sum256(r.bodyOf(p))
		add(string(sum[:]))
	}
	for _, name := range []string{"Message-ID", "Date", "From", "Subject"} {
		add(r.message.Top().Header(name))
	}
	for _, body := range r.content.Bodies {
		if body.Kind == content.HTML {
			addBody(body.Part)
		}
	}
	for _, p := range r.message.Parts() {
		add(p.MediaType)
		add(p.ContentID)
		add(p.Header("Content-Location"))
		add(p.Param("charset"))
		if p.MediaType == "text/css" && !p.IsAttachment() {
			addBody(p)
		}
	}
	const length = 8
	sum := sha256.Sum256(fields)
	return "m" + hex.EncodeToString(sum[:length])
}
