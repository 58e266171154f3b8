// Package dataurl writes and reads data: URLs (RFC 2397).
package dataurl

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Bytes returns a URL for content, which needs no escaping in HTML or CSS.
func Bytes(mediaType string, content []byte) string {
	return withBase64("data:"+mediatype.Clean(mediaType), content)
}

func withBase64(prefix string, content []byte) string {
	return string(transfer.AppendBase64([]byte(prefix+";base64,"), content))
}

var inText = uri.NewMode(func(c byte) bool {
	return c < ' ' || c > '~' || strings.IndexByte(`%#"'\<>&`, c) >= 0
})

// Text returns the shorter URL for UTF-8 text. Percent-encoding leaves the
// base64 of nested resources at its size.
func Text(mediaType string, text []byte) string {
	prefix := "data:" + mediatype.Clean(mediaType) + ";charset=utf-8"
	growth := 2 * uri.CountEscapes(text, inText)
	if growth > len(text)/3 {
		return withBase64(prefix, text)
	}
	url := make([]byte, 0, len(prefix)+len(",")+len(text)+growth)
	url = append(url, prefix+","...)
	return string(uri.AppendEscaped(url, text, inText))
}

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

// Stand returns the URL of a blank image that stands in for image n, which is
// used too often to repeat. [StandRule] makes it show the real one.
func Stand(n int) string {
	return "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==#relink-" + strconv.Itoa(n)
}

// StandRule returns what comes before and after the CSS image in the rule for [Stand].
func StandRule(n int) (before, after string) {
	return `img[src$="#relink-` + strconv.Itoa(n) + `"]{content:`, "}"
}
