package rewrite

import (
	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
)

// Role says what a reference does for its document.
type Role uint8

// The roles of a reference.
const (
	Load      Role = iota // the page needs it to display
	Hyperlink             // the reader may follow it
	Other                 // a form target, or metadata
)

// String returns "load", "hyperlink" or "other".
func (r Role) String() string { return [...]string{"load", "hyperlink", "other"}[r] }

// Use says what a document expects to find behind a reference.
type Use uint8

// The uses of a reference.
const (
	AsAnything Use = iota
	AsImage
	AsStyleSheet
	AsFont
	AsScript
	AsMedia
	AsFrame // a document inside the page: a frame, an object or an embed
	AsBase  // the href of <base>, or a codebase
)

// BaseKind says what set the base of a reference.
type BaseKind uint8

// What can set a base.
const (
	GivenBase   BaseKind = iota // Options.Base
	ElementBase                 // the document's <base>
	Codebase                    // the codebase of an object or applet
)

// Ref is one reference in a document.
type Ref struct {
	// Element and Attribute say where the reference stands, in lower case.
	// In a style sheet and in text they are empty; in a style element, Attribute is.
	// In a calendar, Element is the name of the property.
	Element, Attribute string

	Value string // as a browser reads it: decoded and trimmed
	URL   string // Value resolved against Base, or Value where there is no base
	Base  string

	// Span is where Value stands in [Document.Text]. Whole adds what would go
	// with it if it were removed: the attribute, the list item, the url()
	// or the @import rule.
	Span, Whole Span

	Role     Role
	Use      Use
	BaseKind BaseKind

	inText   bool
	places   places
	document *Document
}

// Document returns the document that the reference was found in, or nil for one made by hand.
func (r *Ref) Document() *Document { return r.document }

// InText reports whether the reference is a URL written out in text, and not one that markup or CSS acts on.
func (r *Ref) InText() bool { return r.inText }

// IsRelative reports whether Value needs a base. In text, "www.example.org" does not.
func (r *Ref) IsRelative() bool { return !r.inText && uri.SchemeLength(r.Value) == 0 }

// IsFragment reports whether Value is a bare fragment, which stays within its document.
func (r *Ref) IsFragment() bool { return r.Value != "" && r.Value[0] == '#' }

// InCSS reports whether the reference is written in CSS, in a sheet, an element or an attribute.
func (r *Ref) InCSS() bool { return r.places != "" && place(r.places[0]).isCSS() }

// Escape returns url as it must be written in the reference's Span.
func (r *Ref) Escape(url string) string {
	if r.inText {
		url = r.spellInText(url)
	}
	if r.followsOpenReference() {
		return ";" + r.places.escape(url)
	}
	return r.places.escape(url)
}

// followsOpenReference reports whether a character reference that lacks its semicolon
// stands right before the value. In markup, nothing else puts a letter or a digit there.
func (r *Ref) followsOpenReference() bool {
	if r.document == nil || r.Span.Start == 0 || r.document.source.Folded {
		return false
	}
	return ascii.IsAlphanumeric(r.document.Text[r.Span.Start-1])
}

// Edit returns the edit that puts url in the reference's place.
func (r *Ref) Edit(url string) Edit { return Edit{Span: r.Span, Text: r.Escape(url)} }

// Where describes the reference's place for people, as in "img src", "css" or "text".
func (r *Ref) Where() string {
	switch {
	case r.inText && r.Element == "":
		return "text"
	case r.Element == "":
		return "css"
	case r.Attribute == "":
		return r.Element
	}
	return r.Element + " " + r.Attribute
}
