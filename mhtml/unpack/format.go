package unpack

import (
	"bytes"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// Format is a way to save a message or a web page. Its value is a name for people.
type Format string

// The formats.
const (
	MIME       Format = "" // or anything else that is not listed here
	MSG        Format = "Outlook .msg"
	TNEF       Format = "winmail.dat"
	PST        Format = "Outlook .pst" // recognized only to be refused
	EMLX       Format = "Apple Mail .emlx"
	WebArchive Format = "Safari .webarchive"
	Gzip       Format = "gzip"
	UTF16      Format = "UTF-16 text"
	CR         Format = "text with CR line ends"
)

// Extension returns the extension for a file of this format once it is MIME.
func (f Format) Extension() string {
	if f == WebArchive {
		return ".mhtml"
	}
	return ".eml"
}

// HeadSize is how much of a file [Detect] looks at.
const HeadSize = 4096

var signatures = [...]struct {
	prefix string
	format Format
}{
	{cfb.Signature, MSG},
	{mapi.TNEFSignature, TNEF},
	{"!BDN", PST},
	{"bplist0", WebArchive},
	{"\x1f\x8b", Gzip},
}

// Detect tells a file's format from its first [HeadSize] bytes. It allocates nothing.
func Detect(head []byte) Format {
	head = head[:min(len(head), HeadSize)]
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.prefix)) {
			return s.format
		}
	}
	if utf16Label(head) != "" {
		return UTF16
	}
	text := trimStart(head)
	switch {
	case isEMLX(text):
		return EMLX
	case isXMLWebArchive(text):
		return WebArchive
	case hasCRLineEnds(text):
		return CR
	}
	return MIME
}

const byteOrderMark = "\xef\xbb\xbf"

// trimStart drops the byte order mark and the blank lines that editors leave.
func trimStart(text []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(text, []byte(byteOrderMark)), " \t\r\n")
}

// startsMail reports whether text begins as a message or an mbox does.
func startsMail(text []byte) bool {
	return header.StartsWithField(text) || bytes.HasPrefix(text, []byte("From "))
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }
