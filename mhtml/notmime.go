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
	if header.StartsWithField(head) {
		return len(data) - len(rest), nil
	}
	if known := header.KnownFieldAhead(head); known >= 0 {
		return len(data) - len(rest) + known, nil
	}
	return 0, fmt.Errorf("%w: %s", ErrNotMIME, describeContent(head))
}

const seeUnpack = "; package unpack converts that"

var foreignSignatures = []struct{ magic, looksLike string }{
	{"\xd0\xcf\x11\xe0", "it looks like an Outlook .msg or another Office file" + seeUnpack},
	{"!BDN", "it looks like an Outlook .pst; convert it with readpst"},
	{"PK\x03\x04", "it looks like a ZIP archive; unpack it first"},
	{"\x1f\x8b", "it looks like a gzip file" + seeUnpack},
	{"bplist", "it looks like a Safari web archive or another property list" + seeUnpack},
	{"\xff\xfe", "it is UTF-16 text" + seeUnpack},
	{"\xfe\xff", "it is UTF-16 text" + seeUnpack},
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
		return "its lines end in CR alone" + seeUnpack
	}
	if bytes.HasSuffix(line, []byte("\r")) && len(line) < len(head) {
		return "its lines end in CR CR LF" + seeUnpack
	}
	startsWithHalfNUL := len(line) > 1 && (line[0] == 0) != (line[1] == 0)
	if startsWithHalfNUL && bytes.Count(line, []byte{0}) >= len(line)/2 {
		return "it is UTF-16 text" + seeUnpack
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
