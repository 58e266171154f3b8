package markup

import "github.com/relink/relink/internal/ascii"

// AttrFilter knows a set of attribute names by first letter and length, so it also lets a few others pass.
type AttrFilter struct {
	lengths [32]uint32 // a bit for each length, by the low bits of the first byte, which both cases share
}

// Add lets a name pass.
func (f *AttrFilter) Add(name string) { f.lengths[name[0]%32] |= 1 << (len(name) % 32) }

// Passes reports whether an attribute may have one of the names.
func (f *AttrFilter) Passes(a *Attr) bool {
	return f.lengths[a.Name[0]%32]&(1<<(uint(len(a.Name))%32)) != 0
}

func (f *AttrFilter) passesAny(attrs []Attr) bool {
	for i := range attrs {
		if f.Passes(&attrs[i]) {
			return true
		}
	}
	return false
}

// inPlainHTML reports whether the next tag is read the same whatever elements are open.
func (s *Scanner) inPlainHTML() bool { return s.deferred && s.html.raw == nil && s.html.top() == 0 }

// CanSkip reports whether the tags of an element, named in lower case, have no bearing on how later ones are read.
func CanSkip(name string) bool {
	e := knownElements[name]
	return e == nil || e.traits&changesReading == 0
}

// Skip lets the caller deal with the start of what is left, unless the tree matters here. The function
// returns how much it has taken, which must be only ordinary text and whole tags for which [CanSkip] holds.
func (s *Scanner) Skip(take func(rest []byte) int) {
	if s.inPlainHTML() {
		s.Token.End += take(s.Token.source[s.Token.End:])
	}
}

// Skim is [Scanner.Next] for a caller that wants only some attributes. While the
// tree is deferred, it passes over ordinary text, end tags, and start tags with no
// attribute that the filter passes.
func (s *Scanner) Skim(wanted *AttrFilter) bool {
	tok := &s.Token
	text := tok.source
	for s.inPlainHTML() {
		start := tok.End
		if start < len(text) && text[start] != '<' {
			start = ascii.IndexFrom(text, start, '<')
		}
		tok.End = start
		kind, nameStart := tagOpening(text, start)
		if kind == Text {
			break
		}
		s.startToken()
		s.tag(kind, nameStart)
		if tok.Kind == StartTag && wanted.passesAny(tok.attrs) {
			return true
		}
	}
	return s.Next()
}
