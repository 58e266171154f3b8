package mediatype

import (
	"bytes"
	"net/http"
	"strings"
)

// SniffLength is how much of some content [Sniff] looks at.
const SniffLength = 2048

// imageSignatures are those of the pictures in mail that net/http does not know.
var imageSignatures = []struct {
	offset           int
	magic, mediaType string
}{
	{0, "II*\x00", "image/tiff"},
	{0, "MM\x00*", "image/tiff"},
	{4, "ftypavif", "image/avif"},
	{4, "ftypavis", "image/avif"},
	{4, "ftypheic", "image/heic"},
	{4, "ftypheix", "image/heic"},
	{0, "\xd7\xcd\xc6\x9a", "image/wmf"},
	{40, " EMF\x00\x00\x01\x00", "image/emf"},
}

// Sniff returns the media type that content looks like. To what net/http knows
// it adds those pictures, SVG, and HTML after a comment or declaration.
func Sniff(content []byte) string {
	head := content[:min(len(content), SniffLength)]
	for _, s := range imageSignatures {
		if len(head) > s.offset && bytes.HasPrefix(head[s.offset:], []byte(s.magic)) {
			return s.mediaType
		}
	}
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	mediaType, _, _ := strings.Cut(http.DetectContentType(head), ";")
	if !bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		return mediaType
	}
	hasSVG := bytes.Contains(head, []byte("<svg")) && bytes.Contains(head, []byte("http://www.w3.org/2000/svg"))
	hasHTML := bytes.Contains(bytes.ToLower(head), []byte("<html"))
	switch {
	case hasSVG && !hasHTML:
		return "image/svg+xml"
	case hasHTML && mediaType == "text/plain":
		return "text/html"
	}
	return mediaType
}
