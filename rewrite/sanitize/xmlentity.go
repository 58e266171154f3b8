package sanitize

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/relink/relink/internal/ascii"
)

// Entities may add this much to a document, and stand this deep in each other.
// A reference past either bound stays as text.
const (
	entityAllowance = 1 << 20
	entityGrowth    = 8 // times the document's size, besides the allowance
	maxEntityDepth  = 16
)

var entityDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+("[^"]*"|'[^']*')`)
})

// expandEntities returns an XML document without its doctype, and with the
// entities that the doctype spells out in place of their references. External
// entities are never read. What an entity holds meets the allowlist afterwards,
// like any other text.
func expandEntities(text []byte) []byte {
	start, end := findDoctype(text)
	if start == end {
		return text
	}
	e := entityExpander{values: map[string][]byte{}, left: entityAllowance + entityGrowth*len(text)}
	if bytes.Contains(text[start:end], []byte("<!ENTITY")) {
		for _, found := range entityDeclaration().FindAllSubmatch(text[start:end], -1) {
			e.declare(string(found[1]), found[2])
		}
	}
	out := make([]byte, 0, len(text))
	out = append(out, text[:start]...)
	return e.expand(out, text[end:], 0)
}

// findDoctype returns the span of the doctype with its internal subset, or an empty one.
func findDoctype(text []byte) (start, end int) {
	for {
		start = ascii.SkipSpace(text, start)
		next := skipCommentOrInstruction(text, start)
		if next == start {
			break
		}
		start = next
	}
	if !ascii.HasPrefixFold(text[start:], "<!doctype") {
		return 0, 0
	}
	inSubset := false
	for end = start; end < len(text); {
		next := skipCommentOrInstruction(text, end)
		if next > end {
			end = next
			continue
		}
		c := text[end]
		end++
		switch {
		case c == '"' || c == '\'':
			end = skipPast(text, end, string(c))
		case c == '[' || c == ']':
			inSubset = c == '['
		case c == '>' && !inSubset:
			return start, end
		}
	}
	return 0, 0
}

func skipCommentOrInstruction(text []byte, at int) int {
	switch {
	case bytes.HasPrefix(text[at:], []byte("<!--")):
		return skipPast(text, at+len("<!--"), "-->")
	case bytes.HasPrefix(text[at:], []byte("<?")):
		return skipPast(text, at+len("<?"), "?>")
	}
	return at
}

// skipPast returns the offset after the next closer, or the end of the text.
func skipPast(text []byte, from int, closer string) int {
	n := bytes.Index(text[from:], []byte(closer))
	if n < 0 {
		return len(text)
	}
	return from + n + len(closer)
}

type entityExpander struct {
	values      map[string][]byte
	longestName int
	left        int // bytes that entities may still add
}

func (e *entityExpander) declare(name string, quoted []byte) {
	if _, declared := e.values[name]; declared { // The first declaration counts.
		return
	}
	value := quoted[1 : len(quoted)-1]
	if !bytes.Contains(value, []byte("<")) { // It may stand in an attribute, which its quotes must not end.
		value = bytes.ReplaceAll(value, []byte(`"`), []byte("&quot;"))
		value = bytes.ReplaceAll(value, []byte(`'`), []byte("&#39;"))
	}
	const maxName = 256 // It bounds the search for the ";" of a reference.
	e.values[name] = value
	e.longestName = min(max(e.longestName, len(name)), maxName)
}

func (e *entityExpander) expand(out, text []byte, depth int) []byte {
	for len(e.values) > 0 {
		before, after, found := bytes.Cut(text, []byte("&"))
		if !found {
			break
		}
		out = append(out, before...)
		name, _, ended := bytes.Cut(after[:min(len(after), e.longestName+1)], []byte(";"))
		value, declared := e.values[string(name)]
		if !ended || !declared || depth == maxEntityDepth || len(value) >= e.left {
			out = append(out, '&')
			text = after
			continue
		}
		e.left -= len(value) + 1
		out = e.expand(out, value, depth+1)
		text = after[len(name)+len(";"):]
	}
	return append(out, text...)
}

// unmarkedUTF16 returns the charset of XML that is in UTF-16 and has no byte order mark (XML 1.0, appendix F), or "".
func unmarkedUTF16(src []byte) string {
	switch {
	case bytes.HasPrefix(src, []byte("<\x00")):
		return "utf-16le"
	case bytes.HasPrefix(src, []byte("\x00<")):
		return "utf-16be"
	}
	return ""
}
