// Package mediatype pairs media types with file extensions. Unlike package mime
// it gives the same answer on every machine.
package mediatype

import (
	"strings"
	"sync"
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
	{"text/csv", ".csv"},
	{"text/vcard text/x-vcard", ".vcf"},
	{"application/rtf text/rtf", ".rtf"},
	{"application/zip application/x-zip-compressed", ".zip"},
	{"application/msword", ".doc"},
	{"application/vnd.ms-excel", ".xls"},
	{"application/vnd.ms-powerpoint", ".ppt"},
	{"application/vnd.ms-outlook", ".msg"},
	{"application/vnd.openxmlformats-officedocument.wordprocessingml.document", ".docx"},
	{"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx"},
	{"application/vnd.openxmlformats-officedocument.presentationml.presentation", ".pptx"},
	{"image/wmf image/x-wmf", ".wmf"},
	{"image/emf image/x-emf", ".emf"},
	{"image/heic", ".heic"},
}

// index is the table by type and by extension.
type index struct {
	extensions map[string][]string
	types      map[string]string
}

var lookup = sync.OnceValue(func() index {
	all := index{extensions: map[string][]string{}, types: map[string]string{}}
	for _, row := range table {
		types := strings.Fields(row.types)
		extensions := strings.Fields(row.extensions)
		for _, mediaType := range types {
			all.extensions[mediaType] = extensions
		}
		for _, extension := range extensions {
			all.types[extension] = types[0]
		}
	}
	return all
})

// Extensions returns the extensions of a media type, the usual one first, or nil. The caller must not change them.
func Extensions(mediaType string) []string { return lookup().extensions[mediaType] }

// ByExtension returns the media type for an extension such as ".png", or "".
func ByExtension(extension string) string { return lookup().types[strings.ToLower(extension)] }

// IsRaster reports whether a type is an image that browsers show and that can hold no script.
func IsRaster(mediaType string) bool {
	extensions := Extensions(mediaType)
	if extensions == nil {
		return false
	}
	switch extensions[0] {
	case ".png", ".jpg", ".gif", ".webp", ".avif", ".bmp", ".ico":
		return true
	}
	return false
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
