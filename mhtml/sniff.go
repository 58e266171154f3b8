package mhtml

import (
	"bytes"
	"net/http"
	"strings"
)

// DetectType returns the media type that a browser would take the part for. That
// is its MediaType, unless that says nothing or the content is an image of another
// kind. It reads the first 2 KB of the body, and fails as [Part.Body] does.
func (p *Part) DetectType() string {
	if !p.IsLeaf() {
		return p.MediaType
	}
	p.detectType.Do(func() {
		head, _ := p.node.DecodedHead() // The message keeps the error.
		p.detectedType = p.typeOf(head)
	})
	return p.detectedType
}

func (p *Part) hasGenericType() bool {
	return !p.hasType || strings.HasSuffix(p.MediaType, "/octet-stream") || strings.Contains(p.MediaType, "unknown")
}

// typeOf is DetectType for content that is already decoded.
func (p *Part) typeOf(content []byte) string {
	content = content[:min(len(content), sniffLength)]
	if !p.hasGenericType() && bytes.IndexByte(content, 0) < 0 {
		return p.MediaType // Every raster format has a NUL near its start.
	}
	sniffed := sniff(content)
	if sniffed == "text/plain" || sniffed == "application/octet-stream" {
		return p.MediaType
	}
	// Mail with no Content-Type is plain text, even if it looks like markup.
	isPlainMail := !p.hasType && !p.InAggregate() && strings.HasPrefix(sniffed, "text/")
	isSurelyRaster := strings.HasPrefix(sniffed, "image/") && sniffed != "image/svg+xml" && sniffed != "image/x-icon"
	// Camera raw files are TIFF too, and say better what they are.
	refinesTIFF := sniffed == "image/tiff" && strings.HasPrefix(p.MediaType, "image/x-")
	if p.hasGenericType() && !isPlainMail || isSurelyRaster && !refinesTIFF {
		return sniffed
	}
	return p.MediaType
}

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

// sniff adds those pictures, SVG, and HTML after a comment or declaration, to what net/http knows.
func sniff(head []byte) string {
	for _, s := range imageSignatures {
		if len(head) > s.offset && bytes.HasPrefix(head[s.offset:], []byte(s.magic)) {
			return s.mediaType
		}
	}
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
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
