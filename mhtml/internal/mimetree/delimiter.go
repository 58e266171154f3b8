package mimetree

import (
	"bytes"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// delimiter is a boundary line, or the end of the input if it has no owner.
type delimiter struct {
	owner       *Part
	start, next int // the offsets of the line and of the one after it
	closing     bool
}

// classify returns the multipart that a line is a delimiter of. The whole
// boundary must match, since mailers nest boundaries that begin alike.
func (s *splitter) classify(line []byte) (owner *Part, closing bool) {
	name, ok := bytes.CutPrefix(bytes.TrimRight(line, " \t\r"), []byte("--"))
	if !ok {
		return nil, false
	}
	owner = s.open[string(name)]
	name, ok = bytes.CutSuffix(name, []byte("--"))
	if !ok {
		return owner, false
	}
	// A line such as "--a--" can close "a" or separate the parts of "a--". The inner one wins.
	closed := s.open[string(name)]
	if closed != nil && (owner == nil || closed.Index > owner.Index) {
		return closed, true
	}
	return owner, false
}

func (s *splitter) isDelimiter(line []byte) bool {
	owner, _ := s.classify(line)
	return owner != nil
}

func (s *splitter) endOfInput() delimiter { return delimiter{start: len(s.data), next: len(s.data)} }

func (s *splitter) nextDelimiter(from int) delimiter {
	return s.nextDelimiterBy(transfer.NextDashLine, from)
}

// lineSearch returns the offset of the first line that may be a delimiter, or the length of text. From starts a line.
type lineSearch func(text []byte, from int) int

// delimiterAfterText is nextDelimiter for a body that is full of dashes. Where only one
// boundary can end it, the search is for the byte of that boundary that text has least.
func (s *splitter) delimiterAfterText(p *Part) delimiter {
	const rarestFirst = "ZQJXKYVW_UHGMNRP"
	if len(s.open) != 1 || p.Parent == nil || s.open[p.Parent.boundary] == nil {
		return s.nextDelimiter(p.Header.Body)
	}
	opening := "--" + p.Parent.boundary
	for i := range len(rarestFirst) {
		if anchor := strings.IndexByte(opening, rarestFirst[i]); anchor >= 0 {
			search := func(text []byte, from int) int { return transfer.NextLineWith(text, from, opening, anchor) }
			return s.nextDelimiterBy(search, p.Header.Body)
		}
	}
	return s.nextDelimiter(p.Header.Body)
}

func (s *splitter) nextDelimiterBy(search lineSearch, from int) delimiter {
	for len(s.open) > 0 && from < len(s.data) {
		start := search(s.data, from)
		line, _, rest := transfer.CutLine(s.data[start:])
		from = len(s.data) - len(rest)
		if owner, closing := s.classify(line); owner != nil {
			return delimiter{owner, start, from, closing}
		}
	}
	return s.endOfInput()
}

// Chrome's boundaries begin with these two.
const chromeDashes, chromeWord = "----", "MultipartBoundary--"

func isChromeBoundary(boundary string) bool {
	return strings.HasPrefix(boundary, chromeDashes+chromeWord)
}

// nextChromeDelimiter also looks within lines, as older versions of Chrome put no line end after a binary part.
func (s *splitter) nextChromeDelimiter(body int) delimiter {
	const longestLine = 128
	for word := body; ; word++ {
		distance := bytes.Index(s.data[word:], []byte(chromeWord))
		if distance < 0 {
			return s.endOfInput()
		}
		word += distance
		start := max(word-len("--"+chromeDashes), body)
		line, eol, _ := transfer.CutLine(s.data[start:min(start+longestLine, len(s.data))])
		if owner, closing := s.classify(line); owner != nil {
			return delimiter{owner, start, start + len(line) + len(eol), closing}
		}
	}
}

// addsDelimiter reports whether new text in the part's body would end the part, where the old text did not.
func (p *Part) addsDelimiter(newText, oldText []byte) bool {
	exact, alike := p.countDelimiters(newText)
	if exact+alike == 0 {
		return false
	}
	_, alikeBefore := p.countDelimiters(oldText)
	return exact > 0 || alike > alikeBefore
}

// countDelimiters counts the lines that are delimiters of an enclosing multipart,
// and those that only begin like one, which is enough for some readers.
func (p *Part) countDelimiters(text []byte) (exact, alike int) {
	for p.Parent != nil && len(text) > 0 {
		var line []byte
		line, _, text = transfer.CutLine(text[transfer.NextDashLine(text, 0):])
		line = bytes.TrimPrefix(line, []byte("--"))
		for outer := p.Parent; outer != nil && outer.enclosed == nil; outer = outer.Parent {
			rest, begins := bytes.CutPrefix(line, []byte(outer.boundary))
			if !begins || outer.boundary == "" {
				continue
			}
			rest = bytes.TrimRight(rest, " \t\r")
			if len(rest) == 0 || string(rest) == "--" {
				exact++
			} else {
				alike++
			}
		}
	}
	return exact, alike
}
