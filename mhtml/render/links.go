package render

import (
	"strconv"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// sanitizeOptions says what becomes of the links of a part. From is the link that
// led to it, or nil. Scope is that of its box, or "" if it has the document to itself.
func (r *renderer) sanitizeOptions(p *mhtml.Part, from *mhtml.Link, scope string) *sanitize.Options {
	return &sanitize.Options{
		Scan:      *scanOptions(p, from),
		Scope:     scope,
		Fragment:  r.Fragment,
		Load:      func(ref rewrite.Ref, tracker bool) (string, bool) { return r.load(p, &ref, tracker, scope) },
		Mark:      r.mark,
		Sheet:     func(ref rewrite.Ref) ([]byte, bool) { return r.sheet(p.Link(ref), scope) },
		Hyperlink: func(ref rewrite.Ref) (sanitize.Target, bool) { return r.hyperlink(p, &ref) },
	}
}

func scanOptions(p *mhtml.Part, from *mhtml.Link) *rewrite.Options {
	if from == nil {
		return scanopts.Of(p)
	}
	return scanopts.OfLinked(p, from.Part, from.Ref)
}

// outsideURL returns the URL of a link that names no part.
func (r *renderer) outsideURL(l *mhtml.Link) string {
	if r.Links != nil {
		if url, ok := r.Links(l); ok {
			return url
		}
	}
	return l.URL
}

func (r *renderer) load(p *mhtml.Part, ref *rewrite.Ref, tracker bool, scope string) (string, bool) {
	if r.err != nil {
		return "", false
	}
	// Only a part with a location can answer to a whole web address, and most mail has none.
	if !r.hasLocations && r.Links == nil && !ref.IsRelative() {
		if url, isWeb := sanitize.WebURL(ref.URL); isWeb {
			return r.loadRemote(url, kindOf(ref.Use), tracker, scope)
		}
	}
	l := p.Link(*ref)
	if l.Target == nil {
		url, isWeb := sanitize.WebURL(r.outsideURL(l))
		if !isWeb {
			return r.refuse(l.Value, reasonOutsideWeb(url))
		}
		return r.loadRemote(url, kindOf(l.Use), tracker, scope)
	}
	if l.Use == rewrite.AsStyleSheet { // It is no sheet, or sheet would have taken it.
		return "", false
	}
	f := r.shown(l.Target, l.Use)
	if f.refusal != "" {
		return r.refuse(l.URL, f.refusal)
	}
	place := placeOf(l)
	f.inElement = f.inElement || place != inSheet
	if l.Element == "body" && place == inBackgroundAttribute && scope != "" {
		place = inSheet // A box has no real body, so the sanitizer writes a rule.
	}
	return r.urlOf(f, place, l.Fragment()), r.err == nil
}

func (r *renderer) loadRemote(url string, kind Kind, tracker bool, scope string) (string, bool) {
	if !tracker && (kind != StyleSheet || scope == "") {
		if allowed, ok := r.askRemote(url, kind); ok {
			r.sources.allow(allowed, kind)
			return allowed, r.spend(len(allowed))
		}
	}
	r.noteBlocked(url, tracker)
	if tracker {
		return r.refuse(url, Tracker)
	}
	return r.refuse(url, RemoteBlocked)
}

// noteBlocked lists a URL once. It is a tracker only if each of its uses is.
func (r *renderer) noteBlocked(url string, tracker bool) {
	index, isListed := r.blocked[url]
	if !isListed {
		r.blocked[url] = len(r.page.Blocked)
		r.page.Blocked = append(r.page.Blocked, Blocked{URL: url, Tracker: tracker})
	} else if !tracker {
		r.page.Blocked[index].Tracker = false
	}
}

func (r *renderer) askRemote(url string, kind Kind) (string, bool) {
	switch {
	case r.RemoteByKind != nil:
		return r.RemoteByKind(url, kind)
	case r.Remote != nil:
		return r.Remote(url)
	}
	return "", false
}

func kindOf(use rewrite.Use) Kind {
	switch use {
	case rewrite.AsStyleSheet:
		return StyleSheet
	case rewrite.AsFont:
		return Font
	case rewrite.AsMedia:
		return Media
	default:
		return Image
	}
}

// reasonOutsideWeb says why a URL that names no part and no web resource cannot be loaded.
func reasonOutsideWeb(url string) Reason {
	scheme := uri.Scheme(url)
	switch {
	case scheme == "" || scheme == "thismessage":
		return NoBase
	case scheme == "file" || len(scheme) == 1: // One letter is a Windows drive.
		return LocalFile
	}
	return MissingPart
}

// refuse leaves out a load, and keeps the reason for mark.
func (r *renderer) refuse(url string, reason Reason) (string, bool) {
	r.lastRefusal = Picture{URL: url, Reason: reason}
	return "", false
}

// mark lists the picture that was refused last.
func (r *renderer) mark(alt, id string) sanitize.Mark {
	picture := r.lastRefusal
	picture.Alt = alt
	picture.ID = id
	if id == "" {
		picture.ID = r.Scope + "-missing-" + strconv.Itoa(len(r.page.Unshown)+1)
	}
	r.page.Unshown = append(r.page.Unshown, picture)
	return sanitize.Mark{Reason: string(picture.Reason), Tooltip: picture.Reason.Explain(), ID: picture.ID}
}

// sheetKey names a sheet as it is sanitized for one box.
type sheetKey struct {
	part  *mhtml.Part
	scope string
}

// sheet returns the placeholder of an embedded style sheet. A cycle of imports ends where it closes.
func (r *renderer) sheet(l *mhtml.Link, scope string) ([]byte, bool) {
	if l.Target == nil || r.err != nil {
		return nil, false
	}
	syntax, isDocument := l.Target.Syntax(l)
	if !isDocument || syntax != rewrite.SyntaxCSS {
		return nil, false
	}
	r.displayed[l.Target] = true
	placeholder, _, err := r.sheets.Follow(sheetKey{l.Target, scope}, func() (string, error) {
		body := r.bodyOf(l.Target)
		text, err := sanitize.CSS(body, r.sanitizeOptions(l.Target, l, scope))
		r.spend(max(len(text), len(body))) // Each box that links the sheet has it read again.
		return r.placeholder(slot{sheet: text}), err
	})
	r.fail(err)
	return []byte(placeholder), true
}

func (r *renderer) hyperlink(p *mhtml.Part, ref *rewrite.Ref) (sanitize.Target, bool) {
	_, fragment := uri.CutFragment(ref.URL)
	webURL, isWeb := sanitize.WebURL(ref.URL)
	if isWeb && fragment == "" && r.Links == nil {
		return sanitize.Target{URL: webURL}, true // Most links are such, and need no matching.
	}
	l := p.Link(*ref)
	if fragment != "" && l.ToSelf() {
		return sanitize.Target{URL: fragment}, true
	}
	if l.Target == nil && uri.Scheme(l.URL) == "cid" {
		// An attachment outside any aggregate is named as a load would name it.
		l.Role = rewrite.Load
		l = l.With(l.Value)
	}
	if l.Target == nil || isWeb {
		return r.outsideTarget(l)
	}
	if l.ToSelf() || r.err != nil {
		return sanitize.Target{}, false
	}
	url := r.urlOf(r.download(l.Target), inAttribute, "")
	return sanitize.Target{URL: url, Download: content.Filename(l.Target)}, r.err == nil
}

func (r *renderer) outsideTarget(l *mhtml.Link) (sanitize.Target, bool) {
	url, ok := sanitize.LinkURL(r.outsideURL(l))
	if !ok && strings.HasPrefix(strings.ToLower(l.Value), "www.") {
		url, ok = sanitize.LinkURL(l.Value) // Its base is no web address.
	}
	return sanitize.Target{URL: url}, ok
}
