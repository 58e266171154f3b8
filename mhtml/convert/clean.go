package convert

import (
	"bytes"
	"html"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// charsetWindow is how far into a page a charset declaration may begin and still end within 1,024 bytes.
const charsetWindow = 900

// cleaner removes what would run, fetch or misdirect once a page has left its archive.
type cleaner struct {
	*converter
	document *document
	part     *mhtml.Part
	xml      bool
	refs     int // seen so far
	picture  int // the number of the open <picture>, or 0
	pictures int

	sawDoctype  bool
	spriteDepth int
}

func (c *cleaner) visit(t *rewrite.Token) {
	c.placeHead(t)
	switch {
	case t.Name == "script" && !c.AllowScripts && t.Kind != rewrite.InstructionToken:
		c.remove(t)
	case t.Name == "noscript" && !c.AllowScripts && !c.xml && t.Kind != rewrite.TextToken:
		// A browser with scripting on would read its content by other rules than the scanner did.
		c.document.insert(t.Start+bytes.IndexAny(t.Raw(), "nN"), "relink-")
		if t.Kind == rewrite.StartTagToken {
			c.startTag(t)
		}
	case t.Kind == rewrite.StartTagToken:
		c.startTag(t)
	case t.Kind == rewrite.EndTagToken && t.Name == "picture":
		c.picture = 0
	case t.Dropped && t.End == len(t.Document.Text): // A cut-off tag would swallow what is added after it.
		c.remove(t)
	}
	if c.xml {
		c.visitXML(t)
	}
	if c.document.placement == asSprite {
		c.visitSprite(t)
	}
	if c.refs += len(t.Refs); t.InTemplate {
		for i := range t.Refs {
			c.document.markup.templated[t.Refs[i].Span.Start] = true
		}
	}
}

// placeHead moves the place for new declarations past the doctype, and past <html> and <head> if they end soon enough.
func (c *cleaner) placeHead(t *rewrite.Token) {
	m := &c.document.markup
	switch {
	case m.sawContent || c.xml && c.document.placement != standalone:
	case t.Kind == rewrite.DoctypeToken:
		m.headAt = t.End
	case t.Kind == rewrite.StartTagToken && (t.Name == "html" || t.Name == "head") && t.End <= charsetWindow:
		m.headAt = t.End
	case t.Kind == rewrite.TextToken:
		m.sawContent = len(bytes.TrimSpace(t.Raw())) > 0
	default:
		m.sawContent = t.Kind == rewrite.StartTagToken || t.Kind == rewrite.EndTagToken
	}
}

func (c *cleaner) remove(t *rewrite.Token) {
	var gap piece
	if t.Start > 0 && t.Document.Text[t.Start-1] == '<' { // It must not join what follows into a tag.
		gap = literal(" ")
	}
	c.document.replace(rewrite.Span{Start: t.Start, End: t.End}, gap)
}

// removeAttributes removes every attribute of the given names, repeats included.
func (c *cleaner) removeAttributes(t *rewrite.Token, names ...string) {
	attrs := t.Attrs()
	for i := range attrs {
		for _, name := range names {
			if t.NameIs(&attrs[i], name) {
				c.document.replace(rewrite.Span{Start: attrs[i].Start, End: attrs[i].End}, literal(" "))
			}
		}
	}
}

func (c *cleaner) startTag(t *rewrite.Token) {
	for _, a := range t.Attrs() {
		if len(a.Name) > 2 && a.Name[0]|0x20 == 'o' && a.Name[1]|0x20 == 'n' && !c.AllowScripts {
			c.document.replace(rewrite.Span{Start: a.Start, End: a.End}, literal(" "))
		}
	}
	c.removeRepeats(t)
	switch t.Name {
	case "base":
		c.removeAttributes(t, "href")
	case "meta":
		c.meta(t)
	case "link":
		c.link(t)
	case "a", "area":
		if len(t.Refs) > 0 {
			c.document.markup.anchors = append(c.document.markup.anchors, t.Attrs()[0].Start)
		}
		if !c.AllowRemote {
			c.removeAttributes(t, "ping")
		}
	case "html":
		c.removeAttributes(t, "manifest")
	case "script", "video", "audio":
		c.removeAttributes(t, "integrity", "crossorigin")
	case "img", "source":
		c.removeAttributes(t, "crossorigin")
		c.image(t)
	case "picture":
		c.pictures++
		c.picture = c.pictures
	case "iframe":
		c.iframe(t)
	case "frameset":
		c.document.markup.isFrameset = c.document.markup.isFrameset || !t.Dropped
	case "template":
		c.template(t)
	case "set", "animate": // They can turn a link into a script or a remote load.
		if bytes.HasSuffix(c.attributeName(t), []byte("href")) && (!c.AllowScripts || !c.AllowRemote) {
			c.removeAttributes(t, "to", "from", "by", "values")
		}
	}
}

// removeRepeats removes the second src and the like, which would count once the first is gone.
func (c *cleaner) removeRepeats(t *rewrite.Token) {
	if len(t.Refs) == 0 {
		return
	}
	attrs := t.Attrs()
	for _, name := range []string{"src", "srcset", "srcdoc", "href", "data", "background"} {
		seen := false
		for i := range attrs {
			if !t.NameIs(&attrs[i], name) {
				continue
			}
			if seen {
				c.document.replace(rewrite.Span{Start: attrs[i].Start, End: attrs[i].End}, piece{})
			}
			seen = true
		}
	}
}

func (c *cleaner) attributeName(t *rewrite.Token) []byte {
	if c.xml {
		return bytes.TrimSpace(t.Value("attributeName"))
	}
	return bytes.TrimSpace(t.Value("attributename"))
}

// discard removes a void element. In XML its end tag may follow, so there it is only emptied.
func (c *cleaner) discard(t *rewrite.Token) {
	if t.Leaf {
		c.remove(t)
		return
	}
	for _, a := range t.Attrs() {
		if !bytes.HasPrefix(a.Name, []byte("xmlns")) {
			c.document.replace(rewrite.Span{Start: a.Start, End: a.End}, piece{})
		}
	}
}

func (c *cleaner) meta(t *rewrite.Token) {
	switch strings.ToLower(string(bytes.TrimSpace(t.Value("http-equiv")))) {
	case "content-type", "content-security-policy", "x-dns-prefetch-control":
		c.discard(t)
	case "refresh":
		if len(t.Refs) == 0 {
			c.discard(t)
		}
	default:
		if t.Attr("charset") != nil {
			c.discard(t)
		}
	}
}

func (c *cleaner) link(t *rewrite.Token) {
	rel := strings.ToLower(string(t.Value("rel")))
	for _, r := range t.Refs {
		if r.Attribute != "href" || r.Role != rewrite.Load || strings.Contains(rel, "preload") && !strings.Contains(rel, "stylesheet") {
			continue
		}
		c.removeAttributes(t, "integrity", "crossorigin", "imagesrcset")
		if r.Use == rewrite.AsStyleSheet && !strings.Contains(rel, "alternate") && t.Attr("disabled") == nil && t.Leaf {
			c.document.markup.addSheet(t, r)
		}
		return
	}
	for _, hint := range []string{"pre", "manifest", "import", "search", "dictionary", "next"} {
		if strings.Contains(rel, hint) { // preload, prefetch, preconnect, prerender and the like
			c.discard(t)
			return
		}
	}
}

func (m *markup) addSheet(t *rewrite.Token, href rewrite.Ref) {
	if m.sheets == nil {
		m.sheets = map[int]sheetTag{}
	}
	m.sheets[href.Span.Start] = sheetTag{rewrite.Span{Start: t.Start, End: t.End}, html.EscapeString(string(t.Value("media")))}
}

func (c *cleaner) iframe(t *rewrite.Token) {
	if !c.AllowScripts { // There is nothing left to confine, and a sandbox would shut out the folder's files.
		c.removeAttributes(t, "sandbox")
	}
	a := t.Attr("srcdoc")
	switch {
	case a == nil:
	case c.xml:
		c.removeAttributes(t, "srcdoc")
	default:
		c.removeAttributes(t, "src")
		c.document.markup.srcdocs = append(c.document.markup.srcdocs,
			srcdoc{rewrite.Span{Start: a.Start, End: a.End}, append([]byte{}, t.ValueOf(a)...), t.Base})
	}
}

// template gives Chrome's saved shadow roots their standard names.
func (c *cleaner) template(t *rewrite.Token) {
	if c.document.markup.templated == nil {
		c.document.markup.templated = map[int]bool{}
	}
	for _, name := range []string{"shadowmode", "shadowdelegatesfocus"} {
		if a := t.Attr(name); a != nil && !c.nativeShadows {
			c.document.insert(a.Start+len("shadow"), "root")
		}
	}
}
