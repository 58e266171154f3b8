package rewrite

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/splice"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/rewrite/internal/css"
)

// Syntax is the language of a document.
type Syntax uint8

// The languages that hold references.
const (
	SyntaxHTML Syntax = iota
	SyntaxXML         // XHTML, SVG, or any XML with an xml-stylesheet
	SyntaxCSS
	SyntaxText     // plain text, and flowed text without DelSp, which cannot break a line inside a URL
	SyntaxFlowed   // text with format=flowed and DelSp=yes (RFC 3676)
	SyntaxCalendar // iCalendar (RFC 5545)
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
	// TextLinks adds the URLs that are written out in the visible text of HTML
	// and XML, in title and originalsrc attributes, and in conditional comments. See [Ref.InText].
	TextLinks bool
	// Strict resolves with [ResolveStrict].
	Strict bool
	// MaxNesting bounds srcdoc within srcdoc. Zero means [DefaultMaxNesting].
	MaxNesting int
	// MaxOutput bounds the bytes of all resolved URLs. Zero means [DefaultMaxOutput].
	MaxOutput int64
	// Ignore, if set, lets the scan leave out a reference of markup or CSS before any work is
	// spent on it. It gets the value as it is written, which may be escaped and untrimmed.
	Ignore func(written []byte) bool
	// Visit, if set, sees each token of HTML or XML once its references are known.
	// It does not see into srcdoc or comments. The token is valid only during the call.
	Visit func(*Token)
	// AttributesOnly is for a Visit that reads CSS and srcdoc itself. The scan looks into neither,
	// nor into conditional comments, and keeps the references of a token only while it is visited.
	AttributesOnly bool
	// Shallow is for a Visit that does not follow the tree, which then is built only where
	// the references depend on it. Tokens of HTML elements may lack Depth, InSelect, Leaf and Dropped.
	// An absolute link or a bare fragment that stands before <base> may have the base of its own place.
	Shallow bool
	// Skip is for a Shallow Visit that can take a run of HTML faster than token by token. It is offered what
	// is left, and returns how much it took: ordinary text, and whole tags that hold no reference and open no
	// raw text, form, template, frameset, SVG or MathML. A cell outside all tables then keeps its references.
	Skip func(rest []byte) int
}

// Document is a scanned document.
type Document struct {
	// Text is the document in UTF-8, without a byte order mark. It shares the
	// source's memory where it can, and keeps invalid bytes of a UTF-8 source.
	Text []byte
	// Charset is the WHATWG name of the source's charset or, for one that browsers lack, the IANA name.
	Charset string
	// Refs are the references in the order of the text. Empty values are left out.
	Refs []Ref

	source splice.Source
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
	s.document = decode(src, syntax, &s.Options)

	buffer := refBuffers.Get().(*[]Ref)
	s.refs = *buffer
	s.read(syntax)
	if s.err != nil {
		return nil, s.err
	}
	if cap(s.refs) > maxPooledRefs {
		s.document.Refs = s.refs
		return s.document, nil
	}
	s.document.Refs = slices.Clone(s.refs)
	clear(s.refs)
	*buffer = s.refs[:0]
	refBuffers.Put(buffer)
	return s.document, nil
}

// refBuffers spares most scans the growing of their list.
var refBuffers = sync.Pool{New: func() any { return new([]Ref) }}

const maxPooledRefs = 1 << 13

// scan is the state that all layers of one document share.
type scan struct {
	Options
	document *Document
	refs     []Ref
	urlBytes int64 // what bases have added to the references so far
	isInert  bool  // the markup being read counts only as text
	err      error
}

func (s *scan) read(syntax Syntax) {
	top := &layer{text: s.document.Text}
	given := base{url: s.Base}
	switch syntax {
	case SyntaxHTML, SyntaxXML:
		s.readPage(page{scan: s, layer: top, outerBase: given, xml: syntax == SyntaxXML, withText: s.TextLinks})
	case SyntaxCSS:
		s.readCSS(top, Ref{}, given)
	case SyntaxText:
		s.readPlainText(top)
	case SyntaxFlowed:
		joined := top.without(softBreaks(top.text))
		s.readPlainText(&joined)
	case SyntaxCalendar:
		s.readCalendar(top)
	}
}

// readPage reads the top page. Hardly any has a link before its <base>, so it is
// cheaper to read those twice than to look ahead in all. A Visit cannot be taken back.
func (s *scan) readPage(p page) {
	if s.Visit != nil {
		p.readAndVisit()
		return
	}
	guessing := p
	guessing.guessesBase = true
	guessing.read()
	if !guessing.guessedWrong {
		return
	}
	clear(s.refs)
	s.refs = s.refs[:0]
	s.urlBytes = 0
	s.err = nil
	p.read()
}

// resolve keeps count, because a long base under many short references multiplies the input.
func (s *scan) resolve(base, value string) string {
	if uri.SchemeLength(value) == 0 {
		s.urlBytes += int64(len(base))
		if s.urlBytes > s.MaxOutput {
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

func (s *scan) ignores(written []byte) bool { return s.Ignore != nil && s.Ignore(written) }

// add resolves and records a reference whose Value is set, unless that is empty.
func (s *scan) add(ref *Ref, b base) {
	if ref.Value == "" {
		return
	}
	if s.isInert {
		s.addInert(ref)
		return
	}
	ref.URL = s.resolve(b.url, ref.Value)
	ref.Base = b.url
	ref.BaseKind = b.kind
	s.record(ref)
}

// addInert records a web URL as one in text. Any other would need a base or a part.
func (s *scan) addInert(ref *Ref) {
	if uri.IsWebScheme(uri.Scheme(ref.Value)) {
		ref.URL = ref.Value
		ref.inText = true
		s.record(ref)
	}
}

func (s *scan) record(ref *Ref) {
	ref.document = s.document
	if len(s.refs) == cap(s.refs) && len(s.refs) >= maxPooledRefs {
		s.refs = slices.Grow(s.refs, s.expectedRefs(ref.Span.End))
	}
	s.refs = append(s.refs, *ref)
}

// expectedRefs guesses how many references follow an offset, from how many came before it.
// Growing a long list step by step would leave several times its size in garbage.
func (s *scan) expectedRefs(offset int) int {
	found := len(s.refs)
	rest := float64(len(s.document.Text)-offset) / float64(max(offset, 1))
	return int(float64(found) * min(rest+0.125, 32))
}

var cssUses = [...]Use{css.Image: AsImage, css.Import: AsStyleSheet, css.Font: AsFont}

// readCSS adds the references of a sheet or a list of declarations. Ref says where that stands.
func (s *scan) readCSS(l *layer, ref Ref, b base) {
	ref.Role = Load
	for _, url := range css.URLs(l.text) {
		if s.ignores(l.text[url.Start:url.End]) {
			continue
		}
		ref.Use = cssUses[url.Purpose]
		ref.Value = cleanURL(css.Unescape(l.text[url.Start:url.End]))
		ref.Span = l.inDocument(between(url.Start, url.End))
		ref.Whole = l.inDocument(between(url.WholeStart, url.WholeEnd))
		ref.places = cssPlace(url.Quote).inside(l.places)
		s.add(&ref, b)
	}
}

func cssPlace(quote byte) place {
	switch quote {
	case '"':
		return inDoubleCSSString
	case '\'':
		return inSingleCSSString
	}
	return inBareCSSURL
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

// cleanURL returns a value as a browser reads it: trimmed, and without line breaks and tabs.
func cleanURL(text []byte) string {
	span := trimURL(text, between(0, len(text)))
	text = text[span.Start:span.End]
	if !ascii.HoldsAny(text, "\n\t\r") {
		return string(text)
	}
	return lineBreaksAndTabs.Replace(string(text))
}
