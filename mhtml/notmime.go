package mhtml

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/mimetree"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// ErrNotMIME is wrapped by the error for a file that is no MIME message.
var ErrNotMIME = errors.New("not a MIME message")

const sniffLength = mimetree.HeadSize

// findHeaders returns the offset of a message's first header.
func findHeaders(data []byte) (int, error) {
	rest := bytes.TrimLeft(bytes.TrimPrefix(data, []byte(mimetree.ByteOrderMark)), " \t\r\n")
	if looksLike := foreignFormat(rest[:min(len(rest), sniffLength)]); looksLike != "" {
		return 0, fmt.Errorf("%w: %s", ErrNotMIME, looksLike)
	}
	rest = bytes.TrimLeft(rest[mimetree.SkipEnvelope(rest, 0):], "\r\n")
	head := rest[:min(len(rest), sniffLength)]
	if nameEnd, _ := header.SplitField(head); nameEnd > 0 {
		return len(data) - len(rest), nil
	}
	if known := header.KnownFieldAhead(head); known >= 0 {
		return len(data) - len(rest) + known, nil
	}
	return 0, fmt.Errorf("%w: %s", ErrNotMIME, describeContent(head))
}

var foreignSignatures = []struct{ magic, looksLike string }{
	{"\xd0\xcf\x11\xe0", "it looks like an Outlook .msg or another Office file; save the mail as .eml"},
	{"!BDN", "it looks like an Outlook .pst; export it as mbox or .eml"},
	{"PK\x03\x04", "it looks like a ZIP archive; unpack it first"},
	{"\x1f\x8b", "it looks like a gzip file; unpack it first"},
	{"bplist", "it looks like a Safari web archive or another property list"},
	{"\xff\xfe", "it is UTF-16 text; save it as UTF-8"},
	{"\xfe\xff", "it is UTF-16 text; save it as UTF-8"},
}

func foreignFormat(head []byte) string {
	for _, s := range foreignSignatures {
		if bytes.HasPrefix(head, []byte(s.magic)) {
			return s.looksLike
		}
	}
	line, _, _ := transfer.CutLine(head)
	_, afterCR, _ := bytes.Cut(line, []byte("\r"))
	if header.KnownFieldAhead(bytes.ReplaceAll(afterCR, []byte("\r"), []byte("\n"))) >= 0 {
		return "its lines end in CR alone; convert them to CRLF or LF"
	}
	if bytes.HasSuffix(line, []byte("\r")) && len(line) < len(head) {
		return "its lines end in CR CR LF; convert them to CRLF or LF"
	}
	startsWithHalfNUL := len(line) > 1 && (line[0] == 0) != (line[1] == 0)
	if startsWithHalfNUL && bytes.Count(line, []byte{0}) >= len(line)/2 {
		return "it is UTF-16 text; save it as UTF-8"
	}
	return ""
}

func describeContent(head []byte) string {
	mediaType := mediatype.Sniff(head)
	switch {
	case len(head) == 0:
		return "it is empty"
	case mediaType == "text/html":
		return "it looks like bare HTML, which `relink pack` can turn into a message"
	case mediaType == "text/plain":
		return "it looks like plain text with no headers"
	case mediaType == "application/octet-stream":
		return "it looks like binary data"
	default:
		return "it looks like " + mediaType
	}
}
