package embed

import (
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

// load is a remote resource that a page or sheet needs.
type load struct {
	url string // without a fragment, and fit for a Content-Location
	use rewrite.Use
}

// remoteLoad returns what a reference would have a browser fetch, if that is a picture, a sheet or a font.
func remoteLoad(ref *rewrite.Ref) (load, bool) {
	isNeeded := ref.Use == rewrite.AsImage || ref.Use == rewrite.AsStyleSheet || ref.Use == rewrite.AsFont
	if ref.Role != rewrite.Load || !isNeeded || ref.IsFragment() || ref.InText() {
		return load{}, false
	}
	url, isWeb := sanitize.WebURL(ref.URL)
	url, _ = uri.CutFragment(url)
	return load{uri.Escape(url, uri.InHeader), ref.Use}, isWeb
}

// isPicture holds for SVG, which as a picture loads nothing from the network.
func isPicture(d *mhtml.Document) bool { return d.Syntax == rewrite.SyntaxXML && !d.Part.IsHTML() }

// loadsOf returns the remote loads of a document, without its tracking pixels.
func loadsOf(d *mhtml.Document) ([]load, error) {
	if isPicture(d) {
		return nil, nil
	}
	var loads []load
	var spared map[rewrite.Span]bool
	for i := range d.Links {
		l := &d.Links[i]
		load, isRemote := remoteLoad(l.Ref)
		if !isRemote || l.Target != nil {
			continue
		}
		if spared == nil {
			var err error
			spared, err = sparedReferences(d)
			if err != nil {
				return nil, err
			}
		}
		if !spared[l.Span] {
			loads = append(loads, load)
		}
	}
	return loads, nil
}

// sparedReferences returns the places of the references that must not be fetched.
// Only a page's tags can tell, so it is scanned again.
func sparedReferences(d *mhtml.Document) (map[rewrite.Span]bool, error) {
	spared := map[rewrite.Span]bool{}
	if d.Syntax == rewrite.SyntaxCSS {
		return spared, nil
	}
	visit := func(t *rewrite.Token) {
		for i := range t.Refs {
			if isSpared(t, &t.Refs[i]) {
				spared[t.Refs[i].Span] = true
			}
		}
	}
	_, err := d.Part.Scan(&mhtml.ScanOptions{Visit: visit})
	return spared, err
}

// isSpared holds for a tracking pixel, and for what a reference could be one without its tag showing it.
func isSpared(t *rewrite.Token, ref *rewrite.Ref) bool {
	switch {
	case t.InTemplate:
		return true
	case t.Kind == rewrite.CommentToken: // Of Outlook's markup there, only a background is surely meant to be seen.
		return ref.Element != "v:fill"
	case t.Kind != rewrite.StartTagToken:
		return false
	case t.Name == "iframe": // The tags within a srcdoc are not seen here.
		return true
	case t.Name == "link": // Icons and preloads are no part of what the reader sees.
		return ref.Use != rewrite.AsStyleSheet
	}
	return sanitize.IsTracker(t)
}
