package imapbatch

import (
	"cmp"
	"mime"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"

	"github.com/relink/relink/mhtml"
)

// likeness is a way in which two messages can be the same.
type likeness uint8

// The likenesses. All but the first also compare the subject,
// and the Message-ID or else the addresses.
const (
	sameBytes likeness = iota
	// sameParts allows other headers, boundaries, encodings and white space.
	sameParts
	// sameRichParts also allows another plain alternative to an HTML body, which Exchange writes anew,
	// and other bytes in a part that has a URL, which may have been fetched and embedded at another time.
	sameRichParts
	// sameWords also allows other links, so it holds between a message and any rewrite of it.
	sameWords
	// sameHeadersAndWords is sameWords between messages whose headers nothing else has touched.
	sameHeadersAndWords

	likenessCount
)

// fingerprint is what is compared of a message. It is computed for both sides in
// the same run and never stored, so it may change from one release to the next.
type fingerprint struct {
	sum       string // see sumOf
	key       string // see keyOf
	subject   uint64
	addresses uint64
	content   [likenessCount]uint64
}

// mark is equal for two messages that have a likeness.
type mark struct {
	likeness  likeness
	id        string // the sum or the key
	subject   uint64
	addresses uint64
	content   uint64
}

// mark returns what to look for in order to find a message like this one.
func (f *fingerprint) mark(l likeness) mark {
	switch {
	case l == sameBytes:
		return mark{likeness: l, id: f.sum}
	case f.key != "":
		return mark{likeness: l, id: f.key, subject: f.subject, content: f.content[l]}
	}
	return f.markWithoutID(l)
}

func (f *fingerprint) markWithoutID(l likeness) mark {
	return mark{likeness: l, subject: f.subject, addresses: f.addresses, content: f.content[l]}
}

// marks returns what a stored message can be found by. Its Message-ID may be one that the server added.
func (f *fingerprint) marks(l likeness) []mark {
	if l == sameBytes || f.key == "" {
		return []mark{f.mark(l)}
	}
	return []mark{f.mark(l), f.markWithoutID(l)}
}

func fingerprintOf(data []byte) *fingerprint {
	f := &fingerprint{sum: sumOf(data), key: keyOf(data), subject: hashSubject(data), addresses: hashAddresses(data)}
	msg, err := mhtml.Parse(data, nil)
	if err != nil {
		whole := hashText(string(data)).all
		f.content = [likenessCount]uint64{sameParts: whole, sameRichParts: whole, sameWords: whole, sameHeadersAndWords: whole}
		return f
	}
	for _, part := range msg.Parts() {
		if !part.IsLeaf() {
			continue
		}
		// A sum leaves the order of the parts open.
		hashes := hashPart(part)
		f.content[sameParts] += hashes.all
		if !isPlainAlternative(part) {
			f.content[sameRichParts] += hashes.stable
			f.content[sameWords] += hashes.withoutLinks
		}
	}
	f.content[sameHeadersAndWords] = f.content[sameWords] + hashHeaders(data)
	return f
}

// hashHeaders leaves out the Content- headers, which a rewrite can change.
func hashHeaders(data []byte) uint64 {
	var hasher xxh3.Hasher
	for name, value := range rawHeaders(data) {
		name = strings.ToLower(name)
		if !strings.HasPrefix(name, "content-") && name != "mime-version" {
			_, _ = hasher.WriteString(name + ":" + withoutSpace(value)) // A hash takes any write.
		}
	}
	return hasher.Sum64()
}

func hashSubject(data []byte) uint64 {
	raw := strings.Join(strings.Fields(rawHeader(data, "Subject")), " ")
	decoded, _ := new(mime.WordDecoder).DecodeHeader(raw) // One in an unknown charset is compared as it is.
	return xxh3.HashString(withoutSpace(cmp.Or(decoded, raw)))
}

func hashAddresses(data []byte) uint64 {
	var sum uint64
	for _, name := range []string{"From", "To", "Cc"} {
		raw := strings.Join(strings.Fields(rawHeader(data, name)), " ")
		list, err := mail.ParseAddressList(raw)
		if err != nil {
			sum += xxh3.HashString(name + raw)
		}
		for _, address := range list {
			sum += xxh3.HashString(name + strings.ToLower(address.Address))
		}
	}
	return sum
}

func isPlainAlternative(part *mhtml.Part) bool {
	if part.MediaType != "text/plain" || part.Parent == nil || part.Parent.MediaType != "multipart/alternative" {
		return false
	}
	return slices.ContainsFunc(part.Parent.Children, func(sibling *mhtml.Part) bool { return sibling.IsHTML() || !sibling.IsLeaf() })
}

// partHashes are hashes of a part's content.
type partHashes struct {
	all          uint64
	stable       uint64 // without what depends on the bytes of a fetched file
	withoutLinks uint64 // without all that a rewrite can change
}

func hashPart(part *mhtml.Part) partHashes {
	hashes := hashContent(part)
	if part.Location() != "" && !part.IsHTML() && part.MediaType != "text/plain" {
		hashes.stable = xxh3.HashString(part.Location())
		hashes.withoutLinks = 0
	}
	return hashes
}

func hashContent(part *mhtml.Part) partHashes {
	isText := strings.HasPrefix(part.MediaType, "text/") || strings.HasSuffix(part.MediaType, "xml") || part.MediaType == "application/ics"
	if !isText {
		sum := xxh3.Hash(part.Body())
		return partHashes{sum, sum, sum}
	}
	text, _ := part.Text() // It fails only for a part that has to be fetched.
	if part.IsHTML() {
		return hashHTML(text)
	}
	hashes := hashText(text)
	if part.MediaType != "text/plain" { // Links in a style sheet or a calendar are not words of their own.
		hashes.withoutLinks = 0
	}
	return hashes
}

// generatedCID matches the URLs that package mhtml makes from a part's bytes.
var generatedCID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`cid:\w+@relink\.invalid`) })

// wordHasher hashes text without its white space. A hash takes any write.
type wordHasher struct{ all, stable, withoutLinks xxh3.Hasher }

// addText adds what a reader sees.
func (h *wordHasher) addText(text string) {
	for word := range strings.FieldsSeq(text) {
		_, _ = h.all.WriteString(word)
		_, _ = h.stable.WriteString(word)
		if !mayBeLink(word) {
			_, _ = h.withoutLinks.WriteString(word)
		}
	}
}

// mayBeLink also holds for most pieces of a URL that runs over several lines.
func mayBeLink(word string) bool {
	return strings.ContainsAny(word, "/=%") || strings.Contains(word, "www.") || strings.Contains(word, "mailto:")
}

// addMarkup adds an attribute, a comment or a style sheet, any of which may hold a link.
func (h *wordHasher) addMarkup(text string) {
	text = withoutSpace(text)
	_, _ = h.all.WriteString(text)
	if strings.Contains(text, "cid:") {
		text = generatedCID().ReplaceAllLiteralString(text, "cid:")
	}
	_, _ = h.stable.WriteString(text)
}

func (h *wordHasher) sums() partHashes {
	return partHashes{h.all.Sum64(), h.stable.Sum64(), h.withoutLinks.Sum64()}
}

func hashText(text string) partHashes {
	var hasher wordHasher
	hasher.addText(text)
	return hasher.sums()
}

// unseenElements are those whose content comes as one token of text, but is markup or a style sheet.
var unseenElements = []string{"style", "noscript", "noframes", "noembed", "iframe"}

// hashHTML leaves out tags and the declaration of the charset, which a server may add.
func hashHTML(page string) partHashes {
	var hasher wordHasher
	var visible strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(page))
	isUnseen := false
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		switch {
		case token.Type == html.CommentToken, token.Type == html.TextToken && isUnseen:
			hasher.addMarkup(token.Data)
		case token.Type == html.TextToken:
			visible.WriteString(token.Data)
		case token.Data == "wbr": // It can stand inside a URL.
		case !declaresCharset(token):
			visible.WriteByte(' ')
			for _, attribute := range token.Attr {
				hasher.addMarkup(attribute.Val)
			}
		}
		isUnseen = token.Type == html.StartTagToken && slices.Contains(unseenElements, token.Data)
	}
	hasher.addText(visible.String())
	return hasher.sums()
}

func declaresCharset(token html.Token) bool {
	return token.Data == "meta" && slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
		return a.Key == "charset" || a.Key == "http-equiv" && strings.EqualFold(a.Val, "Content-Type")
	})
}
