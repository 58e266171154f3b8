package rewrite

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
)

// valueKind says how an iCalendar property holds URLs.
type valueKind uint8

const (
	textValue       valueKind = iota // escaped text, with URLs written out in it
	uriValue                         // one URL, with no escapes
	identifierValue                  // it may look like a URL, but replies and updates are matched by it
)

// valueKinds lists the properties of RFC 5545 and RFC 7986 that do not hold text.
var valueKinds = map[string]valueKind{
	"attach": uriValue, "conference": uriValue, "image": uriValue, "source": uriValue, "tzurl": uriValue, "url": uriValue,
	"attendee": identifierValue, "organizer": identifierValue, "prodid": identifierValue, "related-to": identifierValue,
	"tzid": identifierValue, "uid": identifierValue,
}

// readCalendar adds the URLs of an iCalendar object (RFC 5545 section 3.1).
func (s *scan) readCalendar(top *layer) {
	unfolded := top.without(folds(top.text))
	start := 0
	for line := range bytes.Lines(unfolded.text) {
		property := unfolded.inner(between(start, start+len(bytes.TrimRight(line, "\r\n"))))
		s.readProperty(&property)
		start += len(line)
	}
}

// folds finds each line end that a space or a tab follows.
func folds(text []byte) []Span {
	var spans []Span
	for i := ascii.IndexFrom(text, 0, '\n'); i+1 < len(text); i = ascii.IndexFrom(text, i+1, '\n') {
		if text[i+1] == ' ' || text[i+1] == '\t' {
			start := len(bytes.TrimSuffix(text[:i], []byte("\r")))
			spans = append(spans, between(start, i+len("\n ")))
		}
	}
	return spans
}

// readProperty reads one unfolded line: NAME;PARAMETER="value":value.
func (s *scan) readProperty(line *layer) {
	nameEnd := bytes.IndexAny(line.text, ";:")
	if nameEnd < 0 {
		return
	}
	ref := Ref{Element: string(ascii.AppendLower(nil, line.text[:nameEnd]))}
	kind := valueKinds[ref.Element]
	colon := valueColon(line.text, nameEnd)
	if kind == identifierValue || colon < 0 {
		return
	}
	parameters := line.inner(between(nameEnd, colon))
	s.readText(&parameters, ref)

	value := line.inner(between(colon+1, len(line.text)))
	lowerParameters := ascii.AppendLower(nil, parameters.text)
	switch {
	case bytes.Contains(lowerParameters, []byte("quoted-printable")):
		// vCalendar 1.0 has this encoding, in which a URL is not what it looks like.
	case kind == uriValue || bytes.Contains(lowerParameters, []byte(";value=uri")):
		s.readURIValue(&value, ref)
	case bytes.Contains(lowerParameters, []byte("text/html")): // Outlook's X-ALT-DESC
		s.readHTMLValue(unescapeText(&value))
	default:
		text := unescapeText(&value)
		s.readText(&text, ref)
	}
}

// valueColon finds the first colon outside quotes, or returns -1.
func valueColon(line []byte, from int) int {
	quoted := false
	for i := from; i < len(line); i++ {
		switch {
		case line[i] == '"':
			quoted = !quoted
		case line[i] == ':' && !quoted:
			return i
		}
	}
	return -1
}

// readURIValue takes the whole value, since no sentence stands around it.
func (s *scan) readURIValue(value *layer, ref Ref) {
	whole := trimURL(value.text, value.all())
	for span := range urlSpans(value.text) {
		if span.Start == whole.Start && !bytes.Contains(value.text[whole.Start:whole.End], []byte(" ")) {
			s.addInText(value, whole, ref)
			return
		}
		s.addInText(value, span, ref)
	}
}

// readHTMLValue marks what it finds as text, since no part of a message can be named from a calendar.
func (s *scan) readHTMLValue(value layer) {
	first := len(s.refs)
	nested := page{scan: s, layer: &value, withText: true}
	nested.read()
	for i := first; i < len(s.refs); i++ {
		s.refs[i].inText = true
	}
}

// unescapeText decodes a value of type TEXT (RFC 5545 section 3.3.11).
func unescapeText(value *layer) layer {
	text := value.inner(value.all())
	text.places = inCalendarText.inside(value.places)
	raw := value.text
	if bytes.IndexByte(raw, '\\') < 0 {
		return text
	}
	text.text = make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		if raw[i] != '\\' || i+1 == len(raw) {
			text.text = append(text.text, raw[i])
			continue
		}
		i++
		character := raw[i]
		if character == 'n' || character == 'N' {
			character = '\n'
		}
		text.text = append(text.text, character)
		text.offsets.Replaced(len(text.text), i+1)
	}
	return text
}
