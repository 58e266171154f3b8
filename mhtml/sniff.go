package mhtml

import (
	"bytes"
	"strings"

	"github.com/relink/relink/mhtml/internal/mediatype"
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
	sniffed := mediatype.Sniff(content)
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
