// Package sanitize makes untrusted HTML and CSS safe to show.
//
// It is an allowlist of elements, attributes, URL schemes and CSS. The result is
// written afresh from tokens, so no byte of the input is trusted as markup.
// Every "<" in it begins a tag that this package wrote, even within <style>.
// Parsing it again, in whatever context, therefore yields nothing new.
//
// By default nothing is loaded but data: URLs, and hyperlinks lead only where
// [LinkURL] allows and to anchors. The result is a document of its own unless
// Options.Scope confines it to a box.
//
// # Limits
//
// Those of [rewrite.Options]. MaxOutput also bounds the result.
package sanitize

import (
	"errors"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/rewrite"
)

// Options says what becomes of references. A nil *Options means the defaults.
// The URLs that its functions return are trusted, and may be relative.
type Options struct {
	// Scan gives the base, the charset and the limits. Its Visit is not used.
	Scan rewrite.Options
	// XHTML reads the source as XML. The result is HTML all the same.
	XHTML bool

	// Scope, if set, confines the document to the box that [Page.Box] returns.
	// Its selectors match only there, and its ids and its font, animation and
	// layer names get the scope as a prefix. Each box on a page needs its own
	// scope: a lower-case letter, then such letters, digits and hyphens.
	// No sheet is linked, since it could not be confined.
	Scope string
	// Fragment says that the box will stand in an application's page. Class names
	// and data-* attributes then get the prefix too, so that the application's
	// rules and scripts do not take them for their own.
	Fragment bool
	// Fold lists spans of the document's text, in order, to put behind a
	// disclosure triangle. Each begins and ends between two tokens.
	Fold []rewrite.Span
	// Buffer is memory for the page's Body. It is used if it has the [LikelySize].
	Buffer []byte

	// Load returns the URL for an image, font, medium or style sheet that is not a
	// data: URL, or false to leave it out. Tracker is what [IsTracker] says.
	Load func(ref rewrite.Ref, tracker bool) (url string, ok bool)
	// Mark is told of each <img> right after Load has left it out. It gets the
	// element's text and its id as written out, or "", and returns what to say in the picture's place.
	Mark func(alt, id string) Mark
	// Sheet may return a style sheet's text, as [CSS] made it, to stand in place
	// of a <link> or an @import. Otherwise Load is asked.
	Sheet func(ref rewrite.Ref) (css []byte, ok bool)
	// Hyperlink returns where a link other than an anchor leads, or false to
	// make it plain text. By default that is what [LinkURL] allows.
	Hyperlink func(ref rewrite.Ref) (Target, bool)
}

// Target is where a hyperlink leads.
type Target struct {
	URL      string
	Download string // if set, the link saves a file of this name
}

// Mark says why a picture is not shown.
type Mark struct {
	Reason  string // the value of the picture's data-relink-missing attribute
	Tooltip string // its title, unless it has one
	ID      string // its id, unless it has one
}

// ErrScope is the error for an Options.Scope that is no valid name.
var ErrScope = errors.New("a scope must begin with a lower-case letter and hold only such letters, digits and hyphens")

// WebURL returns url if it is a whole http or https URL. One that begins with "//" gets https.
func WebURL(url string) (string, bool) {
	if strings.HasPrefix(url, "//") {
		url = "https:" + url
	}
	// Without its slashes, "https:x" is relative to the page that shows it.
	for _, start := range [...]string{"https://", "http://"} {
		if ascii.HasPrefixFold(url, start) {
			return url, hasHost(url[len(start):])
		}
	}
	return url, false
}

// hasHost takes what follows the two slashes. A browser skips any further ones.
func hasHost(rest string) bool {
	for i := range len(rest) {
		if rest[i] != '/' && rest[i] != '\\' {
			return true
		}
	}
	return false
}

// LinkURL returns url if a hyperlink may lead there: to the web, or to a program
// for mail, calls, calendars, maps or meetings. A bare "www." host gets https.
func LinkURL(url string) (string, bool) {
	const bareHost = "www."
	if len(url) > len(bareHost) && ascii.HasPrefixFold(url, bareHost) {
		return "https://" + url, true
	}
	if isLinkScheme(uri.Scheme(url)) {
		return url, true
	}
	return WebURL(url)
}

// withDefaults returns a copy of the options for a source of a given size.
func (o *Options) withDefaults(size int) (*Options, error) {
	var out Options
	if o != nil {
		out = *o
	}
	if out.Scan.MaxOutput == 0 {
		out.Scan.MaxOutput = rewrite.DefaultMaxOutput(size)
	}
	if out.Scope == "" {
		out.Fragment = false
	} else if !IsScope(out.Scope) {
		return nil, ErrScope
	}
	return &out, nil
}

func (o *Options) load(ref *rewrite.Ref, tracker bool) (string, bool) {
	switch {
	case ref.IsFragment() || ref.Value == "":
		return "", false
	case ascii.HasPrefixFold(ref.URL, "data:"): // Browsers only ever draw or play these.
		return ref.URL, ref.Use == rewrite.AsImage || ref.Use == rewrite.AsFont || ref.Use == rewrite.AsMedia
	case o.Load == nil:
		return "", false
	}
	url, ok := o.Load(*ref, tracker)
	return url, ok && !isScript(url)
}

func (o *Options) hyperlink(ref *rewrite.Ref) (Target, bool) {
	if o.Hyperlink == nil {
		url, ok := LinkURL(ref.URL)
		return Target{URL: url}, ok
	}
	target, ok := o.Hyperlink(*ref)
	return target, ok && !isScript(target.URL)
}

// isScript guards against a function that passes on a reference unchecked.
func isScript(url string) bool {
	url = strings.TrimLeft(url, " ")
	return ascii.HasPrefixFold(url, "javascript:") || ascii.HasPrefixFold(url, "vbscript:")
}
