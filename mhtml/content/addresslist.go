package content

import (
	"iter"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

// ParseAddresses reads the value of an address field (RFC 5322 section 3.4) whose
// encoded words are not yet decoded. It decodes names only once the addresses
// are found, so nothing within a name can become an address.
//
// Unlike net/mail it does not give up on a damaged field. It accepts semicolons
// or nothing between mailboxes, unquoted commas in names, and unclosed quotes,
// comments and brackets.
func ParseAddresses(value string) Addresses {
	const usualWords = 4
	p := addressParser{phrase: make([]word, 0, usualWords)}
	// With no semicolon to end a group, a colon before brackets is part of a name.
	hasGroups := strings.Contains(value, ";") || !strings.Contains(value, "<")
	for w := range fieldWords(value) {
		switch w.kind {
		case comma:
			p.endMailbox()
		case semicolon:
			p.endMailbox()
			p.endGroup()
		case colon:
			p.addColon(hasGroups)
		case comment:
			p.addComment(w.text)
		case bracketed:
			p.addBracketed(w.text)
		case atom, quoted, encoded:
			p.phrase = append(p.phrase, w)
		}
	}
	p.endMailbox()
	p.endGroup()
	return p.list
}

type addressParser struct {
	list    Addresses
	group   string
	phrase  []word // since the last mailbox
	comment string
	// loose are words that ended at a comma with no address. They are the start of
	// the next name, as in Doe, John <j@example.org>, or else stand for themselves.
	loose [][]word
	// closed says that a bracketed address was read and no separator has followed.
	closed bool
}

func (p *addressParser) add(name, address string) {
	p.list = append(p.list, Address{Name: name, Address: oneLine(address), Group: p.group})
}

func (p *addressParser) addColon(hasGroups bool) {
	switch {
	case len(p.phrase) == 0:
	case len(p.phrase) == 1 && strings.EqualFold(p.phrase[0].raw, "mailto"):
		p.phrase = p.phrase[:0] // Somebody has pasted a URL.
	case !hasGroups || p.group != "":
		p.phrase = append(p.phrase, word{kind: atom, raw: ":", text: ":"})
	default:
		p.addLoose()
		p.group = phraseText(p.phrase)
		p.phrase = p.phrase[:0]
	}
}

func (p *addressParser) endGroup() {
	p.addLoose()
	p.group = ""
}

// addComment keeps a comment as the name of a mailbox that has no other.
func (p *addressParser) addComment(text string) {
	text = oneLine(header.DecodeWords(text))
	switch {
	case p.closed && len(p.phrase) == 0:
		if last := &p.list[len(p.list)-1]; last.Name == "" {
			last.Name = text
		}
	case p.comment == "":
		p.comment = text
	}
}

func (p *addressParser) addBracketed(address string) {
	if len(p.phrase) == 0 {
		p.addLoose()
	}
	name := phraseText(p.phrase)
	if p.loose != nil {
		var names []string
		for _, phrase := range p.loose {
			names = append(names, phraseText(phrase))
		}
		name = strings.Join(append(names, name), ", ")
	}
	if p.comment != "" && name != "" {
		name += " (" + p.comment + ")"
	} else if p.comment != "" {
		name = p.comment
	}
	address = withoutRoute(address)
	if name != "" || address != "" {
		p.add(name, address)
		p.closed = true
	}
	p.loose = nil
	p.phrase = p.phrase[:0]
	p.comment = ""
}

// withoutRoute drops an obsolete route (RFC 5322 section 4.4) or a URL scheme before an address.
func withoutRoute(address string) string {
	address = strings.Trim(address, "<> \t")
	route, rest, found := strings.Cut(address, ":")
	if found && (strings.HasPrefix(route, "@") || strings.EqualFold(route, "mailto")) {
		return rest
	}
	return address
}

// endMailbox deals with the words before a separator, which had no address in brackets.
func (p *addressParser) endMailbox() {
	var name []word
	found := false
	for run := range unspacedRuns(p.phrase) {
		address, ok := bareAddress(run)
		if !ok {
			name = append(name, run...)
			continue
		}
		p.addLoose()
		p.add(phraseText(name), address)
		name = nil
		found = true
	}
	switch {
	case found && p.list[len(p.list)-1].Name == "":
		p.list[len(p.list)-1].Name = p.comment
	case !found && !p.closed && len(name) > 0:
		p.loose = append(p.loose, name)
	}
	p.phrase = p.phrase[:0]
	p.comment = ""
	p.closed = false
}

// addLoose adds words without an address: a single one as a local user, others as a name.
func (p *addressParser) addLoose() {
	for _, phrase := range p.loose {
		if len(phrase) == 1 && phrase[0].kind == atom {
			p.add("", phrase[0].text)
		} else if name := phraseText(phrase); name != "" {
			p.add(name, "")
		}
	}
	p.loose = nil
}

// unspacedRuns divides words at white space, except at that around an "@".
func unspacedRuns(words []word) iter.Seq[[]word] {
	return func(yield func([]word) bool) {
		start := 0
		for end := 1; end <= len(words); end++ {
			if end < len(words) && areJoined(&words[end-1], &words[end]) {
				continue
			}
			if !yield(words[start:end]) {
				return
			}
			start = end
		}
	}
}

func areJoined(first, second *word) bool {
	return !second.spaced || strings.HasSuffix(first.raw, "@") || strings.HasPrefix(second.raw, "@")
}

// bareAddress joins words into an address, if there is an "@" outside their quotes and encoded words.
func bareAddress(run []word) (string, bool) {
	var address strings.Builder
	found := false
	for _, w := range run {
		address.WriteString(w.raw)
		found = found || w.kind == atom && strings.Contains(w.text, "@")
	}
	return strings.Trim(address.String(), "<>'"), found
}

func phraseText(words []word) string {
	phrase := make([]byte, 0, usualNameLength)
	for _, w := range words {
		if w.spaced {
			phrase = append(phrase, ' ')
		}
		phrase = append(phrase, w.text...)
	}
	return oneLine(header.DecodeWords(string(phrase)))
}
