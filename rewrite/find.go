package rewrite

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
)

// FindURLs yields the URLs that are written out in UTF-8 text, in order: those
// that start with http://, https://, ftp://, mailto: or www., in either case.
// The punctuation and brackets of the sentence around a URL are not part of it.
//
// A URL can go on over line ends, which its Value leaves out, where its end is certain:
// between angle brackets, and in a wrapper of Safe Links or Proofpoint.
//
// Each is a [Hyperlink] whose Span counts in text. Its URL is its Value, with
// https:// before a bare www.
func FindURLs(text []byte) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		joined := layer{text: text}
		if breaks := hardBreaks(text); breaks != nil { // Only then is anything allocated.
			whole := &layer{text: text}
			joined = whole.without(breaks)
		}
		for span := range urlSpans(joined.text) {
			if !yield(refInText(&joined, span, Ref{})) {
				return
			}
		}
	}
}

// ReplaceURLs returns UTF-8 text with each URL that [FindURLs] finds replaced as f says.
// It returns text itself where nothing changes.
func ReplaceURLs(text []byte, f Func) []byte {
	var edits []Edit
	for ref := range FindURLs(text) {
		url, ok := f(ref)
		if ok && url != ref.Value {
			edits = append(edits, ref.Edit(url))
		}
	}
	if edits == nil {
		return text
	}
	return Splice(text, edits)
}

const (
	bareHostPrefix = "www."
	impliedScheme  = "https://"
)

// refInText completes ref, which says where a layer stands, for the URL at a span of that layer.
func refInText(l *layer, span Span, ref Ref) Ref {
	ref.Value = string(l.text[span.Start:span.End])
	ref.URL = ref.Value
	if ascii.HasPrefixFold(l.text[span.Start:], bareHostPrefix) {
		ref.URL = impliedScheme + ref.Value
	}
	ref.Span = l.inDocument(span)
	ref.Whole = ref.Span
	ref.Role = Hyperlink
	ref.inText = true
	ref.places = l.places
	return ref
}

// spellInText writes url so that a reader of the text finds all of it.
// Where the old URL did without its scheme, so does the new one if it can.
func (r *Ref) spellInText(url string) string {
	if r.URL != r.Value && strings.HasPrefix(url, impliedScheme+bareHostPrefix) {
		url = url[len(impliedScheme):]
	}
	// Gateways often wrap the end of a sentence along with a URL, and it goes back to the sentence.
	end := len(strings.TrimRight(url, sentenceMarks+closingBrackets))
	text := []byte(url)
	out := make([]byte, 0, len(text))
	var reader urlReader
	for i := 0; i < end; {
		size, accepted := reader.next(text[i:end])
		if accepted {
			out = append(out, text[i:i+size]...)
		} else {
			out = uri.AppendEscaped(out, text[i:i+size], uri.Component)
		}
		i += size
	}
	return string(out) + url[end:]
}

// urlSpans yields where the URLs of a text stand.
func urlSpans(text []byte) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		// Each opening holds a colon or a dot, and the search for a byte is vectorised.
		colon := ascii.IndexFrom(text, 0, ':')
		dot := ascii.IndexFrom(text, 0, '.')
		for from := 0; min(colon, dot) < len(text); {
			mark := min(colon, dot)
			span, found := urlAround(text, mark, from)
			if found && !yield(span) {
				return
			}
			next := mark + 1
			if found {
				next = span.End
				from = span.End
			}
			if colon < next {
				colon = ascii.IndexFrom(text, next, ':')
			}
			if dot < next {
				dot = ascii.IndexFrom(text, next, '.')
			}
		}
	}
}

var schemeOpenings = []string{"https://", "http://", "mailto:", "ftp://"}

// urlAround returns the URL, if any, whose opening holds the colon or dot at mark.
// It does not start before from.
func urlAround(text []byte, mark, from int) (Span, bool) {
	openings := schemeOpenings
	if text[mark] == '.' {
		openings = []string{bareHostPrefix}
	}
	for _, opening := range openings {
		start := mark - strings.IndexByte(opening, text[mark])
		if start < from || !ascii.HasPrefixFold(text[start:], opening) || continuesWord(text[:start], opening) {
			continue
		}
		rest := text[start+len(opening):]
		if !startsAddress(rest) {
			continue
		}
		length := addressLength(rest)
		return Span{Start: start, End: start + len(opening) + length}, length > 0
	}
	return Span{}, false
}

// continuesWord reports whether an opening after the given text is the middle of
// something else, such as another scheme, a host, a path or a mail address.
func continuesWord(before []byte, opening string) bool {
	if len(before) == 0 {
		return false
	}
	last := before[len(before)-1]
	if opening == bareHostPrefix && (last == '@' || last == '/') {
		return true
	}
	if opening == bareHostPrefix && (last == '.' || last == '-') && len(before) > 1 {
		last = before[len(before)-2]
	}
	return ascii.IsAlphanumeric(last)
}

// startsAddress reports whether text can be the start of a host or a mail address.
func startsAddress(text []byte) bool {
	r, _ := utf8.DecodeRune(text)
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("[_%", r)
}

const (
	sentenceMarks   = ".,;:!?'*"
	openingBrackets = "([{"
	closingBrackets = ")]}"
)

// addressLength measures what follows a URL's opening.
func addressLength(text []byte) int {
	var reader urlReader
	end := 0
	for end < len(text) {
		size, accepted := reader.next(text[end:])
		if !accepted {
			break
		}
		end += size
	}
	return len(bytes.TrimRight(text[:end], sentenceMarks+openingBrackets))
}

// urlReader decides, a character at a time, how far a URL in text goes.
type urlReader struct {
	open          [len(openingBrackets)]int // brackets that the URL has opened and not closed
	previous      rune
	pastAmpersand bool
}

// isOrdinary marks the bytes that belong to a URL wherever they stand.
var isOrdinary = ascii.PrintableBut(" <>\"`\\&" + openingBrackets + closingBrackets)

// next returns the size of the first character of text, or of a run of ordinary ones, and whether that belongs to the URL.
func (u *urlReader) next(text []byte) (size int, accepted bool) {
	for size < len(text) && isOrdinary[text[size]] {
		size++
	}
	if size > 0 {
		u.previous = rune(text[size-1])
		return size, true
	}
	r, size := utf8.DecodeRune(text)
	accepted = u.accepts(r, text[size:])
	if accepted {
		u.previous = r
	}
	return size, accepted
}

func (u *urlReader) accepts(r rune, after []byte) bool {
	if r >= utf8.RuneSelf {
		return u.acceptsNonASCII(r)
	}
	switch r {
	case '(', '[', '{':
		u.open[strings.IndexRune(openingBrackets, r)]++
	case ')', ']', '}':
		return u.acceptsClosing(strings.IndexRune(closingBrackets, r), after)
	case '&':
		u.pastAmpersand = true
	}
	return r > ' ' && !strings.ContainsRune("<>\"`\\\x7f", r)
}

// acceptsClosing takes a bracket that the URL did not open for the sentence's,
// unless the URL plainly goes on after it.
func (u *urlReader) acceptsClosing(kind int, after []byte) bool {
	if u.open[kind] > 0 {
		u.open[kind]--
		return true
	}
	return len(after) > 0 && (after[0] == '&' || after[0] == '%' || after[0] == '/')
}

// acceptsNonASCII lets a URL hold the letters of any language. Some languages put no
// space after a URL, so their letters count only at the start of a name or a search term.
func (u *urlReader) acceptsNonASCII(r rune) bool {
	if !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) {
		return false
	}
	if !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
		return true
	}
	return !u.pastAmpersand && !isAlphanumeric(u.previous) && u.previous != '$'
}

func isAlphanumeric(r rune) bool { return r < utf8.RuneSelf && ascii.IsAlphanumeric(byte(r)) }
