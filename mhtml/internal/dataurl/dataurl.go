// Package dataurl writes and reads data: URLs (RFC 2397).
package dataurl

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

func withBase64(prefix string, content []byte) string {
	const chunk = 3 << 10
	var url strings.Builder
	url.Grow(len(prefix) + len(";base64,") + base64.StdEncoding.EncodedLen(len(content)))
	url.WriteString(prefix + ";base64,")
	encoded := make([]byte, 0, base64.StdEncoding.EncodedLen(min(chunk, len(content))))
	for piece := range slices.Chunk(content, chunk) {
		url.Write(transfer.AppendBase64(encoded, piece))
	}
	return url.String()
}

// Part returns a URL for a part's body that needs no escaping in HTML or CSS.
// Decoding and encoding again is quicker than checking that the part's own
// base64 holds nothing else.
func Part(mediaType string, p *mhtml.Part) string {
	return withBase64("data:"+mediatype.Clean(mediaType), p.Body())
}

var needsEscape = func() (set [256]bool) {
	for c := range set {
		set[c] = c < ' ' || c > '~' || strings.ContainsRune(`%#"'\<>&`, rune(c))
	}
	return set
}()

// Text returns the shorter URL for UTF-8 text. Percent-encoding leaves the
// base64 of nested resources at its size.
func Text(mediaType string, text []byte) string {
	escapes := 0
	for _, c := range text {
		if needsEscape[c] {
			escapes++
		}
	}
	prefix := "data:" + mediatype.Clean(mediaType) + ";charset=utf-8"
	if 2*escapes > len(text)/3 {
		return withBase64(prefix, text)
	}
	const hex = "0123456789ABCDEF"
	out := append(make([]byte, 0, len(prefix)+1+len(text)+2*escapes), prefix+","...)
	for _, c := range text {
		if needsEscape[c] {
			out = append(out, '%', hex[c>>4], hex[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// Parse returns the media type, in lower case, and the content of a data: URL.
func Parse(dataURL string) (mediaType string, content []byte, ok bool) {
	label, data, ok := strings.Cut(dataURL[len("data:"):], ",")
	label = strings.ToLower(label)
	mediaType, _, _ = strings.Cut(label, ";")
	if unescaped, err := url.PathUnescape(data); err == nil {
		data = unescaped
	}
	if !strings.HasSuffix(label, ";base64") {
		return mediaType, []byte(data), ok
	}
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.ReplaceAll(data, " ", ""), "="))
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
