// Package mediatype pairs media types with file extensions. Unlike package mime
// it gives the same answer on every machine.
package mediatype

import (
	"slices"
	"strings"
)

// table lists the types of one format, then its extensions, the usual one first.
var table = []struct{ types, extensions string }{
	{"text/html", ".html .htm"},
	{"application/xhtml+xml", ".xhtml .xht"},
	{"text/css", ".css"},
	{"text/javascript application/javascript application/x-javascript", ".js .mjs"},
	{"application/json", ".json"},
	{"application/xml text/xml", ".xml"},
	{"text/plain", ".txt"},
	{"text/calendar", ".ics"},
	{"text/vtt", ".vtt"},
	{"image/png image/x-png", ".png"},
	{"image/jpeg image/jpg image/pjpeg", ".jpg .jpeg"},
	{"image/gif", ".gif"},
	{"image/webp", ".webp"},
	{"image/avif", ".avif"},
	{"image/bmp image/x-ms-bmp", ".bmp"},
	{"image/x-icon image/vnd.microsoft.icon", ".ico"},
	{"image/svg+xml", ".svg"},
	{"image/tiff", ".tif .tiff"},
	{"font/woff2 application/font-woff2", ".woff2"},
	{"font/woff application/font-woff application/x-font-woff", ".woff"},
	{"font/ttf application/x-font-ttf", ".ttf"},
	{"font/otf application/x-font-otf", ".otf"},
	{"application/vnd.ms-fontobject", ".eot"},
	{"audio/mpeg", ".mp3"},
	{"audio/wav audio/wave audio/x-wav", ".wav"},
	{"audio/ogg application/ogg", ".ogg"},
	{"video/mp4", ".mp4"},
	{"video/webm", ".webm"},
	{"application/pdf", ".pdf"},
	{"message/rfc822", ".eml"},
}

// Extensions returns the extensions of a media type, the usual one first, or nil.
func Extensions(mediaType string) []string {
	for _, row := range table {
		if strings.Contains(row.types, mediaType) && slices.Contains(strings.Fields(row.types), mediaType) {
			return strings.Fields(row.extensions)
		}
	}
	return nil
}

// ByExtension returns the media type for an extension such as ".png", or "".
func ByExtension(extension string) string {
	for _, row := range table {
		if slices.Contains(strings.Fields(row.extensions), strings.ToLower(extension)) {
			return strings.Fields(row.types)[0]
		}
	}
	return ""
}

// IsRaster reports whether a type is an image that browsers show and that can hold no script.
func IsRaster(mediaType string) bool {
	extensions := Extensions(mediaType)
	return strings.HasPrefix(mediaType, "image/") && extensions != nil && extensions[0] != ".svg" && extensions[0] != ".tif"
}

// IsMedia reports whether a type is one that browsers only ever show or play: an image, a font, sound or video.
func IsMedia(mediaType string) bool {
	kind, subtype, _ := strings.Cut(mediaType, "/")
	return (kind == "image" || kind == "font" || kind == "audio" || kind == "video") && !strings.HasSuffix(subtype, "xml")
}

// Clean returns a type that is safe to write in a URL or a header.
func Clean(mediaType string) string {
	if strings.Count(mediaType, "/") != 1 || strings.Trim(mediaType, "abcdefghijklmnopqrstuvwxyz0123456789+-./_") != "" ||
		strings.HasPrefix(mediaType, "multipart/") {
		return "application/octet-stream"
	}
	return mediaType
}
