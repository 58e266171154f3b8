package history

import (
	"slices"
	"strings"
	"unicode"
)

// holdsAnswers reports whether the sender has typed into the unmarked message whose introduction
// reaches from line start to end. No mark says where such answers stop, so all of that message must stay.
func (f *finder) holdsAnswers(start, end int) bool {
	return announcesAnswers(f.openingWords(start)) || f.hasSendersTag(end)
}

// openingWords returns the first words above a line, in lower case. Further down come signatures and disclaimers.
func (f *finder) openingWords(end int) []string {
	const mostWords = 80
	var opening []string
	for i := range end {
		if f.isQuoted(i) {
			continue
		}
		for word := range strings.FieldsFuncSeq(f.text(i), endsWord) {
			opening = append(opening, strings.ToLower(word))
			if len(opening) == mostWords {
				return opening
			}
		}
	}
	return opening
}

func endsWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

// announcesAnswers holds for words like "my comments are in red" or "see below".
func announcesAnswers(opening []string) bool {
	const reach = 5 // words
	for i, word := range opening {
		isOwn := i == 0 || !words().yours[opening[i-1]]
		near := opening[max(i-reach, 0):min(i+reach+1, len(opening))]
		if words().answers[word] && isOwn && holdsAny(near, words().places) {
			return true
		}
	}
	return holdsAny(opening, words().pointers)
}

// holdsAny reports whether a text holds one of the phrases as whole words. In scripts without spaces any match counts.
func holdsAny(text, phrases []string) bool {
	spaced := " " + strings.Join(text, " ") + " "
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		if !strings.Contains(spaced, phrase) {
			return false
		}
		return strings.Contains(spaced, " "+phrase+" ") || strings.ContainsFunc(phrase, isUnspaced)
	})
}

func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Katakana) }

// hasSendersTag looks for "[Ann]", which Outlook can put before each answer, in the message that begins at a line.
func (f *finder) hasSendersTag(first int) bool {
	for tagged := first; tagged < len(f.lines); tagged++ {
		if f.isTagged(tagged) && !f.isQuoted(tagged) {
			return !f.hasIntroduction(first, tagged)
		}
	}
	return false
}

func (f *finder) hasIntroduction(start, end int) bool {
	for i := start; i < end; i++ {
		if f.introductionEnd(i) > i {
			return true
		}
	}
	return false
}

func (f *finder) isTagged(i int) bool {
	const longestTag = 60 // bytes
	_, afterBracket, hasBracket := strings.Cut(f.lines[i].Text, "[")
	if !hasBracket {
		return false
	}
	for piece := range strings.SplitSeq(afterBracket, "[") {
		tag, _, isClosed := strings.Cut(piece, "]")
		if isClosed && len(tag) <= longestTag && f.sender().isNamedBy(tag) {
			return true
		}
	}
	return false
}

// Name is the words of a sender's name, in lower case.
type Name []string

// NameOf reads a name like "Ann Lee" or "Lee, Ann (Sales)".
func NameOf(text string) Name {
	const mostWords = 8
	text, _, _ = strings.Cut(text, "(")
	if family, given, ok := strings.Cut(text, ","); ok {
		text = given + " " + family
	}
	name := strings.FieldsFunc(strings.ToLower(text), endsWord)
	return name[:min(len(name), mostWords)]
}

// isNamedBy holds for some of the name's words, and for its initials.
func (n Name) isNamedBy(tag string) bool {
	tagWords := NameOf(tag)
	if len(n) == 0 || len(tagWords) == 0 || strings.Contains(tag, "@") {
		return false
	}
	isOtherWord := func(word string) bool { return !slices.Contains(n, word) }
	if !slices.ContainsFunc(tagWords, isOtherWord) {
		return true
	}
	letters := strings.Join(tagWords, "")
	firstAndLast := Name{n[0], n[len(n)-1]}
	return letters == n.initials() || letters == firstAndLast.initials()
}

func (n Name) initials() string {
	var initials []rune
	for _, word := range n {
		initials = append(initials, []rune(word)[0])
	}
	return string(initials)
}
