package sanitize

import (
	"bytes"
	"sync"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

// Most of a page that a browser has saved is already spelled as [Saved] would
// write it: text, and tags such as <span class="x"> and </span>. This file
// recognizes a run of those, which is then copied and never becomes tokens.
// Whatever it does not recognize is left to the scanner.

// copyRun writes the run that text begins with, and returns its length.
func (w *savedWriter) copyRun(text []byte) int {
	if !w.hasContent || w.style.isOpen {
		return 0
	}
	for at := 0; ; {
		end := w.runEnd(text, at)
		w.Text = append(w.Text, text[at:end]...)
		at = w.copyWebLink(text, end)
		if at == end {
			return end
		}
	}
}

// runMargin is how much text must follow a place for words to be read there.
const runMargin = 2 * ascii.WordSize

// runEnd returns the offset of the first "<" that does not begin a plain tag, or the end of the text.
func (w *savedWriter) runEnd(text []byte, at int) int {
	openings := plainTagOpenings()
	for {
		at = indexOfNear(text, at, '<')
		if at+runMargin > len(text) {
			return at
		}
		nameStart := at + len("<")
		isEndTag := text[nameStart] == '/'
		if isEndTag {
			nameStart++
		}
		word := ascii.WordAt(text, nameStart)
		nameLength := firstOf(word, '>', ' ')
		if nameLength == ascii.WordSize || !openings.Get(word.Prefix(nameLength+1)) {
			return at
		}
		end := nameStart + nameLength
		if text[end] == ' ' && !isEndTag {
			end = w.plainAttributesEnd(text, end)
		}
		if text[end] != '>' {
			return at
		}
		at = end + len(">")
	}
}

// copyWebLink writes an <a> tag that is plain but for an absolute href, if
// that needs no gap. It returns the offset after the tag, or else start.
func (w *savedWriter) copyWebLink(text []byte, start int) int {
	const opener = ` href="`
	if w.Hyperlink == nil || !bytes.HasPrefix(text[start:], []byte("<a ")) {
		return start
	}
	hrefStart := w.plainAttributesEnd(text, start+len("<a"))
	if !bytes.HasPrefix(text[hrefStart:], []byte(opener+"http")) {
		return start
	}
	valueStart := hrefStart + len(opener)
	hrefEnd := plainValueEnd(text, valueStart)
	if hrefEnd < 0 {
		return start
	}
	end := w.plainAttributesEnd(text, hrefEnd)
	if text[end] != '>' {
		return start
	}
	w.runLink = w.Scan.NewRef(markup.Unescape(text[valueStart:hrefEnd-len(`"`)], nil), "")
	w.runLink.Element = "a"
	w.runLink.Attribute = "href"
	w.runLink.Role = rewrite.Hyperlink
	if w.runLink.IsRelative() {
		return start
	}
	url, ok := w.Hyperlink(&w.runLink)
	if !ok {
		return start
	}
	end += len(">")
	w.Text = append(w.Text, "<a"...)
	w.writeKnownURL(knownURL{opener, url})
	w.Text = append(w.Text, text[start+len("<a"):hrefStart]...)
	w.Text = append(w.Text, text[hrefEnd:end]...)
	return end
}

// plainAttributesEnd passes the attributes that can be copied, each with one space before it.
// The offset that it takes and the one that it returns are both within the text.
func (w *savedWriter) plainAttributesEnd(text []byte, at int) int {
	for text[at] == ' ' {
		end := w.plainAttributeEnd(text, at+len(" "))
		if end < 0 {
			break
		}
		at = end
	}
	return at
}

// plainAttributeEnd returns the offset after an attribute that can be copied, or -1.
func (w *savedWriter) plainAttributeEnd(text []byte, start int) int {
	const class = `class="` // Two in three are.
	if bytes.HasPrefix(text[start:], []byte(class)) {
		return plainValueEnd(text, start+len(class))
	}
	nameEnd := cssNameEnd(text, start)
	name := text[start:nameEnd]
	isStyle := string(name) == "style"
	if !bytes.HasPrefix(text[nameEnd:], []byte(`="`)) || !isStyle && !w.isPlainName(name) {
		return -1
	}
	end := plainValueEnd(text, nameEnd+len(`="`))
	if isStyle && end >= 0 && mayHoldFunction(text[nameEnd:end]) {
		return -1
	}
	return end
}

// plainValueEnd returns the offset after the quote that ends a value, or -1 if a "<" or the margin comes first.
func plainValueEnd(text []byte, at int) int {
	for ; at+runMargin <= len(text); at += ascii.WordSize {
		length := firstOf(ascii.WordAt(text, at), '"', '<')
		if length == ascii.WordSize {
			continue
		}
		at += length
		if text[at] == '<' {
			break
		}
		return at + len(`"`)
	}
	return -1
}

// mayHoldFunction takes CSS as it stands in an attribute. Without a function it can load nothing.
func mayHoldFunction(raw []byte) bool { return ascii.HoldsAny(raw, "(&") }

// isPlainName reports whether an attribute of HTML is harmless with any value, and is written under this very name.
func (w *savedWriter) isPlainName(name []byte) bool {
	switch string(name) { // These spare most a look-up.
	case "class", "alt", "d", "height", "rel", "role", "target", "title", "type", "width":
		return true
	case "href", "src":
		return false
	case "id":
		return w.IDPrefix == ""
	}
	if isAuthorsAttribute(name) {
		return isHTMLName(name)
	}
	known := w.attributes[string(name)]
	return known.kind == plainAttribute && known.name == string(name)
}

// plainTagOpenings holds the names of the elements that neither the writer nor the
// scanner keeps track of, each with the byte after it. Only short ones fit.
var plainTagOpenings = sync.OnceValue(func() *markup.WordMap[bool] {
	set := &markup.WordMap[bool]{}
	for name, e := range savedElementsByName() {
		isPlain := e.kind == ordinaryElement || e.kind == voidElement
		if isPlain && e.name == name && name != "picture" && markup.CanSkip(name) && len(name) < ascii.WordSize {
			set.Set(name+">", true)
			set.Set(name+" ", true)
		}
	}
	return set
})
