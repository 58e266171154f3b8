package mhtml

import (
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/rewrite"
)

// BaseSource says where a link's base came from.
type BaseSource uint8

// The sources of a base.
const (
	NoBase BaseSource = iota
	FromCaller
	FromEnclosingLocation
	FromEnclosingBase
	FromContentLocation
	FromContentBase
	FromLinkingPage
	FromBaseElement
	FromCodebase
)

// String returns a name such as "content-location".
func (s BaseSource) String() string {
	return [...]string{
		"none", "caller", "enclosing-content-location", "enclosing-content-base",
		"content-location", "content-base", "linking-page", "base-element", "codebase",
	}[s]
}

// thisMessage is the base of last resort (RFC 2557 section 5(e)). It serves for matching only.
const thisMessage = "thismessage:/"

// isReal reports whether a URL means something outside the message.
func isReal(url string) bool { return rewrite.CanBeBase(url) && uri.Scheme(url) != "thismessage" }

type base struct {
	url    string
	source BaseSource
}

// inherited returns the base as an enclosed part sees it.
func (b base) inherited() base {
	switch b.source {
	case FromContentBase:
		b.source = FromEnclosingBase
	case FromContentLocation:
		b.source = FromEnclosingLocation
	default:
	}
	return b
}

// address is what a part's headers, and those around it, say of its URLs.
type address struct {
	rawLocation  string // the Content-Location as it is written
	location     string // the same, resolved and without a fragment
	base         base
	strictBase   base // by the letter of section 5(b), where a relative location is no base
	wellFormedID bool // the Content-ID has the form of RFC 2045
}

// Location returns the part's resolved Content-Location, or "" if it has none
// that means anything outside the message.
func (p *Part) Location() string {
	if !isReal(p.location) {
		return ""
	}
	return p.location
}

// Base returns the base that the headers give the part, and its source.
// It is "" for [NoBase].
func (p *Part) Base() (string, BaseSource) {
	if !isReal(p.base.url) {
		return "", NoBase
	}
	return p.base.url, p.base.source
}

func (m *Message) resolve(base, ref string) string {
	if m.options.Strict {
		return rewrite.ResolveStrict(base, ref)
	}
	return rewrite.Resolve(base, ref)
}

// resolveHeader resolves the URL of a Content-Location or Content-Base.
func (m *Message) resolveHeader(base, url string) string {
	if !m.options.Strict && isDrivePath(url) {
		url = "file:///" + url
	}
	return m.resolve(base, url)
}

func (m *Message) findAddresses() error {
	shared := &rewrite.Options{Strict: m.options.Strict, MaxNesting: m.options.MaxNesting, MaxOutput: m.options.MaxOutput}
	account := m.newAccount()
	for _, p := range m.parts {
		p.readContentID()
		p.inheritBase()
		p.readContentBase()
		p.readContentLocation()
		p.scanOptions = scanopts.New(shared, p.base.url, p.Param("charset"), p.hasCIDLocation())
		// One long base can be repeated in every location.
		if p.base.source >= FromContentLocation || p.location != "" {
			if err := account.Spend(int64(max(len(p.base.url), len(p.location)))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Part) readContentID() {
	if value := p.node.Header.Get("Content-ID"); value != "" {
		p.ContentID, p.wellFormedID = header.ID(value)
		if !p.wellFormedID {
			p.note(UnbracketedContentID)
		}
	}
}

// inheritBase is RFC 2557 section 5, steps (c) to (e).
func (p *Part) inheritBase() {
	switch {
	case p.Parent != nil:
		p.base = p.Parent.base.inherited()
		p.strictBase = p.Parent.strictBase.inherited()
	case p.message.options.Base != "":
		p.setBase(base{p.message.options.Base, FromCaller})
	default:
		p.setBase(base{thisMessage, NoBase})
	}
}

func (p *Part) setBase(b base) {
	p.base = b
	p.strictBase = b
}

// readContentBase reads the header of RFC 2110, which RFC 2557 dropped and mailers still write.
func (p *Part) readContentBase() {
	strict := p.message.options.Strict
	value := p.node.Header.Get("Content-Base")
	if value == "" || strict && p.node.IsMultipart() {
		return
	}
	url := p.message.resolveHeader(p.base.url, header.Location(value, !strict))
	if rewrite.CanBeBase(url) {
		p.setBase(base{url, FromContentBase})
	}
}

// readContentLocation is RFC 2557 section 5, step (b).
func (p *Part) readContentLocation() {
	strict := p.message.options.Strict
	if value := p.node.Header.Get("Content-Location"); value != "" {
		p.rawLocation = header.Location(value, !strict)
	}
	if p.rawLocation == "" {
		return
	}
	p.location, _ = uri.CutFragment(p.message.resolveHeader(p.base.url, p.rawLocation))
	switch {
	case p.base.source == FromContentBase || !rewrite.CanBeBase(p.location):
	case uri.Scheme(p.rawLocation) != "":
		p.setBase(base{p.location, FromContentLocation})
	case !strict:
		p.base = base{p.location, FromContentLocation}
	}
}

// hasCIDLocation holds for the sheets that Chrome makes of <style> elements, which have their page's base.
func (p *Part) hasCIDLocation() bool {
	_, isCID := cutCID(p.location)
	return isCID
}
