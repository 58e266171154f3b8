package rewrite

import (
	"bytes"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/internal/splice"
	"github.com/relink/relink/rewrite/internal/markup"
)

// Decode returns src as UTF-8 text by the rules of [Scan], and the name of its charset.
// Of the options it reads Charset and PageCharset.
func Decode(src []byte, syntax Syntax, opts *Options) (text []byte, charset string) {
	if opts == nil {
		opts = &Options{}
	}
	doc := decode(src, syntax, opts)
	return doc.Text, doc.Charset
}

func decode(src []byte, syntax Syntax, opts *Options) *Document {
	c, markLength := charset.Stated(src, opts.Charset)
	if c == nil {
		c = unstatedCharset(src, syntax, opts)
	}
	text := src[markLength:]
	if !c.IsVerbatim(text) {
		text = c.Decode(text)
	}
	source := splice.Source{Bytes: src, Label: opts.Charset, Charset: c.Name, Text: text, Folded: syntax == SyntaxCalendar}
	return &Document{Text: text, Charset: c.Name, source: source}
}

// unstatedCharset applies each format's own standard to a document with no label and no byte order mark.
func unstatedCharset(src []byte, syntax Syntax, opts *Options) *charset.Charset {
	var c *charset.Charset
	switch syntax {
	case SyntaxHTML:
		return htmlCharset(src)
	case SyntaxXML:
		c = declarable(xmlLabel(src))
	case SyntaxCSS:
		c = declarable(cssLabel(src))
	default:
		return charset.Guess(src)
	}
	if c == nil {
		c = declarable(opts.PageCharset)
	}
	if c == nil {
		c = charset.UTF8
	}
	return c
}

// declarationWindow is how far into a document its charset declaration is always looked for.
const declarationWindow = 1024

var xmlDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^<\?xml\s[^>]*encoding\s*=\s*["']([^"']*)`)
})

// xmlLabel returns the encoding in an XML declaration, or "".
func xmlLabel(src []byte) string {
	if !bytes.HasPrefix(src, []byte("<?xml")) {
		return ""
	}
	groups := xmlDeclaration().FindSubmatch(src[:min(len(src), declarationWindow)])
	if groups == nil {
		return ""
	}
	return string(groups[1])
}

// cssLabel returns the label in a @charset rule, which counts only in one spelling (CSS Syntax 3, 3.2), or "".
func cssLabel(src []byte) string {
	rest, found := bytes.CutPrefix(src[:min(len(src), declarationWindow)], []byte(`@charset "`))
	if !found {
		return ""
	}
	label, after, _ := bytes.Cut(rest, []byte(`"`))
	if !bytes.HasPrefix(after, []byte(";")) {
		return ""
	}
	return string(label)
}

// declarable returns the charset for a label that a document gives itself, or nil if it does not count.
func declarable(label string) *charset.Charset {
	c, _ := charset.Stated(nil, label)
	if c == nil || !c.IsDeclarable() {
		return nil
	}
	return c
}

// htmlCharset falls back on windows-1252, as browsers do, unless the bytes show UTF-8.
func htmlCharset(src []byte) *charset.Charset {
	c := metaCharset(src)
	if c != nil {
		return c
	}
	if ascii.Valid(src) {
		return charset.Windows1252
	}
	// A page that starts as UTF-8 is UTF-8, even if something pasted in later is not.
	start := src[:bytes.LastIndexByte(src[:min(len(src), declarationWindow)], '<')+1]
	if !ascii.Valid(start) && utf8.Valid(start) {
		return charset.UTF8
	}
	return charset.Guess(src)
}

// metaCharset looks for a declaration as Chromium does: in the declaration window, and on to the end of the head.
func metaCharset(src []byte) *charset.Charset {
	scanner := markup.NewScanner(src, false)
	defer scanner.Release()
	tok := &scanner.Token
	for scanner.Next() && (tok.Start < declarationWindow || !scanner.InBody()) {
		if tok.Kind != markup.StartTag || tok.Name != "meta" {
			continue
		}
		c := charset.Lookup(metaLabel(tok))
		switch {
		case c == nil:
		case c.IsDeclarable():
			return c
		case c.IsWide(): // The tag could be read as ASCII, so the page is not in UTF-16.
			return charset.UTF8
		}
	}
	return nil
}

func metaLabel(meta *markup.Token) string {
	label := meta.Value("charset")
	if label == nil && ascii.EqualFold(meta.Value("http-equiv"), "content-type") {
		return labelInContent(meta.Value("content"))
	}
	return string(label)
}

// labelInContent returns what follows "charset=" in the content of a meta element (HTML standard, 2.5.7), or "".
func labelInContent(content []byte) string {
	for i := range content {
		if !ascii.HasPrefixFold(content[i:], "charset") {
			continue
		}
		sign := ascii.SkipSpace(content, i+len("charset"))
		if sign == len(content) || content[sign] != '=' {
			continue
		}
		label := content[ascii.SkipSpace(content, sign+1):]
		if len(label) > 0 && ascii.IsQuote(label[0]) {
			label = label[1:]
		}
		if end := bytes.IndexAny(label, " \t\r\n\f\"';"); end >= 0 {
			label = label[:end]
		}
		return string(label)
	}
	return ""
}
