// Package inertname says under which names a file from a message may lie
// beside a page. A browser takes a local file for what its extension says, and
// opens HTML, SVG, XML and MHTML as live documents, under many extensions that
// depend on the system.
package inertname

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/relink/relink/mhtml/internal/mediatype"
)

// headLength is how much of a file decides whether it looks like markup.
const headLength = 1024

// Every browser knows these, and shows, plays or saves such a file whatever it holds.
const known = ".avif .bin .bmp .css .gif .ico .jpeg .jpg .js .json .mjs .mp3 .mp4 .ogg .pdf .png .txt .wav .webm .webp"

// No system takes these for markup, but a browser that does not know one guesses from the content.
const harmless = `.3gp .7z .aac .ai .aif .aiff .amr .asc .avi .bz2 .c .cab .cer .cpp .crt .csv .dat .der .diff .dmg .doc .docm .docx
	.dot .dotx .dwg .dxf .emf .emz .eot .eps .epub .flac .gpg .gz .h .heic .heif .ics .indd .ini .iso .java .jfif .key .log .m4a
	.m4v .md .mid .mkv .mov .mpeg .mpg .mpp .msg .numbers .odg .odp .ods .odt .oga .ogv .one .opus .otf .p12 .p7b .p7m .p7s .pages
	.patch .pem .pfx .pgp .pkpass .pps .ppsx .ppt .pptm .pptx .ps .psd .pub .py .rar .rtf .sig .sql .srt .tar .tex .tgz .tif .tiff
	.tsv .ttf .vcf .vcs .vsd .vsdx .vtt .wma .wmf .wmv .wmz .woff .woff2 .wpd .xls .xlsb .xlsm .xlsx .xps .xz .yaml .yml .zip .zst`

var (
	knownExtensions    = sync.OnceValue(func() []string { return strings.Fields(known) })
	harmlessExtensions = sync.OnceValue(func() []string { return strings.Fields(harmless) })
)

// Body is a *mhtml.Part.
type Body interface {
	Open() (io.ReadSeeker, error)
}

// Exact returns the name for a file that keeps its bytes. Unless no browser would open it as a live
// document anyway, the name gains ".bin", for which browsers only offer to save the file.
func Exact(stem, extension string, body Body) (newStem, newExtension string) {
	lower := strings.ToLower(extension)
	if slices.Contains(knownExtensions(), lower) || slices.Contains(harmlessExtensions(), lower) && !beginsWithMarkup(body) {
		return stem, extension
	}
	return stem + extension, ".bin"
}

// ForType gives a name the extension of a media type, so that a page can load the file.
// The result is not inert: pass it to [Exact], unless the content has been made so.
func ForType(stem, extension, mediaType string) (newStem, newExtension string) {
	usual := mediatype.Extensions(mediaType)
	switch {
	case usual == nil || slices.Contains(usual, strings.ToLower(extension)):
		return stem, extension
	case mediatype.ByExtension(extension) == "": // It is part of the name, as in photo.php.
		return stem + extension, usual[0]
	}
	return stem, usual[0]
}

// beginsWithMarkup looks past white space, a byte order mark and the zeros of UTF-16.
func beginsWithMarkup(body Body) bool {
	r, err := body.Open()
	if err != nil {
		return true
	}
	head, err := io.ReadAll(io.LimitReader(r, headLength))
	if err != nil {
		return true
	}
	at := slices.IndexFunc(head, func(c byte) bool {
		return c > ' ' && bytes.IndexByte([]byte("\xef\xbb\xbf\xfe\xff"), c) < 0
	})
	return at >= 0 && head[at] == '<'
}
