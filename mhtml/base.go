package mhtml

import (
	"slices"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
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
func isReal(url string) bool { return rewrite.CanBeBase(url) && rewrite.Scheme(url) != "thismessage" }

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

// labels is what a part's heading and those around it say of its address.
type labels struct {
	rawLocation string
	location    string // resolved, without a fragment
	base        base
	letterBase  base // by the letter of 5(b), where a relative location is no base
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

func (m *Message) resolveLabel(base, label string) string {
	if !m.options.Strict && isDrivePath(label) {
		label = "file:///" + label
	}
	return m.resolve(base, label)
}

// label works out every part's base, scope and root.
func (m *Message) label() error {
	var size int64
	for _, p := range m.parts {
		p.findBase()
		p.enterScope()
		if p.base.source >= FromContentLocation || p.location != "" {
			size += int64(max(len(p.base.url), len(p.location)))
		}
		if size > m.options.MaxOutput { // One long base can be repeated in every location.
			return &LimitError{Limit: OutputLimit, Max: m.options.MaxOutput}
		}
	}
	for _, p := range slices.Backward(m.parts) {
		p.root = p.findRoot()
	}
	return nil
}

// findBase is RFC 2557 section 5, steps (b) to (e), with the Content-Base of RFC 2110.
func (p *Part) findBase() {
	m := p.message
	switch {
	case p.Parent != nil:
		p.base, p.letterBase = p.Parent.base.inherited(), p.Parent.letterBase.inherited()
	case m.options.Base != "":
		p.base = base{m.options.Base, FromCaller}
		p.letterBase = p.base
	default:
		p.base = base{thisMessage, NoBase}
		p.letterBase = p.base
	}
	if value := p.header.Get("Content-Base"); value != "" && (!m.options.Strict || !p.isMultipart()) {
		if url := m.resolveLabel(p.base.url, header.URL(value, !m.options.Strict)); rewrite.CanBeBase(url) {
			p.base = base{url, FromContentBase}
			p.letterBase = p.base
		}
	}
	if p.rawLocation == "" {
		return
	}
	p.location, _, _ = strings.Cut(m.resolveLabel(p.base.url, p.rawLocation), "#")
	if p.base.source == FromContentBase || !rewrite.CanBeBase(p.location) {
		return
	}
	if rewrite.Scheme(p.rawLocation) != "" {
		p.letterBase = base{p.location, FromContentLocation}
	}
	if p.base = (base{p.location, FromContentLocation}); m.options.Strict {
		p.base = p.letterBase
	}
}
