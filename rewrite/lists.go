package rewrite

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
)

// item is a URL within an attribute's value, and the stretch that belongs to it.
type item struct{ url, whole Span }

// splitList returns the items of a list whose separator is white space or a comma.
func splitList(value []byte, isSeparator func(byte) bool) []item {
	var items []item
	for i := 0; i < len(value); i++ {
		start := i
		for i < len(value) && !isSeparator(value[i]) {
			i++
		}
		if i > start {
			afterSeparator := min(i+1, len(value))
			items = append(items, item{url: between(start, i), whole: between(start, afterSeparator)})
		}
	}
	return items
}

func isComma(c byte) bool { return c == ',' }

// splitSrcset follows "parse a srcset attribute" (HTML standard, 4.8.4.3.10).
func splitSrcset(value []byte) []item {
	var items []item
	for i := 0; i < len(value); {
		if ascii.IsSpace(value[i]) || value[i] == ',' {
			i++
			continue
		}
		start := i
		for i < len(value) && !ascii.IsSpace(value[i]) {
			i++
		}
		end := start + len(bytes.TrimRight(value[start:i], ","))
		if end == i { // No comma has ended the item.
			i = skipDescriptors(value, i)
		}
		items = append(items, item{url: between(start, end), whole: between(start, i)})
	}
	return items
}

// skipDescriptors returns the offset after the comma that ends an item of a srcset.
func skipDescriptors(value []byte, i int) int {
	inParentheses := false
	for ; i < len(value); i++ {
		switch value[i] {
		case '(':
			inParentheses = true
		case ')':
			inParentheses = false
		case ',':
			if !inParentheses {
				return i + 1
			}
		}
	}
	return i
}

// splitRefresh follows the "shared declarative refresh steps" (HTML standard, 4.2.5.3).
func splitRefresh(value []byte) []item {
	start, ok := skipDelay(value)
	if !ok {
		return nil
	}
	if ascii.HasPrefixFold(value[start:], "url") {
		sign := ascii.SkipSpace(value, start+len("url"))
		if sign < len(value) && value[sign] == '=' {
			start = ascii.SkipSpace(value, sign+1)
		}
	}
	url := between(start, len(value))
	if start < len(value) && ascii.IsQuote(value[start]) {
		url = between(start+1, ascii.IndexFrom(value, start+1, value[start]))
	}
	return []item{{url: url, whole: between(0, len(value))}}
}

// skipDelay returns the offset after a refresh's number and the separator that must follow it.
func skipDelay(value []byte) (int, bool) {
	start := ascii.SkipSpace(value, 0)
	end := len(value) - len(bytes.TrimLeft(value[start:], "0123456789."))
	if end == start {
		return 0, false
	}
	next := ascii.SkipSpace(value, end)
	if next < len(value) && (value[next] == ';' || value[next] == ',') {
		next = ascii.SkipSpace(value, next+1)
	}
	return next, next > end
}
