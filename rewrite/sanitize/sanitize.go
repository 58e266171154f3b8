// Package sanitize makes untrusted HTML and CSS safe to show.
//
// It is an allowlist of elements, attributes, URL schemes and CSS. The result is
// written afresh from tokens, so no byte of the input is trusted as markup. It
// holds no SVG, MathML, form, frame, comment or raw text but <style>, whose
// content cannot hold a tag: parsing it again therefore yields nothing new.
//
// By default nothing is loaded but data: URLs, and hyperlinks lead only to the
// web, to mail and to anchors. The result is meant to be a document of its own,
// such as a frame: its style rules and ids would affect a page around it.
//
// # Limits
//
// Those of [rewrite.Options]. MaxOutput also bounds the result.
package sanitize

import (
	"strings"

	"github.com/relink/relink/rewrite"
)

// Options says what becomes of references. A nil *Options means the defaults.
// The URLs that its functions return are trusted, and may be relative.
type Options struct {
	// Scan gives the base, the charset and the limits. Its Visit is not used.
	Scan rewrite.Options

	// Load returns the URL for an image, font, medium or style sheet that is not a
	// data: URL, or false to leave it out. Hidden says that it is too small to see
	// or is not displayed, as tracking pixels are.
	Load func(ref rewrite.Ref, hidden bool) (url string, ok bool)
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

// WebURL returns url if it is a whole http or https URL. One that begins with "//" gets https.
func WebURL(url string) (string, bool) {
	if strings.HasPrefix(url, "//") {
		url = "https:" + url
	}
	scheme := rewrite.Scheme(url)
	// Without its slashes, "https:x" is relative to the page that shows it.
	host, whole := strings.CutPrefix(url[len(scheme):], "://")
	return url, (scheme == "http" || scheme == "https") && whole && strings.TrimLeft(host, `/\`) != ""
}

// LinkURL returns url if a hyperlink may lead there: to the web, or by ftp, mailto, tel or sms.
func LinkURL(url string) (string, bool) {
	switch rewrite.Scheme(url) {
	case "mailto", "tel", "sms", "ftp":
		return url, true
	}
	return WebURL(url)
}

func (o *Options) load(ref *rewrite.Ref, hidden bool) (string, bool) {
	switch {
	case ref.IsFragment() || ref.Value == "":
		return "", false
	case rewrite.Scheme(ref.URL) == "data": // Browsers only ever draw or play these.
		return ref.URL, ref.Use == rewrite.AsImage || ref.Use == rewrite.AsFont || ref.Use == rewrite.AsMedia
	case o.Load == nil:
		return "", false
	}
	url, ok := o.Load(*ref, hidden)
	return url, ok && !isScript(url)
}

func (o *Options) hyperlink(ref *rewrite.Ref) (target Target, ok bool) {
	if o.Hyperlink == nil {
		target.URL, ok = LinkURL(ref.URL)
		return target, ok
	}
	target, ok = o.Hyperlink(*ref)
	return target, ok && !isScript(target.URL)
}

// isScript guards against a function that passes on a reference unchecked.
func isScript(url string) bool {
	scheme := rewrite.Scheme(strings.TrimLeft(url, " "))
	return scheme == "javascript" || scheme == "vbscript"
}

func (o *Options) withDefaults(size int) *Options {
	var out Options
	if o != nil {
		out = *o
	}
	if out.Scan.MaxOutput == 0 {
		out.Scan.MaxOutput = rewrite.DefaultMaxOutput(size)
	}
	return &out
}
