package render

import (
	"slices"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/body"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// maxRepeats is how many bytes of repeated data: URLs are written before images share one style rule.
const maxRepeats = 256 << 10

// embedded is a part that the page shows.
type embedded struct {
	url    string
	number int // from 1, once it has a style rule
}

func (r *renderer) sanitizeOptions(p *mhtml.Part, from *mhtml.Link) *sanitize.Options {
	return &sanitize.Options{
		Scan:      *p.RewriteOptions(from),
		Load:      func(ref rewrite.Ref, hidden bool) (string, bool) { return r.load(p.Link(ref), hidden) },
		Sheet:     func(ref rewrite.Ref) ([]byte, bool) { return r.sheet(p.Link(ref)) },
		Hyperlink: func(ref rewrite.Ref) (sanitize.Target, bool) { return r.hyperlink(p.Link(ref)) },
	}
}

// outside returns the URL of a link that names no part.
func (r *renderer) outside(l *mhtml.Link) string {
	if l.Dangling() {
		r.page.Dangling++
	}
	if r.Links != nil {
		if url, ok := r.Links(l); ok {
			return url
		}
	}
	return l.URL
}

func (r *renderer) load(l *mhtml.Link, hidden bool) (string, bool) {
	if r.err != nil {
		return "", false
	}
	if l.Target != nil {
		return r.embed(l)
	}
	url, ok := sanitize.WebURL(r.outside(l))
	if !ok {
		return "", false
	}
	if r.Remote != nil && !hidden {
		if allowed, ok := r.Remote(url); ok {
			r.allowSource(allowed, l.Use == rewrite.AsStyleSheet)
			return allowed, r.spend(len(allowed))
		}
	}
	if b := (Blocked{url, hidden}); !r.blocked[b] {
		r.blocked[b], r.page.Blocked = true, append(r.page.Blocked, b)
	}
	return "", false
}

// canShow reports whether a browser can make anything of a part where the link stands. One that it cannot is an attachment.
func canShow(l *mhtml.Link, mediaType string) bool {
	switch l.Use {
	case rewrite.AsImage:
		return mediatype.IsRaster(mediaType) || mediaType == "image/svg+xml"
	case rewrite.AsFont, rewrite.AsMedia:
		return l.Target.IsLeaf() && !strings.HasPrefix(mediaType, "text/")
	default:
		return false
	}
}

func (r *renderer) embed(l *mhtml.Link) (string, bool) {
	e := r.shown[l.Target]
	switch {
	case e == nil || e.url == "":
		mediaType := l.Target.DetectType()
		if !canShow(l, mediaType) {
			return "", false
		}
		e = r.show(l.Target, mediaType)
	case l.Use == rewrite.AsStyleSheet:
		return "", false
	case r.PartURL == nil && len(e.url) > 256 && l.Element == "img" && l.Attribute == "src":
		if r.repeats += int64(len(e.url)); r.repeats > maxRepeats {
			return r.standFor(e), true
		}
	}
	return e.url + l.Fragment(), r.spend(len(e.url))
}

func (r *renderer) show(p *mhtml.Part, mediaType string) *embedded {
	e := &embedded{url: r.partURL(p, mediaType)}
	r.allowSource(e.url, false)
	r.shown[p] = e
	return e
}

func (r *renderer) partURL(p *mhtml.Part, mediaType string) string {
	if r.PartURL != nil {
		return r.PartURL(p)
	}
	return dataurl.Part(mediaType, p)
}

func (r *renderer) standFor(e *embedded) string {
	if e.number == 0 && r.spend(len(e.url)) {
		e.number = len(r.rules) + 1
		before, after := dataurl.StandRule(e.number)
		r.rules = append(r.rules, before+`url("`+e.url+`")`+after...)
	}
	return dataurl.Stand(e.number)
}

// sheet returns an embedded style sheet, sanitized. A cycle of imports ends where it closes.
func (r *renderer) sheet(l *mhtml.Link) ([]byte, bool) {
	if l.Target == nil || r.err != nil {
		return nil, false
	}
	if syntax, ok := l.Target.Syntax(l); !ok || syntax != rewrite.SyntaxCSS {
		return nil, false
	}
	text, _, err := r.sheets.Follow(l.Target, func() ([]byte, error) {
		return sanitize.CSS(l.Target.Body(), r.sanitizeOptions(l.Target, l))
	})
	r.fail(err)
	if r.shown[l.Target] == nil {
		r.shown[l.Target] = &embedded{}
	}
	return text, r.spend(len(text))
}

func (r *renderer) hyperlink(l *mhtml.Link) (sanitize.Target, bool) {
	if _, fragment, ok := strings.Cut(l.URL, "#"); ok && l.ToSelf() {
		return sanitize.Target{URL: "#" + fragment}, true
	}
	if l.Target == nil && uri.Scheme(l.URL) == "cid" { // An attachment outside any aggregate is named as a load would name it.
		l.Role = rewrite.Load
		l = l.With(l.Value)
	}
	if _, isWeb := sanitize.WebURL(l.URL); l.Target == nil || isWeb {
		url, ok := sanitize.LinkURL(r.outside(l))
		return sanitize.Target{URL: url}, ok
	}
	if l.ToSelf() || r.err != nil {
		return sanitize.Target{}, false
	}
	target, known := r.downloads[l.Target]
	if !known {
		target = sanitize.Target{URL: r.partURL(l.Target, "application/octet-stream"), Download: body.Filename(l.Target)}
		r.downloads[l.Target] = target
	}
	return target, r.spend(len(target.URL))
}

// allowSource lets the page's policy pass a URL that the caller chose.
func (r *renderer) allowSource(url string, isSheet bool) {
	source := "'self'"
	if scheme := uri.Scheme(url); scheme != "" {
		source = scheme + ":"
	} else if strings.HasPrefix(url, "//") {
		source = "http:"
	}
	for _, list := range []*[]string{&r.sources, &r.sheetSources} {
		if source != "data:" && !slices.Contains(*list, source) {
			*list = append(*list, source)
		}
		if !isSheet {
			break
		}
	}
}

func (r *renderer) policy() string {
	media := strings.Join(append([]string{"data:"}, r.sources...), " ")
	return "default-src 'none'; img-src " + media + "; font-src " + media + "; media-src " + media + "; style-src " +
		strings.Join(append([]string{"'unsafe-inline'"}, r.sheetSources...), " ") + "; base-uri 'none'; form-action 'none'"
}
