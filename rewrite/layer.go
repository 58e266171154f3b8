package rewrite

import "github.com/relink/relink/rewrite/internal/markup"

// layer is text that was decoded out of other text, such as an attribute's value.
// The outermost layer is the document's text.
type layer struct {
	text    []byte
	outer   *layer
	start   int            // where the raw text starts in the outer layer
	offsets markup.Offsets // from text to the raw text
	places  places         // what a new value in this layer must be escaped for
}

// inner returns the layer for a span as it is.
func (l *layer) inner(span Span) layer {
	return layer{text: l.text[span.Start:span.End], outer: l, start: span.Start, places: l.places}
}

// decoded returns the layer for a span with its character references decoded.
func (l *layer) decoded(span Span, places places) layer {
	inner := l.inner(span)
	inner.text = markup.Unescape(inner.text, &inner.offsets)
	inner.places = places
	return inner
}

// without returns the layer with some spans, which are in order, left out.
func (l *layer) without(spans []Span) layer {
	inner := l.inner(l.all())
	if len(spans) == 0 {
		return inner
	}
	inner.text = make([]byte, 0, len(l.text))
	copied := 0
	for _, span := range spans {
		inner.text = append(inner.text, l.text[copied:span.Start]...)
		inner.offsets.Dropped(len(inner.text), span.End)
		copied = span.End
	}
	inner.text = append(inner.text, l.text[copied:]...)
	return inner
}

// all returns the span of the whole layer.
func (l *layer) all() Span { return between(0, len(l.text)) }

// inDocument maps a span of the layer to the document's text.
func (l *layer) inDocument(span Span) Span {
	for ; l.outer != nil; l = l.outer {
		span = between(l.start+l.offsets.Start(span.Start), l.start+l.offsets.End(span.End))
	}
	return span
}

func between(start, end int) Span { return Span{Start: start, End: end} }
