package rewrite

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// source is a document's bytes, and what it takes to edit them.
type source struct {
	bytes      []byte
	markLength int               // of the byte order mark
	encoding   encoding.Encoding // nil for UTF-8
	transcoded bool              // offsets in the text differ from those in bytes
	certain    bool              // a label or a byte order mark vouches for the charset
}

var byteOrderMarks = map[string]string{"utf-8": "\xef\xbb\xbf", "utf-16le": "\xff\xfe", "utf-16be": "\xfe\xff"}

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
	name, certain := charsetOf(src, syntax, opts)
	text := bytes.TrimPrefix(src, []byte(byteOrderMarks[name]))
	s := source{bytes: src, markLength: len(src) - len(text), certain: certain}
	if name != "utf-8" {
		s.encoding, _ = htmlindex.Get(name) // The name came from the same index.
		s.transcoded = name == "iso-2022-jp" || strings.HasPrefix(name, "utf-16") || !ascii.Valid(text)
	}
	if s.transcoded {
		text, _ = s.encoding.NewDecoder().Bytes(text) // Decoders replace what they cannot read.
	}
	return &Document{Text: text, Charset: name, source: s}
}

var charsetDeclarations = [...]*regexp.Regexp{
	SyntaxXML: regexp.MustCompile(`^<\?xml\s[^>]*encoding\s*=\s*["']([^"']*)`),
	SyntaxCSS: regexp.MustCompile(`^@charset "([^"]*)";`),
}

// charsetOf applies each format's own standard, and reports whether a byte
// order mark or the label decided.
func charsetOf(src []byte, syntax Syntax, opts *Options) (name string, certain bool) {
	contentType := ""
	if label := knownCharset(opts.Charset); label != "" {
		if len(src) == 0 || src[0] < utf8.RuneSelf { // No byte order mark overrules the label.
			return label, true
		}
		contentType = "text/plain;charset=" + label
	}
	if syntax == SyntaxHTML {
		_, name, certain = charset.DetermineEncoding(fromChromeHead(src), contentType)
		return name, certain
	}
	if len(src) > 0 && src[0] >= utf8.RuneSelf {
		if _, name, certain = charset.DetermineEncoding(src[:min(len(src), 3)], contentType); certain {
			return name, true
		}
	}
	labels := []string{"", opts.PageCharset}
	if declared := charsetDeclarations[syntax].FindSubmatch(src[:min(len(src), 1024)]); declared != nil {
		labels[0] = string(declared[1])
	}
	for _, label := range labels {
		// Without a byte order mark, such a sheet is not in its page's UTF-16.
		if name = knownCharset(label); name != "" && !strings.HasPrefix(name, "utf-16") {
			return name, false
		}
	}
	return "utf-8", false
}

// fromChromeHead skips to the declaration that Chrome puts first in <head>. It
// labels no part, and the attributes of <html> can fill the 1,024 bytes that are searched.
func fromChromeHead(src []byte) []byte {
	if i := bytes.Index(src[:min(len(src), 64<<10)], []byte(`><meta http-equiv="Content-Type"`)); i > 0 && src[0] == '<' {
		return src[i:]
	}
	return src
}

// knownCharset returns the WHATWG name for a label, or "" for one that says
// nothing: an unknown one, MIME's default, or one that would blank the text.
func knownCharset(label string) string {
	if label == "" || strings.EqualFold(label, "us-ascii") {
		return ""
	}
	if _, name := charset.Lookup(label); name != "replacement" {
		return name
	}
	return ""
}
