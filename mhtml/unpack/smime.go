package unpack

import (
	"bytes"
	"cmp"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/unpack/internal/cms"
)

const signedMailName = "smime.p7m" // RFC 8551 section 3.2.1

// openSigned shows what was signed. The signed data stays as a file, for a program that can verify it.
func (o *opener) openSigned(p *mhtml.Part, data []byte) error {
	content, damaged := cms.Content(data)
	switch {
	case len(content) == 0 && damaged:
		return o.keepUnreadable(p, data, DamagedSignedData)
	case len(content) == 0:
		return nil
	case damaged:
		o.note(DamagedSignedData)
	}
	var shown *mhtml.Draft
	var err error
	name := cmp.Or(p.Filename(), signedMailName)
	if isEntity(content) || strings.EqualFold(name, signedMailName) && utf8.Valid(content) { // Text needs no header.
		shown, err = o.rawEntity(content)
	} else { // A signed document, such as invoice.pdf.p7m
		shown, err = o.attach(attachment{name: strings.TrimSuffix(name, path.Ext(name)), content: content})
	}
	if err != nil {
		return err
	}
	return o.replaceAndKeep(p, data, shown)
}

// isEntity reports whether content begins with a header block that gives its type.
func isEntity(content []byte) bool {
	const searched = 64 << 10
	return header.StartsWithField(content) && bytes.Contains(bytes.ToLower(content[:min(len(content), searched)]), []byte("content-type:"))
}
