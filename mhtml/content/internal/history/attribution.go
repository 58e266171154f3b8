package history

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxAttribution is the length in bytes past which a line is prose.
const maxAttribution = 400

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	timePattern = lazyPattern(`\d\x{200e}*[:h時时]\x{200e}*\d\d|(?i:kl|klo)\.? \d+\.\d\d`)
	datePattern = lazyPattern(`(?:^|\D)(?:19|20|25)\d\d(?:\D|$)|\d[./-] ?\d\d?[./-] ?\d`)
	// ownWordsPattern finds an English attribution that has run into the end of a sentence.
	ownWordsPattern = lazyPattern(`^[^-].*\S ?On (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|\d)`)
)

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func hasAddress(text string) bool {
	before, after, ok := strings.Cut(text, "@")
	if !ok {
		// List archives write "<ann at example.org>".
		_, bracketed, _ := strings.Cut(text, "<")
		return strings.Contains(bracketed, " at ") && strings.Contains(bracketed, ">")
	}
	return before != "" && after != "" && !strings.HasSuffix(before, " ") && !strings.HasPrefix(after, " ")
}

// numberedPart returns text from a little before its first digit to its last, which is all that a pattern need see.
func numberedPart(text string) string {
	const digits = "0123456789"
	start := strings.IndexAny(text, digits)
	if start < 0 {
		return ""
	}
	return text[max(start-len("klo. "), 0) : strings.LastIndexAny(text, digits)+1]
}

func hasTime(text string) bool { return timePattern().MatchString(numberedPart(text)) }

func hasDate(text string) bool {
	// Arabic and Persian clients write their own digits.
	isOtherDigit := func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsDigit(r) }
	return datePattern().MatchString(numberedPart(text)) || strings.ContainsFunc(text, isOtherDigit)
}

func endsWithColon(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// endsLikeAttribution spares most lines the closer look.
func endsLikeAttribution(text string) bool {
	return len(text) <= maxAttribution && (endsWithColon(text) || strings.HasSuffix(text, "---") || strings.HasSuffix(text, ">>>"))
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return strings.ContainsRune("!?:。！？", last) || last == '.' && !hasTime(text)
}

// hasVerb reports whether text says, in any known language, that somebody wrote.
func hasVerb(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if words().verbs[word] {
			return true
		}
	}
	return slices.ContainsFunc(words().verbPhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// speaksToReader holds for a sentence like "As you wrote:", which no client makes.
func speaksToReader(text string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		switch word {
		case "as", "what", "we", "this", "they", "he", "she", "which", "wie", "comme":
			return true
		}
	}
	return strings.Contains(" "+text, " I wrote")
}

// isAttribution reports whether the text directly above a marked quote says whose it is.
func isAttribution(text string, clientMark bool) bool {
	const fewWords = 8
	if len(text) > maxAttribution {
		return false
	}
	wrote := hasVerb(text)
	if !wrote && !endsWithColon(text) {
		// Gmail once wrote only the date and the sender.
		hasItsForm := hasAddress(text) && strings.HasSuffix(text, ">") || strings.Contains(text, " GMT+") && hasDigit(text[:1])
		return hasItsForm && hasDate(text)
	}
	signs := count(hasDate(text), hasTime(text), hasAddress(text))
	switch {
	case wrote && signs > 0:
		return endsWithColon(text) || signs > 1 || !speaksToReader(text)
	case wrote:
		return endsLikeAttribution(text) && len(strings.Fields(text)) <= fewWords && !speaksToReader(text)
	}
	return signs > 1 || clientMark && signs > 0 || hasAddress(text) && strings.HasSuffix(strings.TrimRight(text, ": "), ">")
}

// IsBetweenArrows reports whether a line has the form of GroupWise's attribution, whose arrows are no quote marks.
func IsBetweenArrows(line string) bool {
	return strings.HasPrefix(line, ">>> ") && strings.HasSuffix(strings.TrimRight(line, " "), " >>>")
}

// isFullAttribution reports whether text is so surely an attribution that what follows needs no marks.
func isFullAttribution(text string, clientMark bool, purpose Purpose) bool {
	addressed := hasAddress(text)
	switch {
	case strings.HasSuffix(text, " >>>"):
		return hasDate(text) && hasTime(text) // GroupWise
	case purpose == Original && !clientMark:
		return addressed && hasVerb(text) && hasDate(text)
	case hasVerb(text):
		signs := count(addressed, clientMark, hasOpening(text), strings.HasPrefix(text, "--"), strings.HasSuffix(text, "--"))
		if signs < 2 { // The patterns cost more than all the rest.
			signs += count(hasDate(text), hasTime(text))
		}
		return signs > 1 && !speaksToReader(text)
	}
	return endsWithColon(text) && (addressed || clientMark) && hasDate(text) && hasTime(text)
}

func count(conditions ...bool) int {
	n := 0
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

// hasOpening reports whether text begins as dated attributions do, as with "On" or "Am".
func hasOpening(text string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(text, "- "), " ")
	return words().openings[strings.ToLower(first)] && hasDigit(text)
}

func hasOpeningAndDate(text string) bool { return hasOpening(text) && hasDate(text) }

// isWrappedStart reports whether a line is the beginning of the attribution that joined holds.
func isWrappedStart(line, joined string) bool {
	const shortestWrapped = 40
	if hasOpening(line) {
		return hasDate(line) || hasTime(line)
	}
	rest := joined[len(line):]
	return len(line) >= shortestWrapped && hasDate(line) && hasTime(line) && !hasDate(rest)
}

func beginsWithOwnWords(text string) bool {
	return len(text) <= maxAttribution && strings.LastIndex(text, "On ") > 0 && ownWordsPattern().MatchString(text)
}

// framedPhrase returns the words of a line like "-----Original Message-----", in lower case, or "".
func framedPhrase(text string) string {
	const frame = "-_=—–#*"
	if first, _ := utf8.DecodeRuneInString(text); !strings.ContainsRune(frame, first) {
		return ""
	}
	inside := strings.TrimLeft(text, frame+" ")
	if len(text)-len(inside) < len("--") || len(inside) == 0 {
		return ""
	}
	end := strings.Index(inside, "--")
	if end < 0 {
		end = len(inside)
	}
	if end > maxAttribution {
		return ""
	}
	return strings.ToLower(strings.TrimRight(inside[:end], frame+" :"))
}

// isSeparator reports whether a line says that an earlier message follows.
func isSeparator(text string) bool {
	phrase := framedPhrase(text)
	if phrase == "" {
		return false
	}
	// Help desks ask for the answer above a line.
	return words().separators[phrase] || strings.Contains(phrase, "above this line")
}

// isForwardMark reports whether a line says that a forwarded message follows.
func isForwardMark(text string) bool {
	phrase := framedPhrase(text)
	if phrase == "" && endsWithColon(text) && len(text) <= maxAttribution {
		return words().forwardMarks[strings.ToLower(strings.TrimRight(text, ":： "))]
	}
	return words().forwardMarks[phrase] || strings.HasPrefix(phrase, "forwarded message from ") || strings.HasPrefix(phrase, "forwarded by ")
}
