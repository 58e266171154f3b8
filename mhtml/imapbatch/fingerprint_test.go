package imapbatch

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func TestLikeness(t *testing.T) {
	const headers = "From: A <a@example.org>\r\nSubject: Grüße\r\n"
	const id = "Message-ID: <1@example.org>\r\n"
	message := func(headers, plain, page string, more ...string) string {
		alternatives := Multipart("alternative", Part("text/plain", plain), page)
		return headers + Multipart("related", append([]string{alternatives}, more...)...)
	}
	html := func(text string) string { return Part("text/html; charset=utf-8", text) }
	page := html(`<a href="http://a.example/">Süß</a>`)
	for name, c := range map[string]struct {
		stored string
		want   []likeness
	}{
		"other boundaries": {message(headers, "text", page), []likeness{sameParts, sameRichParts, sameWords, sameHeadersAndWords}},
		"other encodings": {
			message("From: \"A\" <a@example.org>\r\nSubject: =?iso-8859-1?q?Gr=FC=DFe?=\r\n", "text\r\n",
				Base64("text/html; charset=iso-8859-1", []byte("<html><meta charset=iso-8859-1><a href='http://a.example/'>S\xfc\xdf</a>"))),
			[]likeness{sameParts, sameRichParts, sameWords},
		},
		"an added id":      {message(id+headers, "text", page), []likeness{sameParts, sameRichParts, sameWords}},
		"other plain text": {message(headers, "new text", page), []likeness{sameRichParts, sameWords, sameHeadersAndWords}},
		"another link":     {message(headers, "text", html(`<a href="http://b.example/">Süß</a>`)), []likeness{sameWords, sameHeadersAndWords}},
		"an embedded file": {message(headers, "text", page, Image("a.png", 1)), []likeness{sameWords, sameHeadersAndWords}},
		"another word":     {message(headers, "text", html(`<a href="http://a.example/">Sauer</a>`)), nil},
		"an attachment":    {message(headers, "text", page, Base64("application/pdf", []byte("%PDF"))), nil},
		"another address":  {message("To: b@example.org\r\n"+headers, "text", page), nil},
	} {
		wanted := fingerprintOf([]byte(message(headers, "text", page)))
		stored := fingerprintOf([]byte(c.stored))
		var got []likeness
		for l := range likenessCount {
			if slices.Contains(stored.marks(l), wanted.mark(l)) {
				got = append(got, l)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got likenesses %v, want %v", name, got, c.want)
		}
	}
}

// Without a state file, Undo depends on this.
func TestRewritesKeepHeadersAndWords(t *testing.T) {
	moveAll := func(l *mhtml.Link) (string, bool) {
		_, rest, isURL := strings.Cut(l.Value, "://")
		return "https://new.example/" + rest, isURL
	}
	for _, path := range Corpus(t, "mail", "mhtml") {
		original := Read(t, path)
		msg, err := mhtml.Parse(original, &mhtml.Options{TextLinks: true})
		if err != nil {
			continue
		}
		out, err := msg.Rewrite(mhtml.Compose(mhtml.ToCID, moveAll))
		Must(t, err)
		if fingerprintOf(out.Bytes()).mark(sameHeadersAndWords) != fingerprintOf(original).mark(sameHeadersAndWords) {
			t.Errorf("%s is not like its rewrite", filepath.Base(path))
		}
	}
}

func FuzzFingerprint(f *testing.F) {
	for _, s := range slices.Concat(samples, numbered(1)) {
		f.Add(s.content)
	}
	f.Fuzz(func(t *testing.T, message string) {
		before := fingerprintOf([]byte(message))
		if strings.HasPrefix(message, " ") || strings.HasPrefix(message, "\t") {
			return
		}
		if got := keyOf([]byte("X-Stored: yes\r\n" + message)); got != before.key {
			t.Errorf("an added header changed the key from %q to %q", before.key, got)
		}
	})
}
