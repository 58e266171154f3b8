package rewrite

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/rewrite/internal/css"
	"github.com/relink/relink/rewrite/internal/markup"
)

// Syntax is the language of a document.
type Syntax uint8

// The languages that hold references.
const (
	SyntaxHTML Syntax = iota
	SyntaxXML         // XHTML, SVG, or any XML with an xml-stylesheet
	SyntaxCSS
)

// DefaultMaxNesting is the default of Options.MaxNesting.
const DefaultMaxNesting = 32

// DefaultMaxOutput returns the default bound on what an input of a given size
// may grow to: 64 MiB plus 20 times its size.
func DefaultMaxOutput(inputSize int) int64 { return 64<<20 + 20*int64(inputSize) }

// Errors for input past a limit of [Options].
var (
	ErrNesting    = errors.New("srcdoc is nested deeper than Options.MaxNesting")
	ErrOutputSize = errors.New("the resolved URLs are larger than Options.MaxOutput")
)

// Options adjusts [Scan]. A nil *Options means the defaults.
type Options struct {
	// Base is the URL of the document.
	Base string
	// Charset is the label that came with the document, as in a Content-Type header.
	Charset string
	// PageCharset is that of the page which links a style sheet, for a sheet that names none.
	PageCharset string
	// Strict resolves with [ResolveStrict].
	Strict bool
	// MaxNesting bounds srcdoc within srcdoc. Zero means [DefaultMaxNesting].
	MaxNesting int
	// MaxOutput bounds the bytes of all resolved URLs. Zero means [DefaultMaxOutput].
	MaxOutput int64
	// Visit, if set, sees each token of HTML or XML once its references are known.
	// It does not see into srcdoc or comments. The token is valid only during the call.
	Visit func(*Token)
}

// Document is a scanned document.
type Document struct {
	// Text is the document in UTF-8, without a byte order mark. It shares the
	// source's memory where it can, and keeps invalid bytes of a UTF-8 source.
	Text []byte
	// Charset is the WHATWG name of the source's encoding.
	Charset string
	// Refs are the references in the order of the text. Empty values are left out.
	Refs []Ref

	source source
}

// Scan finds and resolves the references in src, which must not change while
// the document is in use. Only a limit makes it fail.
func Scan(src []byte, syntax Syntax, opts *Options) (*Document, error) {
	s := scan{}
	if opts != nil {
		s.Options = *opts
	}
	s.MaxNesting = cmp.Or(s.MaxNesting, DefaultMaxNesting)
	s.MaxOutput = cmp.Or(s.MaxOutput, DefaultMaxOutput(len(src)))
	doc := decode(src, syntax, &s.Options)
	s.document = doc
	scratch := refBuffers.Get().(*[]Ref)
	s.refs = *scratch
	top := &layer{text: doc.Text}
	if given := (base{url: s.Base}); syntax == SyntaxCSS {
		s.css(top, Ref{}, given)
	} else {
		page := page{scan: &s, layer: top, outer: given, xml: syntax == SyntaxXML}
		page.read(s.Visit)
	}
	if s.err != nil {
		return nil, s.err
	}
	if doc.Refs = s.refs; cap(s.refs) <= maxPooledRefs {
		doc.Refs, *scratch = slices.Clone(s.refs), s.refs[:0]
		clear(s.refs)
		refBuffers.Put(scratch)
	}
	return doc, nil
}

// refBuffers spares most scans the growing of their list.
var refBuffers = sync.Pool{New: func() any { return new([]Ref) }}

const maxPooledRefs = 1 << 13

// scan is the state that all layers of one document share.
type scan struct {
	Options
	document *Document
	refs     []Ref
	urlBytes int64
	err      error
}

type base struct {
	url  string
	kind BaseKind
}

// layer is text that was decoded out of other text, such as an attribute's value.
type layer struct {
	text    []byte
	outer   *layer
	start   int // in the outer layer
	offsets markup.Offsets
	places  places
}

// inner returns the layer for a span that holds no character references.
func (l *layer) inner(span Span) layer {
	return layer{text: l.text[span.Start:span.End], outer: l, start: span.Start, places: l.places}
}

// decoded returns the layer for a span with its character references decoded.
func (l *layer) decoded(span Span, places places) layer {
	inner := l.inner(span)
	inner.text, inner.places = markup.Unescape(inner.text, &inner.offsets), places
	return inner
}

// inDocument maps a span of the layer to the document's text.
func (l *layer) inDocument(span Span) Span {
	for ; l.outer != nil; l = l.outer {
		span = Span{l.start + l.offsets.Raw(span.Start), l.start + l.offsets.Raw(span.End)}
	}
	return span
}

func (s *scan) resolve(base, value string) string {
	if uri.SchemeLength(value) == 0 {
		if s.urlBytes += int64(len(base)); s.urlBytes > s.MaxOutput {
			s.err = ErrOutputSize
			return value
		}
	}
	return s.Options.resolve(base, value)
}

// NewRef returns a load that was found by other means than [Scan], with its value trimmed and resolved.
func (o *Options) NewRef(value []byte, base string) Ref {
	ref := Ref{Value: cleanURL(value), Base: base}
	ref.URL = o.resolve(base, ref.Value)
	return ref
}

func (o *Options) resolve(base, value string) string {
	if o.Strict {
		return ResolveStrict(base, value)
	}
	return Resolve(base, value)
}

// add records a reference whose Value is set, unless that is empty.
func (s *scan) add(ref *Ref, b base) {
	if ref.Value != "" {
		ref.URL, ref.Base, ref.BaseKind = s.resolve(b.url, ref.Value), b.url, b.kind
		ref.document = s.document
		if len(s.refs) == cap(s.refs) { // Past a few hundred, append would grow it by only a quarter.
			s.refs = slices.Grow(s.refs, len(s.refs))
		}
		s.refs = append(s.refs, *ref)
	}
}

var cssUses = [...]Use{css.Image: AsImage, css.Import: AsStyleSheet, css.Font: AsFont}

func (s *scan) css(l *layer, ref Ref, b base) {
	for _, url := range css.URLs(l.text) {
		quoting := inBareCSSURL
		switch url.Quote {
		case '"':
			quoting = inDoubleCSSString
		case '\'':
			quoting = inSingleCSSString
		}
		ref.Role, ref.Use, ref.places = Load, cssUses[url.Purpose], quoting.then(l.places)
		ref.Value = cleanURL(css.Unescape(l.text[url.Start:url.End]))
		ref.Span, ref.Whole = l.inDocument(Span{url.Start, url.End}), l.inDocument(Span{url.Outer[0], url.Outer[1]})
		s.add(&ref, b)
	}
}

// trimURL narrows a span as the URL standard does, by controls and spaces.
func trimURL(text []byte, span Span) Span {
	for span.Start < span.End && text[span.Start] <= ' ' {
		span.Start++
	}
	for span.Start < span.End && text[span.End-1] <= ' ' {
		span.End--
	}
	return span
}

var lineBreaksAndTabs = strings.NewReplacer("\t", "", "\n", "", "\r", "")

func cleanURL(text []byte) string {
	span := trimURL(text, Span{0, len(text)})
	text = text[span.Start:span.End]
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\t') < 0 && bytes.IndexByte(text, '\r') < 0 {
		return string(text)
	}
	return lineBreaksAndTabs.Replace(string(text))
}
