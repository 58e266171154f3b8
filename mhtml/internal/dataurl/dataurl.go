// Package dataurl writes and reads data: URLs (RFC 2397).
package dataurl

import (
	"encoding/base64"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Bytes returns a URL for content, which needs no escaping in HTML or CSS.
func Bytes(mediaType string, content []byte) string {
	return string(transfer.AppendBase64([]byte(prefix(mediaType)), content))
}

func prefix(mediaType string) string { return "data:" + mediatype.Clean(mediaType) + ";base64," }

// Parse returns the media type, in lower case, and the content of a data: URL.
func Parse(dataURL string) (mediaType string, content []byte, ok bool) {
	contentType, data, ok := strings.Cut(dataURL[len("data:"):], ",")
	contentType = strings.ToLower(contentType)
	mediaType, _, _ = strings.Cut(contentType, ";")
	data = uri.Unescape(data)
	if !strings.HasSuffix(contentType, ";base64") {
		return mediaType, []byte(data), ok
	}
	data = strings.TrimRight(strings.ReplaceAll(data, " ", ""), "=")
	content, err := base64.RawStdEncoding.DecodeString(data)
	return mediaType, content, ok && err == nil
}
