package sanitize

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/rewrite"
)

// SavedOptions adjusts [Saved]. A nil *SavedOptions means the defaults.
type SavedOptions struct {
	// Scan gives the base, the charset and the limits. Its Visit is not used.
	Scan rewrite.Options
	// AsHTML spells XML for an HTML parser.
	AsHTML bool
	// IDPrefix goes before each id and each reference to one, for SVG that will share a page with other markup.
	IDPrefix string
	// Scripts keeps scripts, event handlers and all other names. The result is then not inert.
	Scripts bool
	// Hyperlink, if set, is asked about each hyperlink in an attribute. If it returns
	// true, its URL is trusted and written in place, which costs less than a gap.
	// The reference is valid only during the call. If it is absolute, it may lack its base and its spans.
	Hyperlink func(*rewrite.Ref) (url string, ok bool)
	// Buffer is memory for the result's Text. It is enough if it is a little longer than the source.
	Buffer []byte
}

// Inert is a document that runs nothing and loads nothing, with a gap wherever it had a URL.
type Inert struct {
	// Text is in UTF-8, and declares no charset.
	Text []byte
	// Gaps are in the order of the text.
	Gaps []Gap
	// Charset is the name of the source's encoding.
	Charset string
	// HeadAt is the offset at which HTML can take a declaration of its charset and its policy.
	HeadAt int
	// IsFrameset says that the page has frames in place of a body.
	IsFrameset bool
}

// GapKind says what a gap stands for.
type GapKind uint8

// The kinds of gap.
const (
	AttributeGap GapKind = iota // an attribute with one URL
	CandidateGap                // one candidate of a srcset
	SrcdocGap                   // a srcdoc, whose markup is the gap's Content
	CSSGap                      // a url(), or the URL of an @import
	SheetGap                    // a <link> that a <style> could replace, with the attributes in the gap's Content
	ElementGap                  // any other <link>, a refresh, or an xml-stylesheet
)

// Gap is a place where a document had a URL. To fill it, replace its Span with
// Before, a URL that has passed through Escape, and After.
//
// The gaps of one tag share one empty Span, before the tag's other attributes.
// Its candidates belong in one srcset attribute: their Before is empty and
// their After is the descriptor.
type Gap struct {
	Ref           rewrite.Ref
	Kind          GapKind
	Span          rewrite.Span // in [Inert.Text]
	Before, After string
	Content       string

	Picture    int // the number of the <picture> around it, from 1, or 0
	InTemplate bool
	InImageSet bool // where a string, from whatever source, is a URL
}

// Saved writes a page, a style sheet or an SVG file afresh, for use as a
// document of its own. Unlike [HTML] it keeps frames, forms, custom elements,
// shadow roots, animation and all CSS properties, so that a saved page looks as
// it did. Only a limit makes it fail.
//
// The result is inert however a parser nests it: each "<" begins a tag of the
// allowlist, each attribute is harmless on any element, and CSS reads the same
// as raw text and as markup. An element or attribute that the allowlist does not
// know gets a name that can have no meaning. A URL stands only where the caller puts one.
func Saved(src []byte, syntax rewrite.Syntax, opts *SavedOptions) (*Inert, error) {
	w := &savedWriter{}
	if opts != nil {
		w.SavedOptions = *opts
	}
	w.Scan.MaxOutput = cmp.Or(w.Scan.MaxOutput, rewrite.DefaultMaxOutput(len(src)))
	if syntax == rewrite.SyntaxXML {
		w.Scan.Charset = cmp.Or(unmarkedUTF16(src), w.Scan.Charset)
	}
	text, charset := rewrite.Decode(src, syntax, &w.Scan)
	text = validUTF8(text)
	w.Charset = charset
	w.Text = slices.Grow(w.Buffer[:0], len(text)+len(text)/32)

	var err error
	if syntax == rewrite.SyntaxCSS {
		w.styleSheet(withoutCharsetRule(text), &rewrite.Ref{Base: w.Scan.Base}, nil)
	} else {
		err = w.markup(text, syntax)
	}
	if err != nil {
		return nil, err
	}
	if w.overLimit() {
		return nil, rewrite.ErrOutputSize
	}
	return &w.Inert, nil
}

func withoutCharsetRule(sheet []byte) []byte {
	if !bytes.HasPrefix(sheet, []byte(`@charset "`)) {
		return sheet
	}
	_, rest, _ := bytes.Cut(sheet, []byte(";"))
	return rest
}

// Fill returns the text with the URLs that a function gives, which are trusted.
// Candidates and srcdocs stay out.
func (d *Inert) Fill(urlFor func(*Gap) (url string, ok bool)) []byte {
	out := make([]byte, 0, len(d.Text))
	copied := 0
	for i := range d.Gaps {
		gap := &d.Gaps[i]
		if gap.Kind == CandidateGap || gap.Kind == SrcdocGap {
			continue
		}
		url, ok := urlFor(gap)
		if !ok {
			continue
		}
		out = append(out, d.Text[copied:gap.Span.Start]...)
		out = append(out, gap.Before+gap.Escape(url)+gap.After...)
		copied = gap.Span.End
	}
	return append(out, d.Text[copied:]...)
}

var (
	unsafeInAttribute = uri.NewMode(func(c byte) bool { return c < ' ' || c == 0x7f || strings.IndexByte(`"<>`, c) >= 0 })
	unsafeInCandidate = uri.NewMode(func(c byte) bool { return unsafeInAttribute[c] || c == ' ' })
	unsafeInCSS       = uri.NewMode(func(c byte) bool { return unsafeInAttribute[c] || c == '\'' || c == '\\' })
)

// Escape returns a URL as it must be written in the gap.
func (g *Gap) Escape(url string) string {
	switch g.Kind {
	case CSSGap:
		return escapeGapURL(url, unsafeInCSS, `\26 `)
	case CandidateGap:
		url = escapeGapURL(url, unsafeInCandidate, "&amp;")
		if strings.HasSuffix(url, ",") { // It would be read as a separator.
			url = strings.TrimSuffix(url, ",") + "%2C"
		}
		return url
	default:
		return escapeGapURL(url, unsafeInAttribute, "&amp;")
	}
}

func escapeGapURL(url string, unsafe *uri.Mode, ampersand string) string {
	const long = 256 // From here on, a vector search for each byte beats one pass with a table.
	if len(url) > long && ascii.ValidPrint(url) && !ascii.StringHoldsAny(url, ` "'<>&\`) {
		return url
	}
	return strings.ReplaceAll(uri.Escape(url, unsafe), "&", ampersand)
}

// IsPassiveData reports whether a load is a data: URL that a browser only ever
// draws or plays. Even SVG runs nothing and loads nothing as a picture.
func IsPassiveData(ref *rewrite.Ref) bool {
	if rewrite.Scheme(ref.URL) != "data" || ref.Element == "use" && isHrefAttribute(ref.Attribute) {
		return false
	}
	if ref.Use != rewrite.AsMedia {
		return ref.Use == rewrite.AsImage || ref.Use == rewrite.AsFont
	}
	// A player would fetch the entries of a playlist.
	afterScheme := ref.URL[len("data:"):]
	switch strings.ToLower(afterScheme[:max(strings.IndexAny(afterScheme, ";,"), 0)]) {
	case "audio/aac", "audio/flac", "audio/mp3", "audio/mp4", "audio/mpeg", "audio/ogg", "audio/wav", "audio/webm", "audio/x-wav",
		"text/vtt", "video/mp4", "video/ogg", "video/quicktime", "video/webm":
		return true
	}
	return false
}
