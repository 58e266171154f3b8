package content

import (
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/outline"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// outside returns the URL to write for a link that names no part, after the policy.
func (r *reader) outside(l *mhtml.Link) string {
	if r.links != nil {
		if url, ok := r.links(l); ok {
			return url
		}
	}
	return l.URL
}

// linkURL returns "" for a URL that could run code or that leads nowhere.
func linkURL(url string) string {
	if safe, ok := sanitize.LinkURL(url); ok {
		return safe
	}
	if scheme := uri.Scheme(url); scheme == "file" || scheme == "" && !strings.HasPrefix(url, "#") {
		return url
	}
	return ""
}

// linkURLs applies the policy to the URLs that stand in the text, and makes links of them.
func (r *reader) linkURLs(p *mhtml.Part, lines []outline.Line) {
	outline.LinkURLs(lines, func(ref rewrite.Ref) (text, url string) {
		url = r.outside(p.Link(ref))
		if url == ref.URL {
			return ref.Value, linkURL(url)
		}
		return ref.Escape(url), linkURL(url)
	})
}

// resolver answers for the references of one part.
type resolver struct {
	*reader
	part *mhtml.Part
}

func (r resolver) Hyperlink(ref rewrite.Ref) string {
	l := r.part.Link(ref)
	if l.IsFragment() || l.ToSelf() {
		return ""
	}
	if l.Target == nil || isWebURL(l.URL) {
		return r.spend(linkURL(r.outside(l)))
	}
	if r.export == nil {
		return ""
	}
	return r.spend(r.export.fileURL(l.Target))
}

// spend counts a URL, which may be far longer than the reference that it comes from.
func (r *reader) spend(url string) string {
	r.fail(r.pages.Spend(int64(len(url))))
	if r.err != nil {
		return ""
	}
	return url
}

func (r resolver) Picture(ref rewrite.Ref, alt string) outline.Picture {
	picture := outline.Picture{Alt: alt}
	if r.export == nil {
		return picture
	}
	l := r.part.Link(ref)
	switch {
	case l.Target != nil:
		picture.URL = r.export.fileURL(l.Target)
		picture.AsLink = !strings.HasPrefix(mediaTypeOf(l.Target), "image/")
	case uri.Scheme(l.URL) == "data":
		mediaType, _, _ := strings.Cut(l.URL[len("data:"):], ";")
		if mediatype.IsRaster(strings.ToLower(mediaType)) {
			picture.URL = l.URL
		}
	default:
		if url, isWeb := sanitize.WebURL(r.outside(l)); isWeb {
			picture.URL = url
			picture.AsLink = !r.export.AllowRemote
		}
	}
	picture.URL = r.spend(picture.URL)
	return picture
}

func (r resolver) StyleSheet(ref rewrite.Ref) []byte {
	l := r.part.Link(ref)
	if l.Target == nil || r.err != nil {
		return nil
	}
	if syntax, ok := l.Target.Syntax(l); !ok || syntax != rewrite.SyntaxCSS {
		return nil
	}
	document, err := l.Target.Scan(&mhtml.ScanOptions{From: l})
	if document == nil {
		r.fail(err)
		return nil
	}
	for i := range document.Links {
		r.noteLoad(&document.Links[i])
	}
	// A page can name one sheet any number of times.
	r.fail(r.pages.Spend(int64(len(document.Text))))
	return document.Text
}

func (r resolver) Frame(ref rewrite.Ref) []outline.Line { return r.frame(r.part.Link(ref)) }

func (r resolver) InlineFrame(markup []byte, base string) []outline.Line {
	return r.nested(r.part, &mhtml.ScanOptions{HTML: markup, Base: base})
}

func isWebURL(url string) bool {
	_, ok := sanitize.WebURL(url)
	return ok
}
