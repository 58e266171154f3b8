package rewrite

import (
	"bytes"

	"github.com/relink/relink/internal/ascii"
)

// This file finds the line ends that plain text has within its URLs.

// softBreaks finds where flowed text with DelSp=yes goes on in the next line (RFC 3676
// section 4). Each span holds the space, the line end, and the next line's quote marks and stuffing.
func softBreaks(text []byte) []Span {
	var spans []Span
	openDepth := -1 // the quote depth of the line before, if that was flowed
	breakStart := 0
	lineStart := 0
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = bytes.TrimPrefix(content, []byte(" "))
		contentStart := lineStart + len(line) - len(content)
		content = bytes.TrimRight(content, "\r\n")

		isSignature := string(content) == "-- "
		if depth == openDepth && !isSignature {
			spans = append(spans, between(breakStart, contentStart))
		}
		openDepth = -1
		if !isSignature && bytes.HasSuffix(content, []byte(" ")) {
			openDepth = depth
			breakStart = contentStart + len(content) - len(" ")
		}
		lineStart += len(line)
	}
	return spans
}

// hardBreaks finds the line ends within web URLs, each with the quote marks and the indent of
// the next line. It takes only URLs whose end is certain, since a guess could swallow a word.
func hardBreaks(text []byte) []Span {
	var spans []Span
	for colon := ascii.IndexFrom(text, 0, ':'); colon < len(text); colon = ascii.IndexFrom(text, colon+1, ':') {
		start, found := webURLAround(text, colon)
		if !found {
			continue
		}
		var breaks []Span
		var end int
		if start > 0 && text[start-1] == '<' { // RFC 3986 appendix C
			breaks, end = breaksUpToBracket(text, start)
		} else if ending := endingOfWrapper(text[start:]); ending != "" {
			breaks, end = breaksUpToEnding(text, start, ending)
		}
		spans = append(spans, breaks...)
		colon = max(colon, end-1) // What was read may hold other URLs, which are not read again.
	}
	return spans
}

// webURLAround returns the start of the web URL whose scheme ends at a colon.
func webURLAround(text []byte, colon int) (start int, found bool) {
	for _, scheme := range []string{"https", "http"} {
		start = colon - len(scheme)
		if start >= 0 && startsWebURL(text[start:]) {
			return start, true
		}
	}
	return 0, false
}

func startsWebURL(text []byte) bool {
	return ascii.HasPrefixFold(text, "https://") || ascii.HasPrefixFold(text, "http://")
}

// wrapperForms are the gateways' wrappers that always end alike. Being long, they are often broken.
var wrapperForms = []struct{ mark, ending string }{
	{".safelinks.protection.", "&reserved=0"},
	{"urldefense.proofpoint.com/v2/", "&e="},
	{"urldefense.com/v3/", "$"},
}

// endingOfWrapper returns how the URL that text begins with must end, or "".
func endingOfWrapper(text []byte) string {
	const longestOpening = 40
	opening := text[:min(len(text), longestOpening)]
	for _, form := range wrapperForms {
		before, _, found := bytes.Cut(opening, []byte(form.mark))
		if found && endOfWord(before, 0) == len(before) {
			return form.ending
		}
	}
	return ""
}

// breaksUpToBracket returns no breaks unless one word, broken only by line ends, leads to a closing bracket.
// It also returns how far it has read.
func breaksUpToBracket(text []byte, start int) (breaks []Span, end int) {
	for {
		end = endOfWord(text, start)
		if end < len(text) && text[end] == '>' {
			return breaks, end
		}
		next, found := wordInNextLine(text, end)
		if !found {
			return nil, end
		}
		breaks = append(breaks, between(end, next))
		start = next
	}
}

// breaksUpToEnding is breaksUpToBracket for a word that leads to a wrapper's ending.
func breaksUpToEnding(text []byte, start int, ending string) (breaks []Span, end int) {
	var tail []byte // the last line, and enough before it for an ending that is itself broken
	for {
		end = endOfWord(text, start)
		piece := text[start:end]
		isOtherURL := len(breaks) > 0 && bytes.Contains(piece, []byte("://"))
		if isOtherURL {
			return nil, start
		}
		tail = append(tail[max(len(tail)-len(ending), 0):], piece...)
		if bytes.Contains(tail, []byte(ending)) {
			return breaks, end
		}
		next, found := wordInNextLine(text, end)
		if !found {
			return nil, end
		}
		breaks = append(breaks, between(end, next))
		start = next
	}
}

func endOfWord(text []byte, start int) int {
	length := bytes.IndexAny(text[start:], "<> \t\r\n")
	if length < 0 {
		return len(text)
	}
	return start + length
}

// wordInNextLine returns where a word that ends its line may go on.
func wordInNextLine(text []byte, wordEnd int) (start int, found bool) {
	nextLine, isLineEnd := bytes.CutPrefix(bytes.TrimLeft(text[wordEnd:], " \r"), []byte("\n"))
	nextLine = bytes.TrimLeft(nextLine, "> \t")
	start = len(text) - len(nextLine)
	return start, isLineEnd && endOfWord(text, start) > start && !startsWebURL(nextLine)
}
