package rewrite

import (
	"bytes"

	"github.com/relink/relink/rewrite/internal/markup"
)

// item is a URL within an attribute's value, and the stretch that belongs to it.
type item struct{ url, whole Span }

// splitList returns the items of a list whose separator is white space or a comma.
func splitList(value []byte, isSeparator func(byte) bool) (items []item) {
	for i := 0; i < len(value); i++ {
		start := i
		for i < len(value) && !isSeparator(value[i]) {
			i++
		}
		if i > start {
			items = append(items, item{Span{start, i}, Span{start, min(i+1, len(value))}})
		}
	}
	return items
}

func isComma(c byte) bool { return c == ',' }

// splitSrcset follows "parse a srcset attribute" (HTML standard, 4.8.4.3.10).
func splitSrcset(value []byte) (items []item) {
	for i := 0; i < len(value); {
		if markup.IsSpace(value[i]) || value[i] == ',' {
			i++
			continue
		}
		start := i
		for i < len(value) && !markup.IsSpace(value[i]) {
			i++
		}
		end := start + len(bytes.TrimRight(value[start:i], ","))
		if end == i {
			i = skipDescriptors(value, i)
		}
		items = append(items, item{Span{start, end}, Span{start, i}})
	}
	return items
}

func skipDescriptors(value []byte, i int) int {
	for inParentheses := false; i < len(value); i++ {
		switch c := value[i]; {
		case c == '(' || c == ')':
			inParentheses = c == '('
		case c == ',' && !inParentheses:
			return i + 1
		}
	}
	return i
}

// splitRefresh follows the "shared declarative refresh steps" (HTML standard, 4.2.5.3).
func splitRefresh(value []byte) []item {
	delay := markup.SkipSpace(value, 0)
	i := len(value) - len(bytes.TrimLeft(value[delay:], "0123456789."))
	if i == delay || i == len(value) || value[i] != ';' && value[i] != ',' && !markup.IsSpace(value[i]) {
		return nil
	}
	if i = markup.SkipSpace(value, i); i < len(value) && (value[i] == ';' || value[i] == ',') {
		i = markup.SkipSpace(value, i+1)
	}
	if markup.HasPrefixFold(value[i:], "url") {
		if sign := markup.SkipSpace(value, i+len("url")); sign < len(value) && value[sign] == '=' {
			i = markup.SkipSpace(value, sign+1)
		}
	}
	url := Span{i, len(value)}
	if i < len(value) && (value[i] == '"' || value[i] == '\'') {
		url.Start++
		if n := bytes.IndexByte(value[url.Start:], value[i]); n >= 0 {
			url.End = url.Start + n
		}
	}
	return []item{{url, Span{0, len(value)}}}
}
